import pickle
import subprocess
import sys

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_bayescoref import BayescorefError, build_graph, render, repair_spans
from spacy_bayescoref.extraction.scoring import Extraction, carb_scores


def shown(doc):
    return [repr(triple)[1:-1] for triple in doc._.triples]


WORDINGS = """
Bill Gates gave up the post. = Bill Gates; gave up; the post
Marie Curie was born in Warsaw. = Marie Curie; born in; Warsaw; place: Warsaw
The bill was signed by Obama on Monday. = The bill; signed by; Obama; time: Monday
Anna Berg is the mayor of Leeds. = Anna Berg; is; the mayor of Leeds | Anna Berg; mayor of; Leeds
Anna is married to Tom. = Anna; married to; Tom
Anna met Tom in Paris in 2019. = Anna; met; Tom; time: 2019; place: Paris
Anna gave Tom a book. = Anna; gave; a book | Anna; gave a book to; Tom
Anna's brother lives in Paris. = Anna; has; brother | Anna's brother; lives in; Paris; place: Paris
Anna and Tom founded Acme. = Anna; founded; Acme | Tom; founded; Acme
Anna or Tom founded Acme. = Anna or Tom; founded; Acme
Anna and Tom met in 2019. = Anna and Tom; met in; 2019; time: 2019
Anna wrote and directed the film. = Anna; wrote; the film | Anna; directed; the film
Anna smiled and took the key. = Anna; smiled | Anna; took; the key
Obama managed to sign the bill. = Obama; managed to sign; the bill
Anna not only wrote the book but also printed it. = Anna; wrote; the book | Anna; printed; it
The flight was cancelled due to fog. = The flight; cancelled due to; fog
"""
AMONG = """
Anna Berg, the mayor of Leeds, resigned on Tuesday. = Anna Berg; mayor of; Leeds
Anna's brother, Tom, lives in Paris. = Tom; brother of; Anna | Tom; lives in; Paris; place: Paris
Microsoft CEO Satya Nadella spoke in Berlin. = Satya Nadella; CEO of; Microsoft
Marie Curie, who won two prizes, discovered radium. = Marie Curie; won; two prizes
The bill that Obama signed yesterday is popular. = Obama; signed; The bill; time: yesterday
Anna, whose father founded Acme, gave Tom a book. = Anna's father; founded; Acme
Anna persuaded Tom to sell the house. = Tom; sell; the house; intended
Anna promised Tom to sell the house. = Anna; sell; the house; intended
He was born on May 26, 1953 in Leeds. = He; born in; Leeds; time: May 26, 1953; place: Leeds
They flew to Istanbul, Turkey. = Istanbul; in; Turkey
"""


