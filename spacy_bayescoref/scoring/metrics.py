"""MUC, B³, CEAF, BLANC and LEA, as the reference scorer defines them (Pradhan et al. 2014).

Every measure is a function of the entities' sizes and of their overlaps |K ∩ R|, for a gold
("key") entity K and a predicted ("response") entity R. A document gives each measure a numerator
and a denominator for recall and for precision, and a corpus sums them.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .assignment import best_assignment

Clusters = Iterable[Iterable[Hashable]]
Counts = NDArray[np.float64]
Overlaps = dict[tuple[int, int], int]

_ROWS = ("mentions", "muc", "b3", "ceafe", "ceafm", "lea", "links", "non_links")


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def count(key: Clusters, response: Clusters, *, singletons: bool = True) -> Counts:
    """One document's counts. A repeated mention stays in the first cluster that has it."""
    key_of, response_of = _entity_of(key, singletons), _entity_of(response, singletons)
    keys, responses = Counter(key_of.values()), Counter(response_of.values())
    overlaps = Counter((k, response_of[m]) for m, k in key_of.items() if m in response_of)
    swapped = {(r, k): n for (k, r), n in overlaps.items()}

    def shared(right: float, gold: float, predicted: float) -> list[float]:
        return [right, gold, right, predicted]

    return np.array(
        [
            shared(overlaps.total(), len(key_of), len(response_of)),
            [*muc(overlaps, keys), *muc(swapped, responses)],
            [*b_cubed(overlaps, keys), *b_cubed(swapped, responses)],
            shared(ceaf_e(overlaps, keys, responses), len(keys), len(responses)),
            shared(best_assignment(overlaps), len(key_of), len(response_of)),
            [*lea(overlaps, keys, responses), *lea(swapped, responses, keys)],
            shared(_links(overlaps), _links(keys), _links(responses)),
            shared(_shared_non_links(overlaps), _non_links(keys), _non_links(responses)),
        ],
        dtype=np.float64,
    )


def scores(counts: Sequence[Counts] | Counts) -> dict[str, Score]:
    """The scores of a corpus, from one `count` for each of its documents."""
    totals = dict(zip(_ROWS, np.reshape(counts, (-1, len(_ROWS), 4)).sum(axis=0), strict=True))
    found = {name: ratio_score(*row) for name, row in totals.items()}
    # BLANC is the mean over links and non-links, of those that the gold has (Luo et al. 2014).
    halves = [found[name] for name in ("links", "non_links") if totals[name][1]]
    return {
        "conll": _mean([found["muc"], found["b3"], found["ceafe"]]),
        **{name: found[name] for name in ("muc", "b3", "ceafe", "ceafm", "lea")},
        "blanc": _mean(halves),
        "mentions": found["mentions"],
    }


def ratio_score(recalled: float, gold: float, precise: float, predicted: float) -> Score:
    recall = float(recalled / gold) if gold else 0.0
    precision = float(precise / predicted) if predicted else 0.0
    return Score(precision, recall, 2 * precision * recall / (precision + recall or 1))


def muc(overlaps: Overlaps, sizes: Counter[int]) -> tuple[float, float]:
    """Recall = Σ (|K| - the number of parts that the response cuts K into) / Σ (|K| - 1)."""
    return sum(overlaps.values()) - len(overlaps), sizes.total() - len(sizes)


def b_cubed(overlaps: Overlaps, sizes: Counter[int]) -> tuple[float, float]:
    """Recall = Σ |K ∩ R|² / |K|, over Σ |K|."""
    return sum(n * n / sizes[k] for (k, _), n in overlaps.items()), sizes.total()


def ceaf_e(overlaps: Overlaps, keys: Counter[int], responses: Counter[int]) -> float:
    """The best one-to-one sum of 2 |K ∩ R| / (|K| + |R|). CEAF-m sums |K ∩ R| instead."""
    return best_assignment(
        {(k, r): 2 * n / (keys[k] + responses[r]) for (k, r), n in overlaps.items()}
    )


def lea(overlaps: Overlaps, sizes: Counter[int], others: Counter[int]) -> tuple[float, float]:
    """Recall = Σ |K| links(K ∩ R) / links(K), over Σ |K| (Moosavi and Strube 2016).

    A singleton has one link, to itself, which only another singleton shares.
    """
    found = sum(
        n * (n - 1) / (sizes[k] - 1) if sizes[k] > 1 else others[r] == 1
        for (k, r), n in overlaps.items()
    )
    return found, sizes.total()


def _links(sizes: Counter) -> int:
    return sum(n * (n - 1) // 2 for n in sizes.values())


def _non_links(sizes: Counter) -> int:
    return sizes.total() * (sizes.total() - 1) // 2 - _links(sizes)


def _shared_non_links(overlaps: Counter[tuple[int, int]]) -> int:
    """The pairs of shared mentions that are apart on both sides, by inclusion and exclusion."""
    by_key: Counter[int] = Counter()
    by_response: Counter[int] = Counter()
    for (k, r), n in overlaps.items():
        by_key[k] += n
        by_response[r] += n
    return _non_links(by_key) - _links(by_response) + _links(overlaps)


def _entity_of(clusters: Clusters, singletons: bool) -> dict[Hashable, int]:
    entity_of: dict[Hashable, int] = {}
    for entity, cluster in enumerate(clusters):
        for mention in cluster:
            entity_of.setdefault(mention, entity)
    sizes = Counter(entity_of.values())
    return {m: entity for m, entity in entity_of.items() if singletons or sizes[entity] > 1}


def _mean(parts: list[Score]) -> Score:
    return Score(*np.mean(parts, axis=0).tolist()) if parts else Score(0.0, 0.0, 0.0)
