"""Turn English texts into a knowledge graph of triples and frames.

examples:
  echo 'Anna Berg founded Acme. She sold it in 2019.' | bayescoref extract --format csv
  bayescoref extract news/ --output graph.ttl --output graph.graphml --jobs 4
  bayescoref extract news.jsonl --templates frames.yml --kb wikipedia.kb --output facts.jsonl
  bayescoref extract news/ --grow-kb people.kb --output facts.csv
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import BayescorefError
from ...extraction.formats import DEFAULT_BASE, DEFAULT_MIN_PROB, FORMATS, format_of
from ...formats import Document
from .. import report
from ..collection import map_collection
from ..inputs import Inputs, add_input_options, add_reparse_option
from ..jobs import add_job_options
from ..outputs import Output
from ..pipelines import add_model_options, add_pipeline_options

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ...extraction.graph import Graph


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument(
        "-f",
        "--format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)}; rdf is Turtle (default: by the suffix of --output, or jsonl)",
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        metavar="FILE",
        help="give it again for a second format (default: standard output)",
    )
    parser.add_argument("--templates", type=Path, metavar="FILE", help="frames to fill, in YAML")
    parser.add_argument(
        "--date", metavar="DAY", help='the date, as 2009-04-24, of texts with no "date" field'
    )
    parser.add_argument(
        "--min-prob",
        type=float,
        default=DEFAULT_MIN_PROB,
        metavar="P",
        help=f"leave out less probable statements (default: {DEFAULT_MIN_PROB})",
    )
    parser.add_argument(
        "--claims",
        action="store_true",
        help="also write what is negated, conditional or only reported, marked as such",
    )
    parser.add_argument(
        "--base-iri",
        default=DEFAULT_BASE,
        metavar="IRI",
        help=f"what RDF's names start with (default: {DEFAULT_BASE})",
    )
    parser.add_argument(
        "--grow-kb",
        type=Path,
        metavar="PATH",
        help="write --kb with the new entities, aliases and facts here; "
        "without --kb, link to this one and grow it, or start it",
    )
    add_pipeline_options(parser)
    add_model_options(parser)
    add_job_options(parser)
    add_reparse_option(parser)


@dataclass(frozen=True)
class _Summarize:
    min_prob: float
    claims: bool

    def __call__(self, document: Document, doc: "Doc", number: int) -> str:
        from ...extraction.summary import summarize

        return json.dumps(summarize(doc, document.id, self.min_prob, self.claims))


def run(args: argparse.Namespace) -> int:
    from ...extraction.collecting import merge_summaries
    from ...extraction.exports import check_format, graph_pieces
    from ...extraction.summary import Summary

    inputs = Inputs(args)
    outputs = _outputs(args, inputs)
    for _, name in outputs:
        check_format(name, args.base_iri)
    if not 0 <= args.min_prob <= 1:
        raise BayescorefError(f"--min-prob is {args.min_prob}; give a number from 0 to 1")
    _choose_kb(args)
    pipes = {"bayescoref_triples": _config(args)}
    render = _Summarize(args.min_prob, args.claims)
    with map_collection(args, inputs, render, output=outputs[0][0], extra_pipes=pipes) as results:
        # Nothing is written, not even a header, unless a document was read.
        if summaries := [Summary.from_lists(json.loads(piece)) for _, piece in results]:
            graph = merge_summaries(summaries)
            for output, name in outputs:
                output.write(graph_pieces(graph, name, args.base_iri))
            _finish(args, graph)
    return 1 if inputs.failures else 0


def _outputs(args: argparse.Namespace, inputs: Inputs) -> list[tuple[Output, str]]:
    read = [*inputs.files, *(Path(path) for path in (args.templates, args.kb) if path)]
    outputs = [Output(target, read) for target in args.output or [None]]
    paths = [output.path and output.path.resolve() for output in outputs]
    if args.grow_kb and args.grow_kb.resolve() in paths:
        raise BayescorefError(f"{args.grow_kb} is both --output and --grow-kb; change one")
    for output in outputs:
        output.require_file()
    return [(output, format_of(output.path, args.format)) for output in outputs]


def _choose_kb(args: argparse.Namespace) -> None:
    """A store that is there already is grown, never replaced by another's next version."""
    if args.grow_kb is None or not args.grow_kb.exists():
        return
    if args.kb and not (Path(args.kb).exists() and args.grow_kb.samefile(args.kb)):
        raise BayescorefError(
            f"{args.grow_kb} exists; leave out --kb to grow it, or give --grow-kb a new name"
        )
    args.kb = str(args.grow_kb)


def _config(args: argparse.Namespace) -> dict[str, Any]:
    """The component's settings, checked before any text is parsed."""
    from ...extraction.dates import document_date
    from ...extraction.extras import library
    from ...extraction.templates import read_templates, template_text

    if args.date:
        library("dateparser", "--date")
    if args.templates:
        read_templates(template_text(args.templates), str(args.templates))
    templates = args.templates and str(args.templates.expanduser().resolve())
    return {"templates": templates, "date": document_date(args.date) or None}


def _finish(args: argparse.Namespace, graph: "Graph") -> None:
    from ...extraction import growth

    if not args.quiet or not (graph.edges or graph.frames):
        entities = sum(node.kind != "value" for node in graph.nodes)
        left_out = ", ".join(f"{count:,} {reason}" for reason, count in graph.left_out.items())
        report(
            f"entities: {entities:,}, edges: {len(graph.edges):,}, frames: {len(graph.frames):,}"
            + (f"; left out: {left_out}" if left_out else "")
        )
    if args.grow_kb:
        least = max(args.min_prob, growth.DEFAULT_MIN_PROB)
        _, entities, aliases, facts = growth.grow_kb(graph, args.grow_kb, args.kb, min_prob=least)
        if not args.quiet:
            report(
                f"wrote {args.grow_kb}; new entities: {entities:,}, aliases: {aliases:,}, "
                f"facts: {facts:,}"
            )
