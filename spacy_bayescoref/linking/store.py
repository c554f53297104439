"""A knowledge base on disk: one SQLite file, read-only and memory-mapped."""

import json
import math
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import BayescorefError
from . import layout
from .names import WHOLE_NAME, fold
from .records import Record, title_to_id


class Profile(NamedTuple):
    """What the linker reads of a candidate. All but the id are packed arrays."""

    id: str
    terms: bytes
    classes: bytes
    neighbours: bytes


class Store:
    """Read access to a store. It can be pickled, and each process opens its own connection."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().resolve()
        self._connections: dict[int, sqlite3.Connection] = {}
        if not self.path.is_file():
            raise BayescorefError(
                f"there is no knowledge base at {self.path}; make one with 'bayescoref kb build'"
            )
        with self.path.open("rb") as file:
            header = file.read(layout.HEADER_BYTES)
        if not layout.is_store(header):
            raise BayescorefError(
                f"{self.path} is not a knowledge base; "
                f"run 'bayescoref kb build {self.path.name} --output entities.kb' and use that"
            )
        [(version,)] = self._query("PRAGMA user_version")
        if version > layout.VERSION:
            raise BayescorefError(
                f"{self.path} has format {version}, and this release reads up to "
                f"{layout.VERSION}; upgrade spacy-bayescoref"
            )
        self.info: dict[str, Any] = json.loads(self._meta("info"))

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Store, (self.path,)

    def __len__(self) -> int:
        return self.info["entities"]

    def __contains__(self, handle: str) -> bool:
        return self.get(handle) is not None

    def __getitem__(self, handle: str) -> Record:
        if (record := self.get(handle)) is None:
            raise KeyError(handle)
        return record

    @property
    def is_catalogue(self) -> bool:
        return len(self) <= layout.SMALL_STORE

    def get(self, handle: str) -> Record | None:
        """The record with this id, or else this redirect or Wikidata id."""
        for spelling in (handle, title_to_id(handle)):
            sql = "SELECT record FROM handles JOIN entities USING (row) WHERE handle = ?"
            for (record,) in self._query(sql, spelling):
                return json.loads(record)
        return None

    def records(self) -> Iterator[Record]:
        """Every entity, in the order of the ids, in a form that `build_kb` takes back."""
        for start in range(0, len(self), 1000):
            sql = "SELECT record FROM entities WHERE row >= ? ORDER BY row LIMIT 1000"
            yield from (json.loads(record) for (record,) in self._query(sql, start))

    def facts(self, handle: str) -> list[Record]:
        """What is recorded of an entity, as dicts with `relation` and `object`."""
        return self[handle].get("facts", [])

    def lookup(self, name: str) -> list[tuple[str, float]]:
        """The ids that a name can mean, with their smoothed shares of its uses, best first."""
        key = fold(name)
        senses = np.frombuffer(self.senses([key]).get(key, b""), layout.SENSE)
        # A pseudo-count that grows with popularity, and is small for a part of a name.
        pseudo = np.log(math.e + senses["total"] + senses["inlinks"] / 100, dtype=float)
        weights = senses["counts"].sum(1) + pseudo * np.where(
            senses["sources"] & WHOLE_NAME, 1, 0.1
        )
        ids = [profile.id for profile in self.profiles(senses["row"].tolist())]
        shares = zip(ids, (weights / weights.sum()).tolist(), strict=True)
        return sorted(shares, key=lambda pair: -pair[1])

    def senses(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The packed `layout.SENSE`s of those folded names that are known."""
        sql = "SELECT a.key, senses FROM json_each(?) j CROSS JOIN aliases a ON a.key = j.value"
        return dict(self._query(sql, json.dumps(list(keys))))

    def profiles(self, rows: Sequence[int]) -> list[Profile]:
        sql = (
            "SELECT p.id, terms, classes, coalesce(neighbours, x'') FROM json_each(?) j "
            "CROSS JOIN profiles p ON p.row = j.value LEFT JOIN graph USING (row)"
        )
        return list(map(Profile._make, self._query(sql, json.dumps(rows))))

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        """Inverse document frequency, from 0 to 1, indexed by the low bits of a term."""
        return np.divide(np.frombuffer(self._meta("idf"), np.uint8), 255, dtype=np.float32)

    def _meta(self, key: str) -> Any:
        return self._query("SELECT value FROM meta WHERE key = ?", key)[0][0]

    def _query(self, sql: str, *parameters: Any) -> list[Any]:
        try:
            # A connection must not be used across a fork.
            connection = self._connections.get(os.getpid()) or self._connect()
            return connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise BayescorefError(
                f"the knowledge base {self.path} cannot be read ({error}); build it again"
            ) from None

    def _connect(self) -> sqlite3.Connection:
        # A build replaces the file and never changes it, so readers need no locks.
        uri = f"{self.path.as_uri()}?immutable=1&mode=ro"
        connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        connection.execute(f"PRAGMA mmap_size = {1 << 40}")
        self._connections[os.getpid()] = connection
        return connection
