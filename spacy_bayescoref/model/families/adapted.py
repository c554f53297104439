"""A trained ranker, with what EM has learned of one domain's raw text.

Its network is unchanged. It sees the domain's names and nouns with their learned type and gender,
and its odds for a description of a name are raised where the two heads go together.
"""

from collections.abc import Sequence

import numpy as np

from ...core.layout import Kind
from ..archive import Archive
from ..em import Report, fit_lifts
from ..inference import Links
from ..lifts import Choices, Lifts, cells
from ..link_tables import HEAD_TERM, SMOOTHING
from ..table import MentionTable
from ..words import Sightings, Words, learn_words
from . import load_model
from .ranker import Ranker
from .unsupervised import LinkLearner

_HEAD_WEIGHT = 0.5  # the power of a lift: the ranker knows much of it from its word vectors
_MOST_LIFT = 10.0


class Adapted(Ranker):
    def __init__(self, archive: Archive) -> None:
        super().__init__(archive)
        self.words, self.heads = Words(archive.arrays), Lifts([HEAD_TERM], archive.arrays)

    def prepare(self, table: MentionTable) -> MentionTable:
        return self.words.applied(super().prepare(table))

    def link_prior(self, table: MentionTable) -> Links:
        candidates, weights = super().link_prior(table)
        heads, kinds = table.rows["head_key"], table.rows["kind"]
        describes = (kinds == Kind.COMMON)[:, None] & (kinds == Kind.NAME)[candidates]
        describes &= candidates >= 0
        own, other = np.repeat(heads, candidates.shape[1]), heads[candidates.ravel()]
        found = cells([own], given=[other], where=describes.ravel() & (own != other))
        lifts = self.heads.lift("head_pair", found).clip(1, _MOST_LIFT) ** _HEAD_WEIGHT
        return Links(candidates, weights * lifts.reshape(weights.shape))


class Adapter:
    """The ranker stays out of the learning: it would only find again what it already believes."""

    least_mentions = 500

    def __init__(self, ranker: Archive) -> None:
        self.ranker = ranker
        self.links = LinkLearner(load_model("unsupervised", ranker.header["lang"]).archive)

    def statistics(self, table: MentionTable) -> tuple[Choices, Sightings]:
        choices, seen = self.links.statistics(table)
        choices.tables = {name: choices.tables[name] for name in HEAD_TERM}
        return choices, seen

    def fit(self, statistics: Sequence[tuple[Choices, Sightings]], report: Report) -> Archive:
        heads = fit_lifts([choices for choices, _ in statistics], [HEAD_TERM], smoothing=SMOOTHING)
        words = learn_words([seen for _, seen in statistics], report)
        header = self.ranker.header | {"family": "adapted"}
        return Archive(header, self.ranker.arrays | heads.arrays | words)


def load(archive: Archive) -> Adapted:
    return Adapted(archive)


def learner(start: Archive) -> Adapter:
    return Adapter(start)
