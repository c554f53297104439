"""Log weights for the links of names and pronouns.

No Chinese text with coreference labels may be shipped, so these are set from what grammars say:
a pronoun follows the topic, which is the latest subject, and is free within its own clause.
"""

import numpy as np

from .candidates import Candidates
from .numbers import Alias, Class, Form, Persona, Role, Slot, Syntax, one_of

RULED_OUT = -50.0


def _lookup(weights: dict, default: float = 0.0) -> np.ndarray:
    table = np.full(32, default, np.float32)
    table[list(weights)] = list(weights.values())
    return table


_SENTENCES = _lookup({0: 0, 1: -0.7, 2: -2.0, 3: -3.0, 4: -3.8, 5: -4.5}, -6)
_ROLE = _lookup(
    {
        Role.SUBJECT: 1.6, Role.OBJECT: 0.3, Role.INDIRECT: 0.2, Role.POSSESSOR: 0.2,
        Role.OBLIQUE: -1.0, Role.MODIFIER: -1.6, Role.OTHER: -0.5,
    }
)  # fmt: skip
_FORM = _lookup(
    {
        Form.NAME: 0.6, Form.POINTED: 0.6, Form.INDEFINITE: 0.4, Form.COUNTED: 0.3,
        Form.COORDINATION: 0.8, Form.PAIR: 0.6, Form.BARE: -0.4, Form.COMPOUND: -0.3,
        Form.DESCRIBED: -0.2, Form.MODIFYING: -1.0, Form.UNIQUE: -3.0, Form.OWN_PLACE: -2.0,
        Form.ITS: -0.5, Form.SELF: -0.5, Form.THERE: -1.0,
    },
    0.5,
)  # fmt: skip
_CLASS = _lookup({Class.ABSTRACT: -0.8, Class.TIME: -3.0, Class.EVENT: -0.4})
# 其 and 自己 look to the nearest subject.
_BOUND = _lookup({Syntax.CLAUSE_SUBJECT: 1.5, Syntax.COARGUMENT: 2.5, Syntax.OUTER_SUBJECT: 1.0})
_NEW = _lookup(
    {Form.IT: -2.5, Form.THEY: -1.8, Form.THERE: -1.5, Form.SELF: -1.5, Form.ITS: -3.0}, -4.5
)
# What the agreement ratio comes to where nothing speaks against the link.
_FULL_AGREEMENT = _lookup(
    {Form.HE: 5, Form.SHE: 4, Form.THEY: 2.5, Form.THEY_FEMALE: 2.5, Form.IT: 1.3}, 1
)
# Two pronouns of one entity are the same word, unless one says nothing of gender or number.
_IS_OPEN = (np.arange(32) <= Form.NAME) | (np.arange(32) >= Form.ITS)
_SAME_NAME, _SAME_SPEAKER = 4.0, 4.0


def new_scores(c: Candidates) -> np.ndarray:
    forms = c.column("form")
    return np.where(forms >= Form.HE, _NEW[forms], np.float32(0))


def third_person_scores(c: Candidates) -> np.ndarray:
    form, other_form, syntax = c.feature("form"), c.feature("other_form"), c.feature("syntax")
    other_role, sentences = c.feature("other_role"), c.feature("sentences")
    is_reflexive = form == Form.SELF
    is_speaker = one_of(other_form, Form.I, Form.WE, Form.YOU, Form.YOU_ALL)
    allowed = c.stand_apart & (is_reflexive | ~is_speaker & (syntax != Syntax.COARGUMENT))
    allowed &= (form == other_form) | _IS_OPEN[form] | _IS_OPEN[other_form]
    agreement = np.minimum(c.agreement / _FULL_AGREEMENT[form], 1)
    agrees = allowed & (agreement > 0.3)
    scores = 1.3 * np.log(agreement) + _SENTENCES[sentences]
    scores += _ROLE[other_role] + _FORM[other_form] + _CLASS[c.other(Slot.CLASS)]
    scores -= 0.45 * np.log1p(c.rank(agrees)) + 0.7 * np.log1p(
        c.rank(agrees & (other_role == Role.SUBJECT))
    )
    scores += 0.5 * c.other(Slot.TOPIC) + 0.5 * (form == other_form)
    scores += 0.8 * ((c.feature("role") == other_role) & (other_role == Role.OBJECT))
    scores += 2.6 * c.other(Slot.ADDRESSED) * ((sentences == 0) & ~is_reflexive)
    is_bound = is_reflexive | (form == Form.ITS)
    scores += is_bound * _BOUND[syntax] - 2.0 * is_reflexive * np.minimum(sentences, 2)
    scores += 2.0 * ((form == Form.THERE) & (other_role == Role.OBLIQUE))
    # A speaker calls himself 我.
    scores -= 3.0 * ((c.own("turn") != 0) & (c.own("voice") == c.other("persona")) & ~is_reflexive)
    ordinal = one_of(form, Form.FORMER, Form.LATTER)
    if ordinal.any():
        heads = allowed & (other_form < Form.COORDINATION) | (other_form == Form.NAME)
        heads &= (other_role != Role.MODIFIER) & (other_role != Role.POSSESSOR)
        is_meant = heads & (c.rank(heads) == (form == Form.FORMER))
        scores = np.where(ordinal, np.where(is_meant, -3.5, RULED_OUT), scores)
    return np.where(allowed, scores, RULED_OUT)


def identity_scores(c: Candidates) -> np.ndarray:
    """For names, and for 我 and 你: the same name, or the same speaker."""
    is_same_name = (c.feature("alias") != Alias.NO_ALIAS) & c.stand_apart
    is_same_speaker = one_of(c.feature("persona"), Persona.SAME, Persona.SURELY_SAME)
    is_same_speaker &= (c.feature("form") == Form.YOU_ALL) == (
        c.feature("other_form") == Form.YOU_ALL
    )
    scores = np.where(is_same_name, _SAME_NAME, np.where(is_same_speaker, _SAME_SPEAKER, RULED_OUT))
    return scores - 0.5 * c.rank(is_same_name | is_same_speaker)
