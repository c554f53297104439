"""Documents' contexts, and the stories that they fall into. No topic labels are needed."""

from collections.abc import Iterable

import numpy as np

from ..core.bags import overlaps, pool
from .items import CONTEXT_WIDTH, normalised, terms
from .seating import indexed_pairs, seat

_COUNT_BITS = 22
# As if the corpus had so many more documents, lest two that share a word make it look common.
_UNSEEN_DOCUMENTS = 30
_INDEXED_TERMS = 8
_ROUNDS = 4
_SAME_STORY = 0.1  # the likeness of two contexts at which the odds are even
_SLOPE = 20.0


class Rarity:
    """Inverse document frequencies, in a hashed table of fixed size."""

    def __init__(self, documents: Iterable[np.ndarray]) -> None:
        self._counts = np.zeros(2**_COUNT_BITS, np.int32)
        self._total = _UNSEEN_DOCUMENTS
        for bag in documents:
            self._counts[bag["key"] % 2**_COUNT_BITS] += 1
            self._total += 1

    def context(self, bag: np.ndarray) -> np.ndarray:
        """A document's weightiest terms by TF-IDF."""
        idf = np.log(self._total / self._counts[bag["key"] % 2**_COUNT_BITS])
        weighted = terms(bag["key"], (1 + np.log(bag["weight"])) * idf)
        return pool(weighted[None], np.zeros(1, np.int64), 1, CONTEXT_WIDTH)[0]


def heaviest_keys(bags: np.ndarray, count: int) -> np.ndarray:
    return pool(bags, np.arange(len(bags)), len(bags), count)["key"]


def find_stories(contexts: np.ndarray) -> np.ndarray:
    """The story of each document. Each round seats the stories of the round before."""
    story_of = np.arange(len(contexts))
    for _ in range(_ROUNDS):
        left, right = indexed_pairs(heaviest_keys(contexts, _INDEXED_TERMS))
        total, largest = overlaps(normalised(contexts), left, right)
        # One shared term, such as the name of two namesakes, makes no story.
        groups = seat(len(contexts), left, right, _SLOPE * (total - largest - _SAME_STORY))
        count = int(groups.max(initial=-1)) + 1
        if count == len(contexts):
            break
        story_of, contexts = groups[story_of], pool(contexts, groups, count, CONTEXT_WIDTH)
    return story_of
