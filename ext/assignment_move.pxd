# The assignment move: exact Gibbs sampling of p(z) ∝ prior(z) · Π_clusters F, one item at a time.
# An item is a group of the factors' rows: a mention, or a whole chain.
#
# To keep a sweep linear, an item is offered only the clusters of its neighbours, and a new one.
# That offer does not depend on where the item is, so the move is still exact provided that an item
# whose own cluster is not on offer stays there.

from libc.math cimport exp, isfinite, log
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from entity cimport (
    Entity, Factors, add, clear, close_factors, free_entities, log_merge_gain, open_factors, remove,
)
from keys cimport zeroed
from rng cimport draw


cdef struct Mixture:
    Factors f
    Py_ssize_t count  # of items
    Entity* items
    Entity* clusters  # as many places as there are items
    int32_t* labels  # each item's cluster; -1 while it has none
    int32_t* sizes  # of each cluster, in items
    int32_t* spare  # the empty clusters, as a stack
    Py_ssize_t spare_count
    double concentration
    Py_ssize_t most_clusters  # K of a finite mixture; 0 for a Dirichlet process
    Py_ssize_t window  # items this close to each other are neighbours
    const int64_t* offsets  # of each item's further neighbours
    const int32_t* neighbours
    int32_t* first_rival  # the conflicts of each item, as linked lists over their two ends
    int32_t* next_rival
    int32_t* rivals
    uint64_t random
    # What is on offer to the item that is out. An empty cluster stands for "new".
    int32_t* offered
    double* scores
    int32_t offered_count
    int32_t* place  # of each cluster in `offered`; -1 if it is not there


cdef inline int open_mixture(
    Mixture* m, object factors, const int32_t[::1] item_of, const int64_t[::1] offsets,
    const int32_t[::1] neighbours, Py_ssize_t window, double concentration,
    Py_ssize_t most_clusters, int32_t most_keys, uint64_t seed,
) except -1:
    """Start `m`, which must be zeroed and later closed, with no item placed.

    The caller keeps `offsets` and `neighbours` alive.
    """
    open_factors(&m.f, factors, most_keys)
    check_items(item_of, offsets, neighbours, m.f.count)
    if window < 0 or most_clusters < 0 or not (concentration > 0 and isfinite(concentration)):
        raise ValueError("The concentration must be above zero, and no count may be negative.")
    cdef Py_ssize_t i, n = offsets.shape[0] - 1
    cdef int32_t conflict
    m.count, m.offsets, m.neighbours, m.window = n, &offsets[0], &neighbours[0], min(window, n)
    m.concentration, m.most_clusters, m.random = concentration, most_clusters, seed
    m.items = <Entity*>zeroed(n, sizeof(Entity))
    m.clusters = <Entity*>zeroed(n, sizeof(Entity))
    m.labels, m.place, m.first_rival = all_none(n), all_none(n), all_none(n)
    m.spare, m.offered = all_none(n), all_none(n)
    m.next_rival, m.rivals = all_none(2 * m.f.conflict_count), all_none(2 * m.f.conflict_count)
    m.sizes = <int32_t*>zeroed(n, sizeof(int32_t))
    m.scores = <double*>zeroed(n, sizeof(double))
    m.spare_count = n
    for i in range(n):
        m.spare[i] = n - 1 - i
    for i in range(m.f.count):
        add(&m.f, &m.items[item_of[i]], &m.f.own[i])
        conflict = m.f.first_conflict[i]
        while conflict >= 0:
            add_rival(m, 2 * conflict, item_of[i], item_of[m.f.earlier[conflict]])
            add_rival(m, 2 * conflict + 1, item_of[m.f.earlier[conflict]], item_of[i])
            conflict = m.f.next_conflict[conflict]
    return 0


cdef inline int check_items(
    const int32_t[::1] item_of, const int64_t[::1] offsets, const int32_t[::1] neighbours,
    Py_ssize_t rows,
) except -1:
    cdef Py_ssize_t i, n = offsets.shape[0] - 1
    if n < 0 or offsets[0] != 0 or offsets[n] != neighbours.shape[0] or item_of.shape[0] != rows:
        raise ValueError("Each row of the factors needs an item, and each item an offset.")
    for i in range(n):
        if offsets[i] > offsets[i + 1]:
            raise ValueError("The offsets must not fall.")
    for i in range(rows):
        if not 0 <= item_of[i] < n:
            raise ValueError(f"Row {i} belongs to an item that does not exist.")
    for i in range(neighbours.shape[0]):
        if not 0 <= neighbours[i] < n:
            raise ValueError("A neighbour is an item that does not exist.")
    return 0


cdef inline int32_t* all_none(Py_ssize_t count) except NULL nogil:
    return <int32_t*>memset(zeroed(count, sizeof(int32_t)), -1, count * sizeof(int32_t))


cdef inline void add_rival(Mixture* m, int32_t end, int32_t item, int32_t rival) noexcept nogil:
    m.rivals[end], m.next_rival[end] = rival, m.first_rival[item]
    m.first_rival[item] = end


cdef inline void close_mixture(Mixture* m) noexcept nogil:
    close_factors(&m.f)
    free_entities(m.items, m.count)
    free_entities(m.clusters, m.count)
    free(m.labels)
    free(m.sizes)
    free(m.spare)
    free(m.first_rival)
    free(m.next_rival)
    free(m.rivals)
    free(m.offered)
    free(m.scores)
    free(m.place)


