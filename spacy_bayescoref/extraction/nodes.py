"""Which arguments of a collection are one node."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .graph import Node

_LONGEST_ID = 60


class Referent(NamedTuple):
    """An entity, or a value, as one document has it."""

    name: str
    kind: str = "value"
    is_mention: bool = False
    corpus_entity: str | None = None
    type: str | None = None
    kb_id: str | None = None
    aliases: Sequence[str] = ()


def join_referents(documents: list[list[Referent]]) -> list[list[Node]]:
    """The node of each referent of each document."""
    placed = {(d, r): one for d, found in enumerate(documents) for r, one in enumerate(found)}
    links: dict[str | None, Counter[str]] = defaultdict(Counter)
    for referent in placed.values():
        if referent.kb_id and referent.corpus_entity is not None:
            links[referent.corpus_entity][referent.kb_id] += 1

    def identity(place: tuple[int, int], referent: Referent) -> Hashable:
        linked = links.get(referent.corpus_entity)
        if kb_id := referent.kb_id or linked and linked.most_common(1)[0][0]:
            return "kb", kb_id
        if referent.kind == "value":
            return "value", referent.name.casefold()
        if referent.corpus_entity is not None:
            return "entity", referent.corpus_entity
        return place if referent.is_mention or referent.kind != "name" else None

    keys = {place: identity(place, referent) for place, referent in placed.items()}
    bearers: dict[Hashable, set[Hashable]] = defaultdict(set)
    for place, referent in placed.items():
        for alias in referent.aliases if keys[place] else ():
            bearers[alias].add(keys[place])
            bearers[alias, place[0]].add(keys[place])
    groups: dict[Hashable, list[Referent]] = defaultdict(list)
    for place, referent in placed.items():
        # A name that is no mention, such as "Acme" in "Acme chief Ann Lee", goes by its spelling.
        if keys[place] is None:
            found = bearers.get((referent.name, place[0])) or bearers.get(referent.name) or set()
            keys[place] = next(iter(found)) if len(found) == 1 else ("name", referent.name)
        groups[keys[place]].append(referent)
    nodes = {key: _node(group) for key, group in groups.items()}
    _make_ids_distinct(list(nodes.values()))
    return [[nodes[keys[d, r]] for r in range(len(found))] for d, found in enumerate(documents)]


def _node(group: list[Referent]) -> Node:
    named = [referent for referent in group if referent.kind == "name"]
    uses = Counter(referent.name for referent in named or group)
    # A full name before a surname or initials, then the commonest.
    name = max(uses, key=lambda name: (" " in name, uses[name])) if named else group[0].name
    kind = "name" if named else min(referent.kind for referent in group)
    node = Node(re.sub(r"\W+", "_", name).strip("_")[:_LONGEST_ID] or "_", name, kind)
    if kind == "value":
        node.id = f"value:{node.id}"
    else:
        types = Counter(referent.type for referent in group if referent.type)
        node.type = types.most_common(1)[0][0] if types else None
        node.kb_id = next((referent.kb_id for referent in group if referent.kb_id), None)
        node.id = node.kb_id or node.id
        node.aliases = sorted({alias for member in named for alias in member.aliases} - {name})
    return node


def _make_ids_distinct(nodes: list[Node]) -> None:
    """Keys of the knowledge base stay, and names come before descriptions."""
    taken: Counter[str] = Counter()
    for node in sorted(nodes, key=lambda node: (not node.kb_id, node.kind != "name")):
        stem = node.id
        while node.id in taken:
            taken[stem] += 1
            node.id = f"{stem}_{taken[stem]}"
        taken[node.id] = 1
