"""Fit a model to raw text, or adapt the default model to it. No labels are needed.

examples:
  bayescoref fit notes/ --output my-model
  bayescoref resolve story.txt --model my-model
  bayescoref fit articles.jsonl --model unsupervised --output news-model
  bayescoref fit --lang zh news/ --output zh-model
"""

import argparse

from .. import report
from ..annotate import parse
from ..inputs import Inputs, add_input_options
from ..pipelines import add_pipeline_options, load_pipeline
from ..progress import with_progress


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
    parser.add_argument(
        "--reparse", action="store_true", help="parse a DocBin's texts again, from the raw text"
    )


def run(args: argparse.Namespace) -> int:
    inputs = Inputs(args)
    documents = with_progress(inputs.started(), quiet=args.quiet)
    from ...fitting import fit_summaries, learner_for, model_folder, starting_model, summarise

    folder, nlp = model_folder(args.output), load_pipeline(args)
    learner = learner_for(starting_model(nlp, args.model))
    parsed = parse(nlp, documents, reuse=not args.reparse, on_error=inputs.fail)
    summaries = (summarise(learner, doc) for _, doc in parsed)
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
