"""The link move against exact enumeration, and the kernels against bad arrays."""

import itertools
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from math import exp, lgamma, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from spacy_bayescoref.core.decoding import decode, first_mentions
from spacy_bayescoref.core.layout import MENTION, Channel
from spacy_bayescoref.core.pairs import find_conflicts, find_pairs
from spacy_bayescoref.core.ranking import choose_edges, conjoin, prune, sum_rows
from spacy_bayescoref.core.sampling import sample_links
from spacy_bayescoref.model.attributes import STATE_PRIOR
from spacy_bayescoref.model.factors import Factors, evidence_rows


def random_problem(count, seed):
    """Every part of F is in play, and every earlier mention is a candidate."""
    random = np.random.default_rng(seed)

    def evidence(channel, base, most_value=0.0):
        mentions = np.flatnonzero(random.random(count) < 0.6)
        keys = random.integers(1, 4, len(mentions))
        return evidence_rows(channel, mentions, keys, base, most_value * random.random(len(keys)))

    parts = [
        evidence(Channel.HEADS, 0.3),
        evidence(Channel.IDENTITY, 0.2, 3.0),
        evidence(Channel.IDENTITY, 0.2, 3.0),
        evidence(Channel.NAME, 1.0),
    ]
    pairs = random.permutation(list(itertools.combinations(range(count), 2)))[:count]
    factors = Factors(
        log_emissions=random.normal(0, 1.5, (count, 16)).astype(np.float32),
        state_prior=STATE_PRIOR,
        attribute_weight=0.8,
        evidence=np.concatenate(parts, dtype=parts[0].dtype),
        channel_weights=np.array([0.7, 0.9, 0, 1.2, 0, 0, 0, 0]),
        head_concentration=1.5,
        conflicts=pairs.astype(np.int32),
        conflict_penalties=random.uniform(-0.5, 2.5, count).astype(np.float32),
    )
    candidates = np.tile(np.arange(-1, count - 1, dtype=np.int32), (count, 1))
    is_earlier = candidates < np.arange(count)[:, None]
    psi = (random.uniform(0.1, 1, candidates.shape) * is_earlier).astype(np.float32)
    return np.where(is_earlier, candidates, -1).astype(np.int32), psi, factors


def log_factor(factors, members):
    rows = defaultdict(list)
    for row in factors.evidence:
        if row["mention"] in members:
            rows[row["channel"]].append(row)
    weights, alpha = factors.channel_weights, factors.head_concentration
    emission = np.exp(factors.log_emissions[list(members)].sum(axis=0))
    score = factors.attribute_weight * log(STATE_PRIOR @ emission)
    heads = Counter(row["key"] for row in rows[Channel.HEADS])
    urn = sum(lgamma(n + 0.3) - lgamma(0.3) for n in heads.values())
    score += weights[Channel.HEADS] * (urn + lgamma(alpha) - lgamma(alpha + heads.total()))
    values = Counter()
    for row in rows[Channel.IDENTITY]:
        values[row["key"]] += row["value"]
    score += weights[Channel.IDENTITY] * log(1 + sum(0.2 * (exp(v) - 1) for v in values.values()))
    score -= weights[Channel.NAME] * max(0, len({row["key"] for row in rows[Channel.NAME]}) - 1)
    conflicts = zip(factors.conflicts, factors.conflict_penalties, strict=True)
    return score - sum(penalty for pair, penalty in conflicts if set(pair) <= set(members))


def enumerated(psi, factors):
    """The probability of each partition, and of each link."""
    count, known = len(psi), {}
    partitions, links = Counter(), np.zeros(psi.shape)
    for antecedents in itertools.product(*(range(-1, i) for i in range(count))):
        first = []
        for i, j in enumerate(antecedents):
            first.append(i if j < 0 else first[j])
        if tuple(first) not in known:
            entities = ([i for i in range(count) if first[i] == e] for e in set(first))
            known[tuple(first)] = exp(sum(log_factor(factors, members) for members in entities))
        chosen = np.arange(count), np.array(antecedents) + 1
        weight = psi[chosen].prod() * known[tuple(first)]
        partitions[tuple(first)] += weight
        links[chosen] += weight
    total = partitions.total()
    return {first: weight / total for first, weight in partitions.items()}, links / total


