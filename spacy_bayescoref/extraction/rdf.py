"""A graph in rdflib. A fact is a plain triple, and an `rdf:Statement` holds its evidence. What is
no fact gets the statement alone, which in RDF asserts nothing."""

import re
import zlib
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import rdflib
from rdflib import RDF, RDFS, SKOS, Literal, Namespace, URIRef

from ..errors import BayescorefError
from .formats import DEFAULT_BASE, VERSION
from .graph import FACT, Graph, Node, Supported

TERMS = Namespace("urn:bayescoref:terms:")


def check_base(base: str) -> None:
    if not re.fullmatch(r'[A-Za-z][\w+.-]*:[^\x00-\x20<>"{}|\\^`]*[/#:]', base):
        raise BayescorefError(
            f"{base!r} cannot start an IRI; write it as https://example.org/graph/"
        )


def as_rdflib(graph: Graph, base: str = DEFAULT_BASE) -> rdflib.Graph:
    check_base(base)
    writer = _Writer(base)
    writer.describe(URIRef(base), {TERMS.version: VERSION})
    for node in graph.nodes:
        if node.kind != "value":
            fields = {RDFS.label: node.name, TERMS.kind: node.kind, TERMS.type: node.type}
            writer.describe(writer.term(node), fields | {TERMS.kb_id: node.kb_id})
            for alias in node.aliases:
                writer.describe(writer.term(node), {SKOS.altLabel: alias})
    for edge in graph.edges:
        triple = (
            writer.term(edge.subject),
            writer.named("relation", edge.relation),
            writer.term(edge.object),
        )
        if edge.status == FACT:
            writer.rdf.add(triple)
        parts = dict(zip((RDF.subject, RDF.predicate, RDF.object), triple, strict=True))
        writer.support(edge, {RDF.type: RDF.Statement} | parts)
    for frame in graph.frames:
        slots = {
            writer.named("slot", slot): writer.term(node) for slot, node in frame.slots.items()
        }
        # A query for a frame's class then finds facts alone.
        link = RDF.type if frame.status == FACT else TERMS.claimed_type
        writer.support(frame, {link: writer.named("frame", frame.name)} | slots)
    return writer.rdf


class _Writer:
    def __init__(self, base: str) -> None:
        self.base, self.rdf = base, rdflib.Graph()
        self.rdf.bind("bc", TERMS)
        for space in ("entity", "relation", "frame", "slot", "statement"):
            self.rdf.bind(space, f"{base}{space}/")

    def describe(self, subject: Any, fields: dict[URIRef, Any]) -> None:
        for predicate, value in fields.items():
            if isinstance(value, float):  # Turtle would round a double.
                value = Decimal(str(value))
            if value is not None:
                is_term = isinstance(value, URIRef | Literal)
                self.rdf.add((subject, predicate, value if is_term else Literal(value)))

    def term(self, node: Node | None) -> URIRef | Literal:
        """A triple with no object has `true` for one."""
        if node is None or node.kind == "value":
            return Literal(True if node is None else node.name)
        return URIRef(f"{self.base}entity/{quote(node.id, safe='')}")

    def named(self, space: str, label: str) -> URIRef:
        """RDF/XML takes only a plain word for a predicate's end; a checksum keeps those apart."""
        word = re.sub("[^A-Za-z0-9]+", "_", label)
        if word.replace("_", " ") != label or not word[0].isalpha():
            word = f"_{word[:60]}_{zlib.crc32(label.encode()):08x}"
        iri = URIRef(f"{self.base}{space}/{word}")
        self.describe(iri, {RDFS.label: label})
        return iri

    def support(self, item: Supported, fields: dict[URIRef, Any]) -> None:
        iri = URIRef(f"{self.base}statement/{item.id.replace(':', '_')}")
        self.describe(iri, fields | {TERMS.status: item.status, TERMS.prob: item.prob})
        for number, evidence in enumerate(item.evidence, 1):
            source = URIRef(f"{iri}_{number}")
            self.describe(iri, {TERMS.evidence: source})
            self.describe(source, {TERMS[key]: value for key, value in evidence._asdict().items()})
