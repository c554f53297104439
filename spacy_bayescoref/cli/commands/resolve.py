"""Find the coreference chains of texts.

examples:
  echo 'Anna said that she would come.' | bayescoref resolve
  bayescoref resolve story.txt --format resolved
  bayescoref resolve story.txt --output story.html
  bayescoref resolve tickets.csv --text-column body --output chains.jsonl
  bayescoref resolve notes/ --format resolved --output rewritten/
  bayescoref resolve --lang zh news.txt
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain

from ...errors import BayescorefError
from ...formats.writers import WRITERS, WriteOptions
from ..annotate import Result, parse, resolve_parsed
from ..inputs import Inputs, add_input_options
from ..outputs import Output
from ..pipelines import add_model_options, add_pipeline_options, load_resolver
from ..progress import with_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument(
        "-f",
        "--format",
        choices=WRITERS,
        metavar="FORMAT",
        help=f"{', '.join(WRITERS)} (default: by the suffix of --output, or text)",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="a file, or a folder/ for one file a document (default: standard output)",
    )
    parser.add_argument(
        "--with-text", action="store_true", help='add "text" and "resolved" to JSONL records'
    )
    parser.add_argument(
        "--kb-url",
        metavar="URL",
        help="where the page's links lead, with {} for the entity's key (default: Wikipedia)",
    )
    add_pipeline_options(parser)
    add_model_options(parser)
    parser.add_argument(
        "--reparse", action="store_true", help="parse a DocBin's texts again, from the raw text"
    )


def run(args: argparse.Namespace) -> int:
    inputs = Inputs(args)
    output = Output(args.output, inputs.files)
    format_name = _format_name(args, output)
    results = _annotate(args, inputs)
    # Nothing is written, not even a header, unless there is a result.
    if (first := next(results, None)) is not None:
        options = WriteOptions(with_text=args.with_text, kb_url=args.kb_url)
        output.write_results(chain([first], results), format_name, options)
    return 1 if inputs.failures else 0


def _annotate(args: argparse.Namespace, inputs: Inputs) -> Iterator[Result]:
    documents = with_progress(inputs.started(), quiet=args.quiet)
    nlp = load_resolver(args)
    return resolve_parsed(nlp, parse(nlp, documents, reuse=not args.reparse, on_error=inputs.fail))


def _format_name(args: argparse.Namespace, output: Output) -> str:
    suffix = output.path.suffix.lower() if output.path else ""
    name = args.format or next((n for n, w in WRITERS.items() if w.suffix == suffix), "text")
    if name == "docbin" and output.path is None and sys.stdout.isatty():
        raise BayescorefError("a DocBin is binary; give --output FILE.spacy")
    return name
