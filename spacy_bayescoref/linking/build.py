"""Build a store. Temporary SQLite tables do the sorting, so memory stays bounded."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..errors import BayescorefError
from ..files import replacing
from ..progress import progress_bar
from ..workers import open_workers
from . import indexes, layout
from .importers import ReadOptions, file_tasks
from .importers.batch import fault, in_batches
from .importers.tables import record_tasks
from .store import Store

Source = str | os.PathLike | Store | Iterable[Mapping[str, Any]]

# A small build ends before a pool would have started.
_TASKS_BEFORE_POOL = 2

_STAGING = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA temp_store = FILE;
PRAGMA cache_size = -131072;
PRAGMA temp.journal_mode = OFF;
PRAGMA temp.cache_size = -131072;
CREATE TEMP TABLE parts (id TEXT, line INTEGER, record TEXT, source INTEGER, format TEXT);
CREATE TEMP TABLE anchors (target TEXT, text TEXT, count INTEGER);
CREATE TEMP TABLE redirects (id TEXT PRIMARY KEY, target TEXT) WITHOUT ROWID;
CREATE TEMP TABLE senses (key TEXT, rank REAL, sense BLOB);
CREATE TEMP TABLE other_handles (handle TEXT, row INTEGER);
CREATE TEMP TABLE links (row INTEGER, handle TEXT);
"""

# An entity's records in the order of the sources, then what the wikis' other pages say of it.
_PARTS_BY_ID = """
SELECT id, source, line, format, record FROM parts
UNION ALL
SELECT target, 1e9, 0, NULL, json_object('anchors', json_group_object(text, total)) FROM (
    SELECT coalesce(r.target, a.target) AS target, text, sum(count) AS total
    FROM anchors a LEFT JOIN redirects r ON r.id = a.target GROUP BY 1, 2
) GROUP BY target
UNION ALL
SELECT target, 1e9, 1, NULL, json_object('redirects', json_group_array(replace(id, '_', ' ')))
FROM redirects GROUP BY target
ORDER BY 1, 2, 3
"""


