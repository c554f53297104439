"""Find the coreference chains of texts.

examples:
  echo 'Anna said that she would come.' | bayescoref resolve
  bayescoref resolve story.txt --format resolved
  bayescoref resolve story.txt --output story.html
  bayescoref resolve tickets.csv --text-column body --output chains.jsonl
  bayescoref resolve notes/ --format resolved --output rewritten/
  bayescoref resolve --lang zh news.txt
  bayescoref resolve archive/ --jobs 8 --output chains.jsonl
"""

import argparse
import sys

from ...errors import BayescorefError
from ...formats.writers import WRITERS, Rendering, WriteOptions
from ..inputs import Inputs, add_input_options, add_reparse_option
from ..jobs import add_job_options, map_documents
from ..outputs import Output, add_format_options
from ..pipelines import add_model_options, add_pipeline_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="a file, or a folder/ for one file a document (default: standard output)",
    )
    add_format_options(parser, "by the suffix of --output, or text")
    add_pipeline_options(parser)
    add_model_options(parser)
    add_reparse_option(parser)
    add_job_options(parser)


def run(args: argparse.Namespace) -> int:
    inputs = Inputs(args)
    output = Output(args.output, inputs.files)
    options = WriteOptions(with_text=args.with_text, kb_url=args.kb_url)
    rendering = Rendering(_format_name(args, output), options, is_alone=output.is_folder)
    with map_documents(args, inputs, rendering, output=output) as results:
        output.write_results(results, rendering)
    return 1 if inputs.failures else 0


def _format_name(args: argparse.Namespace, output: Output) -> str:
    suffix = output.path.suffix.lower() if output.path else ""
    name = args.format or next((n for n, w in WRITERS.items() if w.suffix == suffix), "text")
    if name == "docbin" and output.path is None and sys.stdout.isatty():
        raise BayescorefError("a DocBin is binary; give --output FILE.spacy")
    return name