def cases(table):
    return [tuple(line.split(" = ")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(("text", "triples"), cases(WORDINGS))
def test_a_wording_gives_just_these_triples(read, text, triples):
    assert shown(read(text)) == triples.split(" | ")


@pytest.mark.parametrize(("text", "triples"), cases(AMONG))
def test_a_wording_gives_these_triples_among_others(read, text, triples):
    assert set(triples.split(" | ")) <= set(shown(read(text)))


STANCES = """
Google bought Nokia. = fact
Anna knows that Google bought Nokia. = fact
Google failed to buy Motorola and bought Nokia instead. = fact
Anna did not know that. Google bought Nokia. = fact
Google did not buy Nokia. = negated
Google never bought Nokia. = negated
Neither Google nor Apple bought Nokia. = negated
No company bought Nokia. = negated
Google refused to buy Nokia. = negated
Google left without buying Nokia. = negated
If Google buys Nokia, prices rise. = conditional
Google buys Nokia if prices fall. = conditional
Had Google bought Nokia, prices would have risen. = conditional
Google may buy Nokia. = possible
Google is unlikely to buy Nokia. = possible
Google will buy Nokia. = future
Google is going to buy Nokia. = future
Google plans to buy Nokia. = intended
Did Google buy Nokia? = questioned
Google denied that it bought Nokia. = reported
Anna said that Google bought Nokia. = reported
Google, analysts say, bought Nokia. = reported
Google bought Nokia, according to Reuters. = reported
Google allegedly bought Nokia. = reported
Google is said to have bought Nokia. = reported
It is false that Google bought Nokia. = reported
Rumours that Google bought Nokia spread quickly. = reported
"Google bought Nokia. We are glad," Anna said. = reported
"""


@pytest.mark.parametrize(("text", "status"), cases(STANCES))
def test_only_what_the_text_vouches_for_is_a_fact(read, text, status):
    doc = read(text)
    triples = [t for t in doc._.triples if t.object and t.object.name == "Nokia"]
    frames = [frame for frame in doc._.frames if frame.slots["bought"].name == "Nokia"]
    assert triples and frames
    for claim in triples + frames:
        assert claim.negated == (status == "negated")
        assert claim.modality == (None if status in ("fact", "negated") else status)
        assert claim.asserted == (status in ("fact", "negated"))
        assert claim.is_fact == (status == "fact")


def test_a_condition_leaves_an_apposition_true(read):
    doc = read("If Anna Berg, the mayor of Leeds, resigns, Tom wins.")
    assert {t.relation for t in doc._.triples if t.is_fact} == {"is", "mayor of"}


def test_arguments_are_resolved_and_their_doubt_is_in_the_probability(read):
    sure = read("[Anna Berg]1 bought [the Old Mill]2. [She]1 sold [it]2 in 2019.")._.triples[-1]
    doc = read("[Anna Berg]1 bought [the Old Mill]2. [She]1:0.8 sold [it]2:0.5 in 2019.")
    triple = doc._.triples[-1]
    assert (triple.subject.name, triple.object.name) == ("Anna Berg", "the Old Mill")
    assert (triple.subject.span.text, triple.object.span.text) == ("She", "it")
    assert doc.text[triple.span.start_char : triple.span.end_char] == "She sold it in 2019"
    assert triple.prob == pytest.approx(sure.prob * 0.8 * 0.5)


def test_a_name_leaves_a_doubtful_chain_with_another_name(read):
    text = "[Anna Berg]1 spoke. [Berg]1:0.6 left. [Tom Ward]1:0.6 stayed."
    assert [t.subject.name for t in read(text)._.triples] == ["Anna Berg"] * 2 + ["Tom Ward"]


def test_one_of_a_pair_is_not_named_after_the_pair(read):
    assert shown(read("[Anna and Tom]1 met. [Anna]1 left."))[-1] == "Anna; left"


def test_a_passage_in_another_script_gives_no_triples(read):
    assert shown(read("जो mask था, वह हम लोग अपना घर में ही बनाया, और दूसरा जो था।")) == []


def test_a_description_is_not_resolved_to_its_own_subject(read):
    assert shown(read("[Anna Berg]1 is [a doctor]1.")) == ["Anna Berg; is; a doctor"]


def test_a_pronoun_inside_an_argument_is_spelled_out(read):
    assert "Anna Berg; sold; Anna Berg's car" in shown(read("[Anna Berg]1 sold [her]1 car."))


def test_a_headline_is_not_run_into_the_first_sentence(read):
    doc = read("Mill closes\n\nAnna Berg sold the mill.")
    assert not any("\n" in triple.span.text for triple in doc._.triples)
    assert "Anna Berg; sold; the mill" in shown(doc)


STORY = "[Anna Berg]1 bought Nokia yesterday. [She]1:0.8 did not sell the mill to Tom."


def everything(doc):
    return [(repr(c), c.prob, c.span.text) for c in doc._.triples + doc._.frames]


def test_triples_outlive_saving_joining_and_retokenizing(read, parser):
    doc = read(STORY, date="2009-04-24")
    expected = everything(doc)
    assert "date='2009-04-23'" in expected[-1][0]
    [saved] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert everything(saved) == expected
    assert everything(Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes())) == expected
    assert everything(Doc.from_docs([read("Hello."), doc], exclude=["user_data"])) == expected
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert everything(doc) == expected
    assert everything(repair_spans(doc)) == expected


def test_a_name_that_is_written_out_carries_no_doubt(read):
    plain = read("Anna Berg sang. Anna Berg sold Acme.")._.triples[-1].prob
    assert read("[Anna Berg]1 sang. [Anna Berg]1:0.5 sold Acme.")._.triples[-1].prob == plain
    assert read("[Anna Berg]1 sang. [Berg]1:0.5 sold Acme.")._.triples[-1].prob == plain / 2


def test_links_outlive_retokenizing(read):
    doc = read("Anna Marie Berg visited Bergen.")
    doc.spans["entity_links"] = [doc.char_span(24, 30, kb_id="Bergen")]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert [triple.object.kb_id for triple in doc._.triples] == ["Bergen"]
    assert "wiki/Bergen" in render(doc)


def test_a_saved_component_holds_its_templates(make_extractor, read, examples, tmp_path):
    file = tmp_path / "frames.yml"
    file.write_bytes((examples / "frames.yml").read_bytes())
    nlp = spacy.blank("en")
    component = nlp.add_pipe("bayescoref_triples", config={"templates": str(file)})
    nlp.to_disk(tmp_path / "saved")
    file.unlink()
    doc = read(STORY)
    restored = make_extractor().get_pipe("bayescoref_triples").from_bytes(component.to_bytes())
    for copy in (
        spacy.load(tmp_path / "saved").get_pipe("bayescoref_triples"),
        pickle.loads(pickle.dumps(component)),
        restored,
    ):
        [again] = copy.pipe([Doc(copy.vocab).from_bytes(doc.to_bytes())])
        assert len(again._.frames) == 1 and everything(again) == everything(doc)


def test_bad_set_up_is_named(make_extractor, read):
    with pytest.raises(BayescorefError, match="English only"):
        spacy.blank("de").add_pipe("bayescoref_triples")
    with pytest.raises(BayescorefError, match="dependency parse"):
        make_extractor()("Anna left.")
    with pytest.raises(BayescorefError, match="write it as 2009-04-24"):
        read("Anna left.", date="01/02/2009")
    assert read("")._.triples == []


def test_open_triples_need_no_optional_library():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['dateparser', 'rdflib', 'networkx']));"
        "import spacy; nlp = spacy.load('en_core_web_sm'); nlp.add_pipe('bayescoref_triples');"
        "[triple] = nlp('Anna sold the mill in 2019.')._.triples; print(triple); triple.time.date"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout == "(Anna; sold; the mill; time: 2019)\n"
    assert "pip install 'spacy-bayescoref[graph]'" in ran.stderr