@pytest.mark.parametrize("count, seed", [(5, 0), (5, 1), (6, 2), (6, 3), (7, 4)])
def test_the_samples_match_exact_enumeration(count, seed):
    candidates, psi, factors = random_problem(count, seed)
    partitions, links = enumerated(psi, factors)
    sweeps = 100_000
    samples, marginals = sample_links(candidates, psi, factors, sweeps=sweeps, burn_in=10, seed=1)
    drawn = Counter(map(tuple, first_mentions(samples).tolist()))
    assert max(abs(drawn[first] / sweeps - p) for first, p in partitions.items()) < 0.006
    assert np.abs(marginals - links).max() < 0.006


def test_the_seed_decides_the_samples():
    def samples(seed):
        return sample_links(*random_problem(7, 0), sweeps=20, burn_in=0, seed=seed)[0].tolist()

    assert samples(1) == samples(1) != samples(2)


def test_decoding_never_joins_a_forbidden_pair():
    """Each of two mentions votes for the first, though no sample can hold both links."""
    _, _, factors = random_problem(3, 0)
    factors = replace(factors, attribute_weight=0, channel_weights=np.zeros(8))
    factors = factors.with_conflicts(np.array([[1, 2]]), 1000)
    candidates = np.array([[-1, -1], [-1, 0], [-1, 0]], np.int32)
    votes = np.array([[1, 0], [0.01, 0.99], [0.01, 0.99]], np.float32)
    assert decode(candidates, votes, factors, 1.0)[0].tolist() == [0, 0, 2]


@pytest.mark.parametrize(
    "change",
    [
        {"log_emissions": np.zeros((5, 3), np.float32)},
        {"log_emissions": np.zeros((4, 16), np.float32)},
        {"log_emissions": np.full((5, 16), np.nan, np.float32)},
        {"state_prior": None},
        {"evidence": evidence_rows(0, np.array([5]), np.array([1]))},
        {"evidence": evidence_rows(8, np.array([0]), np.array([1]))},
        {"conflicts": np.full((5, 2), 9, np.int32)},
        {"conflict_penalties": np.zeros(1, np.float32)},
    ],
)
def test_bad_factors_are_refused(change):
    candidates, psi, factors = random_problem(5, 0)
    with pytest.raises(ValueError):
        sample_links(candidates, psi, replace(factors, **change), sweeps=1, burn_in=0, seed=0)


@given(
    arrays(np.int32, (5, 2), elements=st.integers(-2, 4)),
    arrays(np.float32, (5, 2), elements=st.floats(width=32)),
)
def test_any_candidates_are_refused_or_give_earlier_antecedents(candidates, psi):
    with suppress(ValueError):
        samples, _ = sample_links(
            candidates, psi, random_problem(5, 0)[2], sweeps=3, burn_in=0, seed=0
        )
        assert (samples < np.arange(5)).all()


@given(st.integers(0, 100), st.integers(0, 2**32))
def test_rows_of_noise_give_pairs_within_bounds(count, seed):
    random = np.random.default_rng(seed)
    rows = np.frombuffer(bytearray(random.bytes(count * MENTION.itemsize)), MENTION)
    for column in ("kind", "form", "role", "head_key", "sentence"):
        rows[column] %= 3
    rows["anchor"] %= count + 1
    rows["attribution"] %= 8
    beliefs = random.normal(size=(count, 16)).astype(np.float32)
    offsets, antecedents, _ = find_pairs(rows, beliefs, STATE_PRIOR)
    assert (antecedents < np.repeat(np.arange(count), np.diff(offsets))).all()
    assert (find_conflicts(rows)[0] < count).all()


def test_indices_outside_their_arrays_are_refused():
    one, floats, offsets = np.ones((1, 2), np.int32), np.ones(1, np.float32), np.array([0, 1])
    for call in (
        lambda: sum_rows(floats[None], one),
        lambda: conjoin(np.zeros((1, 1), np.uint8), np.ones((1, 7), np.int32)),
        lambda: prune(offsets, one[0, :1], floats, floats, 8, 0.0),
        lambda: choose_edges(one, offsets, one[0, :1], floats, 0),
        lambda: first_mentions(one),
    ):
        with pytest.raises(ValueError):
            call()
