"""`default`: a trained ranker as the link prior."""

from collections.abc import Iterable

import numpy as np

from ..archive import Archive
from ..inference import Links, pruned_prior
from ..network import CONJUNCTIONS, PARAMETERS, build_network, initial_parameters
from ..resolver import LinkResolver
from ..table import MentionTable

_LEVELS = 127


class Ranker(LinkResolver):
    def __init__(self, archive: Archive) -> None:
        arrays = dict(archive.arrays)
        parameters = {name: arrays.pop(name) for name in PARAMETERS}
        if "embedding_steps" in arrays:
            parameters["embeddings"] = parameters["embeddings"] * arrays.pop("embedding_steps")
        self.network = build_network(parameters, arrays["keys"], archive.header["conjunctions"])
        super().__init__(Archive(archive.header, arrays))

    def link_prior(self, table: MentionTable) -> Links:
        return pruned_prior(table.pairs, *self.network.predict(table))

    def to_archive(self) -> Archive:
        """Embeddings are kept in 8 bits and the rest in 16. Loading and saving again is exact."""
        arrays = {name: self.network.get_param(name) for name in PARAMETERS}
        steps = np.abs(arrays["embeddings"]).max(axis=1, keepdims=True) / _LEVELS
        # A power of two as the step makes the rounding repeatable.
        steps = np.exp2(np.ceil(np.log2(np.maximum(steps, 2**-8)))).astype(np.float32)
        stored = {name: array.astype(np.float16) for name, array in arrays.items()}
        stored["embeddings"] = np.rint(arrays["embeddings"] / steps).astype(np.int8)
        return Archive(
            self.archive.header, self.archive.arrays | stored | {"embedding_steps": steps}
        )

    def extended(self, keys: np.ndarray) -> "Ranker":
        """The same ranker, ready to learn these features too."""
        arrays = self.archive.arrays | {name: self.network.get_param(name) for name in PARAMETERS}
        added = np.setdiff1d(keys, arrays["keys"])
        arrays["keys"] = np.concatenate([arrays["keys"], added])
        arrays["embeddings"] = np.pad(arrays["embeddings"], [(0, len(added)), (0, 0)])
        return Ranker(Archive(self.archive.header, arrays))


def untrained(
    lang: str, keys: np.ndarray, *, vector_width: int, embedding_width: int, hidden_width: int
) -> Ranker:
    parameters = initial_parameters(len(keys), vector_width, embedding_width, hidden_width)
    header = {"family": "ranker", "lang": lang, "conjunctions": CONJUNCTIONS}
    return Ranker(Archive(header, parameters | {"keys": keys}))


def frequent_keys(tables: Iterable[MentionTable], least_documents: int) -> np.ndarray:
    """The features met in enough documents. Rarer ones would only be learned by heart."""
    met = [np.unique(table.features) for table in tables]
    keys, counts = np.unique(np.concatenate([np.empty(0, np.uint64), *met]), return_counts=True)
    return keys[counts >= least_documents]


def load(archive: Archive) -> Ranker:
    return Ranker(archive)
