import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bayescoref.errors import BayescorefError
from spacy_bayescoref.formats import parse_markup, read_documents, sources
from spacy_bayescoref.formats.brackets import BracketReader, bracket_cells
from spacy_bayescoref.formats.detokenize import detokenize
from spacy_bayescoref.formats.tarballs import read_tarball

quick = settings(max_examples=150)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents([name], **options))

    return read


def chains(document):
    return [[document.text[start:end] for start, end in chain] for chain in document.chains]


def conllu(*rows):
    """Rows of 'id form misc'; other lines stand as they are."""
    return "".join(
        "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format(*row.split())
        if row[:1].isdigit()
        else f"{row}\n"
        for row in rows
    )


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("I ca n't , she said ( twice ) .", "I can't, she said (twice)."),
        ('" Go , " he said , " now ! "', '"Go," he said, "now!"'),
        ('Stay . " | " No . "', 'Stay." "No."'),
        ("`` Hi '' -LRB- $ 5 -RRB- /.", '"Hi" ($5).'),
        ("the boys ' ' grand ' hats an ' coats", "the boys' 'grand' hats an' coats"),
        ("“ Jo ’s well - known _ Emma _ ”", "“Jo’s well-known _Emma_”"),
        ("张三 说 ， 他 用 Linux 。", "张三说，他用Linux。"),
    ],
)
def test_words_become_natural_text(words, text):
    assert detokenize([sentence.split() for sentence in words.split("|")])[0] == text


@pytest.mark.parametrize(
    "rows",
    [
        ["Her (1(2*)", "cat 1)", "bit -", "her (2)", ". -"],
        ["0\tHer\t(a-1(b-2)", "1\tcat\ta-1)", "2\t\t_", "3\tbit\t_", "4\ther\t(b-2)", "5\t.\t_"],
        ["d 0 0 Her (1|(2)", "d 0 1 cat 1)", "d 0 2 bit -", "d 0 3 her (2)", "d 0 4 . -"],
        [f"d\t0\t0\t{w}\t_\t_\t{c}" for w, c in [("Her", "(1|(2)"), ("cat", "1)"), ("bit", "")]]
        + ["d\t0\t3\ther\t_\t_\t(2)\t", "d\t0\t4\t.\t_\t_\t"],
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_conll_in_each_of_its_layouts(read, rows, line_end):
    lines = ["#begin document (d); part 000", *rows, "", "#end document", ""]
    (document,) = read("a.v4_gold_conll", line_end.join(lines))
    assert (document.id, document.text) == ("d", "Her cat bit her.")
    assert chains(document) == [["Her cat"], ["Her", "her"]]


def test_conll_documents_are_told_apart(read):
    headers = ["#begin document (d); part 0", "#begin document (d); part 001", "# begin document "]
    documents = read("a.conll", "".join(f"{h}\n#\t-\n1\t(1)\n#end document\n" for h in headers))
    assert [(d.id, d.text) for d in documents] == [("d", "#1"), ("d:1", "#1"), ("a.conll:3", "#1")]


@pytest.mark.parametrize("name", ["a.conllu", "a.conll"])
def test_corefud_keeps_the_spacing_of_tokens(read, name):
    text = conllu(
        *["# newdoc id = one", "# global.Entity = etype-eid"],
        *["1-2 Jo's _", "1 Jo Entity=(thing-e2(person-e1)", "2 's _"],
        *["3 cat Entity=e2)|SpaceAfter=No", "3.1 it Entity=(thing-e2)", "4 . SpaceAfter=No", ""],
        *["1-2 Dela _", "1 De _", "2 ela Bridge=e2<e1|Entity=(person-e1)", ""],
        *["# newdoc id = two", "1 a Entity=(x-e3[1/2])", "2 b _", "3 c Entity=(x-e3[2/2])"],
    )
    one, two = read(name, text)
    assert (one.id, one.text) == ("one", "Jo's cat. Dela")
    assert chains(one) == [["Jo's cat"], ["Jo", "Dela"]]
    assert chains(two) == [["a b c"]]


@quick
@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 3))), st.sampled_from(["", "|"]))
def test_brackets_read_back(spans, separator):
    mentions = [(first, first + length, str(n), "") for n, (first, length) in enumerate(spans)]
    reader = BracketReader()
    for index, cell in enumerate(bracket_cells(mentions, 10)):
        reader.add(separator.join(cell), index, index + 1, 0)
    assert sorted(reader.chains()) == sorted([(first, last + 1)] for first, last, *_ in mentions)


