"""Recognise a source by its content, and read it as a stream of tasks."""

import bz2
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

import charset_normalizer

from ...errors import BayescorefError
from ..layout import is_store
from ..store import Store
from .batch import MAX_LINE, Task, fault
from .tables import csv_tasks, jsonl_tasks, record_tasks
from .wikidata import wikidata_tasks
from .wikipedia import wikipedia_tasks

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError)
_SPREADSHEET_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_SAMPLE_BYTES = 4_000_000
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
        stream = _DECOMPRESSORS.get(path.suffix.lower(), lambda file: file)(raw)
        done = 0
        for task in _tasks(_lines(stream, path, options.encoding), str(path), options):
            yield task
            if raw.seekable():
                advance(raw.tell() - done)
                done = raw.tell()


def _encoding(stream: IO[bytes], path: Path) -> str:
    """Dumps are UTF-8. Other files may come from a spreadsheet or from Notepad."""
    if not stream.seekable() or {".xml", *_DECOMPRESSORS} & {path.suffix.lower()}:
        return "utf_8"
    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if len(sample) == _SAMPLE_BYTES and b"\0" not in sample:
        sample = sample[: sample.rfind(b"\n") + 1]
    found = charset_normalizer.from_bytes(sample, cp_isolation=_SPREADSHEET_ENCODINGS, threshold=9)
    possible = {name for match in found for name in match.could_be_from_charset}
    best = found.best()
    return "utf_8" if best is None or "utf_8" in possible else best.encoding


def _lines(stream: IO[bytes], path: Path, encoding: str | None) -> Iterator[str]:
    encoding = encoding or _encoding(stream, path)
    try:
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    except LookupError:
        raise BayescorefError(f"{encoding!r} is not an encoding; try utf-8 or cp1252") from None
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
        message = f"not {encoding} text; save the file as UTF-8, or give --encoding"
        raise fault(str(path), line, message) from None
    except _DAMAGE as error:
        message = f"the file is truncated or damaged ({error}); download it again"
        raise fault(str(path), line, message) from None
    finally:
        if not stream.closed:
            text.detach()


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
