import bz2
import gzip
import json
import pickle
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bayescoref import BayescorefError, Store, build_kb
from spacy_bayescoref.cli import main

CLEAN = (
    "id,name,aliases,description,type,count\n"
    'c1,Café Müller,Müller|CM,"A café, in Köln",company,1200\n'
    "007,Halden Freight,,,,3\n"
)


@pytest.fixture
def build(tmp_path):
    def build(content, name="entities.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return build_kb(path, tmp_path / "out.kb", **options)

    return build


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_csv_row_becomes_a_record(build):
    assert list(build(CLEAN).records()) == [
        {"id": "007", "name": "Halden Freight", "count": 3},
        {
            "id": "c1",
            "name": "Café Müller",
            "aliases": ["Müller", "CM"],
            "description": "A café, in Köln",
            "types": ["company"],
            "count": 1200,
        },
    ]


SEMICOLONS = (
    "id;name;aliases;description;type;count;;\n"
    'c1;Café Müller;"Müller; CM";A café, in Köln;company;1.200;;\n'
    "007;Halden Freight;;;;3,00;;\n;;;;;;;\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("cp1252"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.encode("utf-16"),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "Our customers,,\n\n" + CLEAN.replace("id,name", " ID , Name"),
        CLEAN.replace("1200", '"1,200"').replace("Müller|CM", '"Müller, CM"'),
        CLEAN.replace("Müller|CM", "\"['Müller', 'CM']\""),
    ],
)
def test_a_spreadsheets_csv_builds_the_same_store(build, saved):
    expected = build(CLEAN).path.read_bytes()
    assert build(saved).path.read_bytes() == expected


def test_the_unnamed_rows_of_a_corpus_table_are_left_out(build):
    store = build("id,name,type,named\n1,Halden,ORG,True\n2,the company,ORG,False\n")
    assert [record["name"] for record in store.records()] == ["Halden"]


def test_a_comma_inside_a_name_parts_no_aliases(build):
    store = build('id,name,aliases\n1,Ada King,"King, Ada"\n2,Halden,"Halden Freight, Inc."\n')
    assert [r["aliases"] for r in store.records()] == [["King, Ada"], ["Halden Freight, Inc."]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,label\n1,x\n", r'a.csv, line 1: the header lacks "name"'),
        ("a.csv", "id,name\n1,x\n\n1,y\n", r"line 4: duplicate id '1', first at .*a.csv, line 2"),
        ("a.csv", "id,name\n1,x\n2,\n", "line 3: the name is empty"),
        ("a.csv", "id,name\n1,Smith, John\n", "line 2: more cells than columns"),
        ("a.csv", 'id,name\n1,"x\n2,y\n', "line 2: not valid CSV"),
        ("a.csv", "id,name,count\n1,x,1.200\n", "line 2: the count '1.200' is not a whole"),
        ("a.csv", "id,name\n", "holds no entities"),
        ("a.csv", "", "is empty"),
        ("a.xlsx", b"PK\x03\x04....", "save the sheet as CSV"),
        ("a.jsonl", '{"title": "A"}\n{"title": \n', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", b'{"title": "A"}\n{"title": "\xe9"}\n', "line 2: this is not text"),
        ("a.jsonl", '{"title": "A"}\n' + "[" * 100_000, "line 2: not valid JSON"),
        ("a.jsonl", lines({"name": "A"}), "line 1: the entity has no id"),
        ("a.jsonl", lines({"title": "A", "anchors": {"a": -1}}), 'line 1: "anchors" must be'),
        ("a.jsonl.gz", gzip.compress(lines({"title": "A"}).encode())[:-9], "line .: .*truncated"),
        ("a.xml", "<mediawiki>\n<page>\n<title>A", "a.xml, line 3: the dump is truncated"),
        ("a.json", '[\n{"type": "item", "id": "Q1"},\n', "line 2: the dump is truncated"),
    ],
)
def test_bad_input_is_named_and_leaves_the_store_whole(build, tmp_path, name, content, message):
    before = build(CLEAN).path.read_bytes()
    with pytest.raises(BayescorefError, match=message):
        build(content, name)
    assert (tmp_path / "out.kb").read_bytes() == before
    assert not list(tmp_path.glob(".*"))


