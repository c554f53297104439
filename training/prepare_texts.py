"""Turn the unlabelled English texts into OUT/SOURCE.jsonl and a parsed OUT/SOURCE.spacy.

WikiText is left out: it has <unk> in place of its rarer names, which would all seem to corefer.
"""

import argparse
import csv
import html
import json
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path

import spacy
import srsly

from spacy_bayescoref.files import replacing
from spacy_bayescoref.formats import Document
from spacy_bayescoref.formats.docs import to_docbin
from spacy_bayescoref.formats.tarballs import read_tarball
from spacy_bayescoref.parsing import parse

PIECE_WORDS = 1500
MOST_PIECES = 45  # of one novel, so that a few long books do not outweigh all else


def document(name: str, paragraphs: list[str]) -> Document:
    tidy = (" ".join(paragraph.split()) for paragraph in paragraphs)
    return Document(name, "\n\n".join(filter(None, tidy)))


def pieces(name: str, text: str) -> Iterator[Document]:
    # Project Gutenberg marks italics with underscores.
    paragraphs = re.split(r"\n\s*\n", text.replace("_", ""))
    start = words = 0
    for end, paragraph in enumerate(paragraphs, 1):
        words += len(paragraph.split())
        if words >= PIECE_WORDS:
            yield document(f"{name}:{start}", paragraphs[start:end])
            start, words = end, 0


def texts(archive: Path, ending: str) -> Iterator[tuple[str, str]]:
    for name, content in sorted(read_tarball(archive, ending).items()):
        yield Path(name).stem, content.decode("utf-8-sig")


def novels(archive: Path) -> Iterator[Document]:
    for name, text in texts(archive, ".txt"):
        yield from islice(pieces(name, text), MOST_PIECES)


def wikinews(archive: Path) -> Iterator[Document]:
    for _, table in texts(archive, ".csv"):
        for row in csv.DictReader(StringIO(table, newline="")):
            yield document(row["title"], [row["title"], *row["text"].splitlines()])
    for _, lines in texts(archive, ".json"):
        for article in map(json.loads, StringIO(lines)):
            parts = [html.unescape(part.get("value") or "") for part in article["document"]]
            yield document(article["title"], parts)


def onestopenglish(archive: Path) -> Iterator[Document]:
    for name, text in texts(archive, "-adv.txt"):
        yield document(name, text.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds en/")
    parser.add_argument("output", type=Path)
    parser.add_argument("--pipeline", default="en_core_web_sm")
    args = parser.parse_args()
    folder = args.data / "en" / "unlabelled"
    if not folder.is_dir():
        parser.error(f"{args.data} has no en/unlabelled; docs/data.md lists the texts to put there")
    nlp = spacy.load(args.pipeline)
    for read in (wikinews, onestopenglish, novels):
        name = read.__name__
        documents = list(read(folder / f"{name}.tar.xz"))
        with replacing(args.output / f"{name}.jsonl") as path:
            srsly.write_jsonl(path, ({"id": d.id, "text": d.text} for d in documents))
        with replacing(args.output / f"{name}.spacy") as path:
            to_docbin(parse(nlp, documents)).to_disk(path)
        words = sum(len(d.text.split()) for d in documents)
        print(f"{name}: {len(documents):,} documents, {words:,} words", flush=True)


if __name__ == "__main__":
    main()
