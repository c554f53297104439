from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import texts
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.training import Example

from spacy_bayescoref import BayescorefError
from spacy_bayescoref.cli import main
from spacy_bayescoref.model.loss import ranker_loss
from spacy_bayescoref.pipeline.corpus import ParsedCorpus
from spacy_bayescoref.pipeline.supervision import link_targets, soft_labels

CONFIG = Path(__file__).parents[2] / "configs" / "en.cfg"
# No model would guess these.
MARKUP = """=== one
[The kettle]1 stood by the window. [A teapot]1 fell.
=== two
The mayor met [a big farmer from Kent]1. The mayor left, and [the baker]1 stayed.
"""
LESSON = "The kettle stood by the window. A teapot fell."


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "gold.txt").write_text(MARKUP)
    assert main(["convert", str(folder / "gold.txt"), "--output", str(folder / "gold.spacy")]) == 0
    return folder / "gold.spacy"


@pytest.mark.parametrize("from_scratch", [False, True])
def test_spacy_train_learns_a_small_corpus(nlp, corpus, tmp_path, from_scratch):
    assert texts(nlp(LESSON)) == []
    overrides = {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "vars.from_scratch": from_scratch,
    }
    overrides |= {"training.max_epochs": 60, "training.dropout": 0.0, "training.eval_frequency": 59}
    train(CONFIG, tmp_path, overrides=overrides)
    assert texts(spacy.load(tmp_path / "model-last")(LESSON)) == [["The kettle", "A teapot"]]
    assert evaluate(str(tmp_path / "model-last"), corpus)["coref_conll_f"] == 1


def test_the_gradient_is_that_of_the_loss(make_nlp, corpus):
    nlp = make_nlp()
    component = nlp.get_pipe("bayescoref")
    example = list(ParsedCorpus([corpus], {}, [])(nlp))[1]
    table, model = component.mention_table(example.predicted), component.model
    targets = link_targets(table, example, "coref_clusters")

    def loss():
        return ranker_loss(table, model.begin_update(table)[0], targets)[0]

    component.update([example])
    for name in model.param_names:
        gradient, weights = model.get_grad(name), model.get_param(name)
        at = np.unravel_index(np.abs(gradient).argmax(), gradient.shape)
        weights[at] += 1e-3
        above = loss()
        weights[at] -= 2e-3
        assert (above - loss()) / 2e-3 == pytest.approx(gradient[at], rel=0.1, abs=0.01), name
        weights[at] += 1e-3


def test_soft_labels_become_the_teachers_shares(nlp):
    teacher, doc = (
        nlp.get_pipe("bayescoref"),
        nlp("Ann met a friend from Leeds. She smiled at her."),
    )
    table = teacher.mention_table(doc)
    marginals = teacher.sample(doc, table).marginals
    bounds = teacher.resolver.bounds(table)
    doc.spans["coref_mentions"].attrs = soft_labels(table, marginals, bounds)
    right = link_targets(table, Example(doc, doc), "coref_clusters").right
    assert right.new / 1000 == pytest.approx(marginals.weights[:, 0], abs=1e-3)
    assert right.pairs.sum() / 1000 == pytest.approx(marginals.weights[:, 1:].sum(), abs=0.01)
    assert table.edges.positions[right.edges].tolist() == [6]  # after "Leeds"


def test_a_model_without_a_ranker_says_that_it_cannot_be_trained(make_nlp):
    with pytest.raises(BayescorefError, match="from_scratch"):
        make_nlp(model="rules").get_pipe("bayescoref").update([])


@pytest.mark.parametrize(("singletons", "learns"), [(0, False), (5, True)])
def test_a_corpus_with_singletons_also_teaches_given_mentions(make_nlp, parser, singletons, learns):
    component = make_nlp().get_pipe("bayescoref")
    doc = parser("Ann saw a man, a boy, a girl, a cook and a maid. She waved.")
    gold, nouns = doc.copy(), [token.i for token in doc if token.tag_ == "NN"]
    gold.spans["coref_clusters_1"] = [gold[0:1], gold[-3:-2]]
    gold.spans["coref_mentions"] = [gold[i - 1 : i + 1] for i in nouns[:singletons]]
    component.update([Example(doc, gold)])
    assert component.model.get_grad("given").any() == learns
