"""From samples to one set of chains."""

import numpy as np

from libc.math cimport exp
from libc.stdint cimport int32_t
from libc.stdlib cimport free
from libc.string cimport memset

from entity cimport Entity, Factors, add, belief, close_factors, log_merge_gain, open_factors
from keys cimport zeroed
from link_move cimport MOST_KEYS, check_options
from mention cimport PRONOUN, STATES, Mention

# The votes already weigh F. It counts again only past this loss, where it is a veto: marginals
# taken one mention at a time could otherwise add up to a chain that no sample holds.
cdef double TOLERATED_LOSS = 2.0
cdef double CENTRAL = 0.88  # of the company that the best-joined candidate has

cdef enum:
    LONG_CHAIN = 5
    CENTRAL_SWEEPS = 100


def first_mentions(const int32_t[:, ::1] antecedents not None):
    """For each sample and mention, the first mention of its entity."""
    result = np.empty((antecedents.shape[0], antecedents.shape[1]), dtype=np.int32)
    cdef int32_t[:, ::1] first = result
    cdef Py_ssize_t s, i
    for s in range(antecedents.shape[0]):
        for i in range(antecedents.shape[1]):
            if not -1 <= antecedents[s, i] < i:
                raise ValueError(f"The antecedent of mention {i} is not an earlier mention.")
            first[s, i] = i if antecedents[s, i] < 0 else first[s, antecedents[s, i]]
    return result


def main_mentions(
    const int32_t[::1] first not None, const Mention[::1] rows not None,
    const int32_t[:, ::1] sampled not None,
):
    """For each mention: the one that stands for its entity, and the share of the sampled entities
    that hold the two together.

    It is the earliest of the most prominent, and a pronoun only if all are. In a long chain its name
    or noun must also be central: one that slipped in should not give its name to all the rest.
    """
    cdef Py_ssize_t s, i, count = first.shape[0]
    if rows.shape[0] != count or sampled.shape[1] != count:
        raise ValueError("Each mention needs a row, and an entity in each sample.")
    result = np.empty(count, np.int32), np.zeros(count, np.float32)
    cdef int32_t[::1] main = result[0]
    cdef float[::1] shares = result[1]
    cdef int32_t[:, ::1] scratch = np.zeros((3, count), np.int32)
    cdef int32_t* following = &scratch[0, 0]  # in its entity; 0 after the last
    for i in range(count - 1, -1, -1):
        if not 0 <= first[i] <= i or first[first[i]] != first[i]:
            raise ValueError(f"The entity of mention {i} does not start at or before it.")
        for s in range(sampled.shape[0]):
            if not 0 <= sampled[s, i] < count:
                raise ValueError(f"A sampled entity of mention {i} does not exist.")
        if first[i] != i:
            following[i], following[first[i]] = following[first[i]], i
    with nogil:
        for i in range(count):
            if first[i] == i:
                main[i] = choose_main(i, following, &rows[0], sampled, &scratch[1, 0], &scratch[2, 0])
            main[i] = main[first[i]]
            for s in range(sampled.shape[0]):
                shares[i] += sampled[s, i] == sampled[s, main[i]]
            shares[i] /= sampled.shape[0]
    return result


