"""Marginal likelihood of the right options, where the annotation says which are right."""

from typing import NamedTuple

import numpy as np

from .network import Scores
from .table import MentionTable, owners

_TINY = 1e-30


class Targets(NamedTuple):
    """For each option: whether it is right, and whether it is known to be right or wrong.

    A choice with no right option adds nothing to the loss. With `are_shares`, `right` holds a
    teacher's probabilities, to be matched.
    """

    right: Scores
    known: Scores
    are_shares: bool = False


def ranker_loss(table: MentionTable, scores: Scores, targets: Targets) -> tuple[float, Scores]:
    count, pair_count = len(table), len(scores.pairs)
    choices = np.concatenate(
        [table.pairs.anaphors, np.arange(count), count + owners(table.edges.offsets)]
    )
    # Against "new", which every mention has.
    relative = scores._replace(
        pairs=scores.pairs - scores.new[choices[:pair_count]], new=np.zeros(count)
    )
    right, known = np.concatenate(targets.right), np.concatenate(targets.known)
    loss, gradient = marginal_loss(
        choices, np.concatenate(relative), right, known, targets.are_shares
    )
    return loss, Scores(*np.split(gradient, [pair_count, pair_count + count]))


def marginal_loss(
    choices: np.ndarray, scores: np.ndarray, right: np.ndarray, known: np.ndarray, are_shares: bool
) -> tuple[float, np.ndarray]:
    """−Σ_choices log (Σ_right exp(score) / Σ_known exp(score)), and its gradient.

    Its gradient is that of a cross-entropy with the posterior over the right options.
    """

    def shares(weights: np.ndarray) -> np.ndarray:
        return weights / (np.bincount(choices, weights)[choices] + _TINY)

    odds = np.exp(np.clip(scores, -30, 30), dtype=np.float64)
    wanted = shares(right if are_shares else odds * right)
    predicted = shares(odds * known) * (np.bincount(choices, wanted)[choices] > 0.5)
    is_wanted = wanted > 0
    loss = wanted[is_wanted] @ np.log(wanted[is_wanted] / (predicted[is_wanted] + _TINY))
    return float(loss), (predicted - wanted).astype(np.float32)
