"""`default`: a trained ranker as the link prior."""

from collections.abc import Iterable

import numpy as np

from ...core.ranking import choose_edges
from ..archive import Archive
from ..inference import Links, pruned_prior
from ..network import (
    CONJUNCTIONS,
    PARAMETERS,
    Widths,
    build_network,
    edge_scores,
    initial_parameters,
)
from ..resolver import LinkResolver
from ..table import MentionTable

_LEVELS = 127
# The parse's own edge stands unless another is clearly better: the parser may be a better one than
# that of most training text.
_EDGE_MARGIN = 1.5
# Each list of hashed features, and the parameter that has a row for each.
_KEYED = {"keys": "embeddings", "edge_keys": "edge_weights"}


class Ranker(LinkResolver):
    def __init__(self, archive: Archive) -> None:
        arrays = dict(archive.arrays)
        parameters = {name: arrays.pop(name) for name in PARAMETERS}
        if "embedding_steps" in arrays:
            parameters["embeddings"] = parameters["embeddings"] * arrays.pop("embedding_steps")
        self.network = build_network(
            parameters, arrays["keys"], arrays["edge_keys"], archive.header["conjunctions"]
        )
        super().__init__(Archive(archive.header, arrays))

    def link_prior(self, table: MentionTable) -> Links:
        scores = self.network.predict(table)
        return pruned_prior(table.pairs, scores.pairs, scores.new)

    def bounds(self, table: MentionTable) -> np.ndarray:
        offsets, positions, _ = table.edges
        bounds = super().bounds(table)
        if len(positions):
            scores, _ = edge_scores(self.network, table)
            choose_edges(bounds, offsets, positions, scores, _EDGE_MARGIN)
        return bounds

    def parameters(self) -> dict[str, np.ndarray]:
        return {name: self.network.get_param(name) for name in PARAMETERS}

    def to_archive(self) -> Archive:
        """Embeddings are kept in 8 bits and the rest in 16. Loading and saving again is exact."""
        arrays = self.parameters()
        steps = np.abs(arrays["embeddings"]).max(axis=1, keepdims=True) / _LEVELS
        # A power of two as the step makes the rounding repeatable.
        steps = np.exp2(np.ceil(np.log2(np.maximum(steps, 2**-7)))).astype(np.float32)
        stored = {name: array.astype(np.float16) for name, array in arrays.items()}
        stored["embeddings"] = np.rint(arrays["embeddings"] / steps).astype(np.int8)
        stored["embedding_steps"] = steps
        return Archive(self.archive.header, self.archive.arrays | stored)

    def extended(self, keys: dict[str, np.ndarray]) -> "Ranker":
        """The same ranker, ready to learn these features too."""
        arrays = self.archive.arrays | self.parameters()
        for name, parameter in _KEYED.items():
            added = np.setdiff1d(keys[name], arrays[name])
            arrays[name] = np.concatenate([arrays[name], added])
            arrays[parameter] = np.pad(arrays[parameter], [(0, len(added)), (0, 0)])
        return type(self)(Archive(self.archive.header, arrays))


def untrained(lang: str, keys: dict[str, np.ndarray], widths: Widths) -> Archive:
    parameters = initial_parameters(len(keys["keys"]), len(keys["edge_keys"]), widths)
    header = {"family": "ranker", "lang": lang, "conjunctions": CONJUNCTIONS}
    return Archive(header, parameters | keys)


def frequent_keys(
    tables: Iterable[MentionTable], least_documents: int
) -> tuple[dict[str, np.ndarray], int]:
    """The features met in enough documents (rarer ones would only be learned by heart), and the
    width of the tables' vectors."""
    met: dict[str, list[np.ndarray]] = {name: [np.empty(0, np.uint64)] for name in _KEYED}
    width = 0
    for table in tables:
        met["keys"].append(np.unique(table.features))
        met["edge_keys"].append(np.unique(table.edges.features))
        width = table.vectors.shape[1]
    counted = {name: np.unique(np.concatenate(met[name]), return_counts=True) for name in met}
    return {name: keys[n >= least_documents] for name, (keys, n) in counted.items()}, width


def load(archive: Archive) -> Ranker:
    return Ranker(archive)
