"""A graph as JSONL, CSV, RDF or GraphML. Each holds all of it."""

import io
import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import BayescorefError
from ..files import replacing
from ..formats.writers import csv_lines
from .extras import library
from .formats import DEFAULT_BASE, FORMATS, RDF_SYNTAXES, VERSION, format_of
from .graph import Evidence, Graph, Node, Supported

_NODE_COLUMNS = ("id", "kind", "type", "kb_id", "aliases")


def write_graph(
    graph: Graph, path: str | os.PathLike, format: str | None = None, *, base: str = DEFAULT_BASE
) -> None:
    """Write a file, by default in the format of its suffix. `base` starts RDF's IRIs."""
    path = Path(path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(graph_pieces(graph, format_of(path, format), base))


def check_format(name: str, base: str) -> None:
    """Fail before the work, and not after it."""
    if name not in FORMATS:
        raise BayescorefError(f"there is no format {name!r}; use one of {', '.join(FORMATS)}")
    if name == "graphml":
        library("networkx", "GraphML")
    elif name in RDF_SYNTAXES:
        library("rdflib", "RDF")
        from .rdf import check_base

        check_base(base)


def graph_pieces(graph: Graph, name: str, base: str = DEFAULT_BASE) -> Iterator[bytes]:
    check_format(name, base)
    if name in RDF_SYNTAXES:
        from .rdf import as_rdflib

        yield as_rdflib(graph, base).serialize(format=RDF_SYNTAXES[name], encoding="utf-8")
    elif name == "graphml":
        file = io.BytesIO()
        library("networkx", "GraphML").write_graphml(as_networkx(graph), file, named_key_ids=True)
        yield file.getvalue()
    else:
        yield from map(str.encode, _jsonl(graph) if name == "jsonl" else _csv(graph))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _support(item: Supported) -> dict[str, Any]:
    evidence = [evidence._asdict() for evidence in item.evidence]
    return {"status": item.status, "prob": item.prob, "evidence": evidence}


def _jsonl(graph: Graph) -> Iterator[str]:
    nodes = {node: asdict(node) for node in graph.nodes}
    for edge in graph.edges:
        record = {"version": VERSION, "kind": "triple", "id": edge.id}
        record |= {"subject": nodes[edge.subject], "relation": edge.relation}
        yield _json(record | {"object": edge.object and nodes[edge.object]} | _support(edge)) + "\n"
    for frame in graph.frames:
        record = {"version": VERSION, "kind": "frame", "id": frame.id, "name": frame.name}
        record["slots"] = {slot: nodes[node] for slot, node in frame.slots.items()}
        yield _json(record | _support(frame)) + "\n"


def _csv(graph: Graph) -> Iterator[str]:
    """A row for each piece of evidence. A frame is the subject of a row for each of its slots."""
    ends = [f"{end}_{column}" for end in ("subject", "object") for column in _NODE_COLUMNS]
    yield _row(
        ["subject", "relation", "object", "status", *Evidence._fields, "id", *ends, "version"]
    )
    rows: list[tuple[Supported, Node, str, Node | None]]
    rows = [(edge, edge.subject, edge.relation, edge.object) for edge in graph.edges]
    for frame in graph.frames:
        subject = Node(frame.id, frame.name, "frame")
        rows += [(frame, subject, slot, node) for slot, node in frame.slots.items()]
    for item, subject, relation, target in rows:
        names = [subject.name, relation, target and target.name, item.status]
        details = [*_cells(subject), *_cells(target)]
        for evidence in item.evidence:
            yield _row([*names, *evidence, item.id, *details, VERSION])


def _cells(node: Node | None) -> list[Any]:
    if node is None:
        return [None] * len(_NODE_COLUMNS)
    return [node.id, node.kind, node.type, node.kb_id, _json(node.aliases) if node.aliases else ""]


def _row(cells: list[Any]) -> str:
    """A cell that starts with an apostrophe gets one more, so that the guard can be taken off."""
    return csv_lines([[f"'{c}" if isinstance(c, str) and c.startswith("'") else c for c in cells]])


def as_networkx(graph: Graph) -> Any:
    """A `MultiDiGraph`. GraphML has no lists, so aliases and evidence are JSON. A frame is a node
    with an edge for each slot, and a triple with no object leads to a node of kind "event"."""
    network = library("networkx", "GraphML").MultiDiGraph(version=VERSION)
    for node in graph.nodes:
        fields = asdict(node) | {"aliases": node.aliases and _json(node.aliases), "id": None}
        network.add_node(node.id, **{key: value for key, value in fields.items() if value})

    def connect(source: str, target: str, key: str, relation: str, item: Supported) -> None:
        support = _support(item)
        support["evidence"] = _json(support["evidence"])
        network.add_edge(source, target, key, relation=relation, **support)

    for edge in graph.edges:
        if edge.object is None:
            network.add_node(edge.id, name=edge.relation, kind="event")
        connect(edge.subject.id, (edge.object or edge).id, edge.id, edge.relation, edge)
    for frame in graph.frames:
        network.add_node(frame.id, name=frame.name, kind="frame")
        for number, (slot, node) in enumerate(frame.slots.items(), 1):
            connect(frame.id, node.id, f"{frame.id}:{number}", slot, frame)
    return network
