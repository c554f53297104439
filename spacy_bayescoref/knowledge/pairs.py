"""Pairs of mentions that must, or must not, corefer."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.groups import spans_in
from ..errors import BayescorefError
from ..model.table import Constraints

SAME_KEY, DIFFERENT_KEY = "coref_same", "coref_different"


def constrain(
    doc: Doc,
    *,
    same: Iterable[tuple[Span, Span]] = (),
    different: Iterable[tuple[Span, Span]] = (),
) -> Doc:
    """Settle these pairs for any later run of `bayescoref` on the `Doc`, which is returned."""
    groups = {}
    for key, pairs in ((SAME_KEY, same), (DIFFERENT_KEY, different)):
        groups[key] = spans_in(doc, key)
        for pair in pairs:
            spans = list(pair) if isinstance(pair, tuple | list) else []
            if len(spans) != 2 or not all(
                isinstance(s, Span) and s and s.doc is doc for s in spans
            ):
                raise BayescorefError(
                    f"{pair!r} is not a pair of spans of this Doc. Give pairs such as "
                    "(doc[0:2], doc[7:8]); doc.char_span gives None where it cuts a token."
                )
            groups[key] += spans
    doc.spans.update({key: spans for key, spans in groups.items() if spans})
    return doc


def stored_pairs(doc: Doc, key: str) -> list[tuple[Span, Span]]:
    spans = spans_in(doc, key)
    if len(spans) % 2:
        raise BayescorefError(f"doc.spans[{key!r}] holds half a pair. Set it with constrain().")
    return list(zip(spans[::2], spans[1::2], strict=True))


class Settled:
    """Groups of mentions that are one entity, and groups that are kept apart."""

    def __init__(self) -> None:
        self._parent: dict[int, int] = {}
        self._rivals: dict[int, set[int]] = {}

    def _first(self, mention: int) -> int:
        first = mention
        while first in self._parent:
            first = self._parent[first]
        if first != mention:
            self._parent[mention] = first
        return first

    def join(self, a: int, b: int) -> bool:
        """False, and nothing done, if they are already kept apart."""
        first, second = sorted((self._first(a), self._first(b)))
        if second in self._rivals.get(first, ()):
            return False
        if first != second:
            self._parent[second] = first
            for rival in self._rivals.pop(second, ()):
                self._rivals[rival].remove(second)
                self.part(first, rival)
        return True

    def part(self, a: int, b: int) -> bool:
        """False, and nothing done, if they are already one."""
        a, b = self._first(a), self._first(b)
        if a != b:
            self._rivals.setdefault(a, set()).add(b)
            self._rivals.setdefault(b, set()).add(a)
        return a != b

    def constraints(self) -> Constraints:
        links = [(mention, self._first(mention)) for mention in sorted(self._parent)]
        apart = sorted((a, b) for a, rivals in self._rivals.items() for b in rivals if b < a)
        return Constraints(*(np.array(pairs, np.int32).reshape(-1, 2) for pairs in (links, apart)))