def test_markup_nests_and_leaves_other_brackets():
    text, found = parse_markup(r"[Anna]1 saw [[her]1 cat [sic]]2 in \[a\]1 [box]3\7.")
    assert text == "Anna saw her cat [sic] in [a]1 box7."
    assert found == [[(0, 4), (9, 12)], [(9, 22)], [(31, 34)]]


@quick
@given(st.text().filter(lambda text: "\\" not in text and "]" not in text))
def test_text_without_marks_is_unchanged(text):
    assert parse_markup(text) == (text, [])


def test_markup_documents(read):
    one, two = read("a.txt", "=== one\r\n[A]1 [b]1\r\n\r\n=== two\r\nNothing.\r\n", gold=True)
    assert (one.id, one.text, chains(one)) == ("one", "A b", [["A", "b"]])
    assert (two.id, two.text, two.chains) == ("two", "Nothing.", [])


def test_jsonl_in_both_forms(read):
    mentions = [{"start": 0, "end": 2}, {"start": 3, "end": 4}]
    records = [
        {"id": 7, "text": "张三\u2028他", "chains": [{"mentions": mentions}]},
        {"text": "张三\u2028他", "clusters": [[[0, 2, "name"], [3, 4, "pronoun"]]]},
    ]
    content = "\n\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    documents = read("a.JSONL.gz", gzip.compress(content.encode()), gold=True)
    assert [d.id for d in documents] == ["7", "a.JSONL.gz:3"]
    assert [chains(d) for d in documents] == [[["张三", "他"]]] * 2


GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\n"


def test_gap(read):
    (document,) = read("a.tsv", GAP + 'x\t"Al, Bo: he\the\t9\tAl\t1\tFALSE\tBo\t5\tTRUE\n')
    assert chains(document) == [["Bo", "he"], ["Al"]]
    assert (document.coverage, document.anaphor) == ("pairs", (9, 11))


@pytest.mark.parametrize(
    "content",
    [
        'id,text\na,"Hi, ""Jo""; go."\nb,=1+1\n',
        'Survey 2024\r\n\r\n ID ;TEXT;\r\na;"Hi, ""Jo""; go.";\r\n;;\r\nb;=1+1;\r\n',
        'sep=|\rtext|id\r"Hi, ""Jo""; go."|a\r=1+1|b',
        'id\tkind\tText\na\ttext\tHi, "Jo"; go.\nb\ttext\t=1+1\n',
    ],
)
def test_spreadsheets_as_people_save_them(read, content):
    assert [(d.id, d.text) for d in read("a.csv", content)] == [
        ("a", 'Hi, "Jo"; go.'),
        ("b", "=1+1"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,Date\na, 2009-04-24\nb,\n"),
        ("a.jsonl", '{"text": "a", "Date": "2009-04-24"}\n{"text": "b", "date": null}'),
    ],
)
def test_a_record_may_give_its_date(read, name, content):
    assert [document.date for document in read(name, content)] == ["2009-04-24", None]


def test_a_single_column_is_not_split(read):
    assert [d.text for d in read("a.csv", 'text\nHi, Jo\n"a\nb"\n')] == ["Hi, Jo", "a\nb"]


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Zoë’s café cost £5.\r\nShe paid.", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]),
        ("Anna said she’d come.", ["cp1252", "utf-8"]),
        ("I’m going to keep my hat on, and so is she.", ["cp1252", "gb18030"]),
        ("Merchants came to Łódź; markets grew.", ["utf-8"]),
        ("张三说他会来。", ["utf-8", "utf-16", "gb18030"]),
    ],
)
def test_encodings_give_the_same_text(read, text, encodings):
    assert {read("a.txt", text.encode(encoding))[0].text for encoding in encodings} == {text}


