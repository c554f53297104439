"""The assignment move against the enumeration of every clustering."""

from collections import Counter
from math import lgamma

import numpy as np
import pytest

from spacy_bayescoref.core.assignment import Sampler
from spacy_bayescoref.core.layout import Channel
from spacy_bayescoref.model.attributes import STATE_PRIOR
from spacy_bayescoref.model.factors import Factors, evidence_rows

BASE, HEAD_CONCENTRATION = 0.3, 1.5
NO_NEIGHBOURS = np.empty(0, np.int32)


def clusterings(count):
    found = [()]
    for item in range(count):
        found = [(*leaders, leader) for leaders in found for leader in {*leaders, item}]
    return found


def random_factors(rows, seed):
    random = np.random.default_rng(seed)
    headed = np.flatnonzero(random.random(rows) < 0.7)
    return Factors(
        log_emissions=random.normal(0, 1, (rows, 16)).astype(np.float32),
        state_prior=STATE_PRIOR,
        attribute_weight=1.0,
        evidence=evidence_rows(Channel.HEADS, headed, random.integers(1, 4, len(headed)), BASE),
        channel_weights=np.eye(8)[Channel.HEADS],
        head_concentration=HEAD_CONCENTRATION,
        conflicts=np.array([[0, 2], [1, rows - 1]], np.int32),
        conflict_penalties=np.array([1.5, -0.7], np.float32),
    )


def log_factor(factors, rows):
    heads = Counter(row["key"] for row in factors.evidence if row["mention"] in rows)
    score = np.log(STATE_PRIOR @ np.exp(factors.log_emissions[list(rows)].sum(axis=0)))
    score += lgamma(HEAD_CONCENTRATION) - lgamma(HEAD_CONCENTRATION + heads.total())
    return score + sum(lgamma(count + BASE) - lgamma(BASE) for count in heads.values())


def log_prior(leaders, concentration, most_clusters):
    sizes = Counter(leaders).values()
    score = lgamma(concentration) - lgamma(concentration + len(leaders))
    if not most_clusters:
        return score + sum(np.log(concentration) + lgamma(size) for size in sizes)
    if len(sizes) > most_clusters:
        return -np.inf
    share = concentration / most_clusters
    score += lgamma(most_clusters + 1) - lgamma(most_clusters - len(sizes) + 1)
    return score + sum(lgamma(size + share) - lgamma(share) for size in sizes)


def salience_buckets(leaders):
    """As the paper has it: by activations that halve at each mention."""
    activations, buckets = {}, []
    for leader in leaders:
        rank = sum(other >= activations.get(leader, 0) for other in activations.values())
        buckets.append(int(np.digitize(rank, [2, 4, 7])) if leader in activations else 4)
        activations = {cluster: value / 2 for cluster, value in activations.items()}
        activations[leader] = activations.get(leader, 0) + 1
    return buckets


def exact(factors, item_of, concentration, most_clusters=0, kinds=None, log_kind=None):
    every, known, scores = clusterings(item_of.max() + 1), {}, []
    for leaders in every:
        labels = np.array(leaders)[item_of]
        score = log_prior(leaders, concentration, most_clusters)
        for leader in set(leaders):
            rows = tuple(np.flatnonzero(labels == leader).tolist())
            if rows not in known:
                known[rows] = log_factor(factors, rows)
            score += known[rows]
        score -= factors.conflict_penalties @ np.equal(*labels[factors.conflicts.T])
        if kinds is not None:
            score += log_kind[salience_buckets(leaders), kinds].sum()
        scores.append(score)
    weights = np.exp(np.array(scores) - max(scores))
    return np.array(every), weights / weights.sum()


def sampler(factors, item_of, **options):
    offsets = np.zeros(item_of.max() + 2, np.int64)
    return Sampler(factors, item_of, offsets, NO_NEIGHBOURS, **{"seed": 1, "window": 9} | options)


def together(samples, weights=None):
    return np.average(samples[:, :, None] == samples[:, None, :], axis=0, weights=weights)


def random_salience(count, seed):
    random = np.random.default_rng(seed)
    kinds = random.integers(3, size=count).astype(np.uint8)
    return {"kinds": kinds, "log_kind": np.log(random.dirichlet([1, 1, 1], 5))}


