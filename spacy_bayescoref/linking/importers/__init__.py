"""Recognise a source by its content, and read it as a stream of tasks."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ...errors import BayescorefError
from ...formats.decoding import decode
from ..layout import is_store
from ..store import Store
from .batch import MAX_LINE, Task, fault
from .tables import csv_tasks, jsonl_tasks, record_tasks
from .wikidata import wikidata_tasks
from .wikipedia import wikipedia_tasks

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError)
_SAVED_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_DECODED_BYTES = 100_000_000
_WIKIDATA_ITEM = re.compile(r'\{.*"(?:labels|claims)"\s*:\s*\{\s*"[\w-]+"\s*:\s*[{[]')


@dataclass(frozen=True)
class ReadOptions:
    lang: str = "en"
    articles_only: bool = False
    encoding: str | None = None


def file_tasks(path: Path, options: ReadOptions, advance: Callable[[int], Any]) -> Iterator[Task]:
    """Read one file. `advance` is told how many more of its bytes have been read."""
    with path.open("rb") as raw:
        if is_store(raw.peek()):
            yield from record_tasks(enumerate(Store(path).records(), 1), str(path))
            advance(path.stat().st_size)
            return
        if raw.peek().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise BayescorefError(f"{path} is a workbook or an archive; save the sheet as CSV")
        done = 0
        with _text(raw, path, options.encoding) as text:
            for task in _tasks(_lines(text, path), str(path), options):
                yield task
                if raw.seekable():
                    advance(raw.tell() - done)
                    done = raw.tell()


def _text(raw: io.BufferedReader, path: Path, encoding: str | None) -> IO[str]:
    """Spreadsheets and Notepad save in several encodings. Dumps are UTF-8, and are streamed."""
    is_saved = path.suffix.lower() in _SAVED_SUFFIXES or raw.peek().startswith(codecs.BOM_UTF16_LE)
    try:
        if is_saved and path.stat().st_size <= MAX_DECODED_BYTES:
            return io.StringIO(decode(raw.read(), encoding), newline=None)
        stream = _DECOMPRESSORS.get(path.suffix.lower(), lambda file: file)(raw)
        return io.TextIOWrapper(stream, encoding or "utf-8", errors="surrogateescape")
    except (BayescorefError, LookupError) as error:
        raise BayescorefError(f"{path}: {error}") from None


def _lines(text: IO[str], path: Path) -> Iterator[str]:
    line = 1
    try:
        while content := text.readline(MAX_LINE):
            if len(content) == MAX_LINE:
                raise fault(str(path), line, f"longer than {MAX_LINE:,} characters; split it")
            if "\0" in content:
                raise UnicodeError
            content.encode()  # Fails on the bytes that did not decode, at their own line.
            yield content.removeprefix("\ufeff")
            line += 1
    except UnicodeError:
        message = "this is not text; save the file as UTF-8, or give its --encoding"
        raise fault(str(path), line, message) from None
    except _DAMAGE as error:
        message = f"the file is truncated or damaged ({error}); download it again"
        raise fault(str(path), line, message) from None


def _tasks(lines: Iterator[str], source: str, options: ReadOptions) -> Iterator[Task]:
    blank, first = 0, ""
    for first in lines:
        if first.strip():
            break
        blank += 1
    start = first.strip()
    if not start:
        raise BayescorefError(f"{source} is empty; give a file with entities")
    lines = chain(["\n"] * blank, [first], lines)
    if start.startswith("<"):
        return wikipedia_tasks(lines, source)
    if start == "[" or _WIKIDATA_ITEM.match(start):
        return wikidata_tasks(lines, source, options.lang, options.articles_only)
    if start.startswith(("{", "[{")) or ".json" in Path(source).name.lower():
        return jsonl_tasks(lines, source)
    return csv_tasks(lines, source)
