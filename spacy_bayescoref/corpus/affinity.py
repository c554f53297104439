"""The evidence, as log odds, that two items are one entity: within a story, and between stories.

The weights are round numbers, and none is fitted: see docs/corpus.md.
"""

import numpy as np

from ..core.bags import TERM, overlaps
from .items import cosines, is_type, mean_beliefs, normalised, shared_keys

# Within a story.
_EQUAL_NAMES, _SHORTENED_NAME, _OTHER_NAME = 5.0, 3.0, -3.0
_STRANGERS, _ANY_HEAD, _HEADS, _WORDS, _DESCRIBED = -3.0, 1.5, 4.0, 2.0, 3.0
_OTHER_WORDS = -0.3  # an entity has many descriptions, so that two differ says little
# A document's own model has seen more of two of its chains, and has left them apart.
_ONE_DOCUMENT = -4.0
_AGREEMENT = 0.15  # the chance that two items are in the same state

# Between stories: the odds by the names alone, and then what the contexts add.
_LONG_NAME_OR_PLACE, _ONE_WORD, _FULL_NAME_OF_PERSON, _PART_OF_NAME = 6.0, 4.0, 1.5, -1.0
_LIKENESS, _MOST_FOR_LIKENESS, _NOTHING_SHARED = 40.0, 10.0, -3.0
_TELLING_CONTEXT = 10  # terms
_CONFIRMED = 0.7  # two entities that each recur, and yet share nothing, count so much more
_MOST_AGAINST = -6.0


class _NamePairs:
    """How the names of each pair compare."""

    def __init__(self, items: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
        def same(field: str) -> np.ndarray:
            return (items[field][left] == items[field][right]) & (items[field][left] != 0)

        lengths = items["name_length"][[left, right]]
        shorter, longer = lengths.min(axis=0), lengths.max(axis=0)
        places, people = (is_type(items, kind)[[left, right]] for kind in ("PLACE", "PERSON"))
        shared = shared_keys(items["name_words"], left, right)
        self.both, self.are_long = shorter > 0, shorter > 1
        self.has_person, self.are_places = people.any(axis=0), places.all(axis=0)
        but_for_middle = same("first_word") & same("last_word") & people.all(axis=0)
        self.equal = self.both & ((shared == longer) | but_for_middle)
        # "Oregon" is not "Oregon State Police", nor "York" "New York".
        is_anchored = same("first_word") | same("last_word")
        self.shortened = (shared == shorter) & is_anchored & ~places.any(axis=0)
        self.aliased = shared_keys(items["names"], left, right) > 0
        is_acronym = (items["initials"] == items["first_word"])[[left, right]]
        self.abbreviated = same("initials") & (is_acronym[0] != is_acronym[1])


def within_story(items: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Here even common nouns are joined, by their heads and their other words."""
    names = _NamePairs(items, left, right)
    heads, words = (cosines(items[bag], left, right) for bag in ("heads", "words"))
    odds = _STRANGERS + _HEADS * np.sqrt(heads) + _WORDS * words
    is_described = _is_described(items, left, right) & (heads == 0)
    by_words = np.maximum(odds + _ANY_HEAD * (heads > 0) + _DESCRIBED * is_described, _OTHER_WORDS)
    is_short = names.shortened | names.aliased | names.abbreviated
    by_name = np.select(
        [names.equal, is_short], [_EQUAL_NAMES, _SHORTENED_NAME], odds + _OTHER_NAME
    )
    together = cosines(items["documents"], left, right)
    return np.where(names.both, by_name, by_words) + _ONE_DOCUMENT * together


def _is_described(items: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A head of one is a word of the other, and they agree: "the rehab", "a rehab centre"."""
    heads = np.zeros(items["words"].shape, TERM)
    heads[:, : items["heads"].shape[1]] = items["heads"]
    bags, beliefs = np.concatenate([heads, items["words"]]), mean_beliefs(items)
    shared = shared_keys(bags, left, right + len(items)) + shared_keys(
        bags, right, left + len(items)
    )
    return (shared > 0) & ((beliefs[left] * beliefs[right]).sum(axis=1) > _AGREEMENT)


def between_stories(
    items: np.ndarray, contexts: np.ndarray, left: np.ndarray, right: np.ndarray, is_strict: bool
) -> np.ndarray:
    """Only names are joined, and people's only if their contexts do not tell them apart.

    With `is_strict`, people who share no context at all are left for later.
    """
    names = _NamePairs(items, left, right)
    is_thing = ~names.has_person
    cases = [
        (names.equal & is_thing & (names.are_places | names.are_long), _LONG_NAME_OR_PLACE),
        (names.equal & is_thing, _ONE_WORD),
        ((names.abbreviated | names.aliased) & names.are_places, _ONE_WORD),
        (
            names.equal & names.are_long | (names.abbreviated | names.aliased) & is_thing,
            _FULL_NAME_OF_PERSON,
        ),
        (names.equal | names.shortened | names.aliased | names.abbreviated, _PART_OF_NAME),
    ]
    prior = np.select(*zip(*cases, strict=True), -np.inf)  # type: ignore[call-overload]
    # Chains of one document share its context, and that says nothing.
    together = cosines(items["documents"], left, right)
    likeness = overlaps(normalised(contexts), left, right)[0] * (together < 0.5)
    terms = np.count_nonzero(contexts["key"], axis=1)[[left, right]].min(axis=0)
    recur = items["chains"][[left, right]].min(axis=0) > 1
    seen = np.minimum(1, terms / _TELLING_CONTEXT) + _CONFIRMED * recur
    odds = prior + np.minimum(_LIKENESS * likeness, _MOST_FOR_LIKENESS) + _NOTHING_SHARED * seen
    must_wait = is_strict & names.has_person & (likeness == 0)
    return np.clip(odds, _MOST_AGAINST, np.where(must_wait, 0, np.inf))
