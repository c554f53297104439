"""Resolve a collection, and join its entities across documents.

examples:
  bayescoref corpus articles/                      the entity table, to standard output
  bayescoref corpus articles/ --output news/       the documents and the table, saved
  bayescoref corpus more/ --output news/           add to it: existing ids stay
  bayescoref corpus articles/ --entities people.csv --jobs 8
  bayescoref kb build news/entities.jsonl --output news.kb
"""

import argparse
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import BayescorefError
from ...formats.writers import WRITERS, Rendering, WriteOptions, csv_lines, json_line
from ..inputs import Inputs, add_input_options, add_reparse_option
from ..jobs import add_job_options
from ..outputs import Output, add_format_options
from ..pipelines import add_model_options, add_pipeline_options

if TYPE_CHECKING:
    from ...corpus.entities import CorpusEntity

SAVED_FILE = "corpus.db"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        help="a folder for the documents, the table and the saved corpus; "
        "if it has a corpus, the inputs are added to it",
    )
    parser.add_argument(
        "--entities",
        metavar="FILE",
        help="the table, as .jsonl or .csv (default: DIR/entities.jsonl, or standard output)",
    )
    parser.add_argument(
        "--all-entities", action="store_true", help="also list what has no name and one mention"
    )
    add_format_options(parser, "jsonl; this is the documents' format")
    add_pipeline_options(parser)
    add_model_options(parser)
    add_reparse_option(parser)
    add_job_options(parser)


def run(args: argparse.Namespace) -> int:
    from ..collection import open_collection

    inputs, folder = Inputs(args), _folder(args)
    table = Output(args.entities or folder and folder / "entities.jsonl", inputs.files)
    table.require_file("--entities")
    options = WriteOptions(with_text=args.with_text, kb_url=args.kb_url, with_entities=True)
    rendering = Rendering(args.format or "jsonl", options)
    documents = folder and Output(
        folder / f"documents{WRITERS[rendering.format].suffix}", inputs.files
    )
    if (
        documents
        and documents.path
        and table.path
        and documents.path.resolve() == table.path.resolve()
    ):
        raise BayescorefError(f"the documents go to {table.path}; choose another --entities")
    with open_collection(
        args, inputs, saved=folder and folder / SAVED_FILE, output=table
    ) as corpus:
        if corpus.is_empty:
            return 1
        if documents:
            documents.clear_scraps()
            documents.write_results(corpus.render(rendering), rendering)
        else:
            deque(corpus.render(None), maxlen=0)
        listed = (e for e in corpus.entities() if args.all_entities or e.named or e.count > 1)
        is_csv = table.path is not None and table.path.suffix.lower() == ".csv"
        table.write(_csv(listed) if is_csv else (json_line(vars(entity)) for entity in listed))
    return 1 if inputs.failures else 0


def _folder(args: argparse.Namespace) -> Path | None:
    if args.output in (None, "-"):
        if args.format or args.with_text:
            raise BayescorefError("the documents are written only to a folder; give --output DIR")
        return None
    folder = Path(args.output)
    is_file_name = folder.suffix.lower() in {writer.suffix for writer in WRITERS.values()}
    if not folder.is_dir() and (folder.exists() or is_file_name and not args.output.endswith("/")):
        raise BayescorefError(
            f"--output names a folder, and {folder} is none; for the table alone, "
            f"give --entities {folder}"
        )
    return folder


def _csv(entities: Iterable["CorpusEntity"]) -> Iterator[str]:
    from ...corpus.entities import CorpusEntity

    yield csv_lines([CorpusEntity.__annotations__])
    for entity in entities:
        cells = vars(entity).values()
        yield csv_lines([["|".join(c) if isinstance(c, tuple) else c for c in cells]])
