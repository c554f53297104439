import pytest
from helpers import STORY, check, texts
from hypothesis import given
from hypothesis import strategies as st

from spacy_bayescoref import BayescorefError, constrain, resolve_messages, rewrite_last_turn


@pytest.fixture(scope="module")
def informed(make_nlp):
    nlp = make_nlp()
    nlp.get_pipe("bayescoref").add_names(
        [
            {"name": "Tavi Orrin", "gender": "female", "aliases": ["Captain Sparks", "Tavi"]},
            {"name": "Jessa", "gender": "male"},
            {"name": "Will", "type": "person"},
            {"Name": "Morgan", "Type": "ORG", "Aliases": "MGX|the Bank"},
        ]
    )
    return nlp


@pytest.mark.parametrize(
    "markup",
    [
        "[Jessa]1 met [Tavi Orrin]2. [She]2 thanked [him]1.",
        "[Tavi Orrin]1 flew home. The crowd cheered [Captain Sparks]1.",
        "[Morgan]1 raised [its]1 fees. Clients left [MGX]1.",
        "yesterday [jessa]1 met [tavi]2 and [she]2 laughed",
    ],
)
def test_the_gazetteer_gives_gender_type_and_aliases(informed, markup):
    check(informed, markup)


def test_a_plain_word_is_not_taken_for_a_name(informed):
    assert texts(informed("Will arrived late. The train will wait. The will was read.")) == []


@pytest.mark.parametrize(
    "entry", ["Jessa", {"gender": "male"}, {"name": "J", "gender": "x"}, {"name": "J", "sex": "f"}]
)
def test_a_faulty_entry_is_named_and_nothing_is_added(informed, entry):
    component = informed.get_pipe("bayescoref")
    with pytest.raises(BayescorefError, match="Entry 2"):
        component.add_names([{"name": "Good"}, entry])
    assert len(component.gazetteer.entries) == 4


def test_pairs_overrule_the_model(nlp):
    doc = nlp.make_doc("Anna said that she saw the comet.")
    constrain(doc, same=[(doc[3:4], doc[5:7])], different=[(doc[0:1], doc[3:4])])
    assert texts(nlp(doc)) == [["she", "the comet"]]


def test_pairs_that_contradict_are_refused(nlp):
    doc = nlp.make_doc("Anna met Bea and Cleo.")
    anna, bea, cleo = doc[0:1], doc[2:3], doc[4:5]
    with pytest.raises(BayescorefError, match="'Anna'.*'Cleo'"):
        nlp(constrain(doc, same=[(anna, bea), (bea, cleo)], different=[(anna, cleo)]))


@pytest.mark.parametrize("model", ["default", "rules", "unsupervised", "salience"])
def test_any_consistent_pairs_hold(make_nlp, model):
    nlp = make_nlp(model=model)
    resolved = nlp(STORY)
    bounds = [(m.start, m.end) for m in resolved.spans["coref_mentions"]]

    @given(st.dictionaries(st.sampled_from(bounds), st.integers(0, 2), min_size=2, max_size=6))
    def holds(entity):
        doc = resolved.copy()
        pairs = {True: [], False: []}
        for a in entity:
            for b in filter(a.__lt__, entity):
                pairs[entity[a] == entity[b]].append((doc[slice(*a)], doc[slice(*b)]))
        nlp.get_pipe("bayescoref")(constrain(doc, same=pairs[True], different=pairs[False]))
        for is_same, spans in pairs.items():
            for a, b in spans:
                assert (b in (a._.coref_chain or ())) == is_same

    holds()


CHAT = [
    {"role": "user", "content": "I want to read about Marie Curie"},
    {"role": "assistant", "content": [{"type": "text", "text": "I can help you with that."}]},
    {"role": "assistant", "content": None},
    {"role": "user", "content": " Where did she study?\n"},
]


def test_speakers_come_from_the_messages(nlp):
    doc = resolve_messages(CHAT, nlp)
    assert [turn.label_ for turn in doc.spans["speakers"]] == ["user", "assistant", "user"]
    assert [(m.text, m.start) for m in doc[0]._.coref_chain] == [("I", 0), ("you", 11)]


def test_the_last_turn_is_rewritten_against_the_others(nlp):
    assert rewrite_last_turn(CHAT, nlp) == " Where did Marie Curie study?\n"


def test_a_faulty_message_is_named(nlp, parser):
    with pytest.raises(BayescorefError, match="Message 2"):
        resolve_messages([CHAT[0], {"text": "Hello"}], nlp)
    with pytest.raises(BayescorefError, match="add_pipe"):
        resolve_messages(CHAT, parser)


@pytest.mark.parametrize("at", [0, 1, 2, 3])
def test_an_empty_given_mention_is_refused(make_nlp, at):
    nlp = make_nlp(mentions_key="mine")
    doc = nlp.make_doc("Anna left.")
    doc.spans["mine"] = [doc[:1], doc[at:at]]
    with pytest.raises(BayescorefError, match=r"doc.spans\['mine'\] is empty"):
        nlp(doc)


def test_given_spans_outlive_a_component_that_merges_tokens(make_nlp):
    nlp, given = make_nlp(), make_nlp(mentions_key="mine")
    for pipeline in (nlp, given):
        pipeline.add_pipe("merge_entities", before="bayescoref")
    text = "Anna Marie Berg met Maria Lee Stone. She smiled."
    doc = nlp.make_doc(text)
    constrain(doc, same=[(doc[8:9], doc[4:7])], different=[(doc[:3], doc[4:7])])
    assert texts(nlp(doc)) == [["Maria Lee Stone", "She"]]
    doc = nlp.make_doc(text)
    doc.spans["mine"] = [doc[:3], doc[8:9]]
    assert [m.text for m in given(doc).spans["coref_mentions"]] == ["Anna Marie Berg", "She"]
    assert rewrite_last_turn(CHAT, nlp) == " Where did Marie Curie study?\n"
