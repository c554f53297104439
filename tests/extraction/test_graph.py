import csv
import json
import tempfile
from pathlib import Path
from urllib.parse import unquote

import networkx
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDF, RDFS, SKOS
from spacy.tokens.underscore import Underscore

from spacy_bayescoref import BayescorefError, build_graph, build_kb, grow_kb, render, write_graph
from spacy_bayescoref.annotations.corpus import write_entities
from spacy_bayescoref.extraction.graph import Edge, Evidence, FilledFrame, Graph, Node, printable
from spacy_bayescoref.extraction.rdf import TERMS

TEXTS = {
    "a": "[Maria Lindqvist]1 founded Nokia in 1998. [She]1:0.8 resigned. Google bought Nokia.",
    "b": "Nokia was bought by Google yesterday. Google did not buy Apple. It rained.",
    "c": "Google may buy Apple. Google buys Nokia if prices fall.",
}


@pytest.fixture(scope="module")
def docs(read):
    return [read(text, id=name, date="2009-04-24") for name, text in TEXTS.items()]


def edges(graph):
    return {(e.subject.id, e.relation, e.object and e.object.id, e.status): e for e in graph.edges}


def test_one_edge_a_fact_with_all_its_evidence(docs):
    graph = build_graph(docs)
    found = edges(graph)
    assert list(found) == [
        ("Maria_Lindqvist", "founded", "Nokia", "fact"),
        ("Maria_Lindqvist", "resigned", None, "fact"),
        ("Google", "bought", "Nokia", "fact"),
    ]
    active, passive = found["Google", "bought", "Nokia", "fact"].evidence
    assert TEXTS["b"][passive.start : passive.end] == "Nokia was bought by Google yesterday"
    assert (active.document, passive.document, passive.date) == ("a", "b", "2009-04-23")
    assert [node.id for node in graph.nodes].count("Nokia") == 1
    assert {frame.slots["bought"].id for frame in graph.frames} == {"Nokia"}
    assert graph.left_out == {"negated or not asserted": 7, "with an unresolved pronoun": 1}
    assert len(build_graph(docs, min_prob=0.8).edges) == 2


def test_claims_are_marked_and_rdf_does_not_assert_them(docs, tmp_path):
    graph = build_graph(docs, claims=True)
    assert {s for _, _, end, s in edges(graph) if end == "Apple"} == {"negated", "possible"}
    write_graph(graph, tmp_path / "g.ttl", base="https://example.org/")
    rdf = rdflib.Graph().parse(tmp_path / "g.ttl")
    google, apple = (rdflib.URIRef(f"https://example.org/entity/{n}") for n in ("Google", "Apple"))
    assert not list(rdf.predicates(google, apple))
    assert len(list(rdf.subjects(RDF.object, apple))) == 2


def test_a_passive_with_no_agent_keeps_its_voice(read):
    assert list(edges(build_graph(read("Tom Ward was fired.")))) == [
        ("Tom_Ward", "was fired", None, "fact")
    ]


def test_corpus_entities_join_nodes_with_no_extension_registered(read, monkeypatch):
    docs = [read("[Anna Berg]1 sang. [She]1 left."), read("[Anna Holm]1 ran. [She]1 won.")]
    for doc in docs:
        write_entities(doc, [(0, 2, "e1")])
    monkeypatch.setattr(Underscore, "span_extensions", {})
    assert [(node.name, node.aliases) for node in build_graph(docs).nodes] == [
        ("Anna Berg", ["Anna Holm"])
    ]


def described(node):
    if node is None or node.kind == "value":
        return node and node.name
    return node.id, node.name, node.kind, node.type, node.kb_id, sorted(node.aliases)


def row(subject, relation, target, status, evidence):
    return repr((subject, relation, target, status, Evidence(**evidence)))


def contents(graph):
    links = [(described(e.subject), e.relation, e.object, e) for e in graph.edges]
    links += [(f.name, slot, node, f) for f in graph.frames for slot, node in f.slots.items()]
    return sorted(
        row(subject, relation, described(target), item.status, evidence._asdict())
        for subject, relation, target, item in links
        for evidence in item.evidence
    )


