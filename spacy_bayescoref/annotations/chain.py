"""A coreference chain, as users see it."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from spacy.tokens import Doc, Span

from ..lang import language_pack
from .storage import Stored, main_mention


class Chain(Sequence[Span]):
    """The mentions of one entity, in text order."""

    __slots__ = ("_mentions", "doc")

    def __init__(self, doc: Doc, mentions: list[Stored]) -> None:
        self.doc, self._mentions = doc, mentions

    @property
    def _main(self) -> Stored:
        return main_mention(self._mentions)

    @property
    def main(self) -> Span:
        """The mention that stands for the entity: its fullest name, else its first noun phrase."""
        return self._main.span(self.doc)

    @property
    def entity_type(self) -> str | None:
        """PERSON, ORG, PLACE, TIME, EVENT or THING."""
        return self.doc.vocab.strings[self._mentions[0].label] or None

    @property
    def gender(self) -> str | None:
        """ "male", "female" or "neuter"; None where the text leaves it open."""
        return self._mentions[0].note.gender

    @property
    def number(self) -> str | None:
        """ "singular" or "plural"."""
        return self._mentions[0].note.number

    @property
    def kb_id(self) -> str | None:
        return self.doc.vocab.strings[self._main.kb_id] or None

    @property
    def corpus_entity(self) -> Any:
        return self.main._.corpus_entity if Span.has_extension("corpus_entity") else None

    @property
    def members(self) -> list[Span]:
        """For a plural such as "they", the mentions that it is made of."""
        return language_pack(self.doc.lang_).members(self) if self.number == "plural" else []

    @overload
    def __getitem__(self, index: int) -> Span: ...
    @overload
    def __getitem__(self, index: slice) -> list[Span]: ...
    def __getitem__(self, index: int | slice) -> Span | list[Span]:
        if isinstance(index, slice):
            return [mention.span(self.doc) for mention in self._mentions[index]]
        return self._mentions[index].span(self.doc)

    def __iter__(self) -> Iterator[Span]:
        return (mention.span(self.doc) for mention in self._mentions)

    def __len__(self) -> int:
        return len(self._mentions)

    def __contains__(self, span: object) -> bool:
        """By position: spaCy's own comparison would also want the same label and id."""
        if not isinstance(span, Span) or span.doc is not self.doc:
            return False
        return any((m.start, m.end) == (span.start, span.end) for m in self._mentions)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chain):
            return NotImplemented
        same = self._mentions is other._mentions or self._mentions == other._mentions
        return self.doc is other.doc and same

    def __hash__(self) -> int:
        return hash((id(self.doc), self._mentions[0]))

    def __repr__(self) -> str:
        return f"Chain({self.main.text!r}: {[mention.text for mention in self]})"
