"""The mention table: all that the models see of a text."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.pairs import PAIR_FEATURES, find_pairs
from .attributes import STATE_PRIOR

_COLUMNS = {name: column for column, name in enumerate(PAIR_FEATURES)}
# Rows of a table that conjunctions index are numbered in 16 bits.
_MOST_ROWS = 2**16


def owners(offsets: np.ndarray) -> np.ndarray:
    """For items that are divided into runs by `offsets`, the run of each."""
    return np.repeat(np.arange(len(offsets) - 1), offsets[1:] - offsets[:-1])


class Edges(NamedTuple):
    """Where mentions might start or end. The options for the start of mention i lie between
    `offsets[2 * i]` and `offsets[2 * i + 1]`, and those for its end follow."""

    offsets: np.ndarray = np.zeros(1, np.int64)
    positions: np.ndarray = np.empty(0, np.int32)
    features: np.ndarray = np.empty((0, 0), np.uint64)


class Pairs(NamedTuple):
    """The candidates of mention i, closest first, are `antecedents[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray
    antecedents: np.ndarray
    features: np.ndarray  # uint8 [pair, feature]: see ext/pairs.pyx

    @property
    def anaphors(self) -> np.ndarray:
        return owners(self.offsets)

    def feature(self, name: str) -> np.ndarray:
        return self.features[:, _COLUMNS[name]]


class Constraints(NamedTuple):
    """What the scheme or the user has settled, as pairs (later mention, earlier mention)."""

    links: np.ndarray = np.empty((0, 2), np.int32)  # at most one for a later mention
    apart: np.ndarray = np.empty((0, 2), np.int32)


class Encoded(NamedTuple):
    """What an encoder adds to the ranker: see encoder/reader.py."""

    mentions: np.ndarray  # to the hidden layer of each mention
    pairs: np.ndarray  # to that of each pair
    edges: np.ndarray  # to the score of each option for an edge


@dataclass
class MentionTable:
    """Mentions in text order; of two that start together, the longer is first."""

    rows: np.ndarray  # core.layout.MENTION: see ext/mention.pxd
    beliefs: np.ndarray  # float32 [mention, state]: P(state | this mention alone), above zero
    features: np.ndarray  # uint64 [mention, slot]: hashed, for the ranker; 0 for none
    vectors: np.ndarray  # float32 [mention, width], for the ranker
    edges: Edges = Edges()  # none for the user's own mentions
    are_given: bool = False  # the user's own mentions
    constraints: Constraints = Constraints()
    # It follows the pairs, so a changed table starts without it.
    encoded: Encoded | None = field(default=None, init=False)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(*find_pairs(self.rows, self.beliefs, STATE_PRIOR))


def conjunction_terms(conjunctions: list[list[str]]) -> tuple[np.ndarray, int]:
    """What `core.ranking.conjoin` needs for these groups of up to three pair features, and how
    many rows they take together."""
    terms = np.zeros((len(conjunctions), 7), np.int32)
    size = 0
    for term, names in zip(terms, conjunctions, strict=True):
        term[0], stride = size, 1
        for place, name in enumerate(names):
            term[1 + 2 * place : 3 + 2 * place] = _COLUMNS[name], stride
            stride *= PAIR_FEATURES[name]
        size += stride
    if size > _MOST_ROWS:
        raise ValueError(f"The conjunctions take {size} rows; the limit is {_MOST_ROWS}.")
    return terms, size
