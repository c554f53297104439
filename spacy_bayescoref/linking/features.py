"""The linker's log-linear features, by ingredient.

A feature names an array of weights. For each row it gives an index into it, a value, or both.
"""

from typing import NamedTuple

import numpy as np

from . import layout
from .names import LOWER, WHOLE_NAME, Source
from .queries import (
    AS_WRITTEN,
    ASIDE,
    CLASSLESS,
    COUNTRY,
    CUTS,
    NOTHING,
    QUERY_TYPES,
    STEMS,
    WITH_ARTICLE,
)
from .tokens import LABELS, PERSON

Features = dict[str, tuple[np.ndarray | int, np.ndarray | float]]

SIZES = {
    "query.type": QUERY_TYPES,
    "query.source": len(Source) * 4,
    "query.words": 3 * 4 * 2,
    "query.shadowed": 4 * 2,
    "query.case": 3 * 3 * 2,
    "query.label": len(LABELS) * len(layout.KINDS),
    "query.part_label": len(LABELS) * len(Source),
    "query.genre": len(LABELS) * 8,
    "query.modifier": 8 * 2,
    "query.case_kind": 3 * len(layout.KINDS),
    "prior.wikidata": 2,
    "prior.anchored": 2,
    "prior.vital_part": 6,
    "prior.degree": 1,
    "prior.title_flags": 32,
    "prior.few": 4 * 2,
    "prior.most_used": 2,
    "prior.used_share": 2,
    "prior.share": 2,
    "prior.count": 2,
    "prior.case_count": 3,
    "prior.total": 2,
    "prior.inlinks": 2,
    "prior.vital": 6,
    "prior.behind": 2,
    "prior.senses": 2,
    "prior.flags": 16 * 2,
    "prior.title_elsewhere": 2,
    "context.wide": 1,
    "context.near": 1,
    "context.adjacent": 1,
    "context.wide_root": 1,
    "context.near_root": 1,
    "context.wide_behind": 1,
    "context.name_present": 1,
    "context.name_absent": 1,
    "context.name_near": 1,
    "context.overlap": 1,
    "context.unmatched": 1,
    "coherence.topic": 1,
    "coherence.topic_behind": 1,
    "coherence.same": 1,
    "coherence.linked": 1,
    "coherence.any_linked": 1,
    "coherence.shared": 1,
    "coherence.behind": 1,
    "coherence.isolated": 1,
    "nil.label": len(LABELS),
    "nil.form": 3 * 3,
}

WHOLE, TRIMMED, VARIED, LOSSY = range(4)


def _query_class(query_type: int) -> int:
    if query_type in (NOTHING, AS_WRITTEN, WITH_ARTICLE):
        return WHOLE
    if query_type >= CUTS**2:
        return VARIED if query_type < COUNTRY else LOSSY
    return LOSSY if max(divmod(query_type, CUTS)) > ASIDE else TRIMMED


QUERY_CLASS = np.array([_query_class(query_type) for query_type in range(QUERY_TYPES)])
_BEST_SOURCE = np.array(
    [max((bits & -bits).bit_length() - 1, 0) for bits in range(1 << len(Source))]
)


class Hits(NamedTuple):
    """Each row is one sense of one query of one name. The rows of a query are adjacent."""

    senses: np.ndarray
    query_starts: np.ndarray
    query: np.ndarray
    name: np.ndarray
    query_type: np.ndarray
    words: np.ndarray
    case: np.ndarray
    label: np.ndarray
    is_modifier: np.ndarray


