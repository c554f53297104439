import multiprocessing
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from helpers import STORY, summary, texts
from spacy.tokens import Doc, DocBin

from spacy_bayescoref import BayescorefError
from spacy_bayescoref.model import archive

TEXTS = [STORY, "", "Tom lost his keys. He found them later.", STORY[37:], "Nothing here."]


@pytest.fixture(scope="module")
def wanted(nlp):
    found = [summary(nlp(text)) for text in TEXTS]
    assert found[0] and found[2]
    return found


def test_saved_docs_keep_their_chains(nlp, wanted):
    docs, vocab = list(nlp.pipe(TEXTS)), spacy.blank("en").vocab
    assert (
        list(map(summary, DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(vocab)))
        == wanted
    )
    assert [summary(Doc(spacy.blank("en").vocab).from_bytes(d.to_bytes())) for d in docs] == wanted
    assert summary(pickle.loads(pickle.dumps(docs[0]))) == wanted[0]


@pytest.mark.parametrize("batch_size", [1, 2, 100])
def test_batches_and_order_change_nothing(nlp, wanted, batch_size):
    assert list(map(summary, nlp.pipe(TEXTS[::-1], batch_size=batch_size)))[::-1] == wanted


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_processes_change_nothing(nlp, wanted, method, monkeypatch):
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(method))
    assert list(map(summary, nlp.pipe(TEXTS, n_process=2, batch_size=2))) == wanted


def test_a_saved_pipeline_outlives_its_model_folder(nlp, make_nlp, wanted, tmp_path):
    nlp.get_pipe("bayescoref").to_disk(tmp_path / "model")
    own = make_nlp(model=str(tmp_path / "model"))
    own.get_pipe("bayescoref").add_names([{"name": "Zed", "aliases": ["the Boss"]}])
    own.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")
    loaded = spacy.load(tmp_path / "pipeline")
    assert list(map(summary, loaded.pipe(TEXTS))) == wanted
    assert texts(loaded("Zed came. Rain fell. Nobody saw the Boss.")) == [["Zed", "the Boss"]]


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:900] + b"x" * 9 + b[909:], lambda b: b""]
)
def test_damaged_weights_say_what_to_do(nlp, tmp_path, damage):
    (tmp_path / "model.npz").write_bytes(damage(nlp.get_pipe("bayescoref").to_bytes()))
    with pytest.raises(BayescorefError, match="damaged.*reinstall"):
        spacy.blank("en").add_pipe("bayescoref", config={"model": str(tmp_path)})


def test_weights_from_a_later_release_are_refused(nlp, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT_VERSION", archive.FORMAT_VERSION + 1)
        later = nlp.get_pipe("bayescoref").to_bytes()
    with pytest.raises(BayescorefError, match="Upgrade"):
        spacy.blank("en").add_pipe("bayescoref").from_bytes(later)


@pytest.mark.parametrize(
    "lang, config, message",
    [
        ("de", {}, "en_core_web_sm"),
        ("en", {"model": "best"}, "Use one of .*default.*rules"),
        ("en", {"scheme": "muc"}, "ontonotes"),
        ("en", {"sweeps": 0}, "between 1 and"),
    ],
)
def test_a_wrong_setting_names_the_remedy(lang, config, message):
    with pytest.raises(BayescorefError, match=message):
        spacy.blank(lang).add_pipe("bayescoref", config=config)


def test_a_missing_parse_or_span_key_names_the_remedy(make_nlp):
    blank = spacy.blank("en")
    blank.add_pipe("bayescoref")
    with pytest.raises(BayescorefError, match="en_core_web_sm"):
        blank("Anna left.")
    with pytest.raises(BayescorefError, match="no doc.spans"):
        make_nlp(mentions_key="mine")("Anna left.")


def test_being_installed_takes_no_name_from_another_package():
    """coreferee has a `coref_chains` too."""
    script = (
        "import sys, spacy; nlp = spacy.blank('en'); assert nlp.has_factory('bayescoref');"
        "assert not spacy.tokens.Doc.has_extension('coref_chains');"
        "assert 'spacy_bayescoref.core' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
