import csv
import io
import json
import shutil
from pathlib import Path

import networkx
import pytest
import rdflib
import spacy

from spacy_bayescoref import Store
from spacy_bayescoref.cli import main


@pytest.fixture
def run(parser, examples, tmp_path, monkeypatch, capsys):
    """Runs the command beside a copy of the examples, on the parser that is loaded already."""

    def load(name):
        nlp = spacy.blank("en", vocab=parser.vocab)
        nlp.tokenizer = parser.tokenizer
        for component in parser.pipe_names:
            nlp.add_pipe(component, source=parser)
        return nlp

    def run(options, status=0):
        assert main(["extract", *options.split()]) == status
        return capsys.readouterr()

    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy, "load", load)
    return run


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_folder_becomes_one_graph_in_every_format(run):
    ran = run("news --templates frames.yml -o g.jsonl -o g.csv -o g.ttl -o g.graphml")
    assert ran.out == "" and "negated or not asserted" in ran.err
    lines = records(Path("g.jsonl").read_text())
    [deal] = [line for line in lines if line.get("relation") == "bought"]
    assert (deal["subject"]["id"], deal["object"]["id"]) == ("Halden_Freight", "Borg_Marine")
    assert [Path(e["document"]).name for e in deal["evidence"]] == ["deal.txt", "profile.txt"]
    assert not {"closed", "sell", "rise"} & {line.get("relation") for line in lines}
    assert "2021-03-03" in [line["slots"]["date"]["name"] for line in lines if "slots" in line]

    ids = {line["id"] for line in lines}
    assert {row["id"] for row in csv.DictReader(io.StringIO(Path("g.csv").read_text()))} == ids
    assert len(set(rdflib.Graph().parse("g.ttl").subjects(rdflib.RDF.type))) == len(ids)
    network = networkx.read_graphml("g.graphml", force_multigraph=True)
    assert [name for _, name in network.nodes(data="name")].count("Maria Lindqvist") == 1


def test_jobs_change_nothing(run):
    assert run("news --jobs 2 --claims").out == run("news --claims").out != ""


def test_each_record_has_its_own_date_and_a_bad_one_loses_only_itself(run):
    dates = ["2009-04-24", "", "01/02/2009"]
    rows = [f"r{n},{date},Obama signed the bill yesterday." for n, date in enumerate(dates)]
    Path("in.csv").write_text("\n".join(["id,Date,text", *rows]))
    ran = run("in.csv --date 2020-01-01", status=1)
    found = {e["document"]: e["date"] for line in records(ran.out) for e in line["evidence"]}
    assert found == {"r0": "2009-04-23", "r1": "2019-12-31"}
    assert "r2: the date '01/02/2009' is ambiguous" in ran.err


def test_a_knowledge_base_is_started_used_and_never_replaced(run):
    assert "new entities: 0" not in run("news --grow-kb my.kb").err
    before = list(Store("my.kb").records())
    Path("later.txt").write_text("Maria Lindqvist visited Oslo.")
    [line] = records(run("later.txt --grow-kb my.kb").out)
    assert line["subject"]["kb_id"] == "Maria_Lindqvist"
    assert Store("my.kb").facts("Maria_Lindqvist")[-1]["object"] == "Oslo"
    assert len(Store("my.kb")) == len(before) + 1
    shutil.copy("my.kb", "other.kb")
    assert "other.kb exists" in run("news --kb my.kb --grow-kb other.kb", status=1).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--templates entities.csv", "entities.csv: line 1: the file must be"),
        ("--templates none.yml", "none.yml: No such file"),
        ("--date soon", "write it as 2009-04-24"),
        ("--min-prob 2", "from 0 to 1"),
        ("-o g.xlsx", "its suffix is none of"),
        ("-o out/", "is a folder"),
        ("-f rdf --base-iri graph", "cannot start an IRI"),
        ("--templates frames.yml -f csv -o frames.yml", "both input and output"),
        ("--grow-kb entities.csv", "is not a knowledge base"),
    ],
)
def test_a_bad_option_is_one_line(run, options, message):
    ran = run(f"news {options}", status=1)
    assert ran.out == "" and message in ran.err and ran.err.count("\n") == 1
