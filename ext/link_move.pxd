# The link move: exact Gibbs sampling of p(a) ∝ Π_i ψ_i(a_i) · Π_entities F, at O(n·K) a sweep.
#
# Redrawing the antecedent of i moves S_i, which is i with all that hangs from it. One pass from
# the right gathers every S_i. The draws then go from the left, so S_i is still valid at its turn.

from libc.math cimport exp
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from entity cimport (
    Entity, Factors, add, clear, close_factors, free_entities, log_merge_gain, open_factors, remove,
)
from keys cimport zeroed
from rng cimport draw


cdef enum:
    MOST_OPTIONS = 256
    MOST_KEYS = 24

# S_i conflicts with something that stays with the earlier mention `other`, wherever i goes.
cdef struct Crossing:
    int32_t other
    float penalty

cdef struct Chain:
    Factors f
    int options
    const int32_t* candidates  # [mention, option]; -1 is "new"
    const float* psi
    uint64_t random
    int32_t* antecedent
    int32_t* first  # the first mention of each mention's entity
    Entity* parts  # S_i until i is drawn; after that, for a first mention, its whole entity
    Crossing* crossings
    Py_ssize_t crossing_capacity
    Py_ssize_t* crossings_end  # those of i are from crossings_end[i + 1] to crossings_end[i]
    int32_t* waiting  # conflicts on their way left, as linked lists
    int32_t* waiting_next
    Crossing* moved
    int32_t* seen
    uint8_t* may_link  # it has a candidate, or is one; the others stay alone at no cost


cdef inline int check_options(
    const int32_t[:, ::1] candidates, const float[:, ::1] weights, Py_ssize_t count
) except -1:
    """Each mention has a row of earlier mentions or -1, with weights that are not all zero."""
    cdef Py_ssize_t i, k
    cdef double total
    if candidates is None or weights is None or not (
        candidates.shape[0] == weights.shape[0] == count and candidates.shape[1] == weights.shape[1]
    ):
        raise ValueError("Candidates and their weights need one shape, with a row for each mention.")
    for i in range(count):
        total = 0
        for k in range(candidates.shape[1]):
            if not (-1 <= candidates[i, k] < i and 0 <= weights[i, k] < 1e30):
                raise ValueError(f"Mention {i} has a later candidate, or a weight that is not valid.")
            total += weights[i, k]
        if total == 0:
            raise ValueError(f"Mention {i} has no candidate with a weight above zero.")
    return 0


cdef inline int open_chain(
    Chain* c, const int32_t[:, ::1] candidates, const float[:, ::1] psi, object factors, uint64_t seed
) except -1:
    """Start `c`, which must be zeroed and later closed, with every mention alone.

    The caller keeps `candidates` and `psi` alive.
    """
    open_factors(&c.f, factors, MOST_KEYS)
    cdef Py_ssize_t i, k, n = c.f.count
    check_options(candidates, psi, n)
    if candidates.shape[1] > MOST_OPTIONS:
        raise ValueError(f"The link move takes at most {MOST_OPTIONS} candidates for a mention.")
    c.options, c.candidates, c.psi = candidates.shape[1], &candidates[0, 0], &psi[0, 0]
    c.random = seed
    c.antecedent = <int32_t*>zeroed(n, sizeof(int32_t))
    memset(c.antecedent, -1, n * sizeof(int32_t))
    c.first = <int32_t*>zeroed(n, sizeof(int32_t))
    c.parts = <Entity*>zeroed(n, sizeof(Entity))
    c.crossings_end = <Py_ssize_t*>zeroed(n + 1, sizeof(Py_ssize_t))
    c.waiting = <int32_t*>zeroed(n, sizeof(int32_t))
    c.waiting_next = <int32_t*>zeroed(c.f.conflict_count, sizeof(int32_t))
    c.moved = <Crossing*>zeroed(c.f.conflict_count, sizeof(Crossing))
    c.seen = <int32_t*>zeroed(n, sizeof(int32_t))
    memset(c.seen, -1, n * sizeof(int32_t))
    c.may_link = <uint8_t*>zeroed(n, sizeof(uint8_t))
    for i in range(n):
        for k in range(c.options):
            if candidates[i, k] >= 0 and psi[i, k] > 0:
                c.may_link[i] = c.may_link[candidates[i, k]] = True
    return 0


cdef inline void close_chain(Chain* c) noexcept nogil:
    free_entities(c.parts, c.f.count)
    close_factors(&c.f)
    free(c.antecedent)
    free(c.first)
    free(c.crossings)
    free(c.crossings_end)
    free(c.waiting)
    free(c.waiting_next)
    free(c.moved)
    free(c.seen)
    free(c.may_link)


