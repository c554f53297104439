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
from ..annotate import Result, parse, resolve_parsed
from ..inputs import Inputs, add_input_options
from ..outputs import Output
from ..pipelines import add_model_options, add_pipeline_options, load_resolver
from ..progress import with_progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from ...scoring import Evaluation
    from ...scoring.nominal import Links, NominalEvaluation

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
    lines = [json.dumps(summary, indent=2)] if as_json else _report(summary)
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
    name = next(n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory == "bayescoref")
    if twin := nominal_twin(nlp.get_pipe(name)):
        yield "zh_nominal", chain_links(chain_offsets(twin(doc), current_prefix(doc)))
    yield "same_head", same_head_links(doc)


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
    if "labels" in summary:
        yield f"Labels: {'; '.join(summary['labels'])}"
    if "entities" in summary["documents"]:
        yield "Where only some types are annotated, chains with no annotated mention are left out."
    has_gain = any("gain" in score for score in summary["scores"].values())
    yield (
        f"\n{'':12}Precision  Recall      F1   95% interval" + has_gain * "    Gain   95% interval"
    )
    for name, score in summary["scores"].items():
        row = f"{_TITLES[name]:12}{_figures(score)}"
        if has_gain:
            row += f"{100 * score['gain']:+8.1f}{_range(score['gain_interval'])}"
        yield row
    if "gap_bias" in summary:
        yield f"Feminine F1 / masculine F1: {summary['gap_bias']:.2f}"
    for script, systems in summary.get("common_nps", {}).items():
        if script == "all" or len(summary["common_nps"]) > 2:
            yield f"\nCommon NPs, by last character: {script} texts"
            yield from (f"{n.replace('_', ' '):12}{_figures(s)}" for n, s in systems.items())
    if errors := summary.get("errors"):
        yield f"\n{'Anaphors':16}" + "".join(f"{kind:>9}" for kind in errors)
        for outcome in errors["name"]:
            cells = "".join(f"{counts[outcome]:9,}" for counts in errors.values())
            yield f"{outcome.replace('_', ' '):16}{cells}"


def _figures(score: dict[str, Any]) -> str:
    precision, recall, f1 = (100 * score[key] for key in ("precision", "recall", "f1"))
    return f"{precision:9.1f}{recall:8.1f}{f1:8.1f}{_range(score['interval'])}"


def _range(interval: tuple[float, float] | None) -> str:
    return (f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}" if interval else "-").rjust(15)
