"""From a link prior and entity factors to samples, and from samples to chains."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.decoding import decode, first_mentions, main_mentions
from ..core.ranking import prune
from ..core.sampling import sample_links
from .factors import Factors
from .table import MentionTable, Pairs

KEPT_CANDIDATES = 8
LEAST_WEIGHT = 0.004  # against the mention's best option
BURN_IN = 4


class Links(NamedTuple):
    """Weights on each mention's antecedents, as two arrays [mention, option]. -1 is "new"."""

    candidates: np.ndarray
    weights: np.ndarray

    def forcing(self, mentions: np.ndarray, antecedents: np.ndarray) -> "Links":
        """The same, but that each of `mentions` has no choice."""
        candidates, weights = self.candidates.copy(), self.weights.copy()
        candidates[mentions], weights[mentions] = -1, 0
        candidates[mentions, -1], weights[mentions, -1] = antecedents, 1
        return Links(candidates, weights)


def pruned_prior(pairs: Pairs, scores: np.ndarray, new_scores: np.ndarray) -> Links:
    """ψ from log scores: "new" in column 0, then the best few candidates."""
    offsets, antecedents, _ = pairs
    return Links(*prune(offsets, antecedents, scores, new_scores, KEPT_CANDIDATES, LEAST_WEIGHT))


@dataclass
class Samples:
    antecedents: np.ndarray  # int32 [sweep, mention]; -1 starts an entity
    marginals: Links  # a mention's weights add up to 1
    factors: Factors
    prior: Links | None = None  # ψ, if the link move drew them

    @cached_property
    def entities(self) -> np.ndarray:
        """[sweep, mention]: the first mention of the mention's entity."""
        return first_mentions(self.antecedents)


def link_samples(prior: Links, factors: Factors, *, sweeps: int, seed: int) -> Samples:
    antecedents, marginals = sample_links(
        *prior, factors, sweeps=sweeps, burn_in=BURN_IN, seed=seed % 2**64
    )
    return Samples(antecedents, Links(prior.candidates, marginals), factors, prior)


@dataclass
class Clustering:
    """One answer. Each array has a row for each mention."""

    bounds: np.ndarray  # int32 [mention, 2]: its start and end
    first: np.ndarray  # the first mention of its entity
    main: np.ndarray  # the mention that stands for its entity
    support: np.ndarray  # the probability of its own choice of entity, or of "new"
    beliefs: np.ndarray  # P(state | its entity)
    probs: np.ndarray  # that it corefers with `main`


def cluster(
    table: MentionTable, samples: Samples, bounds: np.ndarray, link_bias: float
) -> Clustering:
    """Decode the samples. The probabilities are shares of samples, not yet calibrated."""
    first, support, beliefs = decode(*samples.marginals, samples.factors, link_bias)
    main, shares = main_mentions(first, table.rows, samples.entities)
    return Clustering(bounds, first, main, support, beliefs, shares)
