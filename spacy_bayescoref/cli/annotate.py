"""The middle stage of a command: from documents to parsed, then resolved, `Doc`s."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import BayescorefError
from ..formats import Document
from ..formats.decoding import LINE_END

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Result = tuple[Document, "Doc"]
T = TypeVar("T")

# The parser's memory grows with the batch, and past this size it gets no faster.
_BATCH_CHARACTERS = 20_000
_TOKEN_ATTRIBUTES = [
    "NORM", "TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"
]  # fmt: skip


def parse(
    nlp: "Language",
    documents: Iterable[Document],
    *,
    reuse: bool = False,
    on_error: Callable[[BayescorefError], None] | None = None,
) -> Iterator[Result]:
    """Run the components that come before ours. With `reuse`, a DocBin's parse stands instead."""
    from ..formats.docs import without_chains

    def is_parsed(document: Document) -> bool:
        return reuse and document.doc is not None and document.doc.has_annotation("DEP")

    def fits(document: Document) -> bool:
        if is_parsed(document) or len(document.text) <= nlp.max_length:
            return True
        error = BayescorefError(
            f"{document.id} has {len(document.text):,} characters, "
            f"and the pipeline takes {nlp.max_length:,}; split it"
        )
        if on_error is None:
            raise error
        on_error(error)
        return False

    ours = nlp.pipe_names[_first_of_ours(nlp) :]
    for batch in _batches(filter(fits, documents), lambda document: len(document.text)):
        # The parser would read each kind of line end as another word.
        texts = (LINE_END.sub("\n", d.text) for d in batch if not is_parsed(d))
        docs = iter(nlp.pipe(texts, disable=ours))
        for document in batch:
            if document.doc is not None and is_parsed(document):
                doc = without_chains(document.doc, nlp.vocab)
            else:
                doc = _with_line_ends(next(docs), document.text)
            if document.date:
                doc.user_data["date"] = document.date
            yield document, doc


def resolve_parsed(nlp: "Language", parsed: Iterable[Result]) -> Iterator[Result]:
    """Run the components that `parse` left out."""
    done = nlp.pipe_names[: _first_of_ours(nlp)]
    for batch in _batches(parsed, lambda result: len(result[0].text)):
        documents, docs = zip(*batch, strict=True)
        yield from zip(documents, nlp.pipe(docs, disable=done), strict=True)


def _first_of_ours(nlp: "Language") -> int:
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    return next((i for i, f in enumerate(factories) if f.startswith("bayescoref")), len(factories))


def _batches(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += length(item) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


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
