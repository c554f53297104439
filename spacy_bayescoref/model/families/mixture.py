"""`finite`, `dp`, `pronoun` and `salience`: the 2007 models, sampled by the assignment move."""

from dataclasses import replace

import numpy as np

from ...core.decoding import first_mentions
from ..archive import Archive
from ..inference import BURN_IN, Links, Samples
from ..mixture import Mixture, Observed, Rung, Tables
from ..mixture_learner import MixtureLearner
from ..resolver import Resolver
from ..table import MentionTable

_OPEN = 1e-6  # the weight of a "new" that no sample chose, so that a conflict can still force it


class MixtureResolver(Resolver):
    def __init__(self, archive: Archive) -> None:
        super().__init__(archive)
        self.mixture = Mixture(Rung(**archive.header["rung"]), Tables(**archive.arrays))

    def sample(self, table: MentionTable, *, sweeps: int, seed: int) -> Samples:
        constraints = table.constraints
        forced = np.full((1, len(table)), -1, np.int32)
        forced[0, constraints.links[:, 0]] = constraints.links[:, 1]
        groups, seen = first_mentions(forced)[0], Observed.of(table)
        apart = groups[constraints.apart]
        factors = self.mixture.factors(seen, apart[apart[:, 0] != apart[:, 1]])
        chain = self.mixture.sampler(seen, factors, seed=seed, groups=groups)
        item_of = np.unique(groups, return_inverse=True)[1]
        antecedents = _latest_in_entity(chain.sweeps(BURN_IN + sweeps)[BURN_IN:, item_of])
        # Each sample casts one vote. They have weighed the heads, so decoding need not.
        votes = Links(
            np.insert(antecedents, 0, -1, axis=0).T.copy(),
            np.tile(np.array([_OPEN] + [1 / sweeps] * sweeps, np.float32), (len(table), 1)),
        )
        factors = replace(factors, channel_weights=np.zeros_like(factors.channel_weights))
        return Samples(antecedents, votes.forcing(*constraints.links.T), factors)


def _latest_in_entity(entities: np.ndarray) -> np.ndarray:
    """For each sample and mention, the closest earlier mention of its entity, or -1."""
    order = np.argsort(entities, axis=1, kind="stable")
    ordered = np.take_along_axis(entities, order, axis=1)
    latest = np.full(entities.shape, -1, np.int32)
    previous = np.where(ordered[:, 1:] == ordered[:, :-1], order[:, :-1], -1)
    np.put_along_axis(latest, order[:, 1:], previous, axis=1)
    return latest


def load(archive: Archive) -> MixtureResolver:
    return MixtureResolver(archive)


def learner(start: Archive) -> MixtureLearner:
    return MixtureLearner(Rung(**start.header["rung"]), start.header["lang"])
