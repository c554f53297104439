"""What the corpus step knows of a chain, or of several that it has joined: one fixed-size record.

Saved corpora hold these records, so a change of layout needs a new version of that format.
"""

from typing import NamedTuple

import numpy as np

from ..core.bags import TERM, overlaps, pool
from ..model.attributes import IS_TYPE, STATES, TYPES

CONTEXT_WIDTH = 40
_BAGS = {
    "names": 4,  # each whole
    "name_words": 6,
    "heads": 4,  # of its common nouns and descriptions
    "words": 8,
    "documents": 6,
}
# An entity has at most one of each. 0 is none.
LABELS = ("known", "kb", "given", "qualifier")
ITEM = np.dtype(
    [
        ("id", "<u8"),
        ("known", "<u8"),  # the id that an earlier run gave it
        ("kb", "<u8"),
        ("given", "<u4"),
        ("qualifier", "<u4"),
        # Of its fullest name; 0 if it has none.
        ("first_word", "<u4"),
        ("last_word", "<u4"),
        ("initials", "<u4"),
        ("name_length", "<u4"),
        ("chains", "<u4"),
        ("mentions", "<u4"),
        ("beliefs", "<f4", len(STATES)),  # summed over its chains
        ("genders", "<f4", 2),  # votes for male and for female
        *((name, TERM, width) for name, width in _BAGS.items()),
    ]
)
_SURE_VOTES = 0.9


class Summary(NamedTuple):
    """All that the corpus step sees of a document."""

    id: int  # a hash of its text and mentions
    items: np.ndarray  # ITEM, for each unit
    unit_of: np.ndarray  # for each mention
    terms: np.ndarray  # TERM: its content words and names, with their counts


def merged(items: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """One item for each group. Groups are numbered from 0, with no gaps."""
    if not len(items):
        return items
    order = np.lexsort((items["id"], -items["name_length"].astype(np.int64), groups))
    ordered = items.take(order)  # far quicker than indexing, which copies field by field
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    result = ordered.take(starts)
    result["id"] = np.minimum.reduceat(ordered["id"], starts)
    for label in LABELS:
        result[label] = np.maximum.reduceat(ordered[label], starts)
    for total in ("chains", "mentions", "beliefs", "genders"):
        result[total] = np.add.reduceat(ordered[total], starts)
    for bag, width in _BAGS.items():
        if bag != "name_words":
            result[bag] = pool(items[bag], groups, len(starts), width)
    return result


def terms(keys: np.ndarray | list, weights: np.ndarray | list | float = 1.0) -> np.ndarray:
    result = np.empty(np.shape(keys), TERM)
    result["key"], result["weight"] = keys, weights
    return result


def normalised(bags: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.square(bags["weight"]).sum(axis=1, keepdims=True))
    return terms(bags["key"], bags["weight"] / np.maximum(lengths, 1e-9))


def cosines(bags: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return overlaps(normalised(bags), left, right)[0]


def shared_keys(bags: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return overlaps(terms(bags["key"]), left, right)[0]


def mean_beliefs(items: np.ndarray) -> np.ndarray:
    return items["beliefs"] / items["chains"][:, None].astype(np.float32)


def type_shares(items: np.ndarray) -> np.ndarray:
    # einsum, unlike a matrix product, rounds a row alike wherever it stands.
    return np.einsum("is,st->it", mean_beliefs(items), IS_TYPE)


def is_type(items: np.ndarray, name: str) -> np.ndarray:
    return type_shares(items)[:, TYPES.index(name)] > 0.5


def voted_gender(votes: np.ndarray, least: float = _SURE_VOTES) -> np.ndarray:
    """1 for male, 2 for female, and 0 where the votes are few or divided."""
    most, fewest = votes.max(axis=1), votes.min(axis=1)
    return np.where((most >= least) & (most >= 1.5 * fewest), votes.argmax(axis=1) + 1, 0)


def name_term(items: np.ndarray) -> np.ndarray:
    """The word that stands for a name in a context: a surname, or else its first word."""
    return np.where(items["given"] != 0, items["last_word"], items["first_word"])
