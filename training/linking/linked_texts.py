"""Read the sets with gold links, parsed once by en_core_web_sm and kept in a cache folder."""

import csv
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_bayescoref import Store
from spacy_bayescoref.formats import Document
from spacy_bayescoref.formats.conllu import read_conllu
from spacy_bayescoref.formats.tarballs import read_tarball

_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")


class Gold(NamedTuple):
    """A mention, by characters. The fields after `qid` are GUM's alone."""

    start: int
    end: int
    title: str | None
    qid: str | None
    is_name: bool = True
    chain: str = ""
    type: str = ""
    head_run: str = ""


@dataclass
class Text:
    id: str
    text: str
    mentions: list[Gold]
    annotated: tuple[int, int] | None = None
    optional: tuple[Gold, ...] = ()
    doc: Doc = None  # type: ignore[assignment]

    def bounds(self, mention: Gold) -> tuple[int, int]:
        span = self.doc.char_span(mention.start, mention.end, alignment_mode="expand")
        return span.start, span.end

    @property
    def names(self) -> list[Gold]:
        return [mention for mention in self.mentions if mention.is_name]


def right_ids(store: Store, mention: Gold) -> set[str]:
    """The ids that count as right: none for NIL, and for an entity that the store lacks."""
    records = (store.get(handle) for handle in (mention.qid, mention.title) if handle)
    return {record["id"] for record in records if record}


def read_set(data: Path, name: str, cache: Path, vocab: Vocab) -> list[Text]:
    """`name` is such as wiki-fair/dev or gum/train. Of gum/train, only what may be shipped."""
    corpus, split = name.split("/")
    texts = list(_gum(data, split) if corpus == "gum" else _jsonl(data / "linking" / name))
    path = cache / f"{corpus}-{split}.spacy"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        nlp = spacy.load("en_core_web_sm")
        DocBin(docs=nlp.pipe((text.text for text in texts), batch_size=8)).to_disk(path)
    for text, doc in zip(texts, DocBin().from_disk(path).get_docs(vocab), strict=True):
        text.doc = doc
    return texts


def _jsonl(stem: Path) -> Iterator[Text]:
    with gzip.open(stem.with_suffix(".jsonl.gz"), "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            links, optional = (
                [Gold(*link) for link in row.get(k, [])] for k in ("links", "optional_links")
            )
            yield Text(row["id"], row["text"], links, row.get("eval_span"), tuple(optional))


def _table(path: Path) -> list[dict[str, str]]:
    lines = path.read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def _gum(data: Path, split: str) -> Iterator[Text]:
    folder = data / "en" / "gum"
    shippable = {
        r["doc"] for r in _table(folder / "doc_licences.tsv") if r["commercial_ok"] == "yes"
    }
    qids = {unquote(r["#FormattedTitle"]): r["WikidataID"] for r in _table(folder / "wiki_map.tab")}
    for document in gum_documents(data, "gum", split):
        if split != "train" or document.id in shippable:
            yield Text(document.id, document.text, list(_gum_mentions(document, qids)))


def gum_documents(data: Path, corpus: str, split: str) -> Iterator[Document]:
    files = read_tarball(data / "en" / corpus / f"{corpus}-{split}.tar.xz", ".conllu")
    for name in sorted(files):
        yield from read_conllu(files[name].decode(), name)


def _gum_mentions(document: Document, qids: dict[str, str]) -> Iterator[Gold]:
    words = document.table.words
    rows = [document.table.lines[word.line].split("\t") for word in words]
    opened = defaultdict(list)
    for last, row in enumerate(rows):
        cell = re.search(r"(?:^|\|)Entity=([^|]+)", row[9])
        for opening, closes, closing in _BRACKET.findall(cell[1] if cell else ""):
            chain = (opening or closing).split("-")[0]
            if opening:
                opened[chain].append((last, opening.split("-")))
            if (closes or closing) and opened[chain]:
                first, fields = opened[chain].pop()
                inside = {rows[i][0] for i in range(first, last + 1)}
                head = next((i for i in range(first, last + 1) if rows[i][6] not in inside), last)
                low = high = head
                while low > first and rows[low - 1][3] == "PROPN":
                    low -= 1
                while high < last and rows[high + 1][3] == "PROPN":
                    high += 1
                title = unquote(fields[7]) if len(fields) > 7 else None
                is_name = rows[head][3] == "PROPN" and bool(title or fields[1] != "time")
                run = document.text[words[low].start : words[high].end]
                start, end = words[first].start, words[last].end
                yield Gold(start, end, title, qids.get(title), is_name, chain, fields[1], run)
