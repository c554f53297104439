"""Merges a graph's entities, aliases and facts into a new version of a knowledge base."""

import os
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ..errors import BayescorefError
from ..linking.build import build_kb
from ..linking.records import MAX_NAME_LENGTH, TYPE_OF_KIND, Record
from ..linking.store import Store
from .graph import FACT, Edge, FilledFrame, Graph, Node

DEFAULT_MIN_PROB = 0.5
_KINDS = {entity_type: kind for kind, entity_type in TYPE_OF_KIND.items()}
_DESCRIBING_SENTENCES = 5

_Item = Edge | FilledFrame


class Growth(NamedTuple):
    """The new store, and how much is new in it."""

    store: Store
    entities: int
    aliases: int
    facts: int


def grow_kb(
    graph: Graph,
    output: str | os.PathLike,
    kb: str | os.PathLike | Store | None = None,
    *,
    min_prob: float = DEFAULT_MIN_PROB,
) -> Growth:
    """Write `kb`, with what the graph's facts add to it, to `output`, which may be `kb` itself.

    The graph must come from a pipeline that links to `kb`. Nothing that `kb` holds is changed,
    and a fact that it holds is not added again.
    """
    old = kb if kb is None or isinstance(kb, Store) else Store(os.fspath(kb))
    items: list[_Item] = [*graph.edges, *graph.frames]
    items = [item for item in items if item.status == FACT and item.prob >= min_prob]
    support: dict[Node, list[_Item]] = {}
    for item in items:
        for node in filter(_is_entry, item.nodes):
            support.setdefault(node, []).append(item)
    entries: dict[Node, _Entry] = {}
    taken = {node.kb_id for node in support if node.kb_id}
    for node, found in support.items():
        entries[node] = _Entry(node, found, old, taken)
    for item in items:
        # A triple is recorded with its subject, and a frame with its first slot that has a record.
        owners = [item.subject] if isinstance(item, Edge) else item.nodes
        if owner := next((node for node in owners if node in entries), None):
            entries[owner].add_fact(item, entries)
    changed = [entry for entry in entries.values() if entry.is_changed]
    if old is None and not changed:
        raise BayescorefError("the texts state no fact about a named entity; give other texts")
    records = [entry.record() for entry in changed]
    store = build_kb([source for source in (old, records) if source], output, merge=True)
    return Growth(
        store,
        sum(not entry.known for entry in changed),
        sum(len(entry.aliases) for entry in changed),
        sum(len(entry.facts) for entry in changed),
    )


def _is_entry(node: Node) -> bool:
    return bool(node.kb_id) or node.kind == "name" and len(node.name) < MAX_NAME_LENGTH


class _Entry:
    """What is new of one entity."""

    def __init__(self, node: Node, found: list[_Item], old: Store | None, taken: set) -> None:
        evidence = [evidence for item in found for evidence in item.evidence]
        self.node, self.documents = node, sorted({e.document for e in evidence})
        self.sentences = list(dict.fromkeys(e.sentence for e in evidence))[:_DESCRIBING_SENTENCES]
        self.id, self.known = self._place(old, taken)
        taken.add(self.id)
        names = [node.name, *node.aliases] if node.kind == "name" else []
        own = set(self.known.get("name", node.name).casefold().split())
        # The store finds an entity by a part of its name already, and weighs that more lightly.
        self.aliases = [
            name
            for name in names
            if len(name) < MAX_NAME_LENGTH
            and not own.issuperset(name.casefold().split())
            and not (old and self.known and self.id in dict(old.lookup(name)))
        ]
        self.facts: list[Record] = []
        self.gloss: str | None = None
        self.links: list[str] = []
        facts = self.known.get("facts", ())
        self._stated = set(map(_content, facts))
        # Once its names are linked, a sentence may give the same fact in other words.
        self._read = {found.get("sentence") for fact in facts for found in fact.get("evidence", ())}

    def _place(self, old: Store | None, taken: set) -> tuple[str, Record]:
        """Its id and its record so far. A namesake that the linker turned down keeps its id,
        unless it was itself grown from one of these sentences."""
        if self.node.kb_id:
            known = old.get(self.node.kb_id) if old else None
            if known is None:
                raise BayescorefError(
                    f"the graph links to {self.node.kb_id!r}, which the knowledge base to be grown "
                    "lacks; grow the one that the linker used"
                )
            return known["id"], known
        for key in _ids(self.node.id):
            known = old.get(key) if old else None
            if known is None and key not in taken:
                break
            is_grown = known and "documents" in known and known["name"] == self.node.name
            if known and is_grown and any(s in known["description"] for s in self.sentences):
                return known["id"], known
        return key, {}

    def add_fact(self, item: _Item, entries: dict[Node, "_Entry"]) -> None:
        def value(node: Node | None) -> str | None:
            return entries[node].id if node in entries else node.name if node else None

        fact: Record
        if isinstance(item, FilledFrame):
            fact = {"relation": item.name, "slots": {k: value(v) for k, v in item.slots.items()}}
        else:
            fact = {"relation": item.relation, "object": value(item.object)}
            if item.relation in ("is", "was") and item.object and item.object.kind == "value":
                self.gloss = self.gloss or item.object.name[:MAX_NAME_LENGTH]
        is_read = self._read.issuperset(evidence.sentence for evidence in item.evidence)
        if not is_read and _content(fact) not in self._stated:
            self._stated.add(_content(fact))
            evidence = [
                {k: v for k, v in e._asdict().items() if v is not None} for e in item.evidence
            ]
            self.facts.append(fact | {"prob": item.prob, "evidence": evidence})
            self.links += [entries[node].id for node in item.nodes if node in entries]

    @property
    def is_changed(self) -> bool:
        return bool(not self.known or self.aliases or self.facts)

    def record(self) -> Record:
        record = {
            "id": self.id,
            "name": self.known.get("name", self.node.name),
            "aliases": self.aliases,
            "facts": self.facts,
            "links": [link for link in self.links if link != self.id],
        }
        if self.known:
            return record
        # The linker tells namesakes apart by the words of the description.
        return record | {
            "kind": _KINDS.get(self.node.type or ""),
            "gloss": self.gloss,
            "description": " ".join(self.sentences),
            "documents": self.documents,
        }


def _ids(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))


def _content(fact: Record) -> str:
    return repr([fact.get(field) for field in ("relation", "object", "slots")])