cdef inline int gather_subtrees(Chain* c) except -1 nogil:
    cdef Py_ssize_t i
    for i in range(c.f.count):
        if c.may_link[i]:
            clear(&c.parts[i])
    for i in range(c.f.count - 1, -1, -1):
        if c.may_link[i]:
            add(&c.f, &c.parts[i], &c.f.own[i])
        if c.antecedent[i] >= 0:
            add(&c.f, &c.parts[c.antecedent[i]], &c.parts[i])
    return 0


cdef inline int gather_conflicts(Chain* c) except -1 nogil:
    """List, for each i, the conflicts between S_i and the rest.

    Both ends of a conflict climb their links, the later end first, until they meet or one runs
    out. Conflicts that come to share both ends are added up, which keeps the lists short.
    """
    cdef Py_ssize_t i, used = 0
    cdef int32_t edge, following, other, parent
    cdef Crossing* grown
    memcpy(c.waiting, c.f.first_conflict, c.f.count * sizeof(int32_t))
    for edge in range(c.f.conflict_count):
        c.waiting_next[edge] = c.f.next_conflict[edge]
        c.moved[edge].other, c.moved[edge].penalty = c.f.earlier[edge], c.f.penalties[edge]
    for i in range(c.f.count - 1, -1, -1):
        if used + c.f.conflict_count > c.crossing_capacity:
            c.crossing_capacity = 2 * (used + c.f.conflict_count)
            grown = <Crossing*>realloc(c.crossings, c.crossing_capacity * sizeof(Crossing))
            if grown == NULL:
                with gil:
                    raise MemoryError()
            c.crossings = grown
        edge = c.waiting[i]
        while edge >= 0:
            other = c.moved[edge].other
            if c.seen[other] < 0:
                c.seen[other] = edge
            else:
                c.moved[c.seen[other]].penalty += c.moved[edge].penalty
            edge = c.waiting_next[edge]
        edge, parent = c.waiting[i], c.antecedent[i]
        while edge >= 0:
            following, other = c.waiting_next[edge], c.moved[edge].other
            if c.seen[other] == edge:
                c.seen[other] = -1
                c.crossings[used] = c.moved[edge]
                used += 1
                if parent >= 0 and parent != other:
                    c.moved[edge].other = min(parent, other)
                    c.waiting_next[edge] = c.waiting[max(parent, other)]
                    c.waiting[max(parent, other)] = edge
            edge = following
        c.crossings_end[i] = used
    return 0


cdef inline double log_join_gain(Chain* c, Py_ssize_t i, int32_t entity) noexcept nogil:
    """log F(T + S_i) − log F(T) − log F(S_i), for the entity T that starts at `entity`."""
    cdef double gain = log_merge_gain(&c.f, &c.parts[entity], &c.parts[i])
    cdef Py_ssize_t k
    for k in range(c.crossings_end[i + 1], c.crossings_end[i]):
        if c.first[c.crossings[k].other] == entity:
            gain -= c.crossings[k].penalty
    return gain


cdef inline double weigh_options(Chain* c, Py_ssize_t i, double* weights) noexcept nogil:
    """Fill in ψ_i(j) · F(T_j + S_i) / (F(T_j) · F(S_i)), and return the sum."""
    cdef const int32_t* candidates = c.candidates + i * c.options
    cdef const float* psi = c.psi + i * c.options
    cdef int32_t entities[MOST_OPTIONS]
    cdef double gains[MOST_OPTIONS]
    cdef double total = 0
    cdef int k, known, count = 0
    for k in range(c.options):
        weights[k] = psi[k]
        if psi[k] > 0 and candidates[k] >= 0:
            entities[count] = c.first[candidates[k]]
            known = 0
            while entities[known] != entities[count]:
                known += 1
            if known == count:
                gains[known] = exp(max(-600, min(600, log_join_gain(c, i, entities[count]))))
                count += 1
            weights[k] *= gains[known]
        total += weights[k]
    return total


cdef inline int sweep(Chain* c, float* marginals) except -1 nogil:
    """Redraw every link, and add each conditional distribution to `marginals` unless it is NULL."""
    cdef double weights[MOST_OPTIONS]
    cdef double total
    cdef Py_ssize_t i
    cdef int k
    cdef int32_t drawn
    gather_subtrees(c)
    gather_conflicts(c)
    for i in range(c.f.count):
        if c.antecedent[i] >= 0:
            remove(&c.parts[c.first[c.antecedent[i]]], &c.parts[i])
        total = weigh_options(c, i, weights)
        drawn = c.candidates[i * c.options + draw(&c.random, weights, c.options, total)]
        c.antecedent[i] = drawn
        c.first[i] = i if drawn < 0 else c.first[drawn]
        if drawn >= 0:
            add(&c.f, &c.parts[c.first[i]], &c.parts[i])
        if marginals != NULL:
            total = 1 / total
            for k in range(c.options):
                marginals[i * c.options + k] += weights[k] * total
    return 0
