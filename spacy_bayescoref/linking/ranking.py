"""Rank the candidates of the mentions in one stretch of text.

score(m, e) = log Σ_queries exp(query and prior) + context + coherence,    against NIL
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..core.relatedness import coherence, context_fit
from . import features as ft
from . import layout
from .queries import Name
from .store import Profile, Store

MOST_CANDIDATES = 8
MOST_TIED_CANDIDATES = 200
TIE = 0.7
PRUNING_MARGIN = 7.0
WINDOWS = (500, 15, 3)  # terms on each side of a mention
FITTED_USES_PER_ENTITY = 2.4


class Trace(NamedTuple):
    """What fitting needs: the features, and how their rows belong together."""

    of_hits: ft.Features
    of_pairs: ft.Features
    of_nil: ft.Features  # a row for each distinct name
    name_of_mention: np.ndarray
    candidate_of_hit: np.ndarray  # -1 for an impossible hit
    candidate_of_pair: np.ndarray


class Ranking(NamedTuple):
    """Pairs of a mention and a candidate, in the order of the mentions."""

    mention: np.ndarray
    entity: np.ndarray  # an index into `profiles` and `senses`
    prob: np.ndarray
    profiles: list[Profile]
    senses: np.ndarray
    trace: Trace


def rank(
    store: Store,
    weights: dict[str, np.ndarray],
    mentions: list[Name],
    terms: np.ndarray,
    term_bounds: np.ndarray,
) -> Ranking | None:
    """`terms` are those of the text, and `term_bounds` the start and end of each mention in it."""
    numbers: dict[Name, int] = {}
    name_of = np.array([numbers.setdefault(name, len(numbers)) for name in mentions])
    names = list(numbers)
    traits = np.array([_traits(name) for name in names]).T
    hits = _hits(store, names, traits)
    if hits is None:
        return None
    scale = min(1.0, FITTED_USES_PER_ENTITY * len(store) / max(store.info["uses"], 1))
    of_hits = ft.hit_features(hits, scale, store.is_catalogue)
    of_nil = ft.nil_features(*traits[:3])
    nil = ft.score(of_nil, weights)
    is_possible = ~ft.is_impossible(hits)
    odds = np.exp(ft.score(of_hits, weights) - nil[hits.name]) * is_possible

    # A candidate is a name with an entity: sum out the query, and keep the best.
    _, first_hit, candidate_of = np.unique(
        hits.name << 32 | hits.senses["row"], return_index=True, return_inverse=True
    )
    odds = np.bincount(candidate_of, odds)
    kept = _pruned(hits.name[first_hit], odds)
    if not len(kept):
        return None
    kept_name, kept_senses = hits.name[first_hit[kept]], hits.senses[first_hit[kept]]
    rows, first_use, kept_entity = np.unique(
        kept_senses["row"], return_index=True, return_inverse=True
    )
    profiles = store.profiles(rows.tolist())

    # A pair is a mention with a candidate of its name. Each has a context of its own.
    name_starts = kept_name.searchsorted(np.arange(len(names) + 1))
    sizes = np.diff(name_starts)[name_of]
    mention = np.repeat(np.arange(len(mentions)), sizes)
    pair_kept = np.arange(len(mention)) + (name_starts[name_of] - sizes.cumsum() + sizes)[mention]
    entity = kept_entity[pair_kept]
    entity_terms, term_offsets = _joined([profile.terms for profile in profiles], layout.TERM)
    starts, ends = term_bounds
    fit = context_fit(
        terms, store.idf, starts, ends, mention, entity, entity_terms, term_offsets, WINDOWS
    )
    of_pairs = ft.context_features(fit, np.diff(term_offsets)[entity], mention)
    local = odds[kept][pair_kept] * np.exp(ft.score(of_pairs, weights))
    prob = _against_nil(local, mention)

    # One mean-field update: each name sees what the others mean by their contexts alone.
    graph, offsets = _joined([profile.neighbours for profile in profiles], layout.NEIGHBOUR)
    edges = np.ascontiguousarray(graph["row"]), np.ascontiguousarray(graph["weight"]), offsets
    topics = entity_terms, _unit_weights(store.idf, entity_terms, term_offsets), term_offsets
    repeats = np.bincount(name_of)[kept_name]
    belief = (np.bincount(pair_kept, prob) / repeats).astype(np.float32)
    ties, likeness = (
        coherence(name_starts, kept_entity, belief, rows, *vectors)[pair_kept]
        for vectors in (edges, topics)
    )
    of_ties = ft.coherence_features(ties, likeness[:, 2], np.diff(offsets)[entity], mention)
    prob = _against_nil(local * np.exp(ft.score(of_ties, weights)), mention)
    candidate_of_hit = np.where(is_possible, candidate_of, -1)
    trace = Trace(of_hits, of_pairs | of_ties, of_nil, name_of, candidate_of_hit, kept[pair_kept])
    return Ranking(mention, entity, prob, profiles, kept_senses[first_use], trace)


def _traits(name: Name) -> tuple[int, int, int, bool]:
    """Its case, label, number of words and whether it is a modifier."""
    words = (len(name.words) or name.queries[0][2]) if name.queries else 0
    return name.case, name.label, words, name.is_modifier


def _hits(store: Store, names: list[Name], traits: np.ndarray) -> ft.Hits | None:
    known = store.senses({query[0] for name in names for query in name.queries})
    found = [
        (known[key], number, query_type, words)
        for number, name in enumerate(names)
        for key, query_type, words in name.queries
        if key in known
    ]
    if not found:
        return None
    blobs, *columns = zip(*found, strict=True)
    senses, offsets = _joined(blobs, layout.SENSE)
    query = np.repeat(np.arange(len(found)), np.diff(offsets))
    name, query_type, words = np.array(columns)[:, query]
    case, label, _, is_modifier = traits[:, name]
    return ft.Hits(senses, offsets[:-1], query, name, query_type, words, case, label, is_modifier)


def _joined(blobs: Sequence[bytes], dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.array([0, *accumulate(map(len, blobs))]) // dtype.itemsize
    return np.frombuffer(b"".join(blobs), dtype), offsets


def _pruned(name: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Each name's best candidates. Namesakes that only context can tell apart all stay."""
    order = np.lexsort((-odds, name))
    first = name.searchsorted(name)
    place, odds = np.arange(len(name)) - first, odds[order]
    is_tied = (odds > odds[first] * np.exp(-TIE)) & (place < MOST_TIED_CANDIDATES)
    is_possible = odds > np.maximum(odds[first], 1) * np.exp(-PRUNING_MARGIN)
    return order[is_possible & (is_tied | (place < MOST_CANDIDATES))]


def _against_nil(odds: np.ndarray, mention: np.ndarray) -> np.ndarray:
    return odds / (1 + np.bincount(mention, odds)[mention])


def _unit_weights(idf: np.ndarray, terms: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    weights = idf[terms % len(idf)] * (terms != 0)
    norms = np.sqrt(1 + np.add.reduceat(weights * weights, offsets[:-1]))
    return weights / np.repeat(norms, np.diff(offsets))
