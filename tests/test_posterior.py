import numpy as np
import pytest

from spacy_bayescoref import BayescorefError, posterior

TEXT = "Anna Berg met Maria Lind and Tom Ward at the station. She thanked him. He lost his keys."


@pytest.fixture(scope="module", params=["default", "unsupervised", "salience"])
def found(request, make_nlp):
    nlp = make_nlp(model=request.param)
    return posterior(nlp(TEXT), nlp, sweeps=500)


def word(found, text):
    return next(token for token in found.doc if token.text == text)


def test_the_mentions_are_those_of_the_doc(found):
    assert found.mentions and [(m.start, m.end) for m in found.mentions] == [
        (m.start, m.end) for m in found.doc.spans["coref_mentions"]
    ]


def test_probabilities_follow_the_evidence(found):
    she, anna, tom = (word(found, text) for text in ("She", "Berg", "Ward"))
    assert found.prob(she, anna) == found.prob(anna, she) > 0.2
    assert found.prob(she, tom) < 0.05
    assert found.prob(word(found, "him"), tom) > 0.5
    assert found.prob(she, she) == 1
    assert (
        found.prob(she, found.doc[0:2]) == found.prob(she, found.doc[1:2]) == found.prob(she, anna)
    )


def test_the_readings_of_a_mention_add_up_and_agree_with_the_samples(found):
    she = word(found, "She")
    readings = found.antecedents(she, least=0)
    probs = [reading.prob for reading in readings]
    assert probs == sorted(probs, reverse=True)
    assert sum(probs) == pytest.approx(1, abs=1e-3)
    assert {"Anna Berg", "Maria Lind"} <= {str(reading.antecedent) for reading in readings}
    assert probs[0] == pytest.approx(found.prob(she, readings[0].antecedent), abs=0.06)
    assert found.antecedents(found.mentions[0]) == [(None, pytest.approx(1, abs=1e-3))]


def test_a_samples_chains_are_its_row(found):
    she, anna = (found.mentions[found.index(word(found, text))] for text in ("She", "Berg"))
    together = [
        any(she in chain and anna in chain for chain in found.chains(sweep, seed))
        for seed in range(4)
        for sweep in range(500)
    ]
    assert np.mean(together) == pytest.approx(found.prob(she, anna))


def test_seeds_that_agree_have_converged(found):
    r_hat, unsettled = found.convergence()
    assert 1 <= r_hat < 1.1 and unsettled == []


def test_a_seed_that_is_stuck_is_found_out(nlp):
    found = posterior(nlp("Tom Ward lost his keys."), nlp)
    found.samples[0] = np.arange(len(found.mentions))
    r_hat, unsettled = found.convergence()
    assert r_hat > 2 and [mention.text for mention in unsettled] == ["his"]


def test_an_empty_text_has_an_empty_posterior(nlp):
    found = posterior(nlp(""), nlp)
    assert found.mentions == found.chains(0) == [] and found.convergence() == (1, [])


def test_bad_requests_name_their_remedy(nlp, parser):
    doc = nlp(TEXT)
    found = posterior(doc, nlp, sweeps=2)
    for request, message in [
        (lambda: found.prob(doc[2], doc[1]), "'met' is not a mention"),
        (lambda: found.antecedents(nlp(TEXT)[1]), "of the Doc"),
        (found.convergence, "at least 2 seeds and 4 sweeps"),
        (lambda: posterior(TEXT, nlp), "parsed Doc"),
        (lambda: posterior(doc, parser), "add_pipe"),
        (lambda: posterior(doc, nlp, seeds=0), "at least one seed"),
        (lambda: posterior(doc, nlp, seeds=10**9), "would not fit"),
    ]:
        with pytest.raises(BayescorefError, match=message):
            request()
