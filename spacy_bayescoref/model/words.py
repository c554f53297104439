"""What a domain's names and nouns stand for, learned by EM from the pronouns near them.

    P(pronoun) = Σ_candidates P(in focus) · Σ_states P(state | its word) · P(pronoun | state)

Pronouns tell only a man from a woman from a thing, so those shares are all that is learned. Each
word's have a Dirichlet prior, centred on what the language pack believes of it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..core.hashing import KeyIndex
from ..core.layout import Kind
from .attributes import IS_GENDER, IS_NUMBER, NUMBERS, STATE_PRIOR
from .em import Report
from .link_tables import Problem, agreement, is_third_person_pronoun
from .relations import Relation
from .table import MentionTable

_IS_SINGULAR = IS_NUMBER[:, NUMBERS.index("singular")]
_IS_CLASS = IS_GENDER * _IS_SINGULAR[:, None]  # [state, gender of the singular]
_LEAST_FOCUS = 0.02
_LEAST_CHANGE = 0.1  # in total variation; a word that moves less is not stored
_PRIOR_STRENGTH = 3.0  # in pronouns
# The prior on a noun grows with its use, so that about a third of its belief can move at most.
# That lets "the fox" be "he", while the model's own errors cannot make "the face" a man.
_NOUN_STRENGTH = 2.0
_ELSEWHERE = 0.3  # the odds that the antecedent is not among the candidates
_ITERATIONS = 20


class Sightings(NamedTuple):
    """The names and nouns that a document's pronouns may refer to."""

    fixed: np.ndarray  # [pronoun]: the part of its probability that learning cannot change
    pronoun: np.ndarray  # the rest have a row for each sighting
    words: np.ndarray
    noun_focus: np.ndarray  # P(in focus) for a noun, and 0 for a name
    beliefs: np.ndarray  # [sighting, class]
    emissions: np.ndarray  # [sighting, class]: P(in focus) · P(pronoun | class)


def word_keys(rows: np.ndarray) -> np.ndarray:
    """A whole name, or a noun's head; 0 for pronouns and coordinations."""
    keys = np.where(rows["kind"] == Kind.NAME, rows["core_key"], rows["head_key"])
    return keys * ((rows["kind"] != Kind.PRONOUN) & (rows["coordinated"] == 0))


def sightings(table: MentionTable, problem: Problem, psi: np.ndarray) -> Sightings:
    """`psi` is a link prior over the options of a training `problem`."""
    rows, beliefs, options = table.rows, table.beliefs, problem.options
    kept = np.flatnonzero(problem.relations == Relation.PRONOUN)
    anaphors, candidates = options.anaphors[kept], options.antecedents[kept]
    pronouns, pronoun = np.unique(anaphors, return_inverse=True)
    focus = psi[kept] / agreement(beliefs[anaphors], beliefs[candidates])
    focus /= np.bincount(pronoun, focus)[pronoun]
    # A pronoun counts for as much as it is rare in this text: in a story about a man, "he" says
    # little about the word before it.
    used = beliefs[is_third_person_pronoun(rows)]
    typical = (used.sum(axis=0) + 10 * STATE_PRIOR) / (len(used) + 10)
    joint = beliefs[anaphors] / typical * beliefs[candidates] * focus[:, None]
    words, classes = word_keys(rows)[candidates], beliefs[candidates] @ _IS_CLASS
    learned = (words != 0) & (focus >= _LEAST_FOCUS) & (classes.sum(axis=1) > 0.5)
    fixed = np.where(learned, joint @ (1 - _IS_SINGULAR), joint.sum(axis=1))
    return Sightings(
        _ELSEWHERE + np.bincount(pronoun, fixed, len(pronouns)),
        pronoun[learned].astype(np.int32),
        words[learned],
        (focus * (rows["kind"][candidates] == Kind.COMMON))[learned].astype(np.float32),
        classes[learned],
        (joint @ _IS_CLASS / classes)[learned].astype(np.float32),
    )


def _summed(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column, count) for column in values.T])


def learn_words(
    documents: Sequence[Sightings], report: Report | None = None
) -> dict[str, np.ndarray]:
    """The arrays of `Words`."""
    seen = Sightings(*map(np.concatenate, zip(*documents, strict=True)))
    sizes = np.array([len(document.fixed) for document in documents])
    pronoun = seen.pronoun + np.repeat(sizes.cumsum() - sizes, [len(d.words) for d in documents])
    keys, word, counts = np.unique(seen.words, return_inverse=True, return_counts=True)
    learned = believed = _summed(word, seen.beliefs, len(keys)) / counts[:, None]
    strengths = _PRIOR_STRENGTH + _NOUN_STRENGTH * np.bincount(word, seen.noun_focus, len(keys))
    prior = strengths[:, None] * believed
    for iteration in range(1, _ITERATIONS + 1):
        joint = seen.emissions * learned[word]
        totals = seen.fixed + np.bincount(pronoun, joint.sum(axis=1), len(seen.fixed))
        if report is not None:
            objective = np.log(totals).sum() + (prior * np.log(learned / believed)).sum()
            report(iteration, float(objective) / max(1, len(totals)))
        learned = _summed(word, joint / totals[pronoun, None], len(keys)) + prior
        learned *= (believed.sum(axis=1) / learned.sum(axis=1))[:, None]
    moved = np.abs(learned - believed).sum(axis=1) / 2 >= _LEAST_CHANGE
    log_ratios = np.log(learned / believed)[moved] @ _IS_CLASS.T
    return {"words.keys": keys[moved], "words.log_ratios": log_ratios.astype(np.float16)}


class Words:
    NONE: ClassVar[dict[str, np.ndarray]] = {
        "words.keys": np.empty(0, np.uint64),
        "words.log_ratios": np.empty((0, len(STATE_PRIOR)), np.float16),
    }

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        keys, logs = arrays["words.keys"], arrays["words.log_ratios"]
        if logs.shape != (len(keys), len(STATE_PRIOR)) or not np.isfinite(logs).all():
            raise ValueError("Each word needs a finite ratio for each state.")
        self._index, self._ratios = KeyIndex(keys), np.exp(logs.astype(np.float32))

    def applied(self, table: MentionTable) -> MentionTable:
        found = self._index.find(word_keys(table.rows))
        known = found >= 0
        if not known.any():
            return table
        changed = table.beliefs[known] * self._ratios[found[known]] + 1e-3 * STATE_PRIOR
        beliefs = table.beliefs.copy()
        beliefs[known] = changed / changed.sum(axis=1, keepdims=True)
        return replace(table, beliefs=beliefs)
