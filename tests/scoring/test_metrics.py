import json
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bayescoref.formats.conll import read_conll
from spacy_bayescoref.formats.tarballs import read_tarball
from spacy_bayescoref.scoring import count, intervals, paired_difference, scores
from spacy_bayescoref.scoring.assignment import best_assignment

quick = settings(max_examples=150)
partitions = st.dictionaries(st.integers(0, 9), st.integers(0, 3)).map(
    lambda entity_of: [
        [mention for mention in entity_of if entity_of[mention] == entity]
        for entity in set(entity_of.values())
    ]
)


def test_the_worked_example_of_pradhan_et_al():
    found = scores([count(["abc", "defg"], ["ab", "cd", "fghi"])])
    assert found["muc"] == pytest.approx((0.4, 0.4, 0.4))
    assert found["b3"][:2] == pytest.approx((0.5, 35 / 84))
    assert found["ceafm"][:2] == pytest.approx((4 / 8, 4 / 7))
    assert found["ceafe"][:2] == pytest.approx((1.3 / 3, 1.3 / 2))
    assert found["blanc"].f1 == pytest.approx((4 / 17 + 1 / 2) / 2)
    assert found["lea"][:2] == pytest.approx((1 / 3, 5 / 21))
    assert found["conll"].f1 == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


def test_agrees_with_the_reference_scorer(data):
    folder = data / "en" / "scorer_cases"
    files = read_tarball(folder / "cases.tar.xz")

    def clusters(name):
        # The words of a key and of its response may differ: mentions are compared by position.
        (document,) = read_conll(files[name].decode(), name)
        firsts = {word.start: i for i, word in enumerate(document.table.words)}
        lasts = {word.end: i for i, word in enumerate(document.table.words)}
        return [[(firsts[a], lasts[b]) for a, b in chain] for chain in document.chains]

    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 36
    for case in cases:
        found = scores([count(clusters(case["key"]), clusters(case["response"]))])
        for name, expected in [*case["expected"].items(), *case["scorer_output"].items()]:
            score = found[name.replace("bcub", "b3")]._asdict()
            assert score == pytest.approx(expected, abs=2e-4), (case["id"], name)


def test_singletons_can_be_dropped():
    key, response = ["ab", "c"], ["ab", "d", "e"]
    assert scores([count(key, response, singletons=False)])["conll"].f1 == 1
    assert scores([count(key, response)])["ceafe"][:2] == pytest.approx((1 / 3, 1 / 2))


def test_a_repeated_mention_stays_in_its_first_cluster():
    assert (count(["abc"], ["aab", "ac"]) == count(["abc"], ["ab", "c"])).all()


@quick
@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.floats(0.01, 9)))
def test_the_assignment_is_the_best_of_all_permutations(similarity):
    best = max(
        sum(similarity.get(pair, 0) for pair in enumerate(columns))
        for columns in permutations(range(5))
    )
    assert best_assignment(similarity) == pytest.approx(best)


@quick
@given(partitions, partitions)
def test_blanc_counts_the_pairs(key, response):
    def pairs(clusters):
        links = {pair for cluster in clusters for pair in combinations(sorted(cluster), 2)}
        return links, set(combinations(sorted(sum(clusters, [])), 2)) - links

    for row, gold, found in zip(
        count(key, response)[-2:], pairs(key), pairs(response), strict=True
    ):
        assert list(row) == [len(gold & found), len(gold), len(gold & found), len(found)]


@quick
@given(partitions, partitions)
def test_swapping_the_sides_swaps_precision_and_recall(key, response):
    forward, backward = scores([count(key, response)]), scores([count(response, key)])
    for name in forward.keys() - {"blanc"}:
        assert forward[name].precision == pytest.approx(backward[name].recall)
        assert 0 <= forward[name].f1 <= 1 + 1e-9


def test_intervals_narrow_with_more_documents():
    counts = [count(["ab"], ["ab"]), count(["ab"], ["ac"])]
    wide, narrow = (intervals(counts * n, samples=200)["muc"] for n in (5, 200))
    assert wide[0] < narrow[0] < 0.5 < narrow[1] < wide[1]
    assert narrow == pytest.approx((0.451, 0.549), abs=0.015)  # 0.5 ± 1.96 √(0.25 / 400)


def test_a_paired_difference_draws_the_same_documents_for_both():
    before = [count(["ab"], ["ab"]), count(["ab"], ["ac"])] * 10
    assert paired_difference(before, before, samples=50)["muc"] == (0, 0, 0)
    gain, low, high = paired_difference(before, before[:1] * 20, samples=200)["muc"]
    assert 0 < low < gain == 0.5 < high
