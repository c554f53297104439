import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_bayescoref import BayescorefError, build_kb, constrain, resolve_corpus
from spacy_bayescoref.corpus import hdp

BERGS = [
    "Anna Berg, the chief executive of Halden Freight, opened a depot in Oslo. She praised it.",
    "Anna Berg announced record profits at Halden Freight Ltd. on Monday.",
    "The violinist Anna Berg played a Sibelius concerto with the orchestra in Helsinki last night.",
    "Critics praised Anna Berg for her recording of the Sibelius concerto.",
]


def resolved(nlp, texts):
    docs = list(nlp.pipe(texts))
    return docs, resolve_corpus(docs, nlp)


def entity(doc, text):
    mentions = (span for span in doc.spans["coref_mentions"] if text in span.text)
    return min(mentions, key=len)._.corpus_entity


def ids(doc):
    return [(span.text, span._.corpus_entity) for span in doc.spans["coref_mentions"]]


def test_namesakes_are_kept_apart_by_their_context(nlp):
    docs, entities = resolved(nlp, BERGS)
    bergs = [e for e in entities if e.name == "Anna Berg"]
    assert sorted(e.documents for e in bergs) == [(0, 1), (2, 3)]
    assert {(e.type, e.gender, e.named) for e in bergs} == {("PERSON", "female", True)}
    assert entity(docs[0], "Halden") == entity(docs[1], "Halden")


def test_a_very_short_text_is_no_bridge_between_namesakes(nlp):
    first = "Anna Berg, the head of Halden Freight, opened a depot in Oslo."
    _, entities = resolved(
        nlp, [first, "Anna Berg announced profits at Halden Freight.", *BERGS[2:]]
    )
    assert sorted(e.documents for e in entities if e.name == "Anna Berg") == [(0, 1), (2, 3)]


def test_every_mention_has_an_entity_of_the_table(nlp):
    docs, entities = resolved(nlp, [*BERGS, "", " ", BERGS[0]])
    found = [key for doc in docs for _, key in ids(doc)]
    assert {e.id: e.count for e in entities} == {key: found.count(key) for key in found}
    for chain in (chain for doc in docs for chain in doc._.coref_chains):
        assert {span._.corpus_entity for span in chain} == {chain.corpus_entity}
    assert docs[0][3:4]._.corpus_entity is None
    assert resolve_corpus([], nlp) == []


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("Angela Merkel visited the factory.", "Angela Merkel spoke.", ["Merkel", "Merkel"]),
        (
            "Floods closed many roads across Norway.",
            "A chess prodigy grew up in Norway.",
            ["Norway"] * 2,
        ),
        (
            "The International Monetary Fund cut its growth forecast.",
            "The IMF said that its growth forecast was too high.",
            ["Fund", "IMF"],
        ),
        (
            "A gunman robbed a jeweller in Leeds and fled on a motorcycle.",
            "Police in Leeds found the motorcycle on which the gunman fled.",
            ["gunman", "gunman"],
        ),
    ],
)
def test_these_are_one_entity(nlp, first, second, names):
    docs, _ = resolved(nlp, [first, second])
    assert entity(docs[0], names[0]) == entity(docs[1], names[1])


@pytest.mark.parametrize(
    ("frame", "first", "second"),
    [
        ("{} opened the bridge over the river.", "John Smith", "Peter Smith"),
        ("{} opened the bridge over the river.", "Mr. Dalton", "Mrs. Dalton"),
        ("{} opened the bridge over the river.", "George W. Bush", "George H. W. Bush"),
        (
            "She studied physics and law at {}.",
            "the University of Durham",
            "the University of Leeds",
        ),
        ("The mayor opened a school in {}.", "Springfield, Illinois", "Springfield, Ohio"),
        ("The strike at the port lasted for {}.", "five days", "eight days"),
        ("The courier lost {} near the depot.", "my parcel", "my new parcel"),
    ],
)
def test_these_are_two_even_in_one_story(nlp, frame, first, second):
    docs, _ = resolved(nlp, [frame.format(first), frame.format(second)])
    word = next(w for w in reversed(first.replace(",", "").split()) if w in second and len(w) > 3)
    assert None is not entity(docs[0], word) != entity(docs[1], word)


def test_common_nouns_of_unrelated_documents_stay_apart(nlp):
    docs, _ = resolved(nlp, ["The company sells cheap lorries.", "The company dances in a ballet."])
    assert entity(docs[0], "company") != entity(docs[1], "company")


@pytest.mark.parametrize("names", [("Bush", "Rice"), ("Hargrove", "Pemberton")])
def test_the_gender_learned_in_one_document_decides_a_pronoun_in_another(nlp, names):
    man, woman = names
    text = f"{woman} met the press. Later {man} said that she was pleased."

    def she(doc):
        return next(token for token in doc if token.text == "she")._.coref_chain

    assert she(resolved(nlp, [text])[0][0]).main.text == man
    docs, _ = resolved(nlp, [f"{man} said he would appoint {woman}.", text])
    assert (she(docs[1]).main.text, she(docs[1]).gender) == (woman, "female")
    assert she(docs[1]).corpus_entity == entity(docs[0], woman)
    assert [span.text for span in docs[0]._.coref_chains[0]] == [man, "he"]


