"""What a domain's names and nouns stand for, learned by EM from the pronouns near them.

    P(pronoun) = Σ_candidates P(in focus) · Σ_states P(state | its word) · P(pronoun | state)

Each word's distribution has a Dirichlet prior, centred on what the language pack believes of it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..core.hashing import KeyIndex
from ..core.layout import Kind
from .attributes import STATE_PRIOR
from .em import Report
from .link_tables import Problem, is_third_person_pronoun
from .relations import Relation
from .table import MentionTable

_LEAST_FOCUS = 0.02
_LEAST_CHANGE = 0.1  # in total variation; a word that moves less is not stored
_PRIOR_STRENGTH = 4.0  # in pronouns
_ELSEWHERE = 0.3
_ITERATIONS = 20


class Sightings(NamedTuple):
    """The names and nouns that a document's pronouns may refer to."""

    pronouns: np.ndarray  # float16 [pronoun, state]: its beliefs
    elsewhere: np.ndarray  # [pronoun]: the part of its probability that no word can change
    pronoun: np.ndarray  # the rest have a row for each sighting
    focus: np.ndarray
    words: np.ndarray
    beliefs: np.ndarray


def word_keys(rows: np.ndarray) -> np.ndarray:
    """A whole name, or a noun's head; 0 for pronouns and coordinations."""
    keys = np.where(rows["kind"] == Kind.NAME, rows["core_key"], rows["head_key"])
    return keys * ((rows["kind"] != Kind.PRONOUN) & (rows["coordinated"] == 0))


def sightings(table: MentionTable, problem: Problem, psi: np.ndarray) -> Sightings:
    """`psi` is a link prior over the options of a training `problem`."""
    rows, beliefs, options = table.rows, table.beliefs, problem.options
    kept = np.flatnonzero(problem.relations == Relation.PRONOUN)
    pronouns, pronoun = np.unique(options.anaphors[kept], return_inverse=True)
    candidates, agrees = options.antecedents[kept], problem.choices.weights[kept]
    focus = psi[kept] / agrees
    focus /= np.bincount(pronoun, focus)[pronoun]
    words = word_keys(rows)[candidates]
    learned = (words != 0) & (focus >= _LEAST_FOCUS)
    # Where the antecedent is not a candidate at all, the pronoun is one that this text is apt to
    # use. Without this, the furniture in a story about a man would all turn male.
    used = beliefs[is_third_person_pronoun(rows)]
    typical = used.sum(axis=0) / max(1, len(used))
    elsewhere = _ELSEWHERE * beliefs[pronouns] @ (typical / STATE_PRIOR)
    elsewhere = elsewhere + np.bincount(pronoun, focus * agrees * ~learned, len(pronouns))
    return Sightings(
        beliefs[pronouns].astype(np.float16),
        elsewhere.astype(np.float32),
        pronoun[learned].astype(np.int32),
        focus[learned].astype(np.float32),
        words[learned],
        beliefs[candidates[learned]].astype(np.float16),
    )


def _summed(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column, count) for column in values.T])


def learn_words(
    documents: Sequence[Sightings], report: Report | None = None
) -> dict[str, np.ndarray]:
    """The arrays of `Words`."""
    seen = Sightings(*map(np.concatenate, zip(*documents, strict=True)))
    sizes = np.array([len(document.pronouns) for document in documents])
    pronoun = seen.pronoun + np.repeat(sizes.cumsum() - sizes, [len(d.focus) for d in documents])
    keys, word, counts = np.unique(seen.words, return_inverse=True, return_counts=True)
    believed = _summed(word, seen.beliefs, len(keys)) / counts[:, None] + 1e-6
    emissions = (seen.pronouns / STATE_PRIOR)[pronoun] * seen.focus[:, None]
    learned = believed
    for iteration in range(1, _ITERATIONS + 1):
        joint = emissions * learned[word].astype(np.float32)
        totals = seen.elsewhere + np.bincount(pronoun, joint.sum(axis=1), len(seen.elsewhere))
        if report is not None:
            prior = _PRIOR_STRENGTH * (believed * np.log(learned / believed)).sum()
            report(iteration, float(np.log(totals).sum() + prior) / max(1, len(totals)))
        learned = (
            _summed(word, joint / totals[pronoun, None], len(keys)) + _PRIOR_STRENGTH * believed
        )
        learned /= learned.sum(axis=1, keepdims=True)
    moved = np.abs(learned - believed).sum(axis=1) / 2 >= _LEAST_CHANGE
    return {
        "words.keys": keys[moved],
        "words.log_ratios": np.log(learned / believed)[moved].astype(np.float16),
    }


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
