import numpy as np
import pytest
import spacy
from helpers import STORY, check, summary

from spacy_bayescoref import BayescorefError
from spacy_bayescoref.model.families import encoder_ranker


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


def test_every_piece_is_in_one_window(accurate):
    from spacy_bayescoref.model.encoder import WINDOW, windows

    for count in (1, 47, 48, 49, 350, 351, 652, 653, 5000):
        parts = list(windows(count))
        assert [i for part in parts for i in range(part.own_start, part.end)] == list(range(count))
        assert max(part.end - part.start for part in parts) <= WINDOW


def test_long_and_odd_texts_work_in_any_batch(accurate):
    texts = ["\n\n".join([STORY] * 20), "", " \n", "🎉 Ann\u200b said   she\tleft"]
    found = [summary(doc) for doc in accurate.pipe(texts)]
    assert found == [summary(accurate(text)) for text in texts]
    assert np.max([end for _, chain in found[0] for _, end, _ in chain]) > len(texts[0]) - 40


def test_an_encoder_folder_that_is_empty_is_named(accurate, make_nlp, tmp_path):
    with pytest.raises(BayescorefError, match="could not be loaded"):
        make_nlp(model="accurate", encoder=str(tmp_path))("Ann said she left.")