def test_a_pronoun_that_changes_chains_takes_the_new_link(make_nlp, tmp_path):
    people = [{"id": name, "name": name, "type": "person"} for name in ("Bush", "Rice")]
    nlp = make_nlp()
    nlp.add_pipe("bayescoref_linker", config={"kb": str(build_kb(people, tmp_path / "kb").path)})
    first = nlp("Bush said he would appoint Rice.")
    doc = nlp("Rice met the press. Later Bush said that she was pleased.")
    assert doc.spans["entity_links"][-1].kb_id_ == "Bush"
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    resolve_corpus([first, doc], nlp)
    links = {span.text: span.kb_id_ for span in doc.spans["entity_links"]}
    assert links == {"Rice": "Rice", "Bush": "Bush", "she": "Rice"}


def test_a_pronoun_that_the_corpus_bears_out_becomes_surer(nlp):
    text = "Rice was greeted by the crowd. Bush said that she had done well."
    assert nlp(text)._.coref_resolved == text
    docs, _ = resolved(nlp, ["Bush said he would appoint Rice.", text])
    assert docs[1]._.coref_resolved == text.replace("she", "Rice")


@pytest.fixture(scope="module")
def stored(nlp):
    docs = nlp.pipe([*BERGS, "Bush said he would appoint Rice.", "Rice came. Bush said she won."])
    return [doc.to_bytes(exclude=["tensor"]) for doc in docs]


@settings(max_examples=4)
@given(order=st.permutations(range(6)))
def test_the_order_of_the_documents_changes_nothing(nlp, stored, order):
    def outcome(order):
        docs = {place: Doc(nlp.vocab).from_bytes(stored[place]) for place in order}
        names = [(e.id, e.name, e.count) for e in resolve_corpus(docs.values(), nlp)]
        return names, {place: (ids(doc), doc._.coref_resolved) for place, doc in docs.items()}

    assert outcome(order) == outcome(range(6))


def test_an_entity_is_joined_across_partitions(nlp, monkeypatch):
    monkeypatch.setattr(hdp, "PARTITION_DOCUMENTS", 1)
    monkeypatch.setattr(hdp, "PARTITION_NAMES", 1)
    texts = [
        "Floods hit Norway and Sweden.",
        "A chess prodigy left Norway.",
        "The elk roam in Sweden.",
    ]
    _, entities = resolved(nlp, texts)
    assert {e.name: e.documents for e in entities if e.named} == {
        "Norway": (0, 1),
        "Sweden": (0, 2),
    }


def test_entities_outlive_saving_and_retokenizing(nlp):
    docs, _ = resolved(nlp, BERGS[:2])
    [copy] = DocBin().from_bytes(DocBin(docs=docs[1:]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert ids(copy) == ids(docs[1])
    berg = entity(docs[1], "Berg")
    with docs[1].retokenize() as retokenizer:
        retokenizer.merge(docs[1][:2])
    assert docs[1][:1]._.corpus_entity == berg
    assert pickle.loads(pickle.dumps(copy))[:2]._.corpus_entity == berg


def test_links_join_names_that_share_nothing(nlp, tmp_path):
    records = [{"id": "twain", "name": "Mark Twain", "aliases": ["Samuel Clemens"]}]
    linker = spacy.blank("en", vocab=nlp.vocab)
    linker.add_pipe("bayescoref")
    linker.add_pipe(
        "bayescoref_linker", config={"kb": str(build_kb([records], tmp_path / "kb").path)}
    )
    texts = ["Mark Twain wrote many novels.", "Samuel Clemens piloted a steamboat."]
    docs, entities = resolved(linker, nlp.pipe(texts))
    assert [(e.kb_id, e.documents) for e in entities if e.named] == [("twain", (0, 1))]


def test_what_the_user_keeps_apart_stays_apart(nlp):
    doc = nlp("Anna Berg opened the depot in Oslo. Later Anna Berg closed the depot in Oslo.")
    doc = nlp.get_pipe("bayescoref")(constrain(doc, different=[(doc[:2], doc[9:11])]))
    resolve_corpus([doc, nlp("Anna Berg opened a depot in Oslo.")], nlp)
    assert None is not doc[:2]._.corpus_entity != doc[9:11]._.corpus_entity


def test_bad_input_names_the_remedy(nlp, parser):
    for docs, message in (
        (["A text."], "nlp.pipe"),
        (nlp("A text."), "list of Docs"),
        ([parser("A text.")], "has not been resolved"),
    ):
        with pytest.raises(BayescorefError, match=message):
            resolve_corpus(docs, nlp)


def test_chinese_names_are_read_out_of_their_phrases():
    pytest.importorskip("zh_core_web_sm")
    nlp = spacy.load("zh_core_web_sm")
    nlp.add_pipe("bayescoref")
    texts = [
        "北京大学的李明教授发表了一篇关于量子计算的论文。他说这项研究很重要。",
        "李明在北大介绍了他的论文和研究。",
        "足球运动员李明在上海的比赛中踢进两个球，球迷为他欢呼，教练也很满意。",
    ]
    found = {(e.name, e.documents) for e in resolved(nlp, texts)[1]}
    assert {("李明", (0, 1)), ("李明", (2,))} <= found
    assert found & {("北京大学", (0, 1)), ("北大", (0, 1))}