def test_an_interrupted_build_leaves_the_store_whole(build):
    def interrupted():
        yield {"id": "x", "name": "X"}
        raise KeyboardInterrupt

    path = build(CLEAN).path
    with pytest.raises(KeyboardInterrupt):
        build_kb(interrupted(), path)
    assert len(Store(path)) == 2


def test_a_file_that_is_no_store_is_neither_overwritten_nor_opened(tmp_path):
    path = tmp_path / "entities.csv"
    path.write_text(CLEAN, "utf-8")
    with pytest.raises(BayescorefError, match="is not a knowledge base"):
        build_kb(path, path)
    with pytest.raises(BayescorefError, match="kb build"):
        Store(path)
    assert path.read_text("utf-8") == CLEAN


def test_a_later_or_damaged_store_is_refused(build):
    path = build(CLEAN).path
    whole = path.read_bytes()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(BayescorefError, match="format 99.*upgrade"):
        Store(path)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(BayescorefError, match="build it again"):
        Store(path)


def page(title, text="", redirect=""):
    mark = f'<redirect title="{redirect}"/>' if redirect else ""
    revision = f"<revision><text>{text}</text></revision>"
    return f"<page><title>{title}</title><ns>0</ns>{mark}{revision}</page>\n"


def item(qid, label, *, title=None, classes=()):
    claims = [
        {"mainsnak": {"datavalue": {"value": {"entity-type": "item", "id": c}}}} for c in classes
    ]
    return {
        "type": "item",
        "id": qid,
        "labels": {"en": {"value": label}},
        "descriptions": {"en": {"value": f"about {label}"}},
        "sitelinks": {"enwiki": {"title": title}} if title else {},
        "claims": {"P31": claims},
    }


def test_wikipedia_and_wikidata_join_by_title(tmp_path):
    pytest.importorskip("mwparserfromhell")
    pages = [
        page(
            "Ada Lovelace",
            "{{Infobox|x=y}}[[File:Ada.png|thumb|A portrait]]'''Ada Lovelace''' (1815) wrote on "
            "the [[analytical_Engine#Design|engine]]s.&lt;ref&gt;A note&lt;/ref&gt; She was "
            "English.\n==Life==\n[[Ada]] [[No such page]] [[Category:1815 births]]",
        ),
        page("Analytical Engine", "A machine, known from [[Lady Lovelace|Lovelace]]."),
        page("Lady Lovelace", "#REDIRECT [[Ada Lovelace]]", redirect="Ada Lovelace"),
        page("Ada", "'''Ada''' may refer to [[Ada Lovelace]]. {{Disambiguation}}"),
    ]
    items = [
        item("Q7259", "Augusta Ada King", title="Ada Lovelace", classes=["Q5"]),
        item("Q1", "Ada", title="Ada", classes=["Q4167410"]),
        item("Q2", "Unlisted"),
    ]
    sources = [tmp_path / "pages.xml-p1p4.bz2", tmp_path / "items.json"]
    sources[0].write_bytes(bz2.compress(f"<mediawiki>{''.join(pages)}</mediawiki>".encode()))
    sources[1].write_text("[\n" + ",\n".join(map(json.dumps, items)) + "\n]\n")
    store = build_kb(sources, tmp_path / "wiki.kb")
    assert [r["id"] for r in store.records()] == ["Ada_Lovelace", "Analytical_Engine", "Q2"]
    ada = store["Q7259"]
    assert ada == store["Lady Lovelace"]
    assert ada["description"] == "Ada Lovelace wrote on the engines. She was English."
    assert (ada["anchors"], ada["aliases"]) == ({"Lovelace": 1}, ["Augusta Ada King"])
    assert (ada["kind"], ada["gender"]) == ("person", "female")
    assert store["Analytical_Engine"]["anchors"] == {"engines": 1}
    assert store.info["links"] == 1
    assert len(build_kb(sources, tmp_path / "wiki.kb", articles_only=True)) == 2


