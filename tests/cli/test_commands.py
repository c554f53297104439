import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_bayescoref.cli import main
from spacy_bayescoref.formats import read_documents

TEXT = "Anna Berg said that she would come.\n\nTom Ward lost his keys.\n"
CHAINS = [["Anna Berg", "she"], ["Tom Ward", "his"]]
GOLD = """=== one
[Anna Berg]1 said that [she]1 would come.
=== two
[Tom Ward]1 lost [[his]1 keys]2.
"""
COMMAND = [sys.executable, "-m", "spacy_bayescoref"]


@pytest.fixture(scope="module")
def parser():
    """A copy of its own, since the commands add components to it."""
    return spacy.load("en_core_web_sm")


@pytest.fixture
def run(parser, tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds a.txt. The spaCy pipeline is loaded only once."""
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_bytes(TEXT.encode())
    load, names = spacy.load, parser.component_names
    monkeypatch.setattr(
        spacy, "load", lambda name: parser if name == "en_core_web_sm" else load(name)
    )

    def run(command, stdin="", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            returned = main(command.split())
        finally:
            for name in set(parser.component_names) - set(names):
                parser.remove_pipe(name)
        captured = capsys.readouterr()
        assert returned == status, captured.err
        return captured

    return run


def listing(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def chains(record):
    return [[mention["text"] for mention in chain["mentions"]] for chain in record["chains"]]


def test_text_from_a_pipe(run):
    first, second = run("resolve", stdin=TEXT).out.splitlines()
    assert first.startswith("Anna Berg: Anna Berg (1.00) | she (")
    assert second.startswith("Tom Ward: ")


@pytest.mark.parametrize("text", ["", " \n", "Hello"])
def test_too_little_text_gives_no_chains(run, text):
    assert run("resolve", stdin=text).out == "(no chains)\n"
    assert records(run("resolve -f jsonl", stdin=text).out) == [{"id": "stdin", "chains": []}]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_line_ends_are_kept_and_change_no_chain(run, encoding, end):
    text = TEXT.replace("would come", "would\ncome")
    Path("a.txt").write_bytes(text.encode())
    Path("b.txt").write_bytes(text.replace("\n", end).encode(encoding))
    plain, other = records(run("resolve a.txt b.txt -f jsonl --with-text").out)
    assert chains(plain) == chains(other) == CHAINS
    assert other["resolved"] == plain["resolved"].replace("\n", end)
    for ours, theirs in zip(plain["chains"], other["chains"], strict=True):
        assert [m["prob"] for m in ours["mentions"]] == [m["prob"] for m in theirs["mentions"]]
        for mention in theirs["mentions"]:
            assert text.replace("\n", end)[mention["start"] : mention["end"]] == mention["text"]


def test_resolved_adds_nothing_to_the_text(run):
    output = run("resolve -f resolved", stdin="Tom Ward lost his keys.").out
    assert output == "Tom Ward lost Tom Ward's keys."


@pytest.mark.parametrize("name", ["out.conll", "out.conllu", "out.spacy", "out.jsonl"])
def test_each_format_reads_back_and_resolves_again(run, name):
    Path("b.txt").write_text(TEXT)
    run(f"resolve a.txt b.txt --with-text -o {name}")
    documents = list(read_documents([name], gold=True))
    assert [document.id for document in documents] == ["a.txt", "b.txt"]
    for document in documents:
        found = [[document.text[a:b] for a, b in c] for c in document.chains if len(c) > 1]
        assert found == CHAINS
    assert [chains(record) for record in records(run(f"resolve {name} -f jsonl").out)] == [
        CHAINS
    ] * 2


def test_conll_keeps_the_words_and_columns_of_its_input(run):
    words = ["Anna", "Berg", "said", "she", "is", "well-known", "/."]

    def table(cells):
        rows = [f"d\t0\t{i}\t{words[i]}\tSpeaker#1\t{cell}\n" for i, cell in enumerate(cells)]
        return f"#begin document (d); part 003\n{''.join(rows)}\n#end document\n"

    Path("a.conll").write_text(table(["-", "-", "(7)", "-", "-", "(7)", "-"]))
    assert run("resolve a.conll -f conll").out == table(["(1", "1)", "-", "(1)", "-", "-", "-"])


def test_corefud_keeps_all_but_the_coreference_of_its_input(run):
    def table(fields, miscs):
        forms = ["1\tAnna", "2\tsaid", "3-4\tshe'd", "3\tshe", "4\t'd", "5\tcome"]
        rows = [form + "\t_" * 7 + f"\t{misc}\n" for form, misc in zip(forms, miscs, strict=True)]
        return f"# newdoc id = d\n# global.Entity = {fields}\n# sent_id = s1\n{''.join(rows)}\n"

    Path("a.conllu").write_text(table("GRP", ["A=b", "Entity=(1)", "_", "_", "_", "Bridge=1<2"]))
    entity = "Entity=(d1.e1-person-1)"
    expected = table("eid-etype-head-other", [f"{entity}|A=b", "_", "_", entity, "_", "_"])
    assert run("resolve a.conllu -f conllu").out == expected


def test_a_docbin_keeps_its_own_annotations_and_loses_its_old_chains(run, parser):
    doc = parser(TEXT)
    doc.spans["mine"] = [spacy.tokens.Span(doc, 2, 3, label="SAYING")]
    doc.spans["coref_clusters_9"] = [doc[2:3], doc[6:7]]
    doc.user_data["year"] = 2024
    DocBin(docs=[doc], store_user_data=True).to_disk("a.spacy")
    run("resolve a.spacy -o b.spacy")
    (doc,) = DocBin().from_disk("b.spacy").get_docs(spacy.blank("en").vocab)
    assert [[mention.text for mention in chain] for chain in doc._.coref_chains] == CHAINS
    assert (doc.spans["mine"][0].label_, doc.user_data["year"]) == ("SAYING", 2024)


def test_a_formula_stays_text_in_a_csv(run):
    Path("a.csv").write_text("id;Body\n=1+1;Tom Ward lost his keys.\n")
    rows = list(csv.DictReader(io.StringIO(run("resolve a.csv --text-column body -f csv").out)))
    assert [(row["id"], row["text"]) for row in rows] == [("'=1+1", "Tom Ward"), ("'=1+1", "his")]


def test_a_folder_gets_one_file_a_document_and_none_escapes(run):
    ids = ["../../x", "X", "x-2"]
    Path("a.jsonl").write_text("".join(json.dumps({"id": i, "text": TEXT}) + "\n" for i in ids))
    run("resolve . -f html -o out/")
    assert listing("out") == ["X-2.html", "a.html", "x-2-2.html", "x.html"]


def test_a_bad_record_is_named_and_the_rest_are_finished(run):
    Path("b.jsonl").write_text('{"text": "One"}\n{"text": \n{"text": "Three"}\n')
    Path("c.txt").write_bytes(bytes(range(256)))
    result = run("resolve c.txt b.jsonl a.txt -f jsonl", status=1)
    assert [record["id"] for record in records(result.out)] == ["b.jsonl:1", "b.jsonl:3", "a.txt"]
    binary, broken = result.err.splitlines()
    assert "c.txt: a binary file" in binary
    assert "b.jsonl: line 2: not JSON" in broken


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("resolve a.txt -o a.txt", "a.txt is both input and output"),
        ("resolve a.txt -o link.txt", "a.txt is both input and output"),
        ("resolve a.txt -f resolved -o .", "a.txt is both input and output"),
        ("convert a.txt -o a.txt", "a.txt is both input and output"),
        ("resolve a.txt -o a.txt/b", "cannot write in"),
        ("resolve nothing.txt -o old", "nothing.txt: no such file"),
        ("resolve a.txt --input-format csv -f html -o old", "no column is named 'text'"),
        ("resolve a.txt --pipeline nothing -o old", "spacy download nothing"),
        ("resolve a.txt --pipeline blank:en -o old", "parser"),
        ("resolve a.txt --pipeline blank:en --lang zh", "leave out --lang"),
        ("resolve a.txt --model nothing -o old", "nothing"),
        ("resolve a.txt --encoding nothing", "unknown encoding"),
        ("resolve a.txt -f html --kb-url javascript:{} -o old", "no link pattern"),
        ("convert a.txt -o old", "a.txt marks no mention"),
        ("evaluate a.txt", "a.txt marks no mention"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, command, message):
    Path("link.txt").symlink_to("a.txt")
    Path("old").write_text("old")
    result = run(command, status=1)
    (line,) = result.err.splitlines()
    assert message in line
    assert result.out == ""
    assert listing(".") == ["a.txt", "link.txt", "old"]
    assert (Path("a.txt").read_text(), Path("old").read_text()) == (TEXT, "old")


def test_a_text_in_another_language_is_not_passed_off_as_having_no_chains(run):
    Path("b.txt").write_text("张三说他明天会来。", encoding="utf-8")
    result = run("resolve a.txt b.txt -f jsonl", status=1)
    assert [record["id"] for record in records(result.out)] == ["a.txt"]
    assert "b.txt is not in the first document's language" in result.err
    assert len(records(run("resolve a.txt b.txt -f jsonl --lang en").out)) == 2


def test_the_first_text_chooses_the_pipeline(run):
    run("convert - -o gold.spacy", stdin="[张三]1说[他]1明天会来。")
    (doc,) = DocBin().from_disk("gold.spacy").get_docs(spacy.blank("zh").vocab)
    assert doc.spans["coref_clusters_1"][1].root.tag_ == "PN"


def test_a_private_output_stays_private(run):
    Path("out").touch(0o600)
    run("resolve a.txt -o out")
    assert Path("out").stat().st_mode & 0o777 == 0o600


def test_convert_stores_the_parse_and_the_gold(run):
    run("convert - --coverage entities -o gold.spacy", stdin=GOLD)
    _, doc = DocBin().from_disk("gold.spacy").get_docs(spacy.blank("en").vocab)
    assert doc.has_annotation("DEP")
    assert doc.user_data["id"] == "two"
    assert doc.spans["coref_mentions"].attrs["coverage"] == "entities"
    assert {key: [span.text for span in group] for key, group in doc.spans.items()} == {
        "coref_clusters_1": ["Tom Ward", "his"],
        "coref_mentions": ["Tom Ward", "his keys", "his"],
    }


@pytest.mark.parametrize("options", ["", "--reuse-parse", "--given-mentions --match head"])
def test_evaluate_sees_no_gold_chain(run, options):
    run("convert - -o gold.spacy", stdin=GOLD + "=== odd\n[Dogs]1 hate [rain]1.")
    summary = json.loads(run(f"evaluate gold.spacy --json --samples 50 {options}").out)
    muc = summary["scores"]["muc"]
    assert (muc["precision"], muc["recall"]) == pytest.approx((1, 2 / 3))
    assert muc["interval"][0] < muc["f1"] < muc["interval"][1]
    assert summary["errors"]["pronoun"]["right"] == 2


def test_evaluate_compares_two_models(run):
    output = run("evaluate - --baseline rules --samples 20", stdin=GOLD).out
    assert "CoNLL 100.0 100.0 100.0 100.0 to 100.0 +0.0 0.0 to 0.0" in " ".join(output.split())


def test_a_saved_pipeline_with_the_component_is_used_as_it_is(run, parser):
    parser.add_pipe("bayescoref", name="coref", config={"spans_prefix": "mine"})
    parser.to_disk("saved")
    parser.remove_pipe("coref")
    output = run("evaluate - --pipeline saved --seed 3 --samples 0 --json", stdin=GOLD).out
    assert json.loads(output)["scores"]["conll"]["f1"] == 1


@pytest.mark.parametrize("option", ["--seed 3", "--model rules"])
def test_a_saved_pipeline_keeps_its_names_and_needs_no_model_folder(run, parser, option):
    parser.create_pipe("bayescoref").to_disk("model")
    coref = parser.add_pipe("bayescoref", config={"model": "model"})
    coref.add_names([{"name": "Anna Berg", "aliases": ["Tom Ward"]}])
    parser.to_disk("saved")
    parser.remove_pipe("bayescoref")
    Path("model").rename("gone")
    [record] = records(run(f"resolve a.txt -f jsonl --pipeline saved {option}").out)
    assert {"Anna Berg", "Tom Ward"} <= set(chains(record)[0])


@pytest.mark.parametrize("command", ["resolve", "convert", "evaluate"])
def test_help_has_examples(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"bayescoref {command} " in capsys.readouterr().out.partition("examples:")[2]


def test_a_closed_pipe_is_quiet():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "resolve"], **pipes) as process:
        process.stdout.close()
        assert process.communicate(TEXT.encode())[1] == b""
    assert process.returncode == 141


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_an_interrupt_is_quiet_and_leaves_no_file(tmp_path):
    os.mkfifo(tmp_path / "in")
    with subprocess.Popen(
        [*COMMAND, "resolve", "in", "-o", "out"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with (tmp_path / "in").open("w"):  # This waits until the command has opened its input.
            process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert (process.returncode, listing(tmp_path)) == (130, ["in"])
