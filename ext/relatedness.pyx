"""How well a knowledge-base candidate fits its text, and the other candidates."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from keys cimport KeyMap, close_map, get, open_map, put

cdef enum:
    WINDOWS = 3

cdef struct Window:
    Py_ssize_t reach, low, high
    double squares  # of the weights of its distinct terms
    int32_t* counts


cdef int check_offsets(const int64_t[::1] offsets, Py_ssize_t total) except -1:
    cdef Py_ssize_t i
    if len(offsets) == 0 or offsets[0] != 0 or offsets[len(offsets) - 1] != total:
        raise ValueError("Offsets must run from zero to the number of items.")
    for i in range(1, len(offsets)):
        if offsets[i] < offsets[i - 1]:
            raise ValueError("Offsets must not fall.")
    return 0


cdef int check_indices(const int64_t[::1] indices, Py_ssize_t limit) except -1:
    cdef Py_ssize_t i
    for i in range(len(indices)):
        if not 0 <= indices[i] < limit:
            raise ValueError("An index is out of range.")
    return 0


cdef int32_t[::1] numbered(KeyMap* known, const uint32_t[::1] keys, int32_t* count, bint add):
    """A dense number for each key. Number 0 stands for the keys that are not known."""
    cdef int32_t[::1] numbers = np.empty(len(keys), np.int32)
    cdef Py_ssize_t i
    for i in range(len(keys)):
        numbers[i] = max(get(known, keys[i] + 1ULL), 0)
        if add and numbers[i] == 0:
            numbers[i] = count[0]
            put(known, keys[i] + 1ULL, count[0])
            count[0] += 1
    return numbers


cdef inline void count_term(Window* w, int32_t term, float weight, int step) noexcept nogil:
    if w.counts[term] == 0 or w.counts[term] + step == 0:
        w.squares += step * weight * weight
    w.counts[term] += step


cdef inline void slide(
    Window* w, Py_ssize_t low, Py_ssize_t high, const int32_t* terms, const float* weights
) noexcept nogil:
    while w.high < high:
        count_term(w, terms[w.high], weights[w.high], 1)
        w.high += 1
    while w.low > low:
        w.low -= 1
        count_term(w, terms[w.low], weights[w.low], 1)
    while w.high > high:
        w.high -= 1
        count_term(w, terms[w.high], weights[w.high], -1)
    while w.low < low:
        count_term(w, terms[w.low], weights[w.low], -1)
        w.low += 1


def context_fit(
    const uint32_t[::1] text not None,
    const float[::1] idf not None,
    const int64_t[::1] starts not None,
    const int64_t[::1] ends not None,
    const int64_t[::1] mentions not None,
    const int64_t[::1] entities not None,
    const uint32_t[::1] terms not None,
    const int64_t[::1] offsets not None,
    tuple reaches not None,
):
    """Compare each pair (mention, entity), leaving out the mention's own terms.

    A mention is `text[start:end]`. An entity's terms are those of its name, 0, and the rest.
    The columns are the IDF cosine in three windows around the mention, the widest first; the
    IDF of the name's terms that the widest window has, that it lacks, and that the second has;
    and the second cosine's numerator.
    """
    cdef Py_ssize_t n = len(text), pair, k, start, end
    if len(idf) == 0 or len(starts) != len(ends) or len(mentions) != len(entities):
        raise ValueError("The arrays' lengths do not agree.")
    check_offsets(offsets, len(terms))
    check_indices(starts, n + 1)
    check_indices(ends, n + 1)
    check_indices(mentions, len(starts))
    check_indices(entities, len(offsets) - 1)
    cdef KeyMap known
    cdef int32_t distinct = 1, term
    cdef int32_t[::1] text_ids, term_ids
    open_map(&known, n)
    try:
        text_ids = numbered(&known, text, &distinct, True)
        term_ids = numbered(&known, terms, &distinct, False)
    finally:
        close_map(&known)
    cdef float[::1] text_idf = np.take(idf, np.asarray(text) % len(idf))
    cdef float[::1] term_idf = np.take(idf, np.asarray(terms) % len(idf))
    cdef int32_t[:, ::1] counts = np.zeros((WINDOWS + 1, distinct), np.int32)
    result = np.zeros((len(mentions), WINDOWS + 4), np.float32)
    cdef float[:, ::1] out = result
    cdef Window windows[WINDOWS + 1]
    cdef Window* own = &windows[WINDOWS]
    cdef double squares
    cdef float weight
    cdef bint in_name
    cdef int w
    memset(windows, 0, sizeof(windows))
    for w in range(WINDOWS + 1):
        windows[w].counts = &counts[w, 0]
        windows[w].reach = 0 if w == WINDOWS else max(0, min(n, reaches[w]))
    with nogil:
        for pair in range(len(mentions)):
            start = starts[mentions[pair]]
            end = max(start, ends[mentions[pair]])
            for w in range(WINDOWS + 1):
                slide(
                    &windows[w],
                    max(0, start - windows[w].reach),
                    min(n, end + windows[w].reach),
                    &text_ids[0],
                    &text_idf[0],
                )
            squares, in_name = 0, True
            for k in range(offsets[entities[pair]], offsets[entities[pair] + 1]):
                term, weight = term_ids[k], term_idf[k]
                if terms[k] == 0:
                    in_name = False
                elif not own.counts[term]:
                    squares += weight * weight
                    for w in range(WINDOWS):
                        out[pair, w] += weight * weight * (windows[w].counts[term] > 0)
                    if in_name:
                        out[pair, WINDOWS + (windows[0].counts[term] == 0)] += weight
                        out[pair, WINDOWS + 2] += weight * (windows[1].counts[term] > 0)
            out[pair, WINDOWS + 3] = out[pair, 1]
            for w in range(WINDOWS):
                # The added 1 keeps a single shared word between two short texts from scoring 1.
                out[pair, w] /= sqrt((1 + squares) * (1 + windows[w].squares - own.squares))
    return result


def coherence(
    const int64_t[::1] names not None,
    const int64_t[::1] entities not None,
    const float[::1] probs not None,
    const uint32_t[::1] rows not None,
    const uint32_t[::1] neighbours not None,
    const float[::1] weights not None,
    const int64_t[::1] offsets not None,
):
    """How each candidate of a name is tied to what the other names probably mean.

    The candidates of name i are `names[i]:names[i + 1]`. The columns are expectations over the
    other names: how many mean this entity, how many link to or from it, and the sum of the
    cosines between their neighbours and its own.
    """
    if not (len(entities) == len(probs) and len(neighbours) == len(weights)):
        raise ValueError("The arrays' lengths do not agree.")
    check_offsets(names, len(entities))
    check_offsets(offsets, len(neighbours))
    check_indices(entities, min(len(rows), len(offsets) - 1))
    cdef KeyMap known
    cdef int32_t distinct = 1
    cdef int32_t[::1] own, other
    open_map(&known, len(rows) + len(neighbours))
    try:
        own = numbered(&known, rows, &distinct, True)
        other = numbered(&known, neighbours, &distinct, True)
    finally:
        close_map(&known)
    # For each node: the mass on it, the mass next to it, and the same weighted.
    cdef double[:, ::1] field = np.zeros((distinct, 3))
    result = np.zeros((len(entities), 3), np.float32)
    cdef float[:, ::1] out = result
    cdef Py_ssize_t name, pair, k, entity
    with nogil:
        spread(field, 0, len(entities), 1, entities, probs, own, other, weights, offsets)
        for name in range(len(names) - 1):
            spread(field, names[name], names[name + 1], -1, entities, probs, own, other, weights, offsets)
            for pair in range(names[name], names[name + 1]):
                entity = entities[pair]
                out[pair, 0], out[pair, 1] = field[own[entity], 0], field[own[entity], 1]
                for k in range(offsets[entity], offsets[entity + 1]):
                    out[pair, 1] += field[other[k], 0]
                    out[pair, 2] += field[other[k], 2] * weights[k]
            spread(field, names[name], names[name + 1], 1, entities, probs, own, other, weights, offsets)
    return result.clip(0)


cdef inline void spread(
    double[:, ::1] field,
    Py_ssize_t first,
    Py_ssize_t last,
    double sign,
    const int64_t[::1] entities,
    const float[::1] probs,
    const int32_t[::1] own,
    const int32_t[::1] other,
    const float[::1] weights,
    const int64_t[::1] offsets,
) noexcept nogil:
    cdef Py_ssize_t pair, k
    for pair in range(first, last):
        field[own[entities[pair]], 0] += sign * probs[pair]
        for k in range(offsets[entities[pair]], offsets[entities[pair] + 1]):
            field[other[k], 1] += sign * probs[pair]
            field[other[k], 2] += sign * probs[pair] * weights[k]
