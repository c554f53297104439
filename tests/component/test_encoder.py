import numpy as np
import pytest
import spacy
from helpers import STORY, check, summary, texts
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_bayescoref import BayescorefError, resolve_corpus
from spacy_bayescoref.model.encoder.windows import LEFT_CONTEXT, WINDOW, passage, window_bounds
from spacy_bayescoref.model.families import encoder_ranker
from spacy_bayescoref.model.families.encoder_ranker import FROZEN_LAYERS, TUNED_LAYERS

ENCODER = "FacebookAI/roberta-base"


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(encoder_ranker, "find_spec", lambda name: None)
    with pytest.raises(BayescorefError, match=r"pip install 'spacy-bayescoref\[accurate\]'"):
        spacy.blank("en").add_pipe("bayescoref", config={"model": "accurate"})


@pytest.fixture(scope="module")
def accurate(make_nlp):
    pytest.importorskip("transformers", reason="needs the extra `accurate`")
    return make_nlp(model="accurate")


def test_it_knows_what_goes_with_a_verb(accurate):
    check(
        accurate, "[The sofa]1 arrived with a tear in one arm. I asked the shop to take [it]1 away."
    )


@given(st.integers(1, 5000))
def test_every_piece_is_in_one_window(count):
    parts = list(window_bounds(count))
    own = [range(start + LEFT_CONTEXT * (start > 0), end) for start, end in parts]
    assert [piece for part in own for piece in part] == list(range(count))
    assert max(end - start for start, end in parts) <= WINDOW


def test_our_layers_compute_what_the_librarys_do(accurate):
    import torch
    from transformers import AutoModel

    from spacy_bayescoref.model.encoder.transformer import load_transformer

    ours = load_transformer(ENCODER, FROZEN_LAYERS, TUNED_LAYERS)
    windows = [passage([text], ours.tokenizer).windows[0] for text in (STORY, "Ann left.")]
    model = AutoModel.from_pretrained(ENCODER, num_hidden_layers=FROZEN_LAYERS)
    with torch.no_grad():
        theirs = torch.cat([model(torch.tensor([w.ids])).last_hidden_state[0] for w in windows])
    assert (ours.frozen_states(windows) - theirs).clamp(-2, 2).abs().mean() < 0.05


def test_training_tunes_the_adapters_and_they_are_saved(accurate, make_nlp, parser):
    nlp, text = make_nlp(model="accurate"), "The kettle stood by the window. A teapot fell."
    component, doc = nlp.get_pipe("bayescoref"), parser(text)
    gold = doc.copy()
    gold.spans["coref_clusters_1"] = [gold[0:2], gold[7:9]]
    adapter = f"ask_{FROZEN_LAYERS}_down"
    before, optimizer = component.resolver.reader.get_param(adapter).copy(), nlp.create_optimizer()
    assert texts(nlp(text)) == []
    for _ in range(15):
        component.update([Example(doc, gold)] * 2, sgd=optimizer)
    assert np.abs(component.resolver.reader.get_param(adapter) - before).max() > 1e-3
    restored = make_nlp(model="rules")
    restored.get_pipe("bayescoref").from_bytes(component.to_bytes())
    assert texts(restored(text)) == [["The kettle", "A teapot"]]


def test_what_a_corpus_learns_flows_back(accurate):
    """New beliefs change which pairs there are, so the encoder must be asked again."""
    crowd = "The people of the town and the mayor waited by the river with flags and drums."
    second = f"Pemberton was greeted by the crowd. {crowd} Hargrove said that she had done well."
    docs = list(accurate.pipe(["Hargrove said he would appoint Pemberton.", second]))
    resolve_corpus(docs, accurate)
    assert ["Pemberton", "she"] in texts(docs[1])


def test_given_mentions_and_named_ones_are_read(accurate, make_nlp, parser):
    doc = parser("Ann said that she left.")
    doc.spans["mine"] = [doc[0:1], doc[3:4]]
    assert texts(make_nlp(model="accurate", mentions_key="mine")(doc)) == [["Ann", "she"]]
    named = make_nlp(model="accurate")
    named.get_pipe("bayescoref").add_names([{"name": "Halden", "type": "PLACE"}])
    assert ["Halden", "Halden"] in texts(named("Halden University is far from Halden."))


def test_long_and_odd_texts_work_in_any_batch(accurate):
    odd = ["\n\n".join([STORY] * 20), "", " \n", "🎉 Ann\u200b said   she\tleft"]
    found = [summary(doc) for doc in accurate.pipe(odd)]
    assert found == [summary(accurate(text)) for text in odd]
    assert np.max([end for _, chain in found[0] for _, end, _ in chain]) > len(odd[0]) - 40


def test_an_encoder_folder_that_is_empty_is_named(accurate, make_nlp, tmp_path):
    with pytest.raises(BayescorefError, match="could not be loaded"):
        make_nlp(model="accurate", encoder=str(tmp_path))("Ann said she left.")
