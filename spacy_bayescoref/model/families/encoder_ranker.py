"""`accurate`: the same ranker, which also sees what a pretrained encoder makes of the text."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
from thinc.api import Model, NumpyOps

from ...errors import BayescorefError
from ..archive import Archive
from ..encoder.windows import Passage, passage
from ..table import Encoded, MentionTable
from .ranker import Ranker

if TYPE_CHECKING:
    from ..encoder.transformer import Transformer

FROZEN_LAYERS, TUNED_LAYERS = 5, 4
_PREFIX = "reader_"


class EncoderRanker(Ranker):
    def __init__(self, archive: Archive) -> None:
        _require_extra()
        super().__init__(archive)
        weights = {
            name.removeprefix(_PREFIX): self.archive.arrays.pop(name).astype(np.float32)
            for name in list(self.archive.arrays)
            if name.startswith(_PREFIX)
        }
        self.reader = Model("bayescoref_reader", None, params=weights, ops=NumpyOps())
        self.network.layers.append(self.reader)  # so that an optimizer finds it

    def parameters(self) -> dict[str, np.ndarray]:
        own = {_PREFIX + name: self.reader.get_param(name) for name in self.reader.param_names}
        return super().parameters() | own

    def passage(self, words: Sequence[str], source: str | None) -> Passage:
        return passage(words, self._transformer(source).tokenizer)

    def read(
        self,
        texts: Sequence[tuple[Passage, Sequence[MentionTable]]],
        source: str | None,
        dropout_rate: float | None = None,
    ) -> Callable[[list[Encoded]], None]:
        """Give each table what the encoder says of it. `source` is the user's copy of that."""
        from ..encoder.reader import read

        encoded, backprop = read(self._transformer(source), self.reader, texts, dropout_rate)
        tables = [table for _, own in texts for table in own]
        for table, said in zip(tables, encoded, strict=True):
            table.encoded = said
        return backprop

    def _transformer(self, source: str | None) -> "Transformer":
        settings = self.archive.header["encoder"]
        transformer = _load(source or settings["name"], settings)
        if transformer.width != len(self.reader.get_param("similar")):
            raise BayescorefError(
                f"The encoder in {source} is not the one that this model was trained with. "
                f"Give a copy of {settings['name']}."
            )
        return transformer


def with_encoder(ranker: Archive, name: str) -> Archive:
    """An untrained ranker's archive, with untrained weights over the encoder `name`."""
    _require_extra()
    from ..encoder.reader import initial_weights

    settings = {"name": name, "frozen": FROZEN_LAYERS, "tuned": TUNED_LAYERS}
    weights = initial_weights(_load(name, settings), len(ranker.arrays["b1"]))
    header = ranker.header | {"family": "encoder_ranker", "encoder": settings}
    return Archive(header, ranker.arrays | {_PREFIX + key: w for key, w in weights.items()})


def _load(source: str, settings: dict) -> "Transformer":
    from ..encoder.transformer import load_transformer

    return load_transformer(source, settings["frozen"], settings["tuned"])


def _require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise BayescorefError(
            "This model needs PyTorch and transformers. Install them with: "
            "pip install 'spacy-bayescoref[accurate]'"
        )


def load(archive: Archive) -> EncoderRanker:
    return EncoderRanker(archive)
