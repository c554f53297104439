"""The arrays of the mention table, for Chinese."""

from functools import cache, lru_cache

import numpy as np
from spacy.strings import get_string_id

from ...core.layout import MENTION, Role
from ...model.attributes import belief
from ...model.chinese.columns import Class, Form, Slot, kind_key
from .derived import add_derived, add_places
from .lexicon import CACHED_WORDS
from .mentions import Mentions
from .names import gender_lean
from .phrases import Phrase
from .reading import Reading
from .speakers import persona

_KEYS = ("head_key", "text_key", "core_key", "modifier_key", "tail_key", "name_key", "verb_key")
_PARADIGMS = [form.name for form in Form]
_NUMBERS = ("form", "role", "clause", "outer_clause", "partner", "prominence")

_ONE, _MANY = {"singular": 1.0}, {"plural": 1.0}
_PERSON = {"PERSON": 1.0}
_THINGS = {"ORG": 1.0, "PLACE": 0.7, "EVENT": 0.5, "THING": 1.0}
_PRONOUN_BELIEFS = {
    Form.I: belief(_PERSON, None, _ONE),
    Form.WE: belief({"PERSON": 1.0, "ORG": 0.5}, None, {"plural": 1.0, "singular": 0.1}),
    Form.YOU: belief(_PERSON, None, _ONE),
    Form.YOU_ALL: belief(_PERSON, None, _MANY),
    # 他 is also said of someone whose gender is unknown.
    Form.HE: belief(_PERSON, {"male": 1.0, None: 0.2}, _ONE),
    Form.SHE: belief(_PERSON, {"female": 1.0}, _ONE),
    Form.IT: belief(_THINGS, None, _ONE),
    Form.THEY: belief({"PERSON": 1.0, "ORG": 1.0}, None, _MANY) * 0.93
    + belief({"ORG": 1.0}, None, _ONE) * 0.07,
    Form.THEY_FEMALE: belief(_PERSON, None, _MANY),
    Form.THEY_THINGS: belief(_THINGS, None, _MANY),
    Form.ITS: belief(_THINGS | _PERSON, None, {"singular": 1.0, "plural": 0.4}),
    Form.SELF: belief({"PERSON": 1.0, "ORG": 0.6, "PLACE": 0.2, "THING": 0.05}),
    Form.THERE: belief({"PLACE": 1.0, "ORG": 0.3}, None, _ONE),
    Form.FORMER: belief(),
    Form.LATTER: belief(),
}
# Animals and abstractions are things; a company or a school is also a place, and a country acts.
_TYPES = {
    Class.PERSON: _PERSON,
    Class.ORG: {"ORG": 1.0, "PLACE": 0.05},
    Class.PLACE: {"PLACE": 1.0, "ORG": 0.08},
    Class.TIME: {"TIME": 1.0},
    Class.EVENT: {"EVENT": 1.0, "THING": 0.05},
}
_DOUBTED_NOUN = {"PERSON": 0.01, "ORG": 0.05, "PLACE": 0.05, "EVENT": 0.1, "THING": 0.1}
_DOUBTED_NAME = {"PERSON": 0.15, "ORG": 0.3, "PLACE": 0.15, "EVENT": 0.02, "THING": 0.05}
_FEMALE_SHARES = (0.005, 0.08, 0.42, 0.92, 0.995)


@cache
def _noun_belief(
    of_class: Class, is_sure: bool, is_name: bool, lean: int, is_plural: bool | None
) -> np.ndarray:
    types = _TYPES.get(of_class, {"THING": 1.0}) if of_class else {}
    if not is_sure or not of_class:
        types = (_DOUBTED_NAME if is_name else _DOUBTED_NOUN) | types
    female = _FEMALE_SHARES[lean + 2]
    genders = {"male": 1 - female, "female": female, None: 0.5, "neuter": 0.5}
    # A bare noun has no number.
    numbers = {None: {"singular": 1.0, "plural": 0.5}, False: _ONE, True: _MANY}[is_plural]
    found = belief(types, genders, numbers)
    if lean:
        found[2] *= 0.02  # the state of one person of unknown gender
    return found / found.sum()