def test_another_encoding_can_be_named(read):
    assert read("a.txt", "Łódź".encode("cp1250"), encoding="cp1250")[0].text == "Łódź"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a binary file"),
        ("a.txt", b"%PDF-1.4\n1 0 obj", "a binary file"),
        ("a.txt.gz", b"plain", "Not a gzipped file"),
        ("a.spacy", b"plain", "not a DocBin"),
        ("a.txt", "=== one\n\nAnna\nleft]1", r"line 4: '\]1' closes no mention"),
        ("a.conll", "a (1\nb -\n", r"line 1: '\(1' is never closed"),
        ("a.conll", "a -\nb 1)\n", r"line 2: '1\)' closes no mention"),
        ("a.conll", "a -\nb\n", "line 2: a column is missing"),
        ("a.conll", "EU NNP B-NP B-ORG\n", "line 1: 'B-ORG' is not coreference"),
        ("a.conllu", "1\ta\t_\n", "line 1: CoNLL-U needs ten"),
        ("a.jsonl", '{"text": "a", "chains": []}\n{"text"', "line 2: not JSON"),
        ("a.jsonl", "[" * 100_000, "line 1: not JSON"),
        ("a.jsonl", '{"body": "a"}', "line 1: no field is named 'text'.*body"),
        ("a.jsonl", '{"text": "\\ud800"}', "line 1: half of a surrogate"),
        ("a.jsonl", '{"text": "a"}', "the document a.jsonl:1 has no annotation"),
        (
            "a.jsonl",
            '{"text": "a", "clusters": [[[0, 2]]]}',
            "line 1: the mention .* not in the text",
        ),
        ("a.jsonl", '{"text": "a", "clusters": [1]}', 'line 1: write "chains"'),
        ("a.csv", "id,body\n1,a\n", "no column is named 'text'.*id,body"),
        ("a.csv", "id,text\n1,a,b\n", "line 2: 3 cells under a header of 2"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: .*close the quoted cell"),
        ("a.tsv", GAP + "x\tAl he\the\t2\tAl\t0\tTRUE\tAl\t0\tFALSE\n", "line 2: 'he' is not at 2"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_file(read, name, content, message):
    with pytest.raises(BayescorefError, match=f"^{name}: {message}"):
        read(name, content, gold=True)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 100)
    with pytest.raises(BayescorefError, match="larger than"):
        read("a.txt.gz", gzip.compress(b"a" * 101))


def test_a_folder_is_read_in_order_and_says_what_it_left(tmp_path, caplog):
    for name in ["b.txt", "a/c.MD", ".git/d.txt", ".e.txt", "f.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert [d.text for d in read_documents([tmp_path])] == ["a/c.MD", "b.txt"]
    assert "f.png" in caplog.text


@pytest.mark.parametrize(
    ("path", "suffix", "expected"),
    [
        ("ontogum/ontogum-dev.tar.xz", ".conllu", (30, 3818, 857)),
        ("ontogum/ontogum-dev.tar.xz", ".conll", (30, 3818, 857)),
        ("gum/gum-dev.tar.xz", ".conllu", (30, 7897, 3940)),
        ("gum/gum-dev.tar.xz", ".conll", (30, 7897, 3940)),
        ("litbank/litbank-dev.tar.xz", ".conll", (10, 3053, 776)),
        ("fantasycoref/dev.english.v4_gold_conll.gz", None, (20, 5879, 549)),
        ("gicoref/gicoref-dev.conll.gz", None, (38, 1776, 298)),
    ],
)
def test_the_corpora_have_their_published_sizes(read, data, path, suffix, expected):
    path = data / "en" / path
    if suffix:
        files = read_tarball(path, suffix).values()
        documents = [document for file in files for document in read(f"a{suffix}", file)]
    else:
        documents = list(read_documents([path]))
    found = [chain for document in documents for chain in document.chains]
    assert (len(documents), sum(map(len, found)), len(found)) == expected
