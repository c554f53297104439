"""A text's word pieces, cut into the windows that the encoder reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

WINDOW = 350  # word pieces
LEFT_CONTEXT = 48


@dataclass
class Window:
    ids: list[int]  # with the opening and the closing token
    context: int  # how many of its first pieces take their states from the window before
    frozen_states: Any = None  # kept in training, where every epoch asks again


class Passage(NamedTuple):
    windows: list[Window]
    word_pieces: np.ndarray  # the first piece of each word, and then the number of pieces


def passage(words: Sequence[str], tokenizer: Any) -> Passage:
    """`words` have their trailing spaces. Any whitespace counts as one space."""
    parts, is_spaced = [], True
    for word in words:
        parts.append((" " * (not is_spaced)) if word.isspace() else word)
        is_spaced = word[-1].isspace()
    text = "".join(parts).encode(errors="replace").decode()
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    ids = encoded["input_ids"] or [tokenizer.unk_token_id]
    ends = [end for _, end in encoded["offset_mapping"]]
    starts = np.cumsum([0, *map(len, parts)])[:-1]
    firsts = np.minimum(np.searchsorted(ends, starts, side="right"), len(ids) - 1)
    opening, closing = tokenizer.cls_token_id, tokenizer.sep_token_id
    windows = [
        Window([opening, *ids[start:end], closing], LEFT_CONTEXT * (start > 0))
        for start, end in window_bounds(len(ids))
    ]
    return Passage(windows, np.append(firsts, len(ids)))


def window_bounds(count: int) -> Iterator[tuple[int, int]]:
    """Of even size, so that the last is no stub."""
    parts = max(1, -(-(count - LEFT_CONTEXT) // (WINDOW - LEFT_CONTEXT)))
    step = -(-max(0, count - LEFT_CONTEXT) // parts)
    for part in range(parts):
        yield part * step, min(count, (part + 1) * step + LEFT_CONTEXT)