def hit_features(hits: Hits, scale: float, is_catalogue: bool) -> Features:
    """`scale` brings a store's counts down to the size of those that the weights were fitted on."""
    senses, starts, query = hits.senses, hits.query_starts, hits.query
    rows = np.arange(len(senses))
    source = _BEST_SOURCE[senses["sources"]]
    if is_catalogue:
        # Whoever lists an alias means it, while an encyclopedia's aliases are a mixed lot.
        source[source <= Source.ALIAS] = Source.NAME
    is_part = ((senses["sources"] & WHOLE_NAME) == 0).astype(int)
    query_class = QUERY_CLASS[hits.query_type]
    counts = np.ascontiguousarray(senses["counts"])
    count = counts[:, 0] + counts[:, 1] + counts[:, 2]
    total, inlinks = np.log1p(senses["total"] * scale), np.log1p(senses["inlinks"])
    fame = total + inlinks / 4
    # The smoothed prior: P(entity | name) ∝ count + a pseudo-count that grows with popularity.
    smoothed = count + (1 + fame) * np.where(is_part, 0.02, 0.2)
    has_case = senses["cases"] >> hits.case & 1
    is_title = source == Source.NAME
    # Whether a query that trims less has found a whole name.
    found = np.full(hits.name[-1] + 1, LOSSY)
    np.minimum.at(found, hits.name, np.where(is_part, LOSSY, query_class))

    def of_query(ufunc: np.ufunc, values: np.ndarray) -> np.ndarray:
        return ufunc.reduceat(values, starts)[query]

    genre = senses["flags"] // layout.GENRE
    is_lower = (hits.case == LOWER).astype(int)
    case_fit = has_case + of_query(np.maximum, has_case)
    is_shadowed = found[hits.name] < query_class + is_part
    return {
        "query.type": (hits.query_type, 1.0),
        "query.source": (source * 4 + query_class, 1.0),
        "query.words": (((np.minimum(hits.words, 3) - 1) * 4 + query_class) * 2 + is_part, 1.0),
        "query.shadowed": (query_class * 2 + is_part, is_shadowed),
        "query.case": ((hits.case * 3 + case_fit) * 2 + (hits.words > 1), 1.0),
        "query.label": (hits.label * len(layout.KINDS) + senses["kind"], 1 / hits.words**2),
        "query.part_label": (hits.label * len(Source) + source, source >= Source.SHORTENED),
        "query.genre": (hits.label * 8 + genre, genre > 0),
        "query.modifier": (
            genre * 2 + (senses["kind"] == layout.KINDS.index("place")),
            hits.is_modifier,
        ),
        "query.case_kind": (hits.case * len(layout.KINDS) + senses["kind"], 1.0),
        "prior.wikidata": (is_part, (senses["flags"] & layout.IN_WIKIDATA) > 0),
        "prior.anchored": (is_title.astype(int), count / (senses["total"] + 1)),
        "prior.vital_part": (senses["vital"], is_part),
        "prior.title_flags": (senses["flags"] & 31, is_title),
        "prior.few": (np.ceil(np.minimum(count * scale, 3)).astype(int) * 2 + is_title, 1.0),
        "prior.most_used": (is_lower, (count == of_query(np.maximum, count)) & (count > 0)),
        "prior.used_share": (is_lower, count / (1 + of_query(np.add, count))),
        "prior.share": (is_part, np.log(smoothed / of_query(np.add, smoothed))),
        "prior.count": (is_lower, np.log1p(count * scale)),
        "prior.case_count": (hits.case, np.log1p(counts[rows, hits.case] * scale)),
        "prior.total": (is_part, total),
        "prior.inlinks": (is_part, inlinks / 4),
        "prior.vital": (senses["vital"], 1.0),
        "prior.behind": (is_part, fame - of_query(np.maximum, fame)),
        "prior.senses": (is_part, np.log(np.diff(starts, append=len(senses)))[query]),
        "prior.flags": ((senses["flags"] & 15) * 2 + is_lower, 1.0),
        "prior.title_elsewhere": (is_lower, of_query(np.logical_or, is_title) & ~is_title),
    }


def is_impossible(hits: Hits) -> np.ndarray:
    """A part of one name never matches a part of another: *Keisha Jordan*, *Michael Jordan*."""
    is_part = (hits.senses["sources"] & WHOLE_NAME) == 0
    is_common = (hits.case == LOWER) & (hits.words == 1)
    query_class = QUERY_CLASS[hits.query_type]
    is_half_a_person = (hits.label == PERSON) & (hits.words == 1) & (query_class == LOSSY)
    is_part &= hits.query_type != STEMS
    return is_half_a_person & (hits.query_type != CLASSLESS) | is_part & (
        (query_class >= VARIED) | is_common
    )


def _behind_best(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    best = np.zeros(groups[-1] + 1, values.dtype)
    np.maximum.at(best, groups, values)
    return values - best[groups]


def context_features(fit: np.ndarray, sizes: np.ndarray, mentions: np.ndarray) -> Features:
    wide, near, adjacent, name_present, name_absent, name_near, overlap = fit.T
    return {
        "context.wide": (0, 10 * wide),
        "context.near": (0, 10 * near),
        "context.adjacent": (0, 10 * adjacent),
        "context.wide_root": (0, np.sqrt(10 * wide)),
        "context.near_root": (0, np.sqrt(10 * near)),
        "context.wide_behind": (0, _behind_best(np.sqrt(10 * wide), mentions)),
        "context.name_present": (0, np.sqrt(name_present)),
        "context.name_absent": (0, np.sqrt(name_absent)),
        "context.unmatched": (0, np.log(sizes) / 3 * np.exp(-20 * wide)),
        "context.overlap": (0, np.minimum(overlap, 3)),
        "context.name_near": (0, np.sqrt(name_near)),
    }


def coherence_features(
    ties: np.ndarray, likeness: np.ndarray, degrees: np.ndarray, mentions: np.ndarray
) -> Features:
    same, linked, shared = ties.T
    shared = np.log1p(4 * shared)
    return {
        "prior.degree": (0, np.log1p(degrees) / 4),
        "coherence.topic": (0, np.log1p(10 * likeness)),
        "coherence.topic_behind": (0, _behind_best(np.log1p(10 * likeness), mentions)),
        "coherence.same": (0, np.minimum(same, 1)),
        "coherence.linked": (0, np.log1p(linked)),
        "coherence.any_linked": (0, np.minimum(linked, 1)),
        "coherence.shared": (0, shared),
        "coherence.behind": (0, _behind_best(shared, mentions)),
        "coherence.isolated": (0, np.log1p(degrees) / 4 * np.exp(-linked - shared)),
    }


def nil_features(case: np.ndarray, label: np.ndarray, words: np.ndarray) -> Features:
    return {"nil.label": (label, 1.0), "nil.form": (case * 3 + words.clip(1, 3) - 1, 1.0)}


def score(features: Features, weights: dict[str, np.ndarray]) -> np.ndarray:
    return np.asarray(sum(weights[name][at] * value for name, (at, value) in features.items()))
