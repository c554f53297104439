"""The first stage of a command: its input options, and the documents that they name."""

import argparse
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from uuid import uuid4

from ..corpus.long import check_length
from ..errors import BayescorefError
from ..formats import Document, read_documents
from ..formats.sources import INPUT_FORMATS, STDIN, list_files
from . import report


def add_input_options(parser: argparse.ArgumentParser, *, gold: bool = False) -> None:
    kinds = "inline markup, GAP" if gold else "text, CSV"
    parser.add_argument(
        "sources",
        nargs="+" if gold else "*",
        metavar="FILE or DIR",
        help=f"{kinds}, JSONL, CoNLL-2012, CorefUD or DocBin, also as .gz; "
        f"- is standard input{'' if gold else ' (the default)'}",
    )
    parser.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(INPUT_FORMATS)} (default: by the file's suffix)",
    )
    parser.add_argument(
        "--text-column",
        default="text",
        metavar="NAME",
        help="the CSV column or JSON field that holds the text (default: text)",
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="needed for any but UTF-8, UTF-16, Windows-1252 and GB18030",
    )
    if gold:
        parser.add_argument(
            "--coverage",
            choices=["complete", "entities", "pairs"],
            help="entities: only some types of entity are annotated, as in LitBank "
            "(default: complete; pairs for GAP; a DocBin's own)",
        )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def add_reparse_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reparse", action="store_true", help="parse a DocBin's texts again, from the raw text"
    )


def _language_of(text: str) -> str | None:
    """Chinese or English, where the script of the opening leaves no doubt."""
    han, words = (len(re.findall(unit, text[:5000])) for unit in ("[\u4e00-\u9fff]", "[A-Za-z]+"))
    return "zh" if han > 3 + 2 * words else "en" if words > 3 + 2 * han else None


class Inputs:
    """Iterate over this for the documents.

    Faulty files and records are reported, counted in `failures` and passed over. With `gold` the
    first fault ends the command, as a score or a corpus with a part missing would mislead.
    """

    def __init__(self, args: argparse.Namespace, *, gold: bool = False) -> None:
        if not args.sources and sys.stdin.isatty():
            raise BayescorefError("no input; name a file or a folder, or pipe text in")
        self.files = list_files(args.sources or [STDIN])
        self.failures = 0
        self._args = args
        self._gold = gold

    def __iter__(self) -> Iterator[Document]:
        found = annotated = False
        lang_is_open = "lang" in self._args and not (self._args.lang or self._args.pipeline)
        for document in read_documents(
            self.files,
            gold=self._gold,
            input_format=self._args.input_format,
            text_column=self._args.text_column,
            encoding=self._args.encoding,
            on_error=self.fail,
        ):
            found, annotated = True, annotated or bool(document.chains)
            try:
                check_length(document.text, document.id)
            except BayescorefError as error:
                self.fail(error)
                continue
            if lang_is_open and not self._is_in_language(document):
                continue
            if self._gold and self._args.coverage:
                if (self._args.coverage == "pairs") != (document.anaphor is not None):
                    raise BayescorefError("--coverage pairs is for GAP, and no other is; omit it")
                document.coverage = self._args.coverage
            yield document
        where = self.files[0] if len(self.files) == 1 else "the input"
        if not (found or self.failures):
            raise BayescorefError(f"{where} holds no document; check the path and --input-format")
        if self._gold and not annotated:
            raise BayescorefError(
                f"{where} marks no mention; check --input-format, or mark them as in "
                "'[Anna]1 said that [she]1 would come.'"
            )

    def started(self) -> Iterator[Document]:
        """The documents, with the first read already. Call this before loading a pipeline:
        bad input then fails at once, and the language is known."""
        documents = iter(self)
        return chain(list(islice(documents, 1)), documents)

    def fingerprint(self) -> str:
        """What changes if the documents might. What comes down a pipe is never the same twice."""
        args = self._args
        states = [
            (str(path), path.stat().st_mtime_ns) if path.is_file() else uuid4()
            for path in self.files
        ]
        return repr((states, args.input_format, args.text_column, args.encoding))

    def _is_in_language(self, document: Document) -> bool:
        """The first document sets `args.lang`. Another language would silently get no chains."""
        lang = _language_of(document.text)
        self._args.lang = self._args.lang or lang or "en"
        if lang in (None, self._args.lang):
            return True
        self.fail(
            BayescorefError(
                f"{document.id} is not in the first document's language; "
                f"run it apart with --lang {lang}, or insist with --lang {self._args.lang}"
            )
        )
        return False

    def fail(self, error: BayescorefError) -> None:
        if self._gold:
            raise error
        self.failures += 1
        report(error)
