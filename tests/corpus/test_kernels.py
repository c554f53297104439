from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bayescoref.core.bags import components, overlaps, pool
from spacy_bayescoref.corpus.items import ITEM, terms
from spacy_bayescoref.corpus.seating import indexed_pairs, seat
from spacy_bayescoref.model.attributes import STATE_PRIOR

ROW = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 5)), min_size=4, max_size=4)


@given(st.lists(st.tuples(st.integers(0, 1), ROW), min_size=1, max_size=6), st.integers(1, 6))
def test_bags_are_the_heaviest_sums_and_overlap_as_vectors_do(rows, width):
    groups = np.array([group for group, _ in rows])
    flat = np.array([row for _, row in rows])
    bags = pool(terms(flat[..., 0], flat[..., 1]), groups, 2, width)
    expected = []
    for group in (0, 1):
        sums = Counter()
        for key, weight in flat[groups == group].reshape(-1, 2).tolist():
            sums[key] += weight * (key > 0)
        expected.append(dict(sorted((+sums).items(), key=lambda term: (-term[1], term[0]))[:width]))
        assert [term for term in bags[group].tolist() if term[0]] == sorted(expected[-1].items())
    products = [weight * expected[1].get(key, 0) for key, weight in expected[0].items()]
    found = overlaps(bags, np.array([0]), np.array([1]))
    assert found.ravel().tolist() == [sum(products), max(products, default=0)]


def test_components_are_named_by_their_first_item():
    assert components(6, np.array([5, 4, 1]), np.array([3, 1, 5])).tolist() == [0, 1, 2, 1, 1, 1]


@pytest.mark.parametrize("index", [-1, 2])
def test_the_kernels_refuse_an_index_out_of_range(index):
    bags, good, bad = terms(np.ones((2, 3))), np.array([0, 1]), np.array([0, index])
    for call in (overlaps, bags, good, bad), (pool, bags, bad, 2, 3), (components, 2, bad, good):
        with pytest.raises(ValueError, match="does not exist"):
            call[0](*call[1:])


def test_the_index_offers_a_linear_number_of_pairs():
    left, right = indexed_pairs(np.ones((5000, 1), np.uint32))
    assert len(left) < 10 * 5000
    assert not components(5000, left, right).any()


def test_no_affinity_joins_two_links_through_an_item_that_has_none():
    items = np.zeros(3, ITEM)
    items["chains"], items["beliefs"], items["kb"] = 1, STATE_PRIOR, [7, 0, 8]
    groups = seat(3, np.array([0, 1]), np.array([1, 2]), np.array([20.0, 10.0]), items)
    assert groups.tolist() == [0, 0, 1]
