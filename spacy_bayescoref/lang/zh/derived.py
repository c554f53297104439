"""The columns of the mention table that follow from the others."""

import re

import numpy as np

from ...model.chinese.numbers import Class, Form, Kind, Slot
from .mentions import Mentions
from .reading import Reading

_BREAKS = {
    "sentence": re.compile(r"[。！？!?\n][\s。！？!?”」]*"),
    "paragraph": re.compile(r"\n\s*"),
}
_FORMS = np.arange(32)
_KINDS = np.select(
    [_FORMS < Form.NAME, _FORMS == Form.NAME], [Kind.COMMON, Kind.NAME], Kind.PRONOUN
)
_PERSONS = 3 - 2 * np.isin(_FORMS, [Form.I, Form.WE]) - np.isin(_FORMS, [Form.YOU, Form.YOU_ALL])


def add_places(rows: np.ndarray, reading: Reading, mentions: Mentions) -> None:
    rows["start"], rows["end"] = np.array(mentions.bounds, np.int32).reshape(-1, 2).T
    rows["head"] = rows["end"] - 1
    starts = [reading.token_starts[end - 1] for _, end in mentions.bounds]
    # The parser often runs Chinese sentences together, or cuts them short.
    for column, pattern in _BREAKS.items():
        breaks = [found.start() for found in pattern.finditer(reading.text)]
        rows[column] = np.searchsorted(breaks, starts)


def add_derived(rows: np.ndarray, features: np.ndarray) -> None:
    forms = rows["form"]
    rows["kind"], rows["person"] = _KINDS[forms], _PERSONS[forms]
    rows["reflexive"], rows["coordinated"] = forms == Form.SELF, forms == Form.COORDINATION
    rows["indefinite"] = forms == Form.INDEFINITE
    rows["alias_key"] = rows["name_key"]
    is_named = (features[:, Slot.CLASS] == Class.PERSON) | (features[:, Slot.CLASS] == 0)
    rows["persona"] = rows["name_key"] * is_named
    # Mentions that share a word are candidates from further off. Its kind counts as a word of a
    # noun, and so does its class if it is a name or is otherwise specific.
    words, is_noun = rows["words"], forms <= Form.NAME
    is_specific = (forms <= Form.OWN_PLACE) | (forms == Form.NAME)
    is_specific |= (features[:, Slot.KIND] != 0) | (features[:, Slot.CLASSIFIER] != 0)
    shared = [
        rows["head_key"] * is_noun,
        rows["modifier_key"],
        features[:, Slot.KIND],
        features[:, Slot.DESCRIPTION],
        features[:, Slot.CLASS] * is_specific,
    ]
    columns = np.column_stack(shared)
    order = np.argsort(columns == 0, axis=1, kind="stable")
    words[:, : len(shared)] = np.take_along_axis(columns, order, axis=1)