def from_jsonl(path):
    for record in map(json.loads, path.read_bytes().splitlines()):
        if record["kind"] == "frame":
            subject, ends = record["name"], record["slots"]
        else:
            subject, ends = (
                described(Node(**record["subject"])),
                {record["relation"]: record["object"]},
            )
        for relation, end in ends.items():
            for evidence in record["evidence"]:
                yield row(
                    subject, relation, described(end and Node(**end)), record["status"], evidence
                )


def from_csv(path):
    def node(cells, end):
        if cells[f"{end}_kind"] in (None, "frame"):
            return cells[end]
        fields = {key: cells[f"{end}_{key}"] for key in ("id", "kind", "type", "kb_id")}
        return described(
            Node(name=cells[end], aliases=json.loads(cells[f"{end}_aliases"] or "[]"), **fields)
        )

    with path.open(encoding="utf-8-sig", newline="") as file:
        for raw in csv.DictReader(file):
            assert not any(cell.startswith(("=", "+", "-", "@")) for cell in raw.values())
            cells = {key: cell.removeprefix("'") or None for key, cell in raw.items()}
            evidence = {key: cells[key] for key in Evidence._fields}
            evidence |= {key: json.loads(cells[key]) for key in ("start", "end", "prob")}
            yield row(
                node(cells, "subject"),
                cells["relation"],
                node(cells, "object"),
                cells["status"],
                evidence,
            )


def from_graphml(path):
    network = networkx.read_graphml(path, force_multigraph=True)

    def node(key):
        fields = network.nodes[key]
        if fields["kind"] in ("event", "frame"):
            return fields["name"] if fields["kind"] == "frame" else None
        return described(Node(key, **fields | {"aliases": json.loads(fields.get("aliases", "[]"))}))

    for source, target, fields in network.edges(data=True):
        for evidence in json.loads(fields["evidence"]):
            yield row(node(source), fields["relation"], node(target), fields["status"], evidence)


def from_rdf(path):
    rdf = rdflib.Graph().parse(path)

    def value(subject, predicate):
        found = rdf.value(subject, predicate)
        return None if found is None else found.toPython()

    def node(term):
        if isinstance(term, rdflib.Literal):
            return None if term.toPython() is True else str(term)
        fields = [value(term, key) for key in (RDFS.label, TERMS.kind, TERMS.type, TERMS.kb_id)]
        aliases = list(map(str, rdf.objects(term, SKOS.altLabel)))
        return described(Node(unquote(term.split("/")[-1]), *fields, aliases))

    for item, source in rdf.subject_objects(TERMS.evidence):
        evidence = {key: value(source, TERMS[key]) for key in Evidence._fields}
        evidence["prob"], status = float(evidence["prob"]), value(item, TERMS.status)
        if (item, RDF.type, RDF.Statement) in rdf:
            triple = [rdf.value(item, key) for key in (RDF.subject, RDF.predicate, RDF.object)]
            assert (tuple(triple) in rdf) == (status == "fact")
            subject, ends = node(triple[0]), [triple[1:]]
        else:
            subject = value(
                rdf.value(item, RDF.type) or rdf.value(item, TERMS.claimed_type), RDFS.label
            )
            ends = [pair for pair in rdf.predicate_objects(item) if ":slot/" in pair[0]]
        for relation, end in ends:
            yield row(subject, value(relation, RDFS.label), node(end), status, evidence)


READERS = {".jsonl": from_jsonl, ".csv": from_csv, ".graphml": from_graphml}
READERS |= dict.fromkeys([".ttl", ".nt", ".rdf", ".jsonld"], from_rdf)
AWKWARD = [
    "=SUM(A1)",
    "'=1",
    '<b a="1">&amp;',
    '"""x\\',
    "> . <a> <b>",
    "@Ann",
    "-1",
    "Åse 北京",
    "a\x00b",
    "true",
]
TEXT = (
    st.one_of(st.sampled_from(AWKWARD), st.text(min_size=1, max_size=8)).map(printable).filter(bool)
)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("suffix", READERS)
def test_an_export_is_read_back_with_nothing_lost(docs, suffix, tmp_path):
    graph = build_graph(docs, claims=True)
    write_graph(graph, tmp_path / f"g{suffix}")
    assert len(contents(graph)) > 15
    assert sorted(READERS[suffix](tmp_path / f"g{suffix}")) == contents(graph)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@given(st.lists(TEXT, min_size=5, max_size=5))
