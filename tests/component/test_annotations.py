import gc
import weakref

import pytest
import spacy
from helpers import STORY, summary, texts
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_bayescoref import BayescorefError, repair_spans, resolve_text

FREIGHT = "Halden Freight ordered twelve lorries. The company said it would sell its depot."


def test_the_chains_are_span_groups_and_getters(nlp):
    doc = nlp(FREIGHT)
    (chain,) = doc._.coref_chains
    assert [m.text for m in chain] == ["Halden Freight", "The company", "it", "its"]
    assert list(doc.spans["coref_clusters_1"]) == list(chain)
    assert (chain.main.text, chain.entity_type) == ("Halden Freight", "ORG")
    assert (chain.gender, chain.number, chain.kb_id) == ("neuter", "singular", None)
    assert chain.main._.coref_prob == 1 and 0.5 < chain[2]._.coref_prob <= 1
    assert doc[0:2]._.coref_chain == doc[1]._.coref_chain == chain and doc[0:2] in chain
    assert doc[0]._.coref_chain is doc[3:5]._.coref_chain is doc[3:5]._.coref_prob is None
    assert ("twelve lorries", "THING") in [(m.text, m.label_) for m in doc.spans["coref_mentions"]]


@pytest.mark.parametrize("text", ["", " ", "\n\n\t", "Thanks", "She", "***"])
def test_a_text_with_nothing_in_it_has_no_chains(nlp, text):
    doc = nlp(text)
    assert doc._.coref_chains == [] and doc._.coref_resolved == text


def test_a_chain_keeps_its_doc_alive_and_the_getters_do_not(nlp):
    chain = nlp(FREIGHT)._.coref_chains[0]
    gc.collect()
    assert chain.main.text == "Halden Freight"
    doc = weakref.ref(chain.doc)
    del chain
    gc.collect()
    assert doc() is None


def test_given_mentions_are_used_exactly(make_nlp, parser):
    doc = parser("The old doctor arrived late. She apologised to her patients.")
    doc.spans["mine"] = [doc[6:7], doc[1:3], doc[6:7]]
    make_nlp(mentions_key="mine").get_pipe("bayescoref")(doc)
    assert [m.text for m in doc.spans["coref_mentions"]] == ["old doctor", "She"]
    assert texts(doc) == [["old doctor", "She"]]


def test_the_getters_follow_the_prefix(make_nlp):
    doc = make_nlp(spans_prefix="people")("Anna said that she was tired.")
    assert set(doc.spans) == {"people_1", "coref_mentions"}
    assert texts(doc) == texts(Doc.from_docs([doc])) == [["Anna", "she"]]


def test_a_later_run_replaces_the_chains(nlp):
    doc = nlp("Anna said that she was tired.")
    doc.spans["coref_clusters_7"] = [doc[1:2], doc[5:6]]
    assert texts(nlp.get_pipe("bayescoref")(doc)) == [["Anna", "she"]]
    assert "coref_clusters_7" not in doc.spans


def test_chains_stay_apart_in_joined_docs(nlp):
    docs = [nlp(STORY), nlp(FREIGHT), nlp(STORY)]
    joined, wanted = Doc.from_docs(docs), [chain for doc in docs for chain in texts(doc)]
    assert texts(joined) == wanted
    assert joined._.coref_resolved == " ".join(doc._.coref_resolved for doc in docs)
    repair_spans(joined)
    assert [
        [m.text for m in joined.spans[f"coref_clusters_{n + 1}"]] for n in range(len(wanted))
    ] == wanted


def test_chains_are_right_in_a_memory_zone(nlp):
    wanted = summary(nlp(STORY))
    for _ in range(2):
        with nlp.memory_zone():
            assert summary(nlp(STORY)) == wanted
            assert texts(nlp("Zyxa Qorvel said she left.")) == [["Zyxa Qorvel", "she"]]


def test_retokenizing_before_or_after_keeps_the_chains(nlp, parser):
    merge = nlp.create_pipe("merge_entities")
    before = nlp.get_pipe("bayescoref")(
        merge(parser("Maria Okafor said that she sold her bakery."))
    )
    assert texts(before) == [["Maria Okafor", "she", "her"]]
    doc = nlp(STORY)
    wanted = summary(doc)
    assert summary(merge(doc)) == wanted
    (saved,) = DocBin(docs=[repair_spans(doc)]).get_docs(nlp.vocab)
    assert summary(saved) == wanted


def test_chains_from_a_later_release_are_refused(parser, nlp):
    doc = parser("Anna said that she was tired.")
    doc.spans["coref_clusters_1"] = [Span(doc, 0, 1, span_id="bayescoref/2 x"), doc[3:4]]
    with pytest.raises(BayescorefError, match="Upgrade"):
        texts(doc)


def test_spacy_can_analyse_the_pipeline(nlp):
    analysis = nlp.analyze_pipes()
    assert analysis["problems"]["bayescoref"] == []
    assert analysis["attrs"]["doc._.coref_chains"]["assigns"] == ["bayescoref"]


def test_it_needs_no_recogniser_or_lemmatizer():
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
    nlp.add_pipe("bayescoref")
    assert (
        nlp("Anna Berg said that she won.")._.coref_resolved == "Anna Berg said that Anna Berg won."
    )


PIECES = ["Anna", "Mr. Li", "she", "his", "They're", "it", "the dog", "said", "and", "I", "you"]
MARKS = [" ", " ", "\n", "\n\n", ". ", ", ", '"', "'", "“", "”", ": ", "(", ")", "**", "'s "]


@given(st.lists(st.sampled_from(PIECES + MARKS) | st.text(max_size=4), max_size=40))
def test_any_text_gives_sound_chains_and_a_faithful_rewriting(nlp, pieces):
    for text in ("".join(pieces), " ".join(pieces)):
        doc = nlp(text)
        bounds = [(m.start, m.end) for chain in doc._.coref_chains for m in chain]
        assert len(set(bounds)) == len(bounds)
        for chain in doc._.coref_chains:
            assert chain.main in chain and all(m in doc.spans["coref_mentions"] for m in chain)
            assert [m.start for m in chain] == sorted(m.start for m in chain)
            assert all(0 <= m._.coref_prob <= 1 for m in chain) and chain.members is not None
        resolved, offsets = resolve_text(doc, nominals=True, min_prob=0, offsets=True)
        kept = [i for i in range(len(text)) if not any(e.start <= i < e.end for e in offsets.edits)]
        copied = {old: resolved[new] for new, old in enumerate(offsets)}
        assert [copied[i] for i in kept] == [text[i] for i in kept]


@given(st.data())
def test_any_tree_and_any_given_spans_are_safe(nlp, data):
    count = data.draw(st.integers(1, 12))

    def column(values):
        return data.draw(st.lists(st.sampled_from(values), min_size=count, max_size=count))

    doc = Doc(
        nlp.vocab,
        words=column(["Ann", "he", "(", ")", "WHO", '"', "\n\n", "and", "is", ":"]),
        tags=column(["NNP", "PRP", "NN", "VBZ", "WP", "POS"]),
        deps=column(["conj", "appos", "compound", "nsubj", "attr", "relcl"]),
        heads=[data.draw(st.integers(0, i)) for i in range(count)],
    )
    component = nlp.get_pipe("bayescoref")
    assert all(0 <= m.start < m.end <= count for m in component(doc).spans["coref_mentions"])
    spans = [doc[start:end] for start in range(count) for end in range(start + 1, count + 1)]
    assert len(component.pack.mention_table(doc, spans)) == len(spans)
