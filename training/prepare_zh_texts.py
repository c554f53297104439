"""Parse the shippable Chinese raw texts into one DocBin.

Traditional texts are made Simplified first, since the pipeline was trained on Simplified text.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from spacy_bayescoref.files import replacing

SOURCES = (
    "cmrc2018/passages", "drcd/passages", "ntrex/news_cn", "ntrex/news_tw", "gcdt/documents",
    "xquad/passages",
)  # fmt: skip
NON_COMMERCIAL_GENRE = "whow"


def tab_rows(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf8") as lines:
        yield from (
            line.rstrip("\n").split("\t") for line in lines if line.strip() and line[0] != "#"
        )


def simplified_characters(folder: Path) -> dict[str, str]:
    rows = tab_rows(folder / "opencc" / "TSCharacters.txt.gz")
    return {old: new[0] for old, new in rows if old != new[0]}


def texts(folder: Path) -> Iterator[str]:
    table = str.maketrans(simplified_characters(folder))
    for source in SOURCES:
        with gzip.open(folder / f"{source}.jsonl.gz", "rt", encoding="utf8") as lines:
            for record in map(json.loads, lines):
                if record.get("genre") != NON_COMMERCIAL_GENRE:
                    yield record["text"].translate(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds zh/")
    parser.add_argument("output", type=Path, help="a .spacy file")
    args = parser.parse_args()
    if not (args.data / "zh").is_dir():
        parser.error(f"{args.data} has no zh folder; project.yml lists the texts to put there")
    docs = spacy.load("zh_core_web_sm").pipe(texts(args.data / "zh"), batch_size=16)
    parsed = DocBin(attrs=["TAG", "DEP", "HEAD", "ENT_IOB", "ENT_TYPE"], docs=docs)
    with replacing(args.output) as path:
        parsed.to_disk(path)
    print(f"{len(parsed):,} texts")


if __name__ == "__main__":
    main()
