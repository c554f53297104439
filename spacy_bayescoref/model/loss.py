"""Marginal likelihood of the right antecedents, where the annotation says which are right."""

from typing import NamedTuple

import numpy as np

from .network import Scores
from .table import Pairs

_TINY = 1e-30


class Targets(NamedTuple):
    """For each pair and each "new": how right it is, and whether it is known to be right or wrong.

    A mention with no right option adds nothing to the loss.
    """

    right: Scores
    known: Scores


def segment_sums(pairs: Pairs, values: np.ndarray) -> np.ndarray:
    return np.bincount(pairs.anaphors, values, minlength=len(pairs.offsets) - 1)


def marginal_loss(pairs: Pairs, scores: Scores, targets: Targets) -> tuple[float, Scores]:
    """−Σ_i log (Σ_right exp(score) / Σ_known exp(score)), and its gradient."""
    anaphors = pairs.anaphors
    # Against "new", which every mention has.
    odds = np.exp(np.clip(scores.pairs - scores.new[anaphors], -60, 60), dtype=np.float64)
    right, known = odds * targets.right.pairs, odds * targets.known.pairs
    right_total = segment_sums(pairs, right) + targets.right.new
    known_total = segment_sums(pairs, known) + targets.known.new
    counted = right_total > 0
    per_right, per_known = counted / (right_total + _TINY), counted / (known_total + _TINY)
    gradient = Scores(
        (known * per_known[anaphors] - right * per_right[anaphors]).astype(np.float32),
        (targets.known.new * per_known - targets.right.new * per_right).astype(np.float32),
    )
    return float(np.log(known_total[counted] / right_total[counted]).sum()), gradient
