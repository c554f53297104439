"""Look-up of a `Doc`'s mentions, so that a getter does not read every group at each call."""

from bisect import bisect_left
from functools import cached_property
from operator import attrgetter
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from .storage import MENTIONS_KEY, Stored, read_chains, read_mentions

_START = attrgetter("start")
_Found = tuple[list[Stored], Stored]


class MentionIndex:
    """Finds a mention in constant time. It holds no `Span`, so it keeps no `Doc` alive."""

    def __init__(self, doc: Doc) -> None:
        self.sizes, self.group = _sizes(doc), doc.spans.get(MENTIONS_KEY)
        self.chains = read_chains(doc)
        self._by_head: dict[int, _Found] | None = None
        self._ordered: list[Stored] | None = None

    @cached_property
    def by_bounds(self) -> dict[tuple[int, int], _Found]:
        return {(m.start, m.end): (chain, m) for chain in self.chains for m in chain}

    def ordered(self, doc: Doc) -> list[Stored]:
        """Every mention, singletons included, by its start."""
        if self._ordered is None:
            mentions = {(m.start, m.end): m for m in read_mentions(doc)}
            mentions |= {bounds: mention for bounds, (_, mention) in self.by_bounds.items()}
            self._ordered = sorted(mentions.values())
        return self._ordered

    def is_current(self, doc: Doc) -> bool:
        return self.sizes == _sizes(doc) and self.group is doc.spans.get(MENTIONS_KEY)

    def by_head(self, doc: Doc) -> dict[int, _Found]:
        """Of "Ann" and "Ann and Bo", which share a head, the shorter."""
        if self._by_head is None:
            self._by_head = {}
            for bounds in sorted(self.by_bounds, key=lambda bounds: bounds[0] - bounds[1]):
                self._by_head[doc[slice(*bounds)].root.i] = self.by_bounds[bounds]
        return self._by_head


def _sizes(doc: Doc) -> tuple[int, int]:
    return len(doc), len(doc.spans.data)


_INDEXES: WeakKeyDictionary[Doc, MentionIndex] = WeakKeyDictionary()


def mention_index(doc: Doc, *, afresh: bool = False) -> MentionIndex:
    """`afresh` also sees an edit inside a group, which the quick test of the index misses."""
    index = _INDEXES.get(doc)
    if afresh or index is None or not index.is_current(doc):
        index = _INDEXES[doc] = MentionIndex(doc)
    return index


def mentions_within(part: Span) -> list[Span]:
    mentions = mention_index(part.doc).ordered(part.doc)
    low, high = (bisect_left(mentions, edge, key=_START) for edge in (part.start, part.end))
    return [mention.span(part.doc) for mention in mentions[low:high] if mention.end <= part.end]
