"""The bracket notation that CoNLL-2012 and CorefUD share: `(3`, `3)` and `(3)`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .document import LineError, Offsets

_BRACKET = re.compile(r"\(([^()|]+)(\))?|([^()|]+)\)|\|")
_PART = re.compile(r"\[(\d+)/\d+\]$")


class BracketReader:
    """Collects chains from the bracket cells of one document, in order."""

    def __init__(self, id_field: int | None = None) -> None:
        """`id_field` is the place of the entity's id among an opening bracket's fields, if any."""
        self._id_field = id_field
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._chains: dict[str, list[Offsets]] = {}

    def add(self, cell: str, start: int, end: int, line: int) -> None:
        if _BRACKET.sub("", cell):
            raise LineError(line, f"{cell!r} is not coreference; write (1, 1), (1) or -")
        for opening, closes, closing in _BRACKET.findall(cell):
            label = (self._label(opening) if opening else closing).rstrip("*")
            if opening:
                self._open[label].append((start, line))
                self._chains.setdefault(_PART.sub("", label), [])
            if closes or closing:
                if not self._open[label]:
                    raise LineError(line, f"'{label})' closes no mention; add its '({label}'")
                self._close(label, self._open[label].pop()[0], end)

    def chains(self) -> list[list[Offsets]]:
        for label, starts in self._open.items():
            if starts:
                raise LineError(starts[0][1], f"'({label}' is never closed; add its '{label})'")
        return [sorted(chain) for chain in self._chains.values() if chain]

    def _label(self, opening: str) -> str:
        if self._id_field is None:
            return opening
        fields = opening.split("-")
        return fields[min(self._id_field, len(fields) - 1)]

    def _close(self, label: str, start: int, end: int) -> None:
        if start >= end:  # A dropped pronoun, on an empty node, has no text.
            return
        part = _PART.search(label)
        chain = self._chains[_PART.sub("", label)]
        if part and int(part[1]) > 1 and chain:  # A discontinuous mention covers its parts.
            start = min(start, chain.pop()[0])
        chain.append((start, end))


def bracket_cells(
    mentions: Iterable[tuple[int, int, str, str]], length: int
) -> Iterator[Sequence[str]]:
    """Each word's brackets, properly nested, given (first word, last word, id, further fields)."""
    opening: list[list[str]] = [[] for _ in range(length)]
    closing: list[list[str]] = [[] for _ in range(length)]
    for first, last, label, fields in sorted(mentions, key=lambda m: (m[0], -m[1])):
        if first == last:
            opening[first].append(f"({label}{fields})")
        else:
            opening[first].append(f"({label}{fields}")
            closing[last].append(f"{label})")
    for opens, closes in zip(opening, closing, strict=True):
        singles = [bracket for bracket in opens if bracket.endswith(")")]
        longer = opens[: len(opens) - len(singles)]
        # Where mentions cross, one must close before the next opens.
        yield [*closes[::-1], *opens] if longer else [*singles, *closes[::-1]]
