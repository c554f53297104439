"""The text as HTML, with an element around each mention."""

import re
from collections import defaultdict
from html import escape
from typing import NamedTuple

COLOURS = 12
DOUBTFUL = 0.75

# The browser lays out only the blocks in view, which keeps a novel quick. A block ends at an empty
# line or else a line end; only a paragraph of many screens is cut elsewhere.
_BLOCK = re.compile(r".{2000}(?:.{0,20000}?\n\r?\n|.{0,20000}?\n|.{20000,30000}?[.。 ])", re.DOTALL)
_FULL_LINE = re.compile(r"^[^\r\n]{50,90}(\r?\n)(?=(\S))", re.MULTILINE)


class Mark(NamedTuple):
    start: int
    end: int
    chain: int
    prob: float


def shown(text: str, longest: int) -> str:
    """As HTML, on one line, and cut off if it is longer."""
    text = " ".join(text.split())
    return escape(text if len(text) <= longest else f"{text[:longest]}…")


def marked_text(text: str, marks: list[Mark]) -> str:
    opening: dict[int, list[Mark]] = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        opening[mark.start].append(mark)
    block_ends = set()
    position = 0
    while block := _BLOCK.match(text, position):
        block_ends.add(position := block.end())

    wraps = _hard_wraps(text)
    ends = (mark.end for mark in marks)

    pieces = ["<div>"]
    stack: list[Mark] = []
    position = 0
    for point in sorted({*opening, *ends, *block_ends, *wraps, *wraps.values(), len(text)}):
        piece = escape(text[position:point], quote=False)
        pieces.append(f'<span class="wrap">{piece}</span>' if position in wraps else piece)
        position = point
        # Elements must nest, so a mention that crosses another, or a block's end, is cut in parts.
        cut = []
        while stack and (point in block_ends or any(mark.end == point for mark in stack)):
            pieces.append("</span>")
            if (mark := stack.pop()).end > point:
                cut.append(mark)
        if point in block_ends:
            pieces.append("</div><div>")
        for mark in [*reversed(cut), *opening.get(point, [])]:
            pieces.append(_start_tag(mark, is_first_part=mark.start == point))
            stack.append(mark)
    return "".join(pieces) + "</div>"


def _hard_wraps(text: str) -> dict[int, int]:
    """The start and end of each line end that only wraps a paragraph, and is shown as a space.

    A text is wrapped if its full lines often break in mid-sentence. A transcript's do not.
    """
    lines = list(_FULL_LINE.finditer(text))
    if sum(line[2].islower() for line in lines) < max(3, len(lines) / 3):
        return {}
    return dict(line.span(1) for line in lines)


def _start_tag(mark: Mark, is_first_part: bool) -> str:
    classes = f"m c{mark.chain % COLOURS}" + (" doubt" if mark.prob < DOUBTFUL else "")
    focus = ' tabindex="0"' if is_first_part else ""
    return f'<span class="{classes}" data-c="{mark.chain}" data-p="{mark.prob:.2f}"{focus}>'
