"""Expectation-maximisation for the tables of `lifts.py`. It sees no labels.

The objective is Σ_mentions log Σ_options ψ(option), plus the log of each table's Dirichlet prior,
which is centred on a lift of 1. No iteration lowers it.

A product of lifts is a probability only if their outcomes are independent; if not, EM drifts to
where they overlap. Such tables can be fitted as `shared` instead: their product is normalised over
each mention's options, so it is learned only through what it predicts of the rest of ψ.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .lifts import Cells, Choices, Lifts, Terms, joint_keys

_UNSEEN = 0.5  # the count that the background grants every outcome
Report = Callable[[int, float], None]


class Smoothing(NamedTuple):
    strength: float = 5.0  # of the prior, in mentions
    least_count: int = 1  # rarer cells of one condition share a lift


class _Table:
    """One table in training. Its slots are the kept cells, then each condition's rest."""

    def __init__(
        self, parts: Sequence[Cells], background: np.ndarray, smoothing: Smoothing
    ) -> None:
        where = np.concatenate([part.where for part in parts])
        self.options = slice(None) if where.all() else np.flatnonzero(where)
        found = Cells(where, *(_joined([part[k] for part in parts]) for k in (1, 2, 3)))
        groups = found.group_keys()
        conditions = joint_keys(found.given, groups)
        keys, first, cell, counts = np.unique(
            joint_keys(found.outcome, conditions),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        outcomes = joint_keys([column[first] for column in found.outcome], groups[first])
        chances = _chances(np.bincount(cell, background[where], len(keys)), outcomes, groups[first])
        condition_keys, condition = np.unique(conditions[first], return_inverse=True)
        kept = counts >= smoothing.least_count
        rest = 1 - np.bincount(condition[kept], chances[kept], len(condition_keys))
        self.keys = np.concatenate([keys[kept], condition_keys])
        self.condition = np.concatenate([condition[kept], np.arange(len(condition_keys))])
        self.chances = np.concatenate([chances[kept], rest])
        slot = np.where(kept, np.cumsum(kept) - 1, kept.sum() + condition)
        self.slots = slot[cell].astype(np.int32)
        self.strength = smoothing.strength
        self.lifts = np.ones(len(self.keys))
        self.size = len(where)

    def option_lifts(self) -> np.ndarray:
        lifts = np.ones(self.size)
        lifts[self.options] = self.lifts[self.slots]
        return lifts

    def maximise(self, posterior: np.ndarray) -> None:
        """P(outcome | given) = (expected count + strength · P(outcome)) / (total + strength)."""
        counts = np.bincount(self.slots, posterior[self.options], len(self.keys))
        totals = np.bincount(self.condition, counts)[self.condition]
        self.lifts = (counts / self.chances + self.strength) / (totals + self.strength)

    def log_prior(self) -> float:
        return self.strength * float(self.chances @ np.log(self.lifts))

    def arrays(self, name: str, share: float) -> dict[str, np.ndarray]:
        stored = (np.bincount(self.condition)[self.condition] > 1) | ~np.isclose(self.lifts, 1)
        return {
            f"{name}.keys": self.keys[stored],
            f"{name}.log_lifts": np.log(self.lifts[stored]).astype(np.float16),
            f"{name}.share": np.array(share),
        }


class _SharedTable(_Table):
    """A factor of a Luce choice model, with a gamma prior on each lift."""

    def reweigh(self, posterior: np.ndarray, prior: np.ndarray) -> None:
        """A minorise-maximise step: scale each lift by its count over its predicted count."""
        counts, predicted = (
            np.bincount(self.slots, shares[self.options], len(self.keys))
            for shares in (posterior, prior)
        )
        self.lifts = (counts + self.strength) / (predicted / self.lifts + self.strength)

    def log_prior(self) -> float:
        return self.strength * float((np.log(self.lifts) - self.lifts + 1).sum())


def _joined(documents: list) -> list[np.ndarray]:
    return [np.concatenate(column) for column in zip(*documents, strict=True)]


def _chances(counts: np.ndarray, outcomes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each cell, P(outcome | group) in the background."""
    _, first, outcome = np.unique(outcomes, return_index=True, return_inverse=True)
    group = np.unique(groups[first], return_inverse=True)[1]
    totals = np.bincount(outcome, counts) + _UNSEEN
    return (totals / (np.bincount(group, totals) + _UNSEEN)[group])[outcome]


def fit_lifts(
    documents: Sequence[Choices],
    terms: Terms,
    *,
    shared: Sequence[str] = (),
    smoothing: Mapping[str, Smoothing] | None = None,
    iterations: int = 10,
    report: Report | None = None,
) -> Lifts:
    """`report` is given each iteration's number and its objective for each mention.

    The terms of the result are `terms`, and one for each of the `shared` tables.
    """
    is_new = ~np.concatenate([document.is_link for document in documents])
    mention = np.cumsum(is_new) - 1
    weights = np.concatenate([document.weights for document in documents])
    background = np.concatenate(
        [np.ones_like(d.is_link) if d.background is None else d.background for d in documents]
    )
    every_term = [*terms, *([name] for name in shared)]
    tables = {
        name: (_SharedTable if name in shared else _Table)(
            [document.tables[name] for document in documents],
            background,
            (smoothing or {}).get(name, Smoothing()),
        )
        for term in every_term
        for name in term
    }
    shares = {name: 1 / len(term) for term in every_term for name in term}
    rivalry = np.ones(len(mention))  # the product of the shared tables

    def normalised(values: np.ndarray) -> np.ndarray:
        return values / np.bincount(mention, values)[mention]

    def mixed(term: Sequence[str]) -> np.ndarray:
        if len(term) == 1:
            return tables[term[0]].option_lifts()
        return np.sum([shares[name] * tables[name].option_lifts() for name in term], axis=0)

    psi = np.concatenate([d.weights if d.start is None else d.start for d in documents])
    totals = np.bincount(mention, psi)
    for iteration in range(1, iterations + 1):
        posterior = psi / totals[mention]
        for table in tables.values():
            if isinstance(table, _SharedTable):
                others = rivalry / table.option_lifts()
                table.reweigh(posterior, normalised(rivalry))
                rivalry = others * table.option_lifts()
        psi = weights * (normalised(rivalry) if shared else rivalry)
        for term in terms:
            scaled = posterior / mixed(term) if len(term) > 1 else None
            for name in term:
                own = posterior
                if scaled is not None:
                    own = scaled * shares[name] * tables[name].option_lifts()
                    shares[name] = float(own.sum()) / len(totals)
                tables[name].maximise(own)
            psi *= mixed(term)
        totals = np.bincount(mention, psi)
        if report is not None:
            prior = sum(table.log_prior() for table in tables.values())
            report(iteration, (float(np.log(totals).sum()) + prior) / len(totals))
    arrays: dict[str, np.ndarray] = {}
    for name, table in tables.items():
        arrays |= table.arrays(name, shares[name])
    return Lifts(every_term, arrays)