def test_quotes_brackets_and_formulas_stay_text(texts):
    name, alias, relation, value, sentence = texts
    nodes = [Node(name, name, "name", "ORG", name, [alias]), Node("value:v", value, "value")]
    evidence = [Evidence(name, 0, 5, sentence, 0.123, value, None, alias)]
    frame = FilledFrame("frame:1", "fact", evidence, relation, {alias: nodes[0]})
    graph = Graph(
        nodes, [Edge("fact:1", "fact", evidence, nodes[0], relation, nodes[1])], [frame], {}
    )
    with tempfile.TemporaryDirectory() as folder:
        for suffix, reader in READERS.items():
            write_graph(graph, path := Path(folder, f"g{suffix}"))
            assert sorted(reader(path)) == contents(graph), suffix


def test_a_bad_export_is_refused_and_leaves_the_old_file(docs, tmp_path):
    graph, file = build_graph(docs), tmp_path / "g.ttl"
    file.write_text("old")
    with pytest.raises(BayescorefError, match="cannot start an IRI"):
        write_graph(graph, file, base="my graph")
    with pytest.raises(BayescorefError, match="its suffix is none of"):
        write_graph(graph, tmp_path / "g.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_linker_uses_the_grown_knowledge_base(make_nlp, tmp_path):
    def pipeline(kb):
        nlp = make_nlp()
        nlp.add_pipe("bayescoref_linker", config={"kb": str(kb)})
        nlp.add_pipe("bayescoref_triples")
        return nlp

    record = {"id": "e1", "name": "Halden Freight", "description": "A shipping company."}
    old = build_kb([record], tmp_path / "old.kb", jobs=1)
    text = "Maria Lindqvist founded Halden Freight in 1998. Tom Ward may buy Halden Freight."
    graph = build_graph(pipeline(old.path)(text))
    graph.nodes[1].aliases.append("HF Shipping")
    growth = grow_kb(graph, tmp_path / "new.kb", old)
    assert growth[1:] == (1, 1, 1) and len(old) == 1 and len(growth.store) == 2
    [fact] = growth.store.facts("Maria_Lindqvist")
    assert (fact["relation"], fact["object"], fact["evidence"][0]["time"]) == (
        "founded",
        "e1",
        "1998",
    )
    assert growth.store["e1"] == record | {"aliases": ["HF Shipping"]}

    nlp = pipeline(growth.store.path)
    [triple] = nlp("Maria Lindqvist sold HF Shipping.")._.triples
    assert (triple.subject.kb_id, triple.object.kb_id) == ("Maria_Lindqvist", "e1")
    for again in (graph, build_graph(nlp(text))):
        assert grow_kb(again, tmp_path / "third.kb", growth.store)[1:] == (0, 0, 0)


def test_a_namesake_does_not_take_over_an_entry(read, tmp_path):
    record = {"id": "Tom_Ward", "name": "Tom Ward", "description": "A painter."}
    old = build_kb([record], tmp_path / "my.kb", jobs=1)
    store = grow_kb(build_graph(read("Tom Ward sells ferries.")), old.path, old).store
    assert store["Tom_Ward"] == record and store.facts("Tom_Ward_2")[0]["object"] == "ferries"


def test_the_viewer_shows_triples_as_text_and_marks_claims(read):
    page = render(read("[Anna Berg]1 wrote <b>Rome</b> in May. [She]1 did not buy Nokia."))
    table = page[page.index("<details") :]
    assert "<b>Rome" not in page and "&lt;b&gt;Rome" in table
    assert '<tr class="claim"><td><bdi class="entity c1" data-c="1">Anna Berg</bdi><td>buy' in table
    assert table.count("<mark>negated</mark>") == 2 and "<b>acquisition</b>" in table
