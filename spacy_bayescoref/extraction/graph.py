"""A collection's knowledge graph: one node an entity, and one edge a fact, with its evidence."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

FACT = "fact"
# XML cannot hold these, even as references.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


@dataclass(eq=False)
class Node:
    """kind: "name" for a named entity, "entity" for one such as "the driver", and "value" for a
    phrase that is only ever an object, such as a sum, a date or a clause."""

    id: str
    name: str
    kind: str
    type: str | None = None
    kb_id: str | None = None
    aliases: list[str] = field(default_factory=list)


class Evidence(NamedTuple):
    """`start` and `end` bound the statement in its document, in characters."""

    document: str
    start: int
    end: int
    sentence: str
    prob: float
    time: str | None = None
    date: str | None = None
    place: str | None = None


@dataclass(eq=False)
class Supported:
    """status: "fact", or what keeps it from being one: "negated", a modality, or both."""

    id: str
    status: str
    evidence: list[Evidence]

    @property
    def prob(self) -> float:
        """The best evidence's. Texts copy one another, so more of them are no independent proof."""
        return max(evidence.prob for evidence in self.evidence)


@dataclass(eq=False)
class Edge(Supported):
    subject: Node
    relation: str
    object: Node | None

    @property
    def nodes(self) -> list[Node]:
        return [self.subject] if self.object is None else [self.subject, self.object]


@dataclass(eq=False)
class FilledFrame(Supported):
    name: str
    slots: dict[str, Node]

    @property
    def nodes(self) -> list[Node]:
        return list(self.slots.values())


@dataclass
class Graph:
    """`left_out` counts the statements that are not in the graph, by the reason."""

    nodes: list[Node]
    edges: list[Edge]
    frames: list[FilledFrame]
    left_out: dict[str, int]
