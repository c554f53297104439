"""What a run has finished, on disk, so that a killed run can be taken up again."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import BayescorefError
from ..workers import SchedulerLostError

_APPLICATION = 0x62636F72  # "bcor"
_VERSION = 1
_LITTLE_WORK_SECONDS = 20


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """One of our SQLite files, locked against other runs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)  # it holds the user's texts
    try:
        with closing(sqlite3.connect(path, timeout=0.5)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            (application,), (version,), (tables,) = (
                database.execute(query).fetchone()
                for query in (
                    "PRAGMA application_id",
                    "PRAGMA user_version",
                    "SELECT count(*) FROM sqlite_master",
                )
            )
            if tables and application != _APPLICATION:
                raise BayescorefError(f"{path} is another program's; choose another --output")
            if version > _VERSION:
                raise BayescorefError(f"{path} is from a later release; upgrade spacy-bayescoref")
            database.executescript(
                f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {_VERSION};"""
            )
            yield database
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise BayescorefError(f"another run is using {path}; wait for it to end") from None
        raise BayescorefError(
            f"{path}: {error}; check the disk, or move the file away to start afresh"
        ) from None


class Journal:
    """Results under the keys of the work that made them. This one keeps nothing."""

    def get(self, key: bytes) -> bytes | None:
        return None

    def put(self, results: Iterable[tuple[bytes, bytes]]) -> None:
        pass


class SavedJournal(Journal):
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self.found = database, 0
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, result BLOB)")

    def keep_only(self, keys: Iterable[bytes]) -> None:
        stale = {key for (key,) in self._database.execute("SELECT key FROM results")} - set(keys)
        with self._database:
            self._database.executemany("DELETE FROM results WHERE key = ?", zip(stale))

    def get(self, key: bytes) -> bytes | None:
        row = self._database.execute("SELECT result FROM results WHERE key = ?", [key]).fetchone()
        self.found += row is not None
        return row and row[0]

    def put(self, results: Iterable[tuple[bytes, bytes]]) -> None:
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", results)


@contextmanager
def progress_database(path: Path) -> Iterator[sqlite3.Connection]:
    """A database that goes when the run ends well, or is refused before it has done much."""
    is_needed, was_there, start = True, path.exists(), time.monotonic()
    try:
        with open_database(path) as database:
            try:
                yield database
                is_needed = False
            except SchedulerLostError:
                raise
            except BayescorefError:
                is_needed = was_there or time.monotonic() > start + _LITTLE_WORK_SECONDS
                raise
    finally:
        if not is_needed:
            path.unlink(missing_ok=True)


def forget_unless(database: sqlite3.Connection, purpose: bytes) -> None:
    """Empty the database, unless it was last used for this purpose."""
    database.execute("CREATE TABLE IF NOT EXISTS purpose (key BLOB)")
    if database.execute("SELECT key FROM purpose").fetchall() != [(purpose,)]:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        with database:
            for (table,) in tables:
                database.execute(f'DELETE FROM "{table}"')
            database.execute("INSERT INTO purpose VALUES (?)", [purpose])