cdef int32_t choose_main(
    int32_t first, const int32_t* following, const Mention* rows, const int32_t[:, ::1] sampled,
    int32_t* tally, int32_t* company,
) noexcept nogil:
    """`company` counts, over the samples, the chain's other mentions that a mention is with."""
    cdef int32_t i = first, best = -1, size = 0, most = 0
    cdef bint has_phrase = False
    cdef Py_ssize_t s
    cdef int step
    while size == 0 or i:
        size, has_phrase, i = size + 1, has_phrase or rows[i].kind != PRONOUN, following[i]
    for s in range(min(sampled.shape[0], <int>CENTRAL_SWEEPS) if size >= LONG_CHAIN else 0):
        i = first
        for step in range(3 * size):  # count, read, then clear
            if step < size:
                tally[sampled[s, i]] += 1
            elif step < 2 * size:
                company[i] += tally[sampled[s, i]] - 1
            else:
                tally[sampled[s, i]] = 0
            i = following[i] or first
    i = first
    for step in range(2 * size):  # find the most central, then choose
        if rows[i].kind != PRONOUN or not has_phrase:
            most = max(most, company[i])
            if step >= size and company[i] >= CENTRAL * most:
                best = i if best < 0 or rows[i].prominence > rows[best].prominence else best
        i = following[i] or first
    cdef const Mention* central = &rows[best]
    for step in range(size if has_phrase else 0):  # that name or noun, at its fullest and first
        if rows[i].head_key == central.head_key or rows[i].name_key == central.name_key != 0:
            if rows[i].prominence + <long long>(i < best) > rows[best].prominence:
                best = i
        i = following[i]
    return best


def decode(
    const int32_t[:, ::1] candidates not None,
    const float[:, ::1] votes not None,
    factors,
    double link_bias,
):
    """Put each mention, from the left, in the entity that most of its antecedents' votes go to.

    Votes for "new" are divided by `link_bias`. Returns, for each mention, the first mention of its
    entity, the share of the votes that its choice got, and its entity's P(state | mentions).
    """
    cdef Py_ssize_t i, count = votes.shape[0]
    firsts = np.empty(count, dtype=np.int32)
    shares = np.empty(count, dtype=np.float32)
    beliefs = np.empty((count, STATES), dtype=np.float32)
    cdef int32_t[::1] first = firsts
    cdef float[::1] share = shares
    cdef float[:, ::1] states = beliefs
    cdef Factors f
    cdef float* tally = NULL
    cdef int s
    if not 0 < link_bias < 1e30:
        raise ValueError("The link bias must be above zero.")
    memset(&f, 0, sizeof(Factors))
    try:
        open_factors(&f, factors, MOST_KEYS)
        check_options(candidates, votes, f.count)
        tally = <float*>zeroed(count, sizeof(float))
        with nogil:
            for i in range(count):
                first[i] = i
                elect(&f, i, &candidates[i, 0], &votes[i, 0], votes.shape[1], link_bias, tally,
                      &first[0], &share[i])
                if first[i] != i:
                    add(&f, &f.own[first[i]], &f.own[i])
            for i in range(count):
                for s in range(STATES):
                    states[i, s] = belief(&f, &f.own[first[i]])[s]
    finally:
        free(tally)
        close_factors(&f)
    return firsts, shares, beliefs


cdef void elect(
    Factors* f, Py_ssize_t i, const int32_t* candidates, const float* votes, Py_ssize_t options,
    double link_bias, float* tally, int32_t* first, float* share,
) noexcept nogil:
    cdef Py_ssize_t k
    cdef int32_t entity
    cdef double score, best = -1
    for k in range(options):
        tally[i if candidates[k] < 0 else first[candidates[k]]] += votes[k]
    for k in range(options):
        entity = i if candidates[k] < 0 else first[candidates[k]]
        if tally[entity] > 0:
            if entity == i:
                score = tally[i] / link_bias
            else:
                score = tally[entity] * exp(min(0, log_gain(f, i, entity, first) + TOLERATED_LOSS))
            if score > best:
                best, first[i], share[0] = score, entity, tally[entity]
            tally[entity] = 0


cdef double log_gain(Factors* f, Py_ssize_t i, int32_t entity, const int32_t* first) noexcept nogil:
    cdef double gain = log_merge_gain(f, &f.own[entity], &f.own[i])
    cdef int32_t conflict = f.first_conflict[i]
    while conflict >= 0:
        if first[f.earlier[conflict]] == entity:
            gain -= f.penalties[conflict]
        conflict = f.next_conflict[conflict]
    return gain
