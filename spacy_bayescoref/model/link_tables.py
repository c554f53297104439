"""The tables of the `unsupervised` link prior, and where a document's options fall in them.

Pronouns: which candidate is in focus is a choice by context alone, and the pronoun then agrees with
it. Agreement is all that EM can see, so it learns which contexts predict agreement.

Common NPs: a text repeats words that do not corefer. Indefinite NPs show how often, since they are
new by assumption, and only what other forms have beyond that counts as coreference.

Names: a prior weight for each relation. Raw text has no names that are new by assumption.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.layout import Kind, Role
from .attributes import STATE_PRIOR
from .em import Smoothing
from .lifts import Choices, Options, cells
from .relations import Relation, relations
from .table import MentionTable

FOCUS_TABLES = ["anaphoric", "sentences", "mentions", "syntax", "role", "form", "turns", "repeats"]
HEAD_TERM = ["head_pair", "head_and_state"]
PHRASE_TERMS = [["repetition"], HEAD_TERM]
SMOOTHING = {
    "repetition": Smoothing(1000),
    "head_pair": Smoothing(10, least_count=3),
    "head_and_state": Smoothing(100, least_count=3),
}
PRIOR_WEIGHTS = {
    Relation.NONE: 1.0,  # "new"
    Relation.SPEAKER: 30.0,
    Relation.PRONOUN: 1.0,
    Relation.SAME_NAME: 30.0,
    Relation.NAME_VARIANT: 3.0,
    Relation.SAME_PHRASE: 9.0,
    Relation.SHORTER: 3.0,
    Relation.LONGER: 0.3,
    Relation.CONTRASTING: 0.06,
    Relation.CATEGORY: 1.0,
    Relation.DESCRIPTION: 0.05,
}
_NEVER = 1e-9
_FURTHEST = 6  # the last bucket of mention distance in which every candidate is listed


class Problem(NamedTuple):
    options: Options
    relations: np.ndarray
    choices: Choices


def is_third_person_pronoun(rows: np.ndarray) -> np.ndarray:
    return (rows["kind"] == Kind.PRONOUN) & (rows["person"] == 3)


def link_problem(table: MentionTable, *, training: bool = False) -> Problem:
    """In `training` a pronoun keeps the candidates that disagree with it: they are the evidence."""
    rows, paired = table.rows, table
    is_pronoun = is_third_person_pronoun(rows)
    if training:
        paired = replace(table, beliefs=np.where(is_pronoun[:, None], STATE_PRIOR, table.beliefs))
    pairs, related = paired.pairs, relations(paired)
    if training:
        related[(related == Relation.PRONOUN) & (pairs.feature("mentions") > _FURTHEST)] = 0
    is_indefinite = (rows["kind"] == Kind.COMMON) & (rows["indefinite"] > 0)
    # An indefinite NP is never linked. Training still counts the heads that it repeats.
    is_counted = training & (related < Relation.CATEGORY)
    options = Options.of(pairs, (related > 0) & (is_counted | ~is_indefinite[pairs.anaphors]))
    anaphors, antecedents, is_link = options.anaphors, options.antecedents, options.is_link
    relation = options.spread(related)

    def feature(name: str) -> np.ndarray:
        return options.spread(pairs.feature(name))

    def own(column: str) -> np.ndarray:
        return rows[column][anaphors]

    focus = relation == Relation.PRONOUN
    has_focus = np.bincount(anaphors[focus], minlength=len(rows))[anaphors] > 0
    is_common = own("kind") == Kind.COMMON
    describes = relation >= Relation.CATEGORY
    role, sentences, distance = own("role"), feature("sentences"), feature("mentions")
    heads, other_heads = own("head_key"), rows["head_key"][antecedents]
    tables = {
        "anaphoric": cells([is_link], where=has_focus),
        "sentences": cells([sentences, role == Role.POSSESSOR], where=focus),
        "mentions": cells([np.minimum(distance, _FURTHEST)], where=focus),
        "syntax": cells([feature("syntax"), role, own("reflexive")], where=focus),
        "role": cells([feature("other_role"), sentences == 0], where=focus),
        "form": cells([feature("other_form")], where=focus),
        "turns": cells([feature("turns")], where=focus),
        "repeats": cells([_repeats(rows)[antecedents], feature("other_kind")], where=focus),
        "repetition": cells(
            [relation, np.digitize(sentences, [3, 6]).astype(np.uint8)],
            given=[own("form")],
            where=is_common & ~describes,
        ),
        "head_pair": cells([heads], given=[other_heads], where=describes),
        "head_and_state": cells([heads], given=[feature("other_state")], where=describes),
    }
    weights = np.array(list(PRIOR_WEIGHTS.values()), np.float32)[relation]
    weights[focus] = agreement(table.beliefs[anaphors[focus]], table.beliefs[antecedents[focus]])
    # The closest of several equal candidates stands for them all.
    weights[~focus] *= (0.3 ** feature("matches_between") + 0.05 * (relation == Relation.SPEAKER))[
        ~focus
    ]
    is_subject = feature("other_role") == Role.SUBJECT
    weights[describes] *= (0.6**sentences * np.where(is_subject, 1, 0.5))[describes]
    weights[is_indefinite[anaphors] & is_link] = _NEVER
    background = is_indefinite[anaphors] | describes
    return Problem(options, relation, Choices(is_link, weights, tables, background=background))


def agreement(beliefs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """P(a mention's form | it corefers with the other) / P(its form), row by row."""
    return np.einsum("ms,ms->m", beliefs / STATE_PRIOR, others)


def _repeats(rows: np.ndarray) -> np.ndarray:
    """How often each mention's head came before it: never, once, two or three times, or more."""
    order = np.argsort(rows["head_key"], kind="stable")
    heads, earlier = rows["head_key"][order], np.empty(len(rows), np.intp)
    earlier[order] = np.arange(len(rows)) - np.searchsorted(heads, heads)
    return np.digitize(earlier, [1, 2, 4]).astype(np.uint8)
