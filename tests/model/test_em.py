import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bayescoref.model.em import Smoothing, fit_lifts
from spacy_bayescoref.model.lifts import Choices, Options, cells
from spacy_bayescoref.model.table import Pairs

TERMS = [["anaphoric"], ["distance"], ["head", "parity"]]
WORDS = 12


def story(seed, mentions=300):
    """Six in ten mentions take the word after that of one of four candidates, most the closest."""
    random = np.random.default_rng(seed)
    others = random.integers(WORDS, size=(mentions, 5))
    chosen = random.choice(5, mentions, p=[0.4, 0.4, 0.1, 0.05, 0.05])
    following = (others[np.arange(mentions), chosen] + 1) % WORDS
    own = np.where(chosen, following, random.integers(WORDS, size=mentions)).repeat(5)
    distance, other = np.tile(np.arange(5), mentions), others.ravel()
    is_link = distance > 0
    tables = {
        "anaphoric": cells([is_link]),
        "distance": cells([distance], where=is_link),
        "head": cells([own], given=[other], where=is_link),
        "parity": cells([own % 2], given=[other % 2], where=is_link),
    }
    return Choices(is_link, np.ones(len(is_link)), tables)


def test_em_recovers_the_distances_that_made_the_data():
    lifts = fit_lifts([story(seed) for seed in range(20)], TERMS, iterations=150)
    found = lifts.lift("distance", cells([np.arange(1, 5)])) / 4
    assert found == pytest.approx(np.array([0.4, 0.1, 0.05, 0.05]) / 0.6, abs=0.04)


@given(st.integers(0, 999), st.integers(1, 40), st.floats(0.01, 50), st.integers(1, 6))
def test_the_objective_never_falls(seed, mentions, strength, least_count):
    objectives = []
    fit_lifts(
        [story(seed, mentions), story(seed + 1, 0), story(seed + 2, mentions)],
        TERMS,
        smoothing={"head": Smoothing(strength, least_count)},
        report=lambda _, objective: objectives.append(objective),
    )
    assert np.diff(objectives).min() > -1e-9


def test_the_stored_tables_give_the_objective_that_was_reported():
    document, objectives = story(0), []
    smoothing = {name: Smoothing(1e-6, 9) for term in TERMS for name in term}
    lifts = fit_lifts(
        [document], TERMS, smoothing=smoothing, report=lambda _, value: objectives.append(value)
    )
    likelihood = np.log(lifts.psi(document).reshape(-1, 5).sum(axis=1)).mean()
    assert likelihood == pytest.approx(objectives[-1], abs=2e-3)


def test_a_word_never_met_has_no_lift():
    lifts = fit_lifts([story(0)], TERMS)
    assert lifts.lift("head", cells([np.array([1])], given=[np.array([99])])) == [1]


def test_options_are_new_and_then_the_plausible_pairs():
    pairs = Pairs(np.array([0, 0, 1, 3]), np.array([0, 1, 0], np.int32), np.empty((3, 0)))
    options = Options.of(pairs, np.array([False, True, True]))
    assert options.anaphors.tolist() == [0, 1, 2, 2, 2]
    assert options.antecedents.tolist() == [-1, -1, -1, 1, 0]
    assert options.spread(np.array([7, 8, 9])).tolist() == [0, 0, 0, 8, 9]
    links = options.pruned(np.array([1, 1, 1, 2, 4.0]))
    assert links.candidates[2, :3].tolist() == [-1, 0, 1]
    assert links.weights[2, :3] == pytest.approx([0.25, 1, 0.5])
