"""`accurate`: the same ranker, which also sees what a pretrained encoder makes of the text."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from ...errors import BayescorefError
from ..archive import Archive
from ..table import MentionTable
from .ranker import Ranker


class EncoderRanker(Ranker):
    def __init__(self, archive: Archive) -> None:
        require_extra()
        super().__init__(archive)

    def read(self, table: MentionTable, words: Sequence[str], encoder: str | None) -> MentionTable:
        settings = self.archive.header["encoder"]
        table = with_encoder(table, words, encoder or settings["name"], settings["layers"])
        embeddings, hidden, pairs = map(self.network.get_param, ("embeddings", "W1", "Wp"))
        widths = hidden.shape[1] - embeddings.shape[1], pairs.shape[1]
        if (table.vectors.shape[1], table.pair_vectors.shape[1]) != widths:
            raise BayescorefError(
                f"The encoder in {encoder} is not the one that this model was trained with. "
                f"Give a copy of {settings['name']}."
            )
        return table


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise BayescorefError(
            "This model needs PyTorch and transformers. Install them with: "
            "pip install 'spacy-bayescoref[accurate]'"
        )


def with_encoder(table: MentionTable, words: Sequence[str], name: str, layers: int) -> MentionTable:
    require_extra()
    from ..encoder import load_encoder

    states, attention = load_encoder(name, layers).describe(table, words)
    vectors = np.hstack([table.vectors, states], dtype=np.float16)
    return replace(table, vectors=vectors, pair_vectors=attention)


def load(archive: Archive) -> EncoderRanker:
    return EncoderRanker(archive)
