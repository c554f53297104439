"""From the user's spans to mentions of a table, and to constraints on them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.groups import spans_in
from ..corpus.cast import Cast
from ..errors import BayescorefError
from ..model.table import MentionTable
from .gazetteer import Found
from .pairs import DIFFERENT_KEY, SAME_KEY, Settled, stored_pairs

_RIVAL_NAMES = 200  # an entry is kept apart from this many that came before it


def paired_spans(doc: Doc) -> list[Span]:
    return [span for key in (SAME_KEY, DIFFERENT_KEY) for span in spans_in(doc, key)]


def locate(table: MentionTable, spans: Iterable[Span]) -> list[int | None]:
    """For each span, the mention that it is: the closest in extent, of those with its head."""
    if not (spans := list(spans)):
        return []
    bounds = table.rows[["start", "end"]].tolist()
    by_head: dict[int, list[int]] = {}
    for m, head in enumerate(table.rows["head"].tolist()):
        by_head.setdefault(head, []).append(m)
    exact = {pair: m for m, pair in enumerate(bounds)}

    def mention(span: Span) -> int | None:
        def distance(m: int) -> int:
            return abs(bounds[m][0] - span.start) + abs(bounds[m][1] - span.end)

        nearest = min(by_head.get(span.root.i, ()), key=distance, default=None)
        return exact.get((span.start, span.end), nearest)

    return [mention(span) for span in spans]


def named_mentions(table: MentionTable, names: list[Found]) -> list[tuple[int, Found]]:
    located = locate(table, (found.span for found in names))
    rows = zip(located, names, strict=True)
    return [(m, found) for m, found in rows if m is not None and not table.rows["coordinated"][m]]


def constrained(
    doc: Doc, table: MentionTable, named: list[tuple[int, Found]], cast: Cast, join_partners: bool
) -> MentionTable:
    """The user's pairs come first, then the gazetteer, a long document's cast, and the scheme."""
    if not (named or cast.characters or join_partners or paired_spans(doc)):
        return table
    settled = Settled()
    for key, record in ((SAME_KEY, settled.join), (DIFFERENT_KEY, settled.part)):
        pairs = stored_pairs(doc, key)
        located = locate(table, (span for pair in pairs for span in pair))
        for (a, b), i, j in zip(pairs, located[::2], located[1::2], strict=True):
            if i is None or j is None:
                raise BayescorefError(
                    f"{(a if i is None else b).text!r} is in a pair, but not among the given "
                    "mentions. Add it to them, or drop the pair."
                )
            if not record(i, j):
                raise BayescorefError(
                    f"{a.text!r} (token {a.start}) and {b.text!r} (token {b.start}) are said to "
                    "differ, but are one mention or are said to be the same. Drop a pair."
                )
    first_mentions: dict[int, int] = {}
    for m, found in named:
        if len(found.entries) == 1:
            settled.join(first_mentions.setdefault(found.entries[0], m), m)
    firsts = list(first_mentions.values())
    for n, m in enumerate(firsts):
        for rival in firsts[max(0, n - _RIVAL_NAMES) : n]:
            settled.part(m, rival)
    for pair in cast.together():
        settled.join(*pair)
    for pair in cast.apart():
        settled.part(*pair)
    if join_partners:
        partners = table.rows["partner"]
        for m in np.flatnonzero(partners >= 0).tolist():
            settled.join(m, int(partners[m]))
    return replace(table, constraints=settled.constraints())
