"""From files and folders to documents."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import BayescorefError
from .conll import read_conll
from .conllu import read_conllu
from .decoding import decode, split_lines
from .document import Document
from .gap import read_gap
from .jsonl import read_jsonl
from .markup import read_markup


def read_documents(sources: Iterable[str | Path], *, gold: bool = False) -> Iterator[Document]:
    for source in map(Path, sources):
        for path in sorted(source.rglob("*.*")) if source.is_dir() else [source]:
            try:
                yield from _read_file(path)
            except BayescorefError as error:
                raise BayescorefError(f"{path}: {error}") from None


def _read_file(path: Path) -> Iterator[Document]:
    data = path.read_bytes()
    if path.suffix == ".gz":
        data, path = gzip.decompress(data), path.with_suffix("")
    if path.suffix == ".spacy":
        from .docs import read_docbin

        return read_docbin(data, path.name)
    text = decode(data)
    if path.suffix == ".jsonl":
        return read_jsonl(split_lines(text), path.name)
    if path.suffix.endswith("conll"):
        return read_conll(text, path.name)
    return {".conllu": read_conllu, ".tsv": read_gap}.get(path.suffix, read_markup)(text, path.name)
