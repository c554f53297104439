"""A saved corpus: its documents, their summaries and their entities, in one SQLite file."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import numpy as np

from ..core.bags import TERM
from ..errors import BayescorefError
from .entities import Appearance, CorpusEntity, tally
from .hdp import VERDICT
from .items import ITEM, Summary

_SCHEMA = """
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS documents (
    number INTEGER PRIMARY KEY, key BLOB UNIQUE, id TEXT, size INTEGER, summary BLOB, parcel BLOB
);
CREATE INDEX IF NOT EXISTS documents_by_id ON documents (id);
CREATE TABLE IF NOT EXISTS summaries (id BLOB PRIMARY KEY, terms BLOB, units BLOB, items BLOB);
CREATE TABLE IF NOT EXISTS verdicts (summary BLOB PRIMARY KEY, verdicts BLOB);
CREATE TEMPORARY TABLE appearances (
    entity TEXT, named INTEGER, mentions INTEGER, number INTEGER, document TEXT, appearance TEXT
);
"""


def pack_summary(summary: Summary) -> list[bytes]:
    arrays = summary.terms, summary.unit_of.astype("<i4"), summary.items
    return [summary.id.to_bytes(8, "big"), *(array.tobytes() for array in arrays)]


class SavedCorpus(Mapping[int, Summary]):
    """As a mapping it gives the summaries, each with the ids that earlier runs gave its items."""

    def __init__(self, database: sqlite3.Connection, settings: dict, name: str) -> None:
        self._database = database
        database.executescript(_SCHEMA)
        saved = dict(database.execute("SELECT name, value FROM settings")) if len(self) else {}
        for option, value in settings.items():
            if (old := json.loads(saved.get(option, json.dumps(value)))) != value:
                was = f"without --{option}" if old is None else f"with --{option} {old}"
                raise BayescorefError(f"{name} was made {was}; do the same, or give a new --output")
        with database:
            rows = [(option, json.dumps(value)) for option, value in settings.items()]
            database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def _one(self, query: str, *values: object) -> tuple | None:
        return self._database.execute(query, values).fetchone()

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM summaries").fetchone()[0]

    def __iter__(self) -> Iterator[int]:
        rows = self._database.execute("SELECT id FROM summaries").fetchall()
        return (int.from_bytes(key, "big") for (key,) in rows)

    def __getitem__(self, summary_id: int) -> Summary:
        row = self._one(
            "SELECT terms, units, items, verdicts FROM summaries "
            "LEFT JOIN verdicts ON id = summary WHERE id = ?",
            summary_id.to_bytes(8, "big"),
        )
        if row is None:
            raise KeyError(summary_id)
        items = np.frombuffer(row[2], ITEM).copy()
        if row[3]:
            items["known"] = np.frombuffer(row[3], VERDICT)["entity"]
        return Summary(summary_id, items, np.frombuffer(row[1], "<i4"), np.frombuffer(row[0], TERM))

    def has_document(self, key: bytes) -> bool:
        return self._one("SELECT 1 FROM documents WHERE key = ?", key) is not None

    def has_joined_id(self, doc_id: str) -> bool:
        query = "SELECT 1 FROM documents JOIN verdicts USING (summary) WHERE id = ?"
        return self._one(query, doc_id) is not None

    def add(self, key: bytes, doc_id: str, size: int, parcel: bytes, summary: list[bytes]) -> None:
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO summaries VALUES (?, ?, ?, ?)", summary)
            self._database.execute(
                "INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?, ?)",
                (key, doc_id, size, summary[0], parcel),
            )

    def is_joined(self) -> bool:
        return self._database.execute("SELECT count(*) FROM verdicts").fetchone()[0] == len(self)

    def set_verdicts(self, verdicts: dict[int, np.ndarray]) -> None:
        """All or none, so that a killed run leaves no half of an entity with an id."""
        rows = ((key.to_bytes(8, "big"), own.tobytes()) for key, own in verdicts.items())
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", rows)

    def documents(self) -> Iterator[tuple[int, str, int, bytes, bytes]]:
        """Each one's number, id, size and parcel, and the verdicts on its mentions, as added."""
        query = (
            "SELECT number, documents.id, size, parcel, units, verdicts FROM documents "
            "JOIN summaries ON summaries.id = documents.summary JOIN verdicts USING (summary) "
            "WHERE number > ? ORDER BY number LIMIT 1"
        )
        number = 0
        while row := self._one(query, number):
            number, doc_id, size, parcel, units, verdicts = row
            own = np.frombuffer(verdicts, VERDICT)[np.frombuffer(units, "<i4")]
            yield number, doc_id, size, parcel, own.tobytes()

    def note(self, number: int, doc_id: str, found: Iterable[Appearance]) -> None:
        """Count a document's entities towards this run's table."""
        rows = (
            (a.entity, bool(a.names or a.kb_id), a.mentions, number, doc_id, json.dumps(a))
            for a in found
        )
        with self._database:
            self._database.executemany("INSERT INTO appearances VALUES (?, ?, ?, ?, ?, ?)", rows)

    def entities(self) -> Iterator[CorpusEntity]:
        """The named ones first, and then by how often they are mentioned."""
        rows = self._database.execute(
            """SELECT entity, document, appearance FROM appearances ORDER BY
                max(named) OVER (PARTITION BY entity) DESC,
                sum(mentions) OVER (PARTITION BY entity) DESC, entity, number"""
        )
        for _, group in groupby(rows, lambda row: row[0]):
            yield tally([(document, Appearance(*json.loads(text))) for _, document, text in group])