WORDS = "Anna Berg whose who that , ( \" \n\n ? and or not if of in by to 's it is said 2019 Leeds"
TAGS = ["NNP", "NN", "NNS", "VBD", "VBN", "VB", "IN", "TO", "PRP", "WP", "JJ", "POS", ",", "``"]
DEPS = (
    "nsubj nsubjpass dobj attr acomp prep pobj pcomp agent dative conj cc appos poss relcl acl "
    "advcl ccomp xcomp neg aux auxpass mark compound npadvmod advmod expl punct"
)


@given(st.data())
def test_any_parse_gives_well_formed_triples(make_extractor, parser, data):
    size = data.draw(st.integers(1, 25))

    def column(values):
        return data.draw(st.lists(st.sampled_from(values), min_size=size, max_size=size))

    heads = [0] * size

    def attach(start, end, parent):
        while start < end:
            stop = end if parent is None else data.draw(st.integers(start + 1, end))
            head = data.draw(st.integers(start, stop - 1))
            heads[head] = head if parent is None else parent
            attach(start, head, head)
            attach(head + 1, stop, head)
            start = stop

    attach(0, size, None)
    words, tags, deps = column(WORDS.split(" ")), column(TAGS), column(DEPS.split())
    ents = column(["O", "O", "B-PERSON", "B-GPE", "B-DATE"])
    doc = Doc(parser.vocab, words, tags=tags, lemmas=words, heads=heads, deps=deps, ents=ents)
    for triple in make_extractor()(doc)._.triples:
        assert len(triple.subject.span) and 0 < triple.prob <= 1 and repr(triple)
        assert triple.object is None or len(triple.object.span)