def build_kb(
    sources: Source | Iterable[Source],
    output: str | os.PathLike,
    *,
    merge: bool = False,
    lang: str = "en",
    articles_only: bool = False,
    encoding: str | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Store:
    """Build a knowledge base from files, stores and iterables of records, and open it.

    An id that occurs twice is an error, unless `merge` is set or one of the two is a Wikidata
    item. `output` is replaced only by a complete store, and may be one of the sources.
    """
    inputs, output = _listed(sources), Path(output).expanduser()
    if jobs is not None and jobs < 1:
        raise BayescorefError(f"jobs is {jobs}; give 1 or more")
    if output.is_dir():
        raise BayescorefError(f"{output} is a folder; name a file, such as {output / 'my.kb'}")
    if output.exists() and output.stat().st_size:
        with output.open("rb") as file:
            if not layout.is_store(file.read(layout.HEADER_BYTES)):
                raise BayescorefError(
                    f"{output} exists and is not a knowledge base; choose another output"
                )
    builder = _Builder(inputs, merge, jobs or _cores(), progress)
    try:
        with replacing(output) as scratch, closing(sqlite3.connect(scratch)) as db:
            db.executescript(layout.SCHEMA + _STAGING)
            builder.read(db, ReadOptions(lang, articles_only, encoding))
            builder.index(db)
            db.commit()
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
    except sqlite3.OperationalError as error:
        raise BayescorefError(
            f"{output} could not be written ({error}); check the rights and the free space "
            "there and in the temporary folder (SQLITE_TMPDIR)"
        ) from None
    return Store(output)


def _call(task: Callable[[], Any]) -> Any:
    return task()


def _run_tasks(tasks: Iterator[Callable[[], Any]], jobs: int) -> Iterator[Any]:
    yield from map(_call, islice(tasks, _TASKS_BEFORE_POOL))
    if (task := next(tasks, None)) is not None:
        with open_workers(jobs) as workers:
            yield from workers.map(_call, chain([task], tasks))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _listed(sources: Any) -> list[Any]:
    """Paths and iterables of records, from one source or a list of them."""
    if isinstance(sources, str | os.PathLike | Store):
        sources = [sources]
    rest = iter(sources)
    first = next(rest, None)
    if first is None:
        raise BayescorefError("there is nothing to build from; give at least one source")
    if isinstance(first, Mapping):
        return [chain([first], rest)]
    listed: list[Any] = []
    for source in (first, *rest):
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            if not path.exists():
                raise BayescorefError(f"{path} does not exist; check the path")
            files = (p for p in sorted(path.glob("[!.]*")) if p.is_file())
            listed += files if path.is_dir() else [path]
        else:
            listed.append(source.path if isinstance(source, Store) else source)
    return listed


class _Builder:
    def __init__(self, inputs: list[Any], merge: bool, jobs: int, progress: bool) -> None:
        self.inputs, self.merge, self.jobs = inputs, merge, jobs
        self.names = [str(s) if isinstance(s, Path) else "the records" for s in inputs]
        self.bar = partial(progress_bar, quiet=not progress)

    def read(self, db: sqlite3.Connection, options: ReadOptions) -> None:
        size = sum(source.stat().st_size for source in self.inputs if isinstance(source, Path))
        with self.bar(desc="reading", total=size or None, unit="B") as bar:
            for number, source in enumerate(self.inputs):
                if isinstance(source, Path):
                    tasks = file_tasks(source, options, bar.update)
                else:
                    tasks = record_tasks(enumerate(source, 1), self.names[number])
                found = 0
                for batch in _run_tasks(tasks, self.jobs):
                    found += len(batch.entities) + len(batch.redirects)
                    sql = f"INSERT INTO parts VALUES (?, ?, ?, {number}, '{batch.format}')"
                    db.executemany(sql, batch.entities)
                    db.executemany("INSERT INTO anchors VALUES (?, ?, ?)", batch.anchors)
                    db.executemany("REPLACE INTO redirects VALUES (?, ?)", batch.redirects)
                if not found and isinstance(source, Path):
                    raise BayescorefError(f"{source} holds no entities; check the file")

    def index(self, db: sqlite3.Connection) -> None:
        [(parts,)] = db.execute("SELECT count(*) FROM parts")
        if not parts:
            raise BayescorefError("the sources hold no entities; check them")
        frequencies = indexes.TermFrequencies(parts)
        totals: Counter[str] = Counter()
        batches = in_batches(enumerate(self._entities(db)), lambda item: sum(map(len, item[1])))
        tasks = (partial(indexes.compile_entities, batch) for batch in batches)
        with self.bar(desc="indexing", total=parts, unit=" entities") as bar:
            for compiled in _run_tasks(tasks, self.jobs):
                compiled.insert(db)
                frequencies.add(compiled)
                totals.update(compiled.totals)
                bar.update(len(compiled.entities))
            is_long = parts > 100_000  # A refresh would show the bar of a short build too.
            bar.set_description("sorting names", refresh=is_long)
            db.execute("INSERT OR IGNORE INTO handles SELECT * FROM other_handles ORDER BY 1, 2")
            names = indexes.write_aliases(db, totals["entities"])
            bar.set_description("sorting links", refresh=is_long)
            links = indexes.write_graph(db, totals["entities"])
        info = {"format": layout.VERSION, **totals, "names": names, "links": links}
        meta = {"info": json.dumps(info), "idf": frequencies.idf(totals["entities"])}
        db.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())

    def _entities(self, db: sqlite3.Connection) -> Iterator[list[str]]:
        """The JSON parts of each entity. A link to a page that does not exist makes none."""
        for entity, group in groupby(db.execute(_PARTS_BY_ID), itemgetter(0)):
            parts = list(group)
            seen: dict[str, tuple[int, int]] = {}
            for _, source, line, form, _ in parts:
                if form in seen and not self.merge:
                    raise fault(
                        self.names[source],
                        line,
                        f"duplicate id {entity!r}, first at {self.names[seen[form][0]]}, line "
                        f"{seen[form][1]}; change one, or join them with --merge",
                    )
                if form:
                    seen[form] = source, line
            if seen:
                yield [part[-1] for part in parts]
