"""The commands at scale. Most read parsed documents, which spares each worker the parser."""

import csv
import json
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_bayescoref import Store, parsing
from spacy_bayescoref.cli import jobs, main
from spacy_bayescoref.cli.journal import open_database
from spacy_bayescoref.corpus import hdp

TEXTS = {
    "depot": "Anna Berg, the head of Halden Freight, opened a depot in Oslo. She praised it.",
    "profit": "Anna Berg announced record profits at Halden Freight, and its depot in Oslo grew.",
    "violin": "The violinist Anna Berg played a Sibelius concerto with the orchestra last night.",
    "critics": "Critics praised Anna Berg for her recording of the Sibelius concerto.",
    "cabinet": "Bush said he would appoint Rice.",
    "crowd": "Rice was greeted by the crowd. Bush said that she had done well.",
}
PARSED = ["--pipeline", "blank:en"]


@pytest.fixture(scope="module")
def docs(parser):
    docs = dict(zip(TEXTS, parser.pipe(TEXTS.values()), strict=True))
    for name, doc in docs.items():
        doc.user_data["id"] = name
    return docs


@pytest.fixture
def run(docs, tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds all.spacy, with one document to a task."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parsing, "BATCH_CHARACTERS", 1)
    monkeypatch.setattr(hdp, "PARTITION_DOCUMENTS", 1)
    save("all.spacy", docs.values())

    def run(command, status=0):
        assert main([*command.split(), *(PARSED * (command[:2] != "kb"))]) == status
        return capsys.readouterr()

    return run


def save(path, docs):
    DocBin(store_user_data=True, docs=docs).to_disk(path)


def records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def outputs(folder):
    return {p.name: p.read_bytes() for p in Path(folder).iterdir() if p.name != "corpus.db"}


def test_corpus_writes_the_documents_and_a_table_that_kb_build_takes(run):
    run("corpus all.spacy -o out")
    table = {row["id"]: row for row in records("out/entities.jsonl")}
    bergs = [row["documents"] for row in table.values() if row["name"] == "Anna Berg"]
    assert sorted(bergs) == [["depot", "profit"], ["violin", "critics"]]
    documents = records("out/documents.jsonl")
    assert [document["id"] for document in documents] == list(TEXTS)
    for document in documents:
        for chain in document["chains"]:
            assert document["id"] in table[chain["corpus_entity"]]["documents"]
    assert documents[-1]["chains"][0]["main"] == "Rice"
    run("corpus all.spacy --entities table.csv")
    with Path("table.csv").open(encoding="utf-8", newline="") as file:
        assert [row["id"] for row in csv.DictReader(file)] == list(table)
    for source in ("table.csv", "out/entities.jsonl"):
        run(f"kb build {source} -o {Path(source).name}.kb")
        assert len(Store(f"{Path(source).name}.kb")) == sum(row["named"] for row in table.values())


def test_documents_are_added_and_existing_ids_stay(run, docs):
    save("old.spacy", [docs["profit"], docs["critics"]])
    run("corpus old.spacy -o out --all-entities")
    old = {row["id"]: row for row in records("out/entities.jsonl")}
    assert "finished 2 of the documents" in run("corpus all.spacy -o out --all-entities").err
    new = {row["id"]: row for row in records("out/entities.jsonl")}
    assert all(set(row["documents"]) <= set(new[key]["documents"]) for key, row in old.items())
    bergs = [new[key]["documents"] for key, row in old.items() if row["name"] == "Anna Berg"]
    assert sorted(bergs) == [["critics", "violin"], ["profit", "depot"]]
    before = outputs("out")
    run("corpus old.spacy -o out --all-entities")
    assert outputs("out") == before
    assert len(records("out/documents.jsonl")) == len(TEXTS)
    assert "was made with --model default" in run("corpus all.spacy -o out --model rules", 1).err


@pytest.mark.parametrize("command", ["resolve -o out/documents.jsonl", "corpus -o out"])
def test_faulty_documents_are_named_and_the_rest_are_finished(run, command):
    Path("binary.txt").write_bytes(b"%PDF-\x00\x01")
    Path("unparsed.txt").write_text("This pipeline has no parser for me.")
    errors = run(f"{command} binary.txt all.spacy unparsed.txt -j 2", 1).err.splitlines()
    assert [line.split()[1] for line in errors] == ["binary.txt:", "unparsed.txt:"]
    assert [document["id"] for document in records("out/documents.jsonl")] == list(TEXTS)


@pytest.mark.parametrize(
    "command",
    [
        "resolve -f csv -o {}/",
        "resolve -o {}/all.conllu",
        "corpus -o {}",
        "corpus --entities {}/e.csv",
    ],
)
def test_an_interrupted_run_repeats_nothing(run, monkeypatch, command):
    run(command.format("whole") + " all.spacy")
    started, parse = [], jobs.parse

    def interrupted_once(nlp, documents, **options):
        for document, doc in parse(nlp, documents, **options):
            started.append(document.id)
            if started == list(TEXTS)[:4]:
                raise KeyboardInterrupt
            yield document, doc

    monkeypatch.setattr(jobs, "parse", interrupted_once)
    run(command.format("resumed") + " all.spacy", 130)
    assert "finished 3 of" in run(command.format("resumed") + " all.spacy").err
    assert started[4:] == list(TEXTS)[3:]
    assert outputs("resumed") == outputs("whole")


def test_saved_work_is_not_used_under_other_options(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        run("resolve all.spacy -o out.jsonl", 130)
    assert not run("resolve all.spacy -o out.jsonl --with-text").err
    assert [record["text"] for record in records("out.jsonl")] == list(TEXTS.values())


def test_a_killed_run_is_taken_up_again(run, docs):
    save("many.spacy", [*docs.values()] * 8)
    script = "import spacy_bayescoref.parsing as a; a.BATCH_CHARACTERS = 1; "
    script += "from spacy_bayescoref.cli import main; main()"
    command = "resolve many.spacy -o out/chains.jsonl"
    with subprocess.Popen([sys.executable, "-c", script, *command.split(), *PARSED]) as process:
        while process.poll() is None and not any(
            p.stat().st_size for p in Path().glob("out/*.part")
        ):
            time.sleep(0.005)
        process.kill()
    assert not Path("out/chains.jsonl").exists()
    assert "an earlier run had finished" in run(command).err
    assert list(outputs("out")) == ["chains.jsonl"]
    assert [record["id"] for record in records("out/chains.jsonl")] == list(TEXTS) * 8


def test_a_saved_corpus_is_not_shared_or_misread(run):
    run("corpus all.spacy -o out")
    with open_database(Path("out/corpus.db")):
        assert "another run is using" in run("corpus all.spacy -o out", 1).err
    with closing(sqlite3.connect("out/corpus.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "later release" in run("corpus all.spacy -o out", 1).err
    Path("out/corpus.db").write_text("These are my own notes, and no database at all.")
    assert "move the file away" in run("corpus all.spacy -o out", 1).err
    assert "--entities table.csv" in run("corpus all.spacy -o table.csv", 1).err


def test_a_file_past_max_length_keeps_its_offsets(run, nlp, monkeypatch):
    text = "Anna Berg left.\r\n\r\n" + "The rain fell on the roofs.\r\n\r\n" * 8 + "Anna Berg came."
    Path("long.txt").write_bytes(text.encode())
    monkeypatch.setattr(spacy, "load", lambda _: nlp)
    monkeypatch.setattr(nlp, "max_length", 100)
    [record] = map(json.loads, run("resolve long.txt -f jsonl").out.splitlines())
    spans = [(m["start"], m["end"]) for m in record["chains"][0]["mentions"]]
    assert spans == [(0, 9), (len(text) - 15, len(text) - 6)]


def test_one_process_two_and_a_cluster_with_a_killed_worker_write_the_same(run, docs, monkeypatch):
    distributed = pytest.importorskip("distributed")
    save("many.spacy", [Doc.from_docs([*docs.values()] * 10, exclude=["user_data"])] * 4)

    class DieOnce(distributed.WorkerPlugin):
        fuse = Path("fuse").absolute()

        def transition(self, key, start, finish, **_):
            import os

            if finish == "executing" and self.fuse.exists():
                self.fuse.unlink()
                os._exit(1)

    def run_all(name, option):
        monkeypatch.setattr(parsing, "BATCH_CHARACTERS", 1)
        run(f"resolve all.spacy -o {name}/page.html {option}")
        run(f"corpus all.spacy -o {name} -f docbin {option}")
        monkeypatch.setattr(parsing, "BATCH_CHARACTERS", 4000)
        run(f"fit many.spacy -o {name} --model dp -q {option}")
        return outputs(name)

    alone = run_all("one", "")
    assert run_all("two", "--jobs 2") == alone
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        DieOnce.fuse.touch()
        client.register_plugin(DieOnce())
        assert run_all("cluster", f"--scheduler {cluster.scheduler_address}") == alone
    assert not DieOnce.fuse.exists()


def test_an_unreachable_scheduler_is_a_clear_error(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("spacy_bayescoref.workers.CONNECTION_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        [line] = run(f"resolve all.spacy -o out --scheduler {address}", 1).err.splitlines()
    assert f"no Dask scheduler answers at {address}" in line
    assert not Path("out").exists()
