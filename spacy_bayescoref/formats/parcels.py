"""A document as bytes, for a worker or a saved corpus. Gold chains are left out."""

from typing import TYPE_CHECKING

import srsly

from .document import Document, Table, Word

if TYPE_CHECKING:
    from spacy.vocab import Vocab


def pack(document: Document) -> bytes:
    from spacy.tokens import DocBin

    table, doc = document.table, document.doc
    return srsly.msgpack_dumps(
        {
            "id": document.id,
            "text": document.text,
            "date": document.date,
            "table": table and [table.format, table.lines, [list(word) for word in table.words]],
            "doc": None if doc is None else DocBin(store_user_data=True, docs=[doc]).to_bytes(),
        }
    )


def unpack(parcel: bytes, vocab: "Vocab") -> Document:
    from spacy.tokens import DocBin

    fields = srsly.msgpack_loads(parcel)
    document = Document(fields["id"], fields["text"], date=fields["date"])
    if fields["table"]:
        kind, lines, words = fields["table"]
        document.table = Table(kind, lines, [Word(*word) for word in words])
    if fields["doc"]:
        [document.doc] = DocBin().from_bytes(fields["doc"]).get_docs(vocab)
    return document
