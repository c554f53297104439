import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_bayescoref import BayescorefError, fit, fitting
from spacy_bayescoref.cli import main
from spacy_bayescoref.model.archive import Archive

NAMES = {"Zorvath": ("she", "her"), "Quilleth": ("he", "his")}
THINGS = ["map", "lantern", "letter", "basket", "rope", "key", "boat", "coat"]
ACTS = ["found", "dropped", "carried", "mended"]


@pytest.fixture(scope="module")
def tales(parser):
    """Two made-up names, whose genders only the pronouns tell."""
    lines = [
        f"{name} {act} a {thing}. Then {subject} took the {thing} to {possessive} house, "
        f"and {subject} slept."
        for thing, act, (name, (subject, possessive)) in itertools.product(
            THINGS, ACTS, NAMES.items()
        )
    ]
    return list(parser.pipe("\n\n".join(lines[k : k + 2]) for k in range(0, len(lines), 2))) * 2


def referent(nlp, text):
    """What the last pronoun stands for."""
    chain = [token for token in nlp(text) if token.tag_ == "PRP"][-1]._.coref_chain
    return chain and chain.main.text


@pytest.mark.parametrize("model, copies", [("default", 1), ("unsupervised", 7)])
def test_fitting_learns_the_genders_of_the_domains_names(
    tales, parser, make_nlp, tmp_path, model, copies
):
    result = fit(iter(tales * copies), parser, tmp_path / "model", model=model)
    assert result.documents == len(tales) * copies
    assert np.diff(result.log_likelihoods).min() > -1e-6
    nlp = make_nlp(model=str(result.path))
    for first, second in itertools.permutations(NAMES):
        for name, (pronoun, _) in NAMES.items():
            assert referent(nlp, f"{first} met {second} at noon. Later {pronoun} left.") == name


@pytest.mark.parametrize("model", ["finite", "dp", "pronoun", "salience"])
def test_the_2007_models_are_fitted_anew(tales, parser, make_nlp, tmp_path, model):
    seen = []
    result = fit(tales, parser, tmp_path, model=model, report=lambda _, value: seen.append(value))
    assert seen == result.log_likelihoods and np.isfinite(seen).all()
    nlp = make_nlp(model=str(tmp_path))
    assert len(nlp.get_pipe("bayescoref").resolver.mixture.tables.head_keys) < 20
    assert len(nlp("Zorvath sang. Then Zorvath left.")._.coref_chains) == 1


def test_strings_are_parsed_and_the_pipelines_own_model_is_the_start(tales, make_nlp, tmp_path):
    nlp = make_nlp(model="dp")
    fit(tales, nlp, tmp_path / "docs")
    fit([doc.text for doc in tales[:4]] + tales[4:], nlp, tmp_path / "texts")
    docs, texts = (Archive.read(tmp_path / name / "model.npz") for name in ("docs", "texts"))
    assert docs.header["family"] == "mixture"
    assert all(np.array_equal(docs.arrays[name], texts.arrays[name]) for name in docs.arrays)


def test_a_fitted_model_holds_no_names_from_a_gazetteer(tales, parser, make_nlp, tmp_path):
    coref = make_nlp().get_pipe("bayescoref")
    coref.add_names([{"name": "Tavi Orrin"}])
    coref.to_disk(tmp_path / "saved")
    fit(tales, parser, tmp_path / "fitted", model=tmp_path / "saved")
    assert "Tavi" not in str(Archive.read(tmp_path / "fitted" / "model.npz").header)


def test_adapting_twice_gives_the_same_model_and_it_survives_saving(
    tales, parser, make_nlp, tmp_path
):
    fit(tales, parser, tmp_path / "once")
    fit(tales, parser, tmp_path / "twice", model=tmp_path / "once")
    once, twice = (
        make_nlp(model=str(tmp_path / n)).get_pipe("bayescoref") for n in ("once", "twice")
    )
    assert once.to_bytes() == twice.to_bytes()
    assert pickle.loads(pickle.dumps(once)).to_bytes() == once.to_bytes()


def test_past_the_limit_a_sample_of_the_documents_is_used(tales, parser, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_MENTIONS", 300)
    result = fit(tales, parser, tmp_path, model="dp")
    assert 230 < result.used_mentions <= 300 < result.mentions


@pytest.mark.parametrize(
    "texts, options, message",
    [
        (["Anna left. She came back."], {}, "Too little text: 2 mentions"),
        (["", "Run!", "..."], {}, "no mentions"),
        ([], {}, "no mentions"),
        ("Anna left.", {}, "many texts"),
        ([None], {}, "NoneType"),
        (["Anna left."], {"model": "rules"}, "cannot learn"),
        (["Anna left."], {"model": "absent"}, "no model 'absent'"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(parser, tmp_path, texts, options, message):
    with pytest.raises(BayescorefError, match=message):
        fit(texts, parser, tmp_path / "model", **options)
    assert list(tmp_path.iterdir()) == []


def test_a_pipeline_with_no_parser_is_refused(tmp_path):
    with pytest.raises(BayescorefError, match="parse"):
        fit(["Anna left."], spacy.blank("en"), tmp_path)


@pytest.mark.parametrize("name, message", [("file", "not a folder"), (".", "a spaCy pipeline")])
def test_a_bad_output_fails_before_any_text_is_read(parser, tmp_path, name, message):
    for taken in ("file", "config.cfg"):
        (tmp_path / taken).write_text("kept")
    with pytest.raises(BayescorefError, match=message):
        fit((1 / 0 for _ in "x"), parser, tmp_path / name)


@pytest.mark.parametrize("moment", ["fitting", "writing"])
def test_an_interrupted_fit_leaves_the_earlier_model(tales, parser, tmp_path, monkeypatch, moment):
    def interrupt(*_):
        raise KeyboardInterrupt

    def write_half(path, data):
        path.write_text("half")
        interrupt()

    fit(tales, parser, tmp_path, model="dp")
    before = (tmp_path / "model.npz").read_bytes()
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        fit(tales, parser, tmp_path, report=interrupt if moment == "fitting" else None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_the_command_shows_the_likelihood_and_its_model_resolves(
    tales, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    DocBin(docs=tales).to_disk("tales.spacy")
    Path("short.txt").write_text("Quilleth met Zorvath at noon. Later she left.")
    assert main(["fit", "tales.spacy", "--output", "model"]) == 0
    shown = capsys.readouterr()
    assert shown.out == "" and "iteration 2: log-likelihood" in shown.err
    assert main(["resolve", "short.txt", "--model", "model", "--format", "resolved"]) == 0
    assert "Later Zorvath left." in capsys.readouterr().out
    assert main(["fit", "short.txt", "--output", "other"]) == 1
    assert "Too little text" in capsys.readouterr().err
    assert not Path("other").exists()


def test_a_noun_that_is_always_near_a_pronoun_stays_a_thing(parser, make_nlp, tmp_path):
    docs = [parser("The face was pale. He said nothing. They waited. Then it rained.")] * 200
    adapted = make_nlp(model=str(fit(docs, parser, tmp_path).path))
    doc = adapted("The face was pale.")
    assert doc.spans["coref_mentions"][0].label_ == "THING"
