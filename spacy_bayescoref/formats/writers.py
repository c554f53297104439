"""The output formats. Each turns resolved documents into pieces of one file."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from .columns import conll_lines, conllu_lines
from .document import Document
from .spreadsheet import as_text

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

Results = Iterable[tuple[Document, "Doc"]]


@dataclass(frozen=True)
class WriteOptions:
    with_text: bool = False
    kb_url: str | None = None


def to_record(doc: "Doc", doc_id: str, *, with_text: bool = False) -> dict[str, Any]:
    """One line of `--format jsonl`."""
    text = doc.text
    record: dict[str, Any] = {"id": doc_id, "chains": []}
    for chain in doc._.coref_chains:
        mentions = [
            {**_located(span, text), "prob": round(float(span._.coref_prob), 4)} for span in chain
        ]
        entry = {"main": chain.main.text, "mentions": mentions, "type": chain.entity_type}
        record["chains"].append(entry | ({"kb_id": chain.kb_id} if chain.kb_id else {}))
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


def write_text(results: Results, options: WriteOptions) -> Iterator[str]:
    for number, (document, doc) in enumerate(results):
        record = to_record(doc, document.id)
        lines = [f"# {document.id}"] if document.id != "stdin" else []
        chained = set()
        for chain in record["chains"]:
            link = f" <{chain['kb_id']}>" if "kb_id" in chain else ""
            mentions = " | ".join(f"{m['text']} ({m['prob']:.2f})" for m in chain["mentions"])
            lines.append(f"{chain['main']}{link}: {mentions}")
            chained.add(chain.get("kb_id"))
        lines += [] if record["chains"] else ["(no chains)"]
        lines += [
            f"{link['text']} <{link['kb_id']}>"
            for link in record.get("links", [])
            if link["kb_id"] not in chained
        ]
        yield ("\n" if number else "") + "".join(f"{_one_line(line)}\n" for line in lines)


def write_resolved(results: Results, options: WriteOptions) -> Iterator[str]:
    """Nothing is added to a single document. An empty line stands between several."""
    separator = ""
    for _, doc in results:
        text = doc._.coref_resolved
        yield separator + text
        separator = "\n" if text.endswith("\n") else "\n\n"


def write_jsonl(results: Results, options: WriteOptions) -> Iterator[str]:
    for document, doc in results:
        record = to_record(doc, document.id, with_text=options.with_text)
        line = json.dumps(record, ensure_ascii=False)
        # Some readers end a line at these, which JSON allows unescaped.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield line + "\n"


def write_csv(results: Results, options: WriteOptions) -> Iterator[str]:
    yield "id,chain,main,type,kb_id,start,end,text,prob\r\n"
    for document, doc in results:
        buffer = io.StringIO()
        for number, chain in enumerate(to_record(doc, document.id)["chains"], 1):
            entity = [document.id, number, chain["main"], chain["type"], chain.get("kb_id", "")]
            csv.writer(buffer).writerows(
                [as_text(cell) if isinstance(cell, str) else cell for cell in row]
                for row in ([*entity, *mention.values()] for mention in chain["mentions"])
            )
        yield buffer.getvalue()


def write_conll(results: Results, options: WriteOptions) -> Iterator[str]:
    for document, doc in results:
        yield "".join(f"{line}\n" for line in conll_lines(document, doc))


def write_conllu(results: Results, options: WriteOptions) -> Iterator[str]:
    for number, (document, doc) in enumerate(results, 1):
        yield "".join(f"{line}\n" for line in conllu_lines(document, doc, number))


def write_html(results: Results, options: WriteOptions) -> Iterator[str]:
    from ..viewer import page_pieces

    return page_pieces(((document.id, doc) for document, doc in results), kb_url=options.kb_url)


def write_docbin(results: Results, options: WriteOptions) -> Iterator[bytes]:
    from .docs import to_docbin

    yield to_docbin(results).to_bytes()


class Writer(NamedTuple):
    write: Callable[[Results, WriteOptions], Iterator[str] | Iterator[bytes]]
    suffix: str


WRITERS = {
    "text": Writer(write_text, ".txt"),
    "resolved": Writer(write_resolved, ".txt"),
    "jsonl": Writer(write_jsonl, ".jsonl"),
    "csv": Writer(write_csv, ".csv"),
    "html": Writer(write_html, ".html"),
    "conll": Writer(write_conll, ".conll"),
    "conllu": Writer(write_conllu, ".conllu"),
    "docbin": Writer(write_docbin, ".spacy"),
}