def _belief(phrase: Phrase) -> np.ndarray:
    if phrase.form > Form.NAME:
        return _PRONOUN_BELIEFS[phrase.form]
    is_name = phrase.form == Form.NAME
    may_be_person = phrase.of_class == Class.PERSON or is_name and not phrase.is_sure
    lean = gender_lean(phrase) if may_be_person and not phrase.parts else 0
    is_plural = (
        False if is_name or abs(lean) == 2 and phrase.is_plural is None else phrase.is_plural
    )
    return _noun_belief(phrase.of_class, phrase.is_sure, is_name, lean, is_plural)


def _prominence(phrase: Phrase) -> int:
    if phrase.form == Form.NAME:
        # 王丽华 stands before 王女士, and a Chinese name before its Latin form.
        is_lesser = phrase.name.isascii() or phrase.name.endswith(phrase.description or " ")
        return 20 + min(len(phrase.name), 12) - 8 * is_lesser
    if phrase.form < Form.NAME:
        return 5 if phrase.role == Role.PREDICATE or phrase.form <= Form.PAIR else 10
    return 0 if Form.HE <= phrase.form < Form.SELF else -1


def _topic(phrases: list[Phrase]) -> Phrase | None:
    """The name that the text opens with, or else its first subject."""
    for phrase in phrases:
        if phrase.role == Role.SUBJECT or (
            phrase.name and phrase.start == 0 and not phrase.is_inner
        ):
            return phrase.full or phrase
    return None


@lru_cache(maxsize=CACHED_WORDS)
def _head_keys(head: str) -> tuple[int, int, int]:
    return get_string_id(head), get_string_id(head[-1]), get_string_id(head[-2:])


def _keys(phrase: Phrase, verb: str, topic: Phrase | None) -> tuple[int, ...]:
    """The columns of _KEYS, then those of Slot."""
    head = _PARADIGMS[phrase.form] if phrase.form > Form.NAME else phrase.head
    modifiers, possessor = phrase.modifiers, phrase.possessor
    head_key, ending, short_head = _head_keys(head)
    core = phrase.name or "".join(modifiers) + head
    core_key = head_key if core == head else get_string_id(core)
    lead = phrase.number + possessor
    kind = kind_key(phrase.kind.name) if phrase.kind else 0
    return (
        head_key,
        get_string_id(lead + core) if lead else core_key,
        core_key,
        get_string_id("".join(modifiers)) if modifiers else 0,
        get_string_id(possessor) if possessor else 0,
        persona(phrase.full.name) if phrase.full else 0,
        get_string_id(verb),
        phrase.of_class,
        kind,
        kind if phrase.kind and phrase.kind.is_general and not phrase.name else 0,
        ending,
        short_head,
        get_string_id(phrase.description) if phrase.description else 0,
        get_string_id(phrase.classifier) if phrase.classifier else 0,
        phrase.is_addressed,
        (phrase.full or phrase) is topic,
        get_string_id(modifiers[0]) if modifiers else 0,
        get_string_id(modifiers[-1]) if modifiers else 0,
    )


def describe(reading: Reading, mentions: Mentions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, less what speakers add; the beliefs; and the features (see Slot)."""
    phrases, topic = mentions.phrases, _topic(mentions.phrases)
    places = {phrase: place for place, phrase in enumerate(phrases)}
    keys: list[int] = []
    numbers: list[int] = []
    for place, p in enumerate(phrases):
        keys += _keys(p, reading.strings[p.verb] if p.verb >= 0 else "", topic)
        partner = places.get(p.partner, -1) if p.partner else -1
        numbers += p.form, p.role, p.clause, p.outer_clause, partner if partner < place else -1
        numbers.append(_prominence(p))
    key_columns = np.array(keys, np.uint64).reshape(-1, len(_KEYS) + len(Slot))
    rows = np.zeros(len(phrases), MENTION)
    for name, column in zip(_KEYS, key_columns.T, strict=False):
        rows[name] = column
    for name, column in zip(_NUMBERS, np.array(numbers).reshape(-1, len(_NUMBERS)).T, strict=True):
        rows[name] = column
    features = key_columns[:, len(_KEYS) :].copy()
    add_places(rows, reading, mentions)
    add_derived(rows, features)
    beliefs = np.array([_belief(phrase) for phrase in phrases], np.float32)
    return rows, beliefs.reshape(len(phrases), len(_PRONOUN_BELIEFS[Form.I])), features