def parsed(vocab, rows):
    """From "word tag dep head" for each token, with a bar between them."""
    words, tags, deps, heads = zip(*(row.split(" ") for row in rows.split("|")), strict=True)
    return Doc(vocab, list(words), tags=tags, deps=deps, heads=list(map(int, heads)))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "His PRP$ poss 1|dog NN nsubj 5|that WDT nsubj 3|barks VBZ relcl 1"
            "|may MD aux 5|bite VB ROOT 5",
            "His dog; barks",
        ),
        (
            "Co NN dep 2|- HYPH compound 2|authors NNS nsubj 3|left VBD ROOT 3",
            "Co - authors; left",
        ),
        (
            "Anna NNP nsubj 1|wins VBZ ROOT 1|unless IN prep 1",
            "Anna; wins; conditional",
        ),
        (
            '" NFP punct 2|Anna NNP nsubj 2|scored VBD ROOT 2|9 CD dobj 2',
            "Anna; scored; 9; reported",
        ),
    ],
)
def test_the_first_and_the_last_token_are_read_like_any_other(
    parser, make_extractor, rows, expected
):
    doc, stop = parsed(parser.vocab, rows), parsed(parser.vocab, ". . ROOT 0")
    for text in (doc, Doc.from_docs([stop, doc, stop])):
        assert expected in shown(make_extractor()(text))


def test_white_space_is_no_verb_whatever_its_tag(parser, make_extractor):
    doc = make_extractor()(parsed(parser.vocab, "\n\n VBN ROOT 0|Anna NNP nsubjpass 0"))
    assert build_graph(doc).edges == []


def test_a_long_list_stays_one_argument(parser, make_extractor):
    size = 3000
    words, deps = (
        ["Anna", "saw", *["Tom"] * size],
        ["nsubj", "ROOT", "dobj"] + ["conj"] * (size - 1),
    )
    tags, heads = ["NNP", "VBD", *["NNP"] * size], [1, 1, *range(1, size + 1)]
    [triple] = make_extractor()(
        Doc(parser.vocab, words, tags=tags, heads=heads, deps=deps)
    )._.triples
    assert len(triple.object.span) == size


def test_carb_matches_precision_one_to_one_and_recall_many_to_one():
    gold = [Extraction("Ann", "was born in", "Leeds"), Extraction("Ann", "was born", "in 1990")]
    found = [Extraction("Ann", "born in", "Leeds 1990"), Extraction("Ann", "died", "young")]
    scores = carb_scores([(gold, found)])
    assert scores["triples_p"] == pytest.approx((4 / 5 + 0) / 2)
    assert scores["triples_r"] == pytest.approx((4 / 5 + 3 / 5) / 2)
    speech = [Extraction("Ann", "said", "it rains")], [Extraction("it rains", "said", "Ann")]
    assert carb_scores([speech])["triples_f"] == 1


def test_the_registered_scorer(read, make_extractor):
    component = make_extractor().get_pipe("bayescoref_triples")
    found, gold = read("Anna sold the mill. Tom left."), read("Anna sold the mill. Tom left.")
    found.spans["triples"] = list(found.spans["triples"])[:4]
    scores = component.score([Example(found, gold)])
    assert (scores["triples_p"], scores["triples_r"]) == (1, 0.5)
