"""Score a model against annotated files.

examples:
  bayescoref evaluate dev.conllu
  bayescoref evaluate dev.spacy --reuse-parse --model rules --json
  bayescoref evaluate dev.conll --given-mentions --singletons
  bayescoref evaluate dev.spacy --model my-model/ --baseline default
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...formats import Document
from ..annotate import Result, parse, resolve_parsed
from ..inputs import Inputs, add_input_options
from ..outputs import Output
from ..pipelines import add_model_options, add_pipeline_options, load_resolver
from ..progress import with_progress

if TYPE_CHECKING:
    from ...scoring import Evaluation

_GIVEN = "given_mentions"
_TITLES = {
    "conll": "CoNLL", "muc": "MUC", "b3": "B-cubed", "ceafe": "CEAF-e", "ceafm": "CEAF-m",
    "lea": "LEA", "blanc": "BLANC", "mentions": "Mentions",
    "gap": "GAP", "gap_feminine": "  feminine", "gap_masculine": "  masculine",
}  # fmt: skip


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
        choices=["exact", "head"],
        default="exact",
        help="when two mentions are the same (default: exact)",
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
    inputs = Inputs(args, gold=True)
    output = Output(args.output, inputs.files)
    documents = list(inputs)
    evaluation = _evaluate(args, documents)
    baseline = _evaluate(args, documents, model=args.baseline) if args.baseline else None
    summary = evaluation.summary(args.samples, baseline)
    summary["mentions"] = "given" if args.given_mentions else "found"
    as_json = args.json or (output.path is not None and output.path.suffix == ".json")
    lines = [json.dumps(summary, indent=2)] if as_json else _report(summary)
    output.write(f"{line}\n" for line in lines)


def _evaluate(args: argparse.Namespace, documents: list[Document], **config: Any) -> "Evaluation":
    from ...annotations.storage import current_prefix
    from ...scoring import Evaluation

    nlp = load_resolver(args, mentions_key=_GIVEN if args.given_mentions else None, **config)
    results = parse(nlp, with_progress(documents, quiet=args.quiet), reuse=args.reuse_parse)
    if args.given_mentions:
        results = _with_gold_mentions(results)
    evaluation = Evaluation(match=args.match, singletons=args.singletons)
    for document, doc in resolve_parsed(nlp, results):
        evaluation.spans_prefix = current_prefix(doc)
        evaluation.add(document, doc)
    return evaluation


def _with_gold_mentions(results: Iterable[Result]) -> Iterator[Result]:
    from ...formats.docs import gold_spans

    for document, doc in results:
        doc.spans[_GIVEN] = [span for span, _ in gold_spans(doc, document)]
        yield document, doc


def _report(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        f"{sum(summary['documents'].values()):,} documents; mentions {summary['mentions']}; "
        f"{summary['match']} match; singletons {'kept' if summary['singletons'] else 'dropped'}"
    )
    if "entities" in summary["documents"]:
        yield "Where only some types are annotated, chains with no annotated mention are left out."
    has_gain = any("gain" in score for score in summary["scores"].values())
    yield (
        f"\n{'':12}Precision  Recall      F1   95% interval" + has_gain * "    Gain   95% interval"
    )
    for name, score in summary["scores"].items():
        precision, recall, f1 = (100 * score[key] for key in ("precision", "recall", "f1"))
        row = f"{_TITLES[name]:12}{precision:9.1f}{recall:8.1f}{f1:8.1f}{_range(score['interval'])}"
        if has_gain:
            row += f"{100 * score['gain']:+8.1f}{_range(score['gain_interval'])}"
        yield row
    if "gap_bias" in summary:
        yield f"Feminine F1 / masculine F1: {summary['gap_bias']:.2f}"
    if errors := summary.get("errors"):
        yield f"\n{'Anaphors':16}" + "".join(f"{kind:>9}" for kind in errors)
        for outcome in errors["name"]:
            cells = "".join(f"{counts[outcome]:9,}" for counts in errors.values())
            yield f"{outcome.replace('_', ' '):16}{cells}"


def _range(interval: tuple[float, float] | None) -> str:
    return (f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}" if interval else "-").rjust(15)
