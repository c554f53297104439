"""The tables that the linker reads: profiles, names, term frequencies and the link graph."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from heapq import nlargest
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from ..core.terms import hash_terms
from . import layout, profiles
from .records import merge_records, title_to_id, use_count
from .words import word_set

MAX_SENSES = 200
MAX_PARTIAL_SENSES = 12
MAX_NEIGHBOURS = 256


@dataclass
class Compiled:
    """The rows of a batch of entities."""

    entities: list[tuple[int, str]] = field(default_factory=list)
    profiles: list[tuple[int, str, bytes, bytes]] = field(default_factory=list)
    senses: list[tuple[str, float, bytes]] = field(default_factory=list)
    other_handles: list[tuple[str, int]] = field(default_factory=list)
    links: list[tuple[int, str]] = field(default_factory=list)
    totals: Counter[str] = field(default_factory=Counter)

    def insert(self, db: sqlite3.Connection) -> None:
        db.executemany("INSERT INTO entities VALUES (?, ?)", self.entities)
        db.executemany("INSERT INTO profiles VALUES (?, ?, ?, ?)", self.profiles)
        db.executemany("INSERT INTO handles VALUES (?, ?)", map(itemgetter(1, 0), self.profiles))
        db.executemany("INSERT INTO other_handles VALUES (?, ?)", self.other_handles)
        db.executemany("INSERT INTO senses VALUES (?, ?, ?)", self.senses)
        db.executemany("INSERT INTO links VALUES (?, ?)", self.links)


def compile_entities(batch: list[tuple[int, list[str]]]) -> Compiled:
    out = Compiled(totals=Counter(entities=len(batch)))
    for row, parts in batch:
        record = reduce(merge_records, map(json.loads, parts))
        text = parts[0] if len(parts) == 1 else json.dumps(record, ensure_ascii=False)
        phrases = profiles.class_phrases(record)
        terms = profiles.context_terms(record)
        facts = record.get("facts", ())
        handles = [*map(title_to_id, record.get("redirects", ())), record.get("qid")]
        targets = [*record.get("links", ()), *(fact.get("object") for fact in facts)]
        out.entities.append((row, text))
        out.profiles.append((row, record["id"], terms, profiles.class_terms(record, phrases)))
        out.senses += profiles.senses(record, row, profiles.kind_of(record, phrases))
        out.other_handles += [(handle, row) for handle in handles if handle]
        out.links += [(row, target) for target in targets if target]
        out.totals["described"] += "description" in record or "gloss" in record
        out.totals["uses"] += use_count(record)  # type: ignore[assignment]
        out.totals["facts"] += len(facts)
    return out


class TermFrequencies:
    """How many entities have each term, in a hash table whose size follows the store's."""

    def __init__(self, entities: int) -> None:
        self.counts = np.zeros(1 << min(max(entities.bit_length() + 2, 16), 22), np.int32)

    def add(self, compiled: Compiled) -> None:
        terms = np.frombuffer(b"".join(map(itemgetter(2), compiled.profiles)), layout.TERM)
        np.add.at(self.counts, terms % len(self.counts), np.int32(1))

    def idf(self, entities: int) -> bytes:
        idf = 1 - np.log1p(self.counts) / np.log(entities + 100)
        function_words = hash_terms(" ".join(word_set("function_words")))[0]
        idf[function_words % len(idf)] = 0
        return (idf.clip(0, 1) * 255).astype(np.uint8).tobytes()


def write_aliases(db: sqlite3.Connection, entities: int) -> int:
    most_partial = MAX_SENSES if entities <= layout.SMALL_STORE else MAX_PARTIAL_SENSES

    def rows() -> Iterator[tuple[str, bytes]]:
        ranked = db.execute(
            "SELECT key, rank >= 0, sense FROM senses ORDER BY key, rank DESC, rowid"
        )
        for key, group in groupby(ranked, itemgetter(0)):
            senses = list(islice(group, MAX_SENSES))
            if len(senses) > most_partial:
                del senses[sum(map(itemgetter(1), senses)) + most_partial :]
            yield key, b"".join(map(itemgetter(2), senses))

    db.executemany("INSERT INTO aliases VALUES (?, ?)", rows())
    return db.execute("SELECT count(*) FROM aliases WHERE key NOT LIKE '~%'").fetchone()[0]


def write_graph(db: sqlite3.Connection, entities: int) -> int:
    """Give each entity its best-connected neighbours, in either direction, as a unit vector.

    So the less connected end of an edge keeps it. A neighbour weighs less the more it has itself.
    """
    db.execute(
        "CREATE TEMP TABLE edges AS SELECT DISTINCT min(a, b) AS a, max(a, b) AS b FROM ("
        " SELECT l.row AS a, coalesce("
        "  (SELECT row FROM handles WHERE handle = replace(l.handle, ' ', '_')),"
        "  (SELECT row FROM handles WHERE handle = l.handle)) AS b FROM links l"
        ") WHERE a != b"
    )
    degree = np.zeros(entities, np.int32)
    edges = db.execute("SELECT a, b FROM edges")
    while chunk := edges.fetchmany(100_000):
        np.add.at(degree, np.array(chunk).ravel(), 1)

    def rows() -> Iterator[tuple[int, bytes]]:
        both = db.execute("SELECT a, b FROM edges UNION ALL SELECT b, a FROM edges ORDER BY 1, 2")
        for row, group in groupby(both, itemgetter(0)):
            others = nlargest(MAX_NEIGHBOURS, map(itemgetter(1), group), key=degree.item)
            weights = 1 / np.log(2.0 + degree[others])
            neighbours = np.empty(len(others), layout.NEIGHBOUR)
            neighbours["row"], neighbours["weight"] = others, weights / np.sqrt(weights @ weights)
            yield row, neighbours.tobytes()

    db.executemany("INSERT INTO graph VALUES (?, ?)", rows())
    return int(degree.sum()) // 2
