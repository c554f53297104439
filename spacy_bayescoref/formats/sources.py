"""From files, folders and standard input to documents."""

import gzip
import logging
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from ..errors import BayescorefError
from .conll import read_conll
from .conllu import read_conllu
from .decoding import decode, split_lines
from .document import Document
from .gap import read_gap
from .jsonl import read_jsonl
from .markup import read_markup
from .spreadsheet import read_csv

STDIN = "-"
INPUT_FORMATS = ("text", "markup", "jsonl", "csv", "conll", "conllu", "gap", "docbin")
MAX_FILE_BYTES = 2**31

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys(["", ".txt", ".text", ".md", ".markdown", ".rst"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    ".conllu": "conllu",
    ".spacy": "docbin",
}
_CONLLU_WORD = re.compile(r"^1(\t[^\t\r\n]+){9}\r?$", re.MULTILINE)

logger = logging.getLogger("spacy_bayescoref")


def list_files(sources: Iterable[str | Path]) -> list[Path]:
    """The files named, and those of a known kind under each folder named, in a fixed order."""
    files = []
    for source in map(Path, sources):
        if str(source) != STDIN and source.is_dir():
            files += _list_folder(source)
        elif str(source) == STDIN or source.exists():
            files.append(source)
        else:
            raise BayescorefError(f"{source}: no such file or folder; check the path")
    return list(dict.fromkeys(files))


def read_documents(
    sources: Iterable[str | Path],
    *,
    gold: bool = False,
    input_format: str | None = None,
    text_column: str = "text",
    encoding: str | None = None,
    on_error: Callable[[BayescorefError], None] | None = None,
) -> Iterator[Document]:
    """Read files and folders; "-" is standard input. A file's suffix gives its format.

    With `gold`, every document must be annotated, and text files are read as inline markup.
    A faulty file or record raises an error, or is passed over if `on_error` takes the error.
    """
    for path in list_files(sources):
        name = "stdin" if str(path) == STDIN else os.fsencode(path).decode(errors="replace")
        for item in _attempt(_read_file(path, name, gold, input_format, text_column, encoding)):
            if isinstance(item, Document) and gold and item.chains is None:
                item = BayescorefError(
                    f"the document {item.id} has no annotation; give CoNLL-2012, CorefUD, GAP, "
                    'inline markup, or JSONL with "chains" or "clusters"'
                )
            if isinstance(item, Document):
                yield item
                continue
            error = BayescorefError(f"{name}: {item}")
            if on_error is None:
                raise error
            on_error(error)


def _list_folder(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    for parent, children, names in os.walk(folder, onerror=fail):
        children[:] = [child for child in children if not child.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    known = sorted(path for path in files if _format_of(path) and path.is_file())
    if not known:
        raise BayescorefError(
            f"{folder} holds no .txt, .md, .jsonl, .csv, .conll, .conllu or .spacy file; "
            "name the files to read"
        )
    if others := sorted(set(files) - set(known)):
        logger.warning(
            "%s: passed over %d of its files, such as %s, for their suffix; name them to read them",
            *(folder, len(others), others[0].name),
        )
    return known


def _format_of(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return "conll" if suffix.endswith("conll") else _FORMAT_OF_SUFFIX.get(suffix)


def _attempt(items: Iterator[Document | BayescorefError]) -> Iterator[Document | BayescorefError]:
    try:
        yield from items
    except BayescorefError as error:
        yield error
    except (OSError, EOFError, zlib.error) as error:
        yield BayescorefError(f"{getattr(error, 'strerror', None) or error}; check the file")


def _read_bytes(path: Path) -> bytes:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    data = bytearray()
    with nullcontext(sys.stdin.buffer) if str(path) == STDIN else opener(path, "rb") as file:
        too_large = path.is_file() and path.stat().st_size > MAX_FILE_BYTES
        while not too_large and (block := file.read1(2**20)):  # type: ignore[union-attr]
            data += block
            too_large = len(data) > MAX_FILE_BYTES
    if too_large:
        raise BayescorefError(f"larger than {MAX_FILE_BYTES / 2**30:g} GiB; split it")
    return bytes(data)


def _read_file(
    path: Path, name: str, gold: bool, chosen: str | None, text_column: str, encoding: str | None
) -> Iterator[Document | BayescorefError]:
    kind = chosen or _format_of(path) or "text"
    if kind == "docbin":
        from .docs import read_docbin

        yield from read_docbin(_read_bytes(path), name)
        return
    text = decode(_read_bytes(path), encoding)
    if not chosen:
        if kind == "text" and gold:
            kind = "markup"
        elif kind == "csv" and "\tPronoun-offset\t" in text[:200]:
            kind = "gap"
        elif kind == "conll" and _CONLLU_WORD.search(text, 0, 100_000):
            kind = "conllu"
    if kind == "text":
        yield Document(name, text)
    elif not text.strip():
        logger.warning("%s is empty", name)
    elif kind == "jsonl":
        yield from read_jsonl(split_lines(text), name, text_column, gold=gold)
    elif kind == "csv":
        yield from read_csv(text, name, text_column)
    else:
        readers = {"conll": read_conll, "conllu": read_conllu, "gap": read_gap}
        yield from readers.get(kind, read_markup)(text, name)
