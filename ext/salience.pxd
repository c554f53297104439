# Haghighi & Klein's salience: an item's kind is drawn from the rank of its cluster by activation.
# Activations halve at each item, so that rank is the rank by recency.
#
# Moving an item changes the ranks of later items too, but only of each cluster's next item, and
# only among the first RANKED clusters to follow. A sweep goes from the left, so those can be listed
# before it starts.

from libc.math cimport isfinite
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from assignment_move cimport Mixture, all_none
from keys cimport zeroed
from mention cimport KINDS


cdef enum:
    TOP, HIGH, MID, LOW, NONE, BUCKETS

cdef enum:
    RANKED = 6  # all ranks past this are LOW

cdef struct Salience:
    const uint8_t* kinds
    double log_kind[BUCKETS][KINDS]  # log P(kind | bucket)
    int32_t recent[RANKED]  # clusters, the latest first; -1 for none
    int32_t* following  # [item, RANKED]: the clusters after it, the soonest first
    int32_t* next_item  # of the same cluster, for each item
    int32_t* upcoming  # the next item of each cluster
    uint8_t* met  # whether each cluster has an earlier item


cdef inline int open_salience(
    Salience* s, const uint8_t[::1] kinds, const double[:, ::1] log_kind, Py_ssize_t count
) except -1:
    """Start `s`, which must be zeroed and later closed. The caller keeps `kinds` alive."""
    cdef Py_ssize_t i, k
    if kinds is None or len(kinds) != count or (log_kind.shape[0], log_kind.shape[1]) != (BUCKETS, KINDS):
        raise ValueError(f"Salience needs each item's kind, and a table of {BUCKETS} by {KINDS}.")
    for i in range(count):
        if kinds[i] >= KINDS:
            raise ValueError(f"Item {i} has an unknown kind.")
    for i in range(BUCKETS):
        for k in range(KINDS):
            if not isfinite(log_kind[i, k]):
                raise ValueError("The salience table must be finite.")
            s.log_kind[i][k] = log_kind[i, k]
    s.kinds = &kinds[0]
    s.following, s.next_item, s.upcoming = all_none(count * RANKED), all_none(count), all_none(count)
    s.met = <uint8_t*>zeroed(count, sizeof(uint8_t))
    return 0


cdef inline void close_salience(Salience* s) noexcept nogil:
    free(s.following)
    free(s.next_item)
    free(s.upcoming)
    free(s.met)


cdef inline int rank_in(const int32_t* clusters, int32_t cluster) noexcept nogil:
    """From 0; RANKED if it is not there."""
    cdef int rank = 0
    while rank < RANKED and clusters[rank] != cluster:
        rank += 1
    return rank


cdef inline void move_to_front(int32_t* clusters, int32_t cluster) noexcept nogil:
    cdef int k
    for k in range(min(rank_in(clusters, cluster), RANKED - 1), 0, -1):
        clusters[k] = clusters[k - 1]
    clusters[0] = cluster


cdef inline int bucket_of(int rank) noexcept nogil:
    return TOP if rank == 0 else HIGH if rank < 3 else MID if rank < RANKED else LOW


cdef inline int bucket_now(const Salience* s, int32_t cluster) noexcept nogil:
    return bucket_of(rank_in(s.recent, cluster)) if s.met[cluster] else <int>NONE


cdef inline void start_sweep(Salience* s, const Mixture* m) noexcept nogil:
    cdef Py_ssize_t i
    memset(s.upcoming, -1, m.count * sizeof(int32_t))
    memset(s.met, 0, m.count)
    memset(s.recent, -1, sizeof(s.recent))
    for i in range(m.count - 1, -1, -1):
        memcpy(s.following + i * RANKED, s.recent, sizeof(s.recent))
        if m.labels[i] >= 0:
            move_to_front(s.recent, m.labels[i])
            s.next_item[i], s.upcoming[m.labels[i]] = s.upcoming[m.labels[i]], i
    memset(s.recent, -1, sizeof(s.recent))


cdef inline void leave(Salience* s, Py_ssize_t i, int32_t former) noexcept nogil:
    if former >= 0:
        s.upcoming[former] = s.next_item[i]


cdef inline void arrive(Salience* s, int32_t cluster) noexcept nogil:
    move_to_front(s.recent, cluster)
    s.met[cluster] = True


cdef inline void add_salience(const Salience* s, Mixture* m, Py_ssize_t i) noexcept nogil:
    """Add to each offered score the log probability of this item's kind and of all later kinds,
    less a constant."""
    cdef const int32_t* following = s.following + i * RANKED
    cdef int earlier[RANKED]  # each following cluster's rank now
    cdef double pushed[RANKED]  # what its item gains if one more cluster gets ahead of it
    cdef double as_latest[RANKED]  # and what it gains if item i joins it
    cdef int k, j, rank, soon, kind, bucket, count = rank_in(following, -1)
    cdef int32_t cluster
    cdef double score
    for k in range(count):
        earlier[k] = rank = rank_in(s.recent, following[k])
        for j in range(k):
            rank += earlier[j] > earlier[k]
        kind = s.kinds[s.upcoming[following[k]]]
        bucket = bucket_of(rank) if s.met[following[k]] else <int>NONE
        pushed[k] = 0 if bucket == NONE else s.log_kind[bucket_of(rank + 1)][kind] - s.log_kind[bucket][kind]
        as_latest[k] = s.log_kind[bucket_of(k)][kind] - s.log_kind[bucket][kind]
    # The constant is the sum of `pushed`: most clusters get ahead of all that follow.
    for j in range(m.offered_count):
        cluster = m.offered[j]
        rank, soon = rank_in(s.recent, cluster), rank_in(following, cluster)
        score = s.log_kind[bucket_of(rank) if s.met[cluster] else <int>NONE][s.kinds[i]]
        if rank < RANKED or soon < RANKED:
            for k in range(count):
                if soon <= k or rank < earlier[k]:
                    score -= pushed[k]
        if soon < RANKED:
            score += as_latest[soon]
        elif not s.met[cluster] and s.upcoming[cluster] >= 0:
            kind = s.kinds[s.upcoming[cluster]]
            score += s.log_kind[<int>LOW][kind] - s.log_kind[<int>NONE][kind]
        m.scores[j] += score
