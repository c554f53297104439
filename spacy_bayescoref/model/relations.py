"""How a mention could stand to a candidate: Chen & Ng's P(c | k), for every kind of mention.

A pair with no relation is never linked. What a relation is worth is for the model to say.
"""

from enum import IntEnum

import numpy as np

from ..core.layout import Kind, Role
from ..core.pairs import Alias, Compared, Match, Persona, Syntax, Words
from .attributes import IS_TYPE, TYPES
from .table import MentionTable

_NEUTRAL, _FAVOURABLE = 3, 4  # buckets of agreement
_IS_PERSON, _IS_ORG, _IS_PLACE = (
    IS_TYPE[:, TYPES.index(name)] > 0 for name in ("PERSON", "ORG", "PLACE")
)


class Relation(IntEnum):
    NONE = 0
    SPEAKER = 1  # "I" … "me"
    PRONOUN = 2
    SAME_NAME = 3
    NAME_VARIANT = 4  # "Ada Byron" … "Byron"
    SAME_PHRASE = 5
    SHORTER = 6  # "a red car" … "the car"
    LONGER = 7  # "a car" … "the red car"
    CONTRASTING = 8  # "a red car" … "the blue car"
    CATEGORY = 9  # "Lisbon" … "the city"
    DESCRIPTION = 10  # "Ada" … "the author"


class _PairColumns:
    def __init__(self, table: MentionTable) -> None:
        self._rows, self._pairs, self._anaphors = table.rows, table.pairs, table.pairs.anaphors

    def __getitem__(self, feature: str) -> np.ndarray:
        return self._pairs.feature(feature)

    def own(self, column: str) -> np.ndarray:
        return self._rows[column][self._anaphors]

    def other(self, column: str) -> np.ndarray:
        return self._rows[column][self._pairs.antecedents]

    def narrowing(self, compared: Compared) -> np.ndarray:
        return (self["modifier"] == compared) | (self["tail"] == compared)


def relations(table: MentionTable) -> np.ndarray:
    """The `Relation` of each pair."""
    pair = _PairColumns(table)
    kind, syntax = pair["kind"], pair["syntax"]
    is_pronoun = kind == Kind.PRONOUN
    found = np.select(
        [pair.own("person") < 3, is_pronoun, kind == Kind.NAME],
        [_speakers(pair), _pronouns(pair), _names(pair)],
        _common_phrases(pair),
    )
    # An apposition or a predicate is part of the mention that it describes.
    is_inner = np.isin(np.arange(len(Role)), [Role.APPOSITIVE, Role.PREDICATE])
    is_open = (is_pronoun | ~is_inner[pair["role"]]) & ~is_inner[pair["other_role"]]
    is_bound = (syntax == Syntax.COARGUMENT) & (pair.own("reflexive") == 0)
    is_open &= (syntax != Syntax.NESTED) & (~is_bound | (pair.own("person") < 3))
    return (found * is_open).astype(np.uint8)


def _speakers(pair: _PairColumns) -> np.ndarray:
    persona = pair["persona"]
    return ((persona == Persona.SAME) | (persona == Persona.SURELY_SAME)) * Relation.SPEAKER


def _pronouns(pair: _PairColumns) -> np.ndarray:
    fits = (pair.other("person") == 3) & (pair["agreement"] >= _NEUTRAL)
    fits &= (pair["other_role"] != Role.MODIFIER) & (pair.own("indefinite") == 0)
    return fits * Relation.PRONOUN


def _names(pair: _PairColumns) -> np.ndarray:
    match, alias, words = pair["match"], pair["alias"], pair["words"]
    differs = pair.narrowing(Compared.DIFFERENT) | pair.narrowing(Compared.OWN_ONLY)
    same = (match == Match.TEXT) | (match == Match.CORE) & ~differs
    are_people = _IS_PERSON[pair["state"]] & _IS_PERSON[pair["other_state"]]
    variant = (alias >= Alias.ASIDE) | (alias == Alias.SAME_NAME) & are_people
    variant |= (match == Match.HEAD) & ((words == Words.OWN_WITHIN) | (words == Words.SAME_WORDS))
    # "Halden Freight" … "Halden", but not "New York" … "New Jersey".
    variant |= (
        (alias == Alias.SAME_NAME) & (words == Words.OWN_WITHIN) & _IS_ORG[pair["other_state"]]
    )
    variant &= pair["agreement"] >= _FAVOURABLE
    coordinated = pair.own("coordinated")
    fits = (pair["other_kind"] == Kind.NAME) & (pair["given_name"] != Compared.DIFFERENT)
    fits &= (coordinated == pair.other("coordinated")) & (pair.own("indefinite") <= coordinated)
    return np.where(same, Relation.SAME_NAME, variant * Relation.NAME_VARIANT) * fits


def _common_phrases(pair: _PairColumns) -> np.ndarray:
    match, state = pair["match"], pair["state"]
    # A clause after the head narrows it too: "the life that we live".
    has_clause = pair.own("end") - pair.own("head") > 1 + (pair["role"] == Role.POSSESSOR)
    has_clause &= (pair.own("tail_key") | pair.own("coordinated")) == 0
    repeats = np.select(
        [
            pair.narrowing(Compared.DIFFERENT),
            pair.narrowing(Compared.OWN_ONLY) | has_clause & (match != Match.TEXT),
            (match > Match.HEAD) & (pair["tail"] != Compared.OTHER_ONLY),
        ],
        [Relation.CONTRASTING, Relation.LONGER, Relation.SAME_PHRASE],
        Relation.SHORTER,
    )
    describes = (pair["other_kind"] == Kind.NAME) & (pair["other_role"] != Role.MODIFIER)
    describes &= (pair["agreement"] >= _FAVOURABLE) & (pair["sentences"] <= 2)
    describes &= (pair.own("modifier_key") | pair.own("tail_key") | pair.own("coordinated")) == 0
    is_category = (state == pair["other_state"]) & (_IS_ORG | _IS_PLACE)[state]
    is_category &= pair["syntax"] == Syntax.APART
    description = np.where(is_category, Relation.CATEGORY, Relation.DESCRIPTION)
    return np.where(match >= Match.HEAD, repeats, describes * description)
