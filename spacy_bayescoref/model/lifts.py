"""A link prior that is a product of tables, in any language. `em.py` fits it.

    ψ(option) = weight · Π_terms Σ_tables share · lift
    lift      = P(outcome | given, the option is right) / P(outcome), within a group

A lift serves both of Chen & Ng's tables. With a context k as the outcome it is, by Bayes' rule,
their P(coref | k) over a constant. With the mention's head as the outcome, given the candidate's,
it is their P(head | coref, head) over a factor that all the mention's options have. A term of
several tables backs off from the finest to the coarsest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.hashing import KeyIndex
from .inference import Links, pruned_prior
from .table import Pairs

Columns = Sequence[np.ndarray]


def joint_keys(columns: Columns, start: np.ndarray) -> np.ndarray:
    """Extend each key by a row of these integers. Fitted tables are stored under these keys."""
    keys = start
    for column in columns:
        keys = (keys + column.astype(np.uint64, copy=False)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
        keys *= np.uint64(0xBF58476D1CE4E5B9)
        keys += np.uint64(1)
    return keys


class Cells(NamedTuple):
    """Where options fall in one table. Build it with `cells`."""

    where: np.ndarray  # bool [option]; the table says nothing of the other options
    outcome: Columns
    given: Columns
    within: Columns

    def group_keys(self) -> np.ndarray:
        return joint_keys(self.within, np.ones(len(self.outcome[0]), np.uint64))


def cells(
    outcome: Columns, *, given: Columns = (), within: Columns = (), where: np.ndarray | None = None
) -> Cells:
    """A column is an integer for each option, such as a pair feature or a head's key."""
    mask = np.ones(len(outcome[0]), bool) if where is None else where
    return Cells(mask, *([column[mask] for column in part] for part in (outcome, given, within)))


class Options(NamedTuple):
    """What the mentions of a document choose from: for each, "new" and then its candidates."""

    anaphors: np.ndarray  # int32 [option], never falling
    antecedents: np.ndarray  # int32 [option]; -1 is "new", the dummy
    pairs: np.ndarray  # [option]: its row in the `Pairs`; -1 for "new"

    @classmethod
    def of(cls, pairs: Pairs, plausible: np.ndarray) -> "Options":
        """Chen & Ng's P(c | k): only the `plausible` pairs become options."""
        kept, count = np.flatnonzero(plausible), len(pairs.offsets) - 1
        anaphors = np.concatenate([np.arange(count), pairs.anaphors[kept]])
        order = np.argsort(anaphors, kind="stable")
        rows = np.concatenate([np.full(count, -1), kept])[order]
        antecedents = np.append(pairs.antecedents, np.int32(-1))[rows]
        return cls(anaphors[order].astype(np.int32), antecedents, rows)

    @property
    def is_link(self) -> np.ndarray:
        return self.antecedents >= 0

    def spread(self, pair_values: np.ndarray) -> np.ndarray:
        """Values of the pairs, for each option; 0 for "new"."""
        return np.concatenate([pair_values, np.zeros(1, pair_values.dtype)])[self.pairs]

    def pruned(self, psi: np.ndarray) -> Links:
        """The best few options of each mention, for the link move."""
        is_link = self.is_link
        scores = np.log(np.maximum(psi, 1e-30)).astype(np.float32)
        starts = np.append(np.flatnonzero(~is_link), len(is_link))
        kept = Pairs(starts - np.arange(len(starts)), self.antecedents[is_link], np.empty(0))
        return pruned_prior(kept, scores[is_link], scores[~is_link])


@dataclass
class Choices:
    """All that EM needs of a document. Each array has a row for each option."""

    is_link: np.ndarray  # False, for "new", opens each mention's options
    weights: np.ndarray  # the part of ψ that is not learned; above zero for "new"
    tables: dict[str, Cells]
    start: np.ndarray | None = None  # ψ for the first E-step, if not `weights`
    # How much the option counts towards P(outcome), if not 1. Count only options that are wrong
    # by assumption, and a lift becomes a contrast with those.
    background: np.ndarray | None = None


Terms = Sequence[Sequence[str]]


class Lifts:
    """Fitted tables. `arrays` go into an archive as they are."""

    def __init__(self, terms: Terms, arrays: dict[str, np.ndarray]) -> None:
        self.terms, self.arrays = terms, arrays
        self._tables = {}
        for name in (name for term in terms for name in term):
            keys, logs = arrays[f"{name}.keys"], arrays[f"{name}.log_lifts"]
            if keys.shape != logs.shape or not np.isfinite(logs).all():
                raise ValueError(f"The table {name} needs a finite lift for each key.")
            lifts = np.exp(np.append(logs, 0).astype(np.float32))
            self._tables[name] = KeyIndex(keys), lifts, float(arrays[f"{name}.share"])

    def lift(self, name: str, found: Cells) -> np.ndarray:
        """An outcome too rare to have been kept takes the lift of all such outcomes together."""
        index, lifts, _ = self._tables[name]
        result = np.ones(len(found.where), np.float32)
        if not len(found.outcome[0]):
            return result
        conditions = joint_keys(found.given, found.group_keys())
        rows = index.find(joint_keys(found.outcome, conditions))
        missing = np.flatnonzero(rows < 0)
        rows[missing] = index.find(conditions[missing])
        result[found.where] = lifts[rows]
        return result

    def psi(self, choices: Choices) -> np.ndarray:
        psi = choices.weights.astype(np.float64)
        for term in self.terms:
            psi *= sum(self._tables[t][2] * self.lift(t, choices.tables[t]) for t in term)
        return psi