cdef inline int32_t new_cluster(const Mixture* m) noexcept nogil:
    """The empty cluster that an item may open. There is one whenever an item is out."""
    return m.spare[m.spare_count - 1]


cdef inline int32_t take_out(Mixture* m, Py_ssize_t i) noexcept nogil:
    """Return the cluster that the item was in, or -1."""
    cdef int32_t cluster = m.labels[i]
    if cluster >= 0:
        m.labels[i] = -1
        m.sizes[cluster] -= 1
        if m.sizes[cluster]:
            remove(&m.clusters[cluster], &m.items[i])
        else:
            clear(&m.clusters[cluster])
            m.spare[m.spare_count] = cluster
            m.spare_count += 1
    return cluster


cdef inline int put_in(Mixture* m, Py_ssize_t i, int32_t cluster) except -1 nogil:
    """`cluster` has items already, or is `new_cluster`."""
    m.spare_count -= m.sizes[cluster] == 0
    m.labels[i] = cluster
    m.sizes[cluster] += 1
    return add(&m.f, &m.clusters[cluster], &m.items[i])


cdef inline double prior_weight(const Mixture* m, int32_t cluster) noexcept nogil:
    """The Chinese restaurant's n, or α if new; in a finite mixture, n + α/K for each of the K."""
    if m.most_clusters == 0:
        return m.sizes[cluster] if m.sizes[cluster] else m.concentration
    cdef double share = m.concentration / m.most_clusters
    if m.sizes[cluster]:
        return m.sizes[cluster] + share
    return share * max(0, m.most_clusters - (m.count - m.spare_count))


cdef inline double log_fit(Mixture* m, Py_ssize_t i, int32_t cluster) noexcept nogil:
    """log F(cluster + item) − log F(cluster) − log F(item), but for conflicts."""
    return log_merge_gain(&m.f, &m.clusters[cluster], &m.items[i]) if m.sizes[cluster] else 0


cdef inline void offer(Mixture* m, int32_t cluster) noexcept nogil:
    if cluster >= 0 and m.place[cluster] < 0:
        m.place[cluster], m.offered[m.offered_count] = m.offered_count, cluster
        m.offered_count += 1


cdef inline bint make_offer(Mixture* m, Py_ssize_t i, int32_t former) noexcept nogil:
    """Fill in `offered` and the log `scores` for an item that is out of the cluster `former`.

    False means that it must go back. Otherwise add any further terms to `scores`, and `choose`.
    """
    cdef Py_ssize_t k
    cdef int32_t end, cluster
    for k in range(m.offered_count):
        m.place[m.offered[k]] = -1
    m.offered_count = 0
    if prior_weight(m, new_cluster(m)) > 0:
        offer(m, new_cluster(m))
    for k in range(max(0, i - m.window), min(m.count, i + m.window + 1)):
        offer(m, m.labels[k])
    for k in range(m.offsets[i], m.offsets[i + 1]):
        offer(m, m.labels[m.neighbours[k]])
    if former >= 0 and m.place[former] < 0:
        return False
    if m.offered_count == 0:
        offer(m, m.labels[0])  # a first placing in a finite mixture that is full
    for k in range(m.offered_count):
        m.scores[k] = log_fit(m, i, m.offered[k])
    end = m.first_rival[i]
    while end >= 0:
        cluster = m.labels[m.rivals[end]]
        if cluster >= 0 and m.place[cluster] >= 0:
            m.scores[m.place[cluster]] -= m.f.penalties[end // 2]
        end = m.next_rival[end]
    return True


cdef inline int32_t choose(Mixture* m) noexcept nogil:
    """Draw an offered cluster, in proportion to prior · exp(score)."""
    cdef double most = m.scores[0], total = 0
    cdef int k
    for k in range(m.offered_count):
        most = max(most, m.scores[k])
    for k in range(m.offered_count):
        m.scores[k] = prior_weight(m, m.offered[k]) * exp(max(-700, m.scores[k] - most))
        total += m.scores[k]
    return m.offered[draw(&m.random, m.scores, m.offered_count, total)]


cdef inline double place_all(Mixture* m, const int32_t* leaders) except? -1 nogil:
    """Put each item of an empty mixture with its leader: an earlier item, or itself if new.

    Returns log [prior(z) · Π_clusters F / Π_items F], but for conflicts.
    """
    cdef Py_ssize_t i
    cdef int32_t cluster
    cdef double total = 0
    for i in range(m.count):
        cluster = new_cluster(m) if leaders[i] == i else m.labels[leaders[i]]
        total += log(prior_weight(m, cluster) / (i + m.concentration)) + log_fit(m, i, cluster)
        put_in(m, i, cluster)
    return total


cdef inline void take_all_out(Mixture* m) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(m.count):
        take_out(m, i)


cdef inline void write_leaders(const Mixture* m, int32_t* leaders, int32_t* scratch) noexcept nogil:
    """For each item, the first item of its cluster."""
    cdef Py_ssize_t i
    for i in range(m.count - 1, -1, -1):
        scratch[m.labels[i]] = i
    for i in range(m.count):
        leaders[i] = scratch[m.labels[i]]