def test_real_dumps(data, tmp_path):
    dumps = data / "linking" / "dumps"
    sources = [dumps / "enwiki-2021-mini.xml.bz2", dumps / "wikidata-100-items.json.bz2"]
    store = build_kb(sources, tmp_path / "wiki.kb")
    assert store["Arthur_Schopenhauer"]["description"].startswith("Arthur Schopenhauer was a")
    assert store.lookup("the windy city")[0][0] == "Chicago"
    with pytest.raises(BayescorefError, match="line 50: the dump is truncated"):
        build_kb(dumps / "wikidata-49-items-truncated.json.bz2", store.path)


def test_a_store_grows_by_merging(build):
    old = build(CLEAN)
    fact = {"relation": "supplies", "object": "c1", "prob": 0.9}
    news = [{"id": "007", "name": "Halden", "facts": [fact], "count": 2}, {"id": "n", "name": "N"}]
    new = build_kb([old, news], old.path, merge=True)
    assert (len(new), new.facts("007"), new.info["links"]) == (3, [fact], 1)
    assert (new["007"]["aliases"], new["007"]["count"]) == (["Halden"], 5)


def test_several_processes_build_the_same_store(tmp_path):
    records = [{"title": f"Thing {i}", "links": [f"Thing {i // 2}"]} for i in range(6500)]
    one, two = (build_kb(records, tmp_path / f"{jobs}.kb", jobs=jobs) for jobs in (1, 2))
    assert one.path.read_bytes() == two.path.read_bytes()
    with pytest.raises(BayescorefError, match="line 6501: the entity has no id"):
        build_kb([*records, {"name": "x"}], two.path, jobs=2)


NAMES = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=20).filter(str.strip)


@given(st.lists(st.tuples(NAMES, st.lists(NAMES, max_size=2), NAMES), min_size=1, max_size=4))
def test_records_read_back_and_build_the_same_store(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("round")
    records = [
        {"id": str(i), "name": name, "aliases": aliases, "description": text, "type": text}
        for i, (name, aliases, text) in enumerate(rows)
    ]
    first = build_kb(records, folder / "first.kb")
    assert build_kb(first, folder / "second.kb").path.read_bytes() == first.path.read_bytes()
    for record in first.records():
        if any(letter.isascii() and letter.isalnum() for letter in record["name"]):
            assert record["id"] in dict(first.lookup(record["name"]))


def test_lookup_ignores_case_and_accents_and_survives_pickling(example_kb):
    store = pickle.loads(pickle.dumps(Store(example_kb)))
    assert store.lookup("FRANCOIS hollande") == [("François_Hollande", 1.0)]
    assert list(dict(store.lookup("Michael Jordan"))) == ["Michael_Jordan", "Michael_I._Jordan"]
    assert store.lookup("nobody") == []


def test_the_command(tmp_path, capsys):
    source, kb = tmp_path / "entities.csv", str(tmp_path / "my.kb")
    source.write_text(CLEAN, "utf-8")
    assert main(["kb", "build", str(source), "--output", kb]) == 0
    assert main(["kb", "info", kb]) == 0
    assert ["entities", "2"] in map(str.split, capsys.readouterr().out.splitlines())
    assert main(["kb", "lookup", kb, "cafe", "muller"]) == 0
    assert capsys.readouterr().out == "c1\t1.000\tCafé Müller\tA café, in Köln\n"
    assert main(["kb", "export", kb]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0])["id"] == "007"
    assert main(["kb", "lookup", kb, "nobody"]) == 1
