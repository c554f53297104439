"""The text, with mentions replaced by what they stand for."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, overload

from spacy.tokens import Doc, Span

from ..errors import BayescorefError
from ..lang import Edit, language_pack
from .chain import Chain
from .index import mention_index, mentions_within

# The Chinese probabilities are shrunk, and not calibrated: those of common NPs stay under 0.72.
DEFAULT_MIN_PROBS = {"en": 0.75, "zh": 0.5}


class OffsetMap:
    """From character offsets in a rewritten text to those in the original."""

    def __init__(self, edits: list[Edit], offset: int, length: int) -> None:
        self.edits = edits
        self._offset, self._length = offset, length
        self._starts = []  # of each replacement, in the new text
        for edit in edits:
            self._starts.append(edit.start - offset)
            offset += edit.end - edit.start - len(edit.text)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, position: int) -> int:
        """A character of a replacement maps to the start of what it replaced."""
        if not 0 <= position <= self._length:
            raise IndexError(f"The rewritten text has {self._length} characters, not {position}.")
        return self._locate(position)[0]

    def __iter__(self) -> Iterator[int]:
        return map(self.__getitem__, range(self._length))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The original characters that `text[start:end]` came from."""
        first = self[start]
        return first, self._locate(min(end, self._length) - 1)[1] if end > start else first

    def _locate(self, position: int) -> tuple[int, int]:
        at = bisect_right(self._starts, position) - 1
        if at < 0:
            return position + self._offset, position + self._offset + 1
        edit = self.edits[at]
        beyond = position - self._starts[at] - len(edit.text)
        return (edit.start, edit.end) if beyond < 0 else (edit.end + beyond, edit.end + beyond + 1)


@overload
def resolve_text(
    doc: Doc | Span,
    *,
    nominals: bool = ...,
    min_prob: float | None = ...,
    offsets: Literal[False] = ...,
) -> str: ...
@overload
def resolve_text(
    doc: Doc | Span, *, nominals: bool = ..., min_prob: float | None = ..., offsets: Literal[True]
) -> tuple[str, OffsetMap]: ...
def resolve_text(
    doc: Doc | Span,
    *,
    nominals: bool = False,
    min_prob: float | None = None,
    offsets: bool = False,
) -> str | tuple[str, OffsetMap]:
    """Replace third-person pronouns by the core of their chain's main mention.

    doc: a resolved `Doc`, or a `Span` of one, which is then rewritten against the whole `Doc`.
    nominals: also replace definite noun phrases, such as "the company", by their chain's name.
    min_prob: leave a mention whose `coref_prob` is lower (default: by the language).
    offsets: also return the map from new character offsets to those of the `Doc`.
    """
    if min_prob is not None and not 0 <= min_prob <= 1:
        raise BayescorefError(f"min_prob is {min_prob}. Give a probability between 0 and 1.")
    part = doc[:] if isinstance(doc, Doc) else doc
    pack = language_pack(part.doc.lang_)
    least = DEFAULT_MIN_PROBS[part.doc.lang_] if min_prob is None else min_prob
    text, offset = doc.text, part.start_char
    index = mention_index(part.doc, afresh=isinstance(doc, Doc))

    def chain_of(mention: Span) -> Chain | None:
        chain, stored = index.by_bounds.get((mention.start, mention.end), (None, None))
        return Chain(part.doc, chain) if chain and stored and stored.note.prob >= least else None

    found = pack.rewrites(mentions_within(part), chain_of, nominals=nominals)

    edits: list[Edit] = []
    pieces: list[str] = []
    done = offset
    for edit in sorted(found, key=lambda edit: (edit.start, -edit.end)):
        if done <= edit.start and edit.end <= offset + len(text):
            pieces += text[done - offset : edit.start - offset], edit.text
            edits.append(edit)
            done = edit.end
    resolved = "".join([*pieces, text[done - offset :]])
    return (resolved, OffsetMap(edits, offset, len(resolved))) if offsets else resolved
