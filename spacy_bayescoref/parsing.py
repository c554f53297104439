"""From documents to parsed, then resolved, `Doc`s."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .batching import Item, batches
from .corpus.long import first_of_ours, parse_in_pieces, piece_length
from .formats import Document
from .formats.decoding import LINE_END

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Result = tuple[Document, "Doc"]

# The parser's memory grows with the batch, and past this size it gets no faster.
BATCH_CHARACTERS = 20_000
_TOKEN_ATTRIBUTES = [
    "NORM", "TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"
]  # fmt: skip


def parse(
    nlp: "Language",
    documents: Iterable[Document],
    *,
    reuse: bool = False,
) -> Iterator[Result]:
    """Run the components that come before ours. With `reuse`, a DocBin's parse stands instead."""
    from .formats.docs import without_chains

    def is_parsed(document: Document) -> bool:
        return reuse and document.doc is not None and document.doc.has_annotation("DEP")

    ours = nlp.pipe_names[first_of_ours(nlp) :]
    for batch in text_batches(documents, lambda document: len(document.text)):
        # The parser would read each kind of line end as another word.
        texts = ["" if is_parsed(d) else LINE_END.sub("\n", d.text) for d in batch]
        short = iter(nlp.pipe((t for t in texts if 0 < len(t) <= piece_length(nlp)), disable=ours))
        for document, text in zip(batch, texts, strict=True):
            if document.doc is not None and is_parsed(document):
                doc = without_chains(document.doc, nlp.vocab)
            else:
                is_short = 0 < len(text) <= piece_length(nlp)
                doc = next(short) if is_short else parse_in_pieces(text, nlp)
                doc = _with_line_ends(doc, document.text)
            doc.user_data["id"] = document.id
            if document.date:
                doc.user_data["date"] = document.date
            yield document, doc


def resolve_parsed(nlp: "Language", parsed: Iterable[Result]) -> Iterator[Result]:
    """Run the components that `parse` left out."""
    done = nlp.pipe_names[: first_of_ours(nlp)]
    for batch in text_batches(parsed, lambda result: len(result[0].text)):
        documents, docs = zip(*batch, strict=True)
        yield from zip(documents, nlp.pipe(docs, disable=done), strict=True)


def text_batches(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    return batches(items, length, BATCH_CHARACTERS)


def _with_line_ends(doc: "Doc", text: str) -> "Doc":
    """The same tokens and annotations, over the text with its own line ends."""
    from spacy.tokens import Doc

    if "\r" not in text:
        return doc
    ends = iter(LINE_END.findall(text))
    words = [re.sub("\n", lambda _: next(ends), token.text) for token in doc]
    spaces = [bool(token.whitespace_) for token in doc]
    structure = ["HEAD", "DEP"] if doc.has_annotation("DEP") else ["SENT_START"]
    attributes: list[int | str] = [*_TOKEN_ATTRIBUTES, *structure]
    restored = Doc(doc.vocab, words, spaces, user_data=doc.user_data)
    values: Any = doc.to_array(attributes)
    restored.from_array(attributes, values)
    restored.tensor, restored.cats = doc.tensor, doc.cats
    restored.spans.update({key: group.copy(restored) for key, group in doc.spans.items()})
    return restored
