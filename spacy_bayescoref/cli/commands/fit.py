"""Fit a model to raw text, or adapt the default model to it. No labels are needed.

examples:
  bayescoref fit notes/ --output my-model
  bayescoref resolve story.txt --model my-model
  bayescoref fit articles.jsonl --model unsupervised --output news-model
  bayescoref fit --lang zh news/ --output zh-model
"""

import argparse
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from ...formats import Document
from ...formats.parcels import pack, unpack
from .. import report
from ..inputs import Inputs, add_input_options, add_reparse_option
from ..jobs import Task, add_job_options, key_of, open_journal, open_runner, parsed
from ..journal import Journal
from ..outputs import Output
from ..pipelines import add_pipeline_options
from ..recipe import load

if TYPE_CHECKING:
    from spacy.language import Language

    from ...fitting import Summary
    from ...model.learner import Learner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the model's folder")
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="default or a trained model's folder, to adapt it; or unsupervised, finite, dp, "
        "pronoun or salience, to fit it anew (default: the pipeline's, or default)",
    )
    add_pipeline_options(parser)
    add_reparse_option(parser)
    add_job_options(parser)


def run(args: argparse.Namespace) -> int:
    from ...fitting import fit_summaries, model_folder

    inputs, folder = Inputs(args), model_folder(args.output)
    with (
        open_runner(args, inputs) as (runner, documents),
        open_journal(Output(folder, []), quiet=args.quiet) as journal,
    ):
        learner, settings = _learner(load(runner.recipe)), runner.recipe.fingerprint()

        def task(document: Document) -> Task:
            parcel = pack(document)
            return Task(document.id, key_of(settings, parcel), len(document.text), parcel)

        # The parse is what a killed run must not lose. Statistics have no stored form.
        parses = runner.run(
            partial(_parse, runner.recipe.reuses_parse), map(task, documents), journal
        )
        results = runner.run(_summarise, (t._replace(input=p) for t, p in parses), Journal())
        summaries = (summary for _, summary in results)
        result = fit_summaries(summaries, learner, folder, None if args.quiet else _show_iteration)
    if not args.quiet:
        sampled = result.used_mentions < result.mentions
        report(
            f"{folder}: fitted on {f'a sample of {result.used_mentions:,} of the ' * sampled}"
            f"{result.mentions:,} mentions in {result.documents:,} documents; "
            f"use it with --model {folder}"
        )
    return 1 if inputs.failures else 0


def _show_iteration(iteration: int, log_likelihood: float) -> None:
    report(f"iteration {iteration}: log-likelihood {log_likelihood:.4f}")


@lru_cache(maxsize=1)
def _learner(nlp: "Language") -> "Learner":
    from ...fitting import learner_for, starting_model

    return learner_for(starting_model(nlp, None))


def _parse(reuse: bool, nlp: "Language", parcels: list[bytes]) -> Iterator[bytes]:
    return (pack(Document("", "", doc=doc)) for _, doc in parsed(reuse, nlp, parcels))


def _summarise(nlp: "Language", parcels: list[bytes]) -> Iterator["Summary"]:
    from ...fitting import summarise

    for parcel in parcels:
        doc = unpack(parcel, nlp.vocab).doc
        assert doc is not None
        yield summarise(_learner(nlp), doc)
