"""Score a model against annotated files.

examples:
  bayescoref evaluate dev.conllu
  bayescoref evaluate dev.spacy --reuse-parse --model rules --json
  bayescoref evaluate chinese.jsonl --match last
  bayescoref evaluate dev.conll --given-mentions --singletons
  bayescoref evaluate dev.spacy --model my-model/ --baseline default
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...formats import Document
from ...parsing import Result, parse, resolve_parsed
from ..inputs import Inputs, add_input_options
from ..outputs import Output
from ..pipelines import add_model_options, add_pipeline_options, coref_name, load_resolver
from ..progress import with_progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from ...scoring import Evaluation
    from ...scoring.nominal import Links, NominalEvaluation

_GIVEN = "given_mentions"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser, gold=True)
    add_pipeline_options(parser)
    add_model_options(parser)
    parser.add_argument(
        "--baseline", metavar="MODEL", help="also give the gain over this model, with its interval"
    )
    parser.add_argument(
        "--given-mentions", action="store_true", help="cluster the gold mentions; find none"
    )
    parser.add_argument(
        "--reuse-parse", action="store_true", help="take a DocBin's parse instead of the raw text"
    )
    parser.add_argument(
        "--match",
        choices=["exact", "head", "last"],
        default="exact",
        help="what two mentions must share: all characters (default), the head or the last one",
    )
    parser.add_argument("--singletons", action="store_true", help="score chains of one mention too")
    parser.add_argument(
        "--samples",
        type=int,
        default=1000,
        metavar="N",
        help="bootstrap samples; 0 for no intervals (default: 1000)",
    )
    parser.add_argument("--json", action="store_true", help="write JSON, with scores from 0 to 1")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    from ...scoring.report import report_lines

    inputs = Inputs(args, gold=True)
    output = Output(args.output, inputs.files)
    documents = list(inputs)
    evaluation, nominals = _evaluate(args, documents)
    baseline = _evaluate(args, documents, model=args.baseline)[0] if args.baseline else None
    summary = evaluation.summary(args.samples, baseline)
    summary["mentions"] = "given" if args.given_mentions else "found"
    if labels := sorted({document.labels for document in documents} - {""}):
        summary["labels"] = labels
    if nominals and nominals.counts:
        summary["common_nps"] = nominals.summary(args.samples)
    as_json = args.json or (output.path is not None and output.path.suffix == ".json")
    lines = [json.dumps(summary, indent=2)] if as_json else report_lines(summary)
    output.write(f"{line}\n" for line in lines)


def _evaluate(
    args: argparse.Namespace, documents: list[Document], **config: Any
) -> tuple["Evaluation", "NominalEvaluation | None"]:
    from ...annotations.storage import current_prefix
    from ...scoring import Evaluation
    from ...scoring.nominal import NominalEvaluation

    nlp = load_resolver(args, mentions_key=_GIVEN if args.given_mentions else None, **config)
    results = parse(nlp, with_progress(documents, quiet=args.quiet), reuse=args.reuse_parse)
    if args.given_mentions:
        results = _with_gold_mentions(results)
    evaluation = Evaluation(match=args.match, singletons=args.singletons)
    nominals = NominalEvaluation() if nlp.lang == "zh" else None
    for document, doc in resolve_parsed(nlp, results):
        evaluation.spans_prefix = current_prefix(doc)
        evaluation.add(document, doc)
        if nominals and document.chains is not None and document.coverage == "complete":
            for system, links in _nominal_links(nlp, doc):
                nominals.add(system, document, doc, links)
    return evaluation, nominals


def _nominal_links(nlp: "Language", doc: "Doc") -> Iterator[tuple[str, "Links"]]:
    """Each system's links. The component for common NPs replaces the chains of `doc`."""
    from ...annotations.storage import current_prefix
    from ...formats.docs import chain_offsets
    from ...pipeline.zh_nominal import nominal_twin
    from ...scoring.nominal import chain_links, same_head_links

    yield "whole_chains", chain_links(chain_offsets(doc, current_prefix(doc)))
    if (name := coref_name(nlp)) and (twin := nominal_twin(nlp.get_pipe(name))):
        yield "zh_nominal", chain_links(chain_offsets(twin(doc), current_prefix(doc)))
    yield "same_head", same_head_links(doc)


def _with_gold_mentions(results: Iterable[Result]) -> Iterator[Result]:
    from ...formats.docs import gold_spans

    for document, doc in results:
        doc.spans[_GIVEN] = [span for span, _ in gold_spans(doc, document)]
        yield document, doc
