"""How much a score owes to the choice of documents: 95% percentile bootstrap intervals."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import BayescorefError
from .metrics import Counts, Score, scores

Measure = Callable[[Counts], dict[str, Score]]


class Difference(NamedTuple):
    gain: float
    low: float
    high: float


def intervals(
    counts: Sequence[Counts], *, measure: Measure = scores, samples: int = 1000, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """The interval of each F1, from each document's counts."""
    draws = _resampled_f1(counts, measure, samples, seed)
    return dict(zip(measure(np.array(counts)), _percentiles(draws), strict=True))


def paired_difference(
    before: Sequence[Counts],
    after: Sequence[Counts],
    *,
    measure: Measure = scores,
    samples: int = 1000,
    seed: int = 0,
) -> dict[str, Difference]:
    """Each F1's gain and its interval, from two systems' counts on the same documents."""
    if len(before) != len(after):
        raise BayescorefError("the two systems must be scored on the same documents")
    old, new = measure(np.array(before)), measure(np.array(after))
    # One seed draws the same documents for both.
    draws = [_resampled_f1(counts, measure, samples, seed) for counts in (before, after)]
    return {
        name: Difference(new[name].f1 - old[name].f1, *interval)
        for name, interval in zip(old, _percentiles(draws[1] - draws[0]), strict=True)
    }


def _resampled_f1(counts: Sequence[Counts], measure: Measure, samples: int, seed: int) -> Counts:
    if not len(counts) or samples < 1:
        raise BayescorefError("an interval needs at least one document and one sample")
    table = np.array(counts)
    random = np.random.default_rng(seed)
    draws = (table[random.integers(len(table), size=len(table))] for _ in range(samples))
    return np.array([[score.f1 for score in measure(draw).values()] for draw in draws])


def _percentiles(draws: Counts) -> Iterator[tuple[float, float]]:
    return zip(*np.percentile(draws, [2.5, 97.5], axis=0).tolist(), strict=True)
