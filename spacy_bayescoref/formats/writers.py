"""The output formats. Each renders a resolved document as a piece, and joins pieces into a file."""

import csv
import io
import itertools
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from .columns import conll_lines, conllu_lines
from .document import Document
from .spreadsheet import as_text

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

Pieces = Iterable[bytes]


@dataclass(frozen=True)
class WriteOptions:
    with_text: bool = False
    kb_url: str | None = None
    with_entities: bool = False  # the documents have been through the corpus step


def to_record(doc: "Doc", doc_id: str, *, with_text: bool = False) -> dict[str, Any]:
    """One line of `--format jsonl`."""
    text = doc.text
    record: dict[str, Any] = {"id": doc_id, "chains": []}
    for chain in doc._.coref_chains:
        mentions = [
            {**_located(span, text), "prob": round(float(span._.coref_prob), 4)} for span in chain
        ]
        entry = {"main": chain.main.text, "mentions": mentions, "type": chain.entity_type}
        keys = {"kb_id": chain.kb_id, "corpus_entity": chain.corpus_entity}
        record["chains"].append(entry | {name: key for name, key in keys.items() if key})
    if "corpus_entities" in doc.spans:
        record["singletons"] = [
            {**_located(span, text), "type": span.label_, "corpus_entity": span._.corpus_entity}
            for span in doc.spans["coref_mentions"]
            if span._.coref_chain is None
        ]
    if "entity_links" in doc.spans:
        record["links"] = [
            {**_located(span, text), "kb_id": span.kb_id_, "prob": round(span._.link_prob, 4)}
            for span in doc.spans["entity_links"]
            if span.kb_id_
        ]
    if with_text:
        record |= {"text": text, "resolved": doc._.coref_resolved}
    return record


def _located(span: "Span", text: str) -> dict[str, Any]:
    start, end = span.start_char, span.end_char
    return {"start": start, "end": end, "text": text[start:end]}


def _one_line(text: str) -> str:
    """Control characters in a user's text must not reach the terminal."""
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))


def _text(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    record = to_record(doc, document.id)
    lines = [f"# {document.id}"] if document.id != "stdin" else []
    chained = set()
    for chain in record["chains"]:
        link = f" <{chain['kb_id']}>" if "kb_id" in chain else ""
        entity = f" [{chain['corpus_entity']}]" if "corpus_entity" in chain else ""
        mentions = " | ".join(f"{m['text']} ({m['prob']:.2f})" for m in chain["mentions"])
        lines.append(f"{chain['main']}{link}{entity}: {mentions}")
        chained.add(chain.get("kb_id"))
    lines += [] if record["chains"] else ["(no chains)"]
    lines += [
        f"{link['text']} <{link['kb_id']}>"
        for link in record.get("links", [])
        if link["kb_id"] not in chained
    ]
    return "".join(f"{_one_line(line)}\n" for line in lines)


def _resolved(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    return doc._.coref_resolved


def json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # Some readers end a line at these, which JSON allows unescaped.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue()


def _jsonl(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    return json_line(to_record(doc, document.id, with_text=options.with_text))


def _csv(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    return csv_lines(
        [document.id, place, chain["main"], chain["type"], chain.get("kb_id", "")]
        + [*mention.values()]
        + ([chain["corpus_entity"]] if options.with_entities else [])
        for place, chain in enumerate(to_record(doc, document.id)["chains"], 1)
        for mention in chain["mentions"]
    )


def _conll(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    return "".join(f"{line}\n" for line in conll_lines(document, doc))


def _conllu(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    return "".join(f"{line}\n" for line in conllu_lines(document, doc, number))


def _html(document: Document, doc: "Doc", number: int, options: WriteOptions) -> str:
    from ..viewer import article

    return article(doc, document.id, number, options.kb_url)


def _docbin(document: Document, doc: "Doc", number: int, options: WriteOptions) -> bytes:
    from .docs import to_docbin

    return to_docbin([(document, doc)]).to_bytes()


def _in_a_row(pieces: Pieces, options: WriteOptions) -> Pieces:
    return pieces


def _spaced(pieces: Pieces, options: WriteOptions) -> Pieces:
    """Nothing is added to a single document. An empty line stands between several."""
    separator = b""
    for piece in pieces:
        yield separator + piece
        separator = b"\n" if piece.endswith(b"\n") else b"\n\n"


def _under_header(pieces: Pieces, options: WriteOptions) -> Pieces:
    last = b",corpus_entity" if options.with_entities else b""
    yield b"id,chain,main,type,kb_id,start,end,text,prob" + last + b"\r\n"
    yield from pieces


def _in_a_page(pieces: Pieces, options: WriteOptions) -> Pieces:
    from ..viewer import page_frame

    head, foot = page_frame(options.kb_url)
    return itertools.chain([head.encode()], pieces, [foot.encode()])


def _in_one_docbin(pieces: Pieces, options: WriteOptions) -> Pieces:
    from spacy.tokens import DocBin

    docbin = DocBin(store_user_data=True)
    for piece in pieces:
        docbin.merge(DocBin(store_user_data=True).from_bytes(piece))
    yield docbin.to_bytes()


class Writer(NamedTuple):
    """`render` may run on a worker. It is told the document's place in its file, from 1."""

    render: Callable[[Document, "Doc", int, WriteOptions], str | bytes]
    join: Callable[[Pieces, WriteOptions], Pieces]
    suffix: str


WRITERS = {
    "text": Writer(_text, _spaced, ".txt"),
    "resolved": Writer(_resolved, _spaced, ".txt"),
    "jsonl": Writer(_jsonl, _in_a_row, ".jsonl"),
    "csv": Writer(_csv, _under_header, ".csv"),
    "html": Writer(_html, _in_a_page, ".html"),
    "conll": Writer(_conll, _in_a_row, ".conll"),
    "conllu": Writer(_conllu, _in_a_row, ".conllu"),
    "docbin": Writer(_docbin, _in_one_docbin, ".spacy"),
}


@dataclass(frozen=True)
class Rendering:
    """One document's piece of a file."""

    format: str
    options: WriteOptions
    is_alone: bool = False  # in its file

    def __call__(self, document: Document, doc: "Doc", number: int) -> str | bytes:
        render = WRITERS[self.format].render
        return render(document, doc, 1 if self.is_alone else number, self.options)
