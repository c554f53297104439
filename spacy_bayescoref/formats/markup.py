"""Reads inline markup: `[Anna]1 said that [[her]1 sister]2 left.`"""

import re
from collections import defaultdict
from collections.abc import Iterator

from .document import Document, LineError, Offsets

HEADER = re.compile(r"(?:^|(?<=\r))=== +(\S[^\r\n]*)", re.MULTILINE)
_MARK = re.compile(r"\\([\[\]\\\d])|\[|\]([0-9]*)")


def parse_markup(text: str, first_line: int = 1) -> tuple[str, list[list[Offsets]]]:
    """Return the plain text and its chains, in text order, singletons included.

    Brackets with no number after them are ordinary text. A backslash makes the bracket or digit
    after it ordinary text too.
    """
    opened: list[int] = []
    partner: dict[int, int] = {}
    marks = list(_MARK.finditer(text))
    for index, mark in enumerate(marks):
        if mark[0] == "[":
            opened.append(index)
        elif mark[2]:
            if not opened or marks[opened[-1]].end() == mark.start():
                line = first_line + text.count("\n", 0, mark.start())
                raise LineError(line, f"{mark[0]!r} closes no mention; write [the mention{mark[0]}")
            partner[opened.pop()] = index
        elif mark[0] == "]" and opened:
            opened.pop()

    pieces: list[str] = []
    starts: dict[int, int] = {}
    chains: dict[str, list[Offsets]] = defaultdict(list)
    length = position = 0
    for index, mark in enumerate(marks):
        is_syntax = index in partner or index in starts
        pieces.append(text[position : mark.start()] + ("" if is_syntax else mark[1] or mark[0]))
        length += len(pieces[-1])
        position = mark.end()
        if index in partner:
            starts[partner[index]] = length
        elif index in starts:
            chains[mark[2]].append((starts[index], length))
    return "".join(pieces) + text[position:], sorted(sorted(chain) for chain in chains.values())


def read_markup(text: str, name: str) -> Iterator[Document]:
    """Documents are separated by a line `=== name`."""
    parts = [name, *HEADER.split(text)]
    line = 1
    for doc_id, body in zip(parts[::2], parts[1::2], strict=True):
        if body.strip():
            blank_lines = body.count("\n", 0, len(body) - len(body.lstrip()))
            yield Document(doc_id.strip(), *parse_markup(body.strip(), line + blank_lines))
        line += body.count("\n")
