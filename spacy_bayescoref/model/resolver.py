"""What the component asks of a model, and the part that all link models share."""

from abc import ABC, abstractmethod

import numpy as np

from ..core.evidence import calibration_features
from .archive import Archive
from .calibration import calibrated
from .factors import FORBIDDEN, Factors, FactorWeights, entity_factors
from .inference import Clustering, Links, Samples, cluster, link_samples
from .table import MentionTable


class Resolver(ABC):
    """A model. Each module of `families` has a subclass, built from an archive by `load`.

    The archive's header names its `family` and `lang`. It may hold `factors` (FactorWeights),
    `link_bias` and `calibration`.
    """

    def __init__(self, archive: Archive) -> None:
        self.archive = archive

    def to_archive(self) -> Archive:
        return self.archive

    def prepare(self, table: MentionTable) -> MentionTable:
        """The table, with whatever this model knows better than the language pack."""
        return table

    @abstractmethod
    def sample(self, table: MentionTable, *, sweeps: int, seed: int) -> Samples: ...

    def bounds(self, table: MentionTable) -> np.ndarray:
        """The start and end of each mention, as users will see them."""
        return np.array([table.rows["start"], table.rows["end"]]).T.copy()

    def decode(self, table: MentionTable, samples: Samples) -> Clustering:
        header = self.archive.header
        clustering = cluster(table, samples, self.bounds(table), header.get("link_bias", 1.0))
        if header.get("calibration"):
            features = calibration_features(table, clustering)
            clustering.probs = calibrated(features, np.array(header["calibration"], np.float32))
            clustering.probs[clustering.main] = 1
        return clustering


class LinkResolver(Resolver):
    """p(a | text) ∝ Π_i ψ_i(a_i) · Π_entities F, sampled by the link move."""

    @abstractmethod
    def link_prior(self, table: MentionTable) -> Links: ...

    def factors(self, table: MentionTable) -> Factors:
        return entity_factors(table, FactorWeights(**self.archive.header.get("factors", {})))

    def sample(self, table: MentionTable, *, sweeps: int, seed: int) -> Samples:
        prior, factors = self.link_prior(table), self.factors(table)
        links, apart = table.constraints
        if len(links):
            prior = prior.forcing(*links.T)
        if len(apart):
            factors = factors.with_conflicts(apart, FORBIDDEN)
        return link_samples(prior, factors, sweeps=sweeps, seed=seed)