@pytest.mark.parametrize(
    "options", [{}, {"most_clusters": 3}, random_salience(6, 0), random_salience(6, 1)]
)
@pytest.mark.parametrize("item_of", [range(6), [0, 1, 0, 2, 3, 3, 4, 5]])
def test_samples_follow_the_exact_posterior(item_of, options):
    item_of = np.array(item_of, np.int32)
    factors = random_factors(len(item_of), 0)
    samples = sampler(factors, item_of, concentration=1.3, **options).sweeps(30_000)
    every, probabilities = exact(factors, item_of, 1.3, **options)
    code = 6 ** np.arange(6)
    shares = np.bincount(samples @ code, minlength=6**6)[every @ code] / len(samples)
    assert np.abs(shares - probabilities).sum() / 2 < 0.04
    assert together(samples) == pytest.approx(together(every, probabilities), abs=0.015)


def test_salience_is_exact_where_entities_fall_to_the_lowest_rank():
    item_of, factors = np.arange(9, dtype=np.int32), random_factors(9, 2)
    options = {"concentration": 25.0, **random_salience(9, 3)}
    options["log_kind"][3] = [2.5, 3, 2]
    samples = sampler(factors, item_of, **options).sweeps(40_000)
    expected = together(*exact(factors, item_of, **options))
    assert expected[0, 7:].sum() > 0.2
    assert together(samples) == pytest.approx(expected, abs=0.015)


def test_a_short_list_of_neighbours_leaves_the_posterior_as_it_is():
    item_of, factors = np.arange(6, dtype=np.int32), random_factors(6, 4)
    offsets, neighbours = np.array([0, 1, 1, 1, 1, 1, 2]), np.array([5, 0], np.int32)
    chain = Sampler(factors, item_of, offsets, neighbours, window=2, concentration=1.0, seed=0)
    expected = together(*exact(factors, item_of, 1.0))
    assert together(chain.sweeps(60_000)) == pytest.approx(expected, abs=0.015)


def test_the_buckets_are_those_of_the_last_sample():
    item_of = np.arange(40, dtype=np.int32)
    chain = sampler(random_factors(40, 0), item_of, concentration=6.0, **random_salience(40, 2))
    last = chain.sweeps(3)[-1]
    assert chain.buckets.tolist() == salience_buckets(last.tolist())


def test_the_score_of_a_start_is_its_log_probability():
    item_of, factors = np.arange(5, dtype=np.int32), random_factors(5, 1)
    start = np.array([0, 0, 2, 0, 2], np.int32)
    expected = log_prior(start.tolist(), 2.0, 0) - sum(log_factor(factors, [r]) for r in range(5))
    expected += log_factor(factors, [0, 1, 3]) + log_factor(factors, [2, 4])
    chain = sampler(factors, item_of, concentration=2.0, start=start)
    assert chain.log_score() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"concentration": 0.0},
        {"concentration": np.nan},
        {"window": -1},
        {"start": np.array([0, 2, 2], np.int32)},
        {"start": np.array([0, 0], np.int32)},
        {"start": np.array([0, 1, 2], np.int32), "most_clusters": 2},
        {"log_kind": np.zeros((5, 3))},
        {"log_kind": np.zeros((5, 2)), "kinds": np.zeros(3, np.uint8)},
        {"log_kind": np.zeros((5, 3)), "kinds": np.full(3, 3, np.uint8)},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError):
        sampler(
            random_factors(3, 0), np.arange(3, dtype=np.int32), **{"concentration": 1} | options
        )


@pytest.mark.parametrize(
    "item_of, offsets, neighbours",
    [([0, 1, 2], [0, 0, 0], []), ([0, 1], [0, 0, 0], []), ([0, 1, 1], [0, 1, 1], [2]),
     ([0, 1, 1], [0, 2, 1], [0]), ([0, 0, 0], [], [])],
)  # fmt: skip
def test_items_that_do_not_exist_are_refused(item_of, offsets, neighbours):
    arrays = np.array(item_of, np.int32), np.array(offsets, int), np.array(neighbours, np.int32)
    with pytest.raises(ValueError):
        Sampler(random_factors(3, 0), *arrays, concentration=1.0, seed=0)
