"""A store as a spaCy `KnowledgeBase`, for spaCy's own `entity_linker`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from spacy.kb import Candidate, KnowledgeBase
from spacy.tokens import Span
from spacy.vocab import Vocab

from ..errors import BayescorefError
from ..model.archive import Archive
from .layout import TERM
from .location import find_store, save_location
from .profiles import context_terms
from .records import Record, use_count
from .store import Store

_FILE = "location.npz"


class StoredKnowledgeBase(KnowledgeBase):
    """An entity's vector is its description's IDF-weighted terms, hashed to a few dimensions."""

    def __init__(
        self, vocab: Vocab, store: Store | str | Path | None = None, entity_vector_length: int = 64
    ) -> None:
        super().__init__(vocab, entity_vector_length)
        self._store = Store(store) if isinstance(store, str | Path) else store

    @property
    def store(self) -> Store:
        if self._store is None:
            raise BayescorefError("this knowledge base has no store yet; call set_kb or from_disk")
        return self._store

    def __reduce__(self) -> tuple:
        return type(self), (self.vocab, self._store, self.entity_vector_length)

    def __len__(self) -> int:
        return len(self._store or ())

    def is_empty(self) -> bool:
        return self._store is None

    def contains_entity(self, entity: str) -> bool:
        return entity in self.store

    def get_candidates(self, mention: Span) -> list[Candidate]:
        return self.get_alias_candidates(mention.text)

    def get_alias_candidates(self, alias: str) -> list[Candidate]:
        add = self.vocab.strings.add
        candidates = []
        for entity, prior in self.store.lookup(alias):
            record = self.store[entity]
            uses, vector = use_count(record), self._vector(record)
            candidates.append(Candidate(self, add(entity), uses, vector, add(alias), prior))
        return candidates

    def get_prior_prob(self, entity: str, alias: str) -> float:
        return dict(self.store.lookup(alias)).get(entity, 0.0)

    def get_vector(self, entity: str) -> list[float]:
        record = self.store.get(entity)
        return self._vector(record) if record else [0.0] * self.entity_vector_length

    def _vector(self, record: Record) -> list[float]:
        terms = np.frombuffer(context_terms(record), TERM)
        terms = terms[terms != 0].astype(np.int64)
        weights = self.store.idf[terms % len(self.store.idf)] * np.where(terms >> 31, 1, -1)
        size = self.entity_vector_length
        vector = np.bincount(terms % size, weights, size)
        return (vector / (np.linalg.norm(vector) or 1)).tolist()

    def _archive(self, folder: Path | None) -> Archive:
        return Archive({"kb": save_location(self.store, folder)})

    def to_bytes(self, **kwargs: Any) -> bytes:
        return self._archive(None).to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> None:
        self._store = find_store(Archive.from_bytes(bytes_data).header["kb"], None)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self._archive(Path(path)).write(Path(path) / _FILE)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self._store = find_store(Archive.read(Path(path) / _FILE).header["kb"], Path(path))


def kb_loader(path: str | Path) -> Callable[[Vocab], StoredKnowledgeBase]:
    """For `entity_linker.set_kb`."""
    return lambda vocab: StoredKnowledgeBase(vocab, path)


def empty_kb(vocab: Vocab, entity_vector_length: int) -> StoredKnowledgeBase:
    return StoredKnowledgeBase(vocab, None, entity_vector_length)
