"""Sample clusters by the assignment move."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from assignment_move cimport *
from salience cimport *

SALIENCE_BUCKETS = ("TOP", "HIGH", "MID", "LOW", "NONE")


cdef class Sampler:
    """A Markov chain over the clusterings of items.

    Row r of `factors` belongs to the item `item_of[r]`. The neighbours of item i are those within
    `window` of it, and `neighbours[offsets[i]:offsets[i + 1]]`. `most_clusters` makes the mixture
    finite. With `log_kind`, [bucket, kind], each item's kind is drawn from its cluster's salience.

    A clustering is given as each item's leader, the first item of its cluster. Without a `start`,
    the first sweep places the items one after another.
    """

    cdef Mixture m
    cdef Salience s
    cdef bint is_salient
    cdef object kept_alive
    cdef readonly object buckets  # each item's salience in the last sweep

    def __cinit__(
        self, factors, const int32_t[::1] item_of not None, const int64_t[::1] offsets not None,
        const int32_t[::1] neighbours not None, *, double concentration, uint64_t seed,
        Py_ssize_t window=0, Py_ssize_t most_clusters=0, int32_t most_keys=64,
        const uint8_t[::1] kinds=None, const double[:, ::1] log_kind=None,
        const int32_t[::1] start=None,
    ):
        # Copies, since a later change to the caller's arrays would escape the checks.
        offsets, neighbours = np.array(offsets), np.array(neighbours)
        kinds = None if kinds is None else np.array(kinds)
        self.kept_alive = offsets, neighbours, kinds
        open_mixture(
            &self.m, factors, item_of, offsets, neighbours, window, concentration, most_clusters,
            most_keys, seed,
        )
        self.buckets = np.zeros(self.m.count, np.uint8)
        self.is_salient = log_kind is not None
        if self.is_salient:
            open_salience(&self.s, kinds, log_kind, self.m.count)
        if start is not None:
            leaders, items = np.asarray(start), np.arange(self.m.count)
            if len(leaders) != len(items) or ((leaders < 0) | (leaders > items)).any():
                raise ValueError("The start must give each item itself or an earlier item.")
            if 0 < most_clusters < (leaders == items).sum():
                raise ValueError("The start has more clusters than the mixture allows.")
            place_all(&self.m, &start[0])

    def __dealloc__(self):
        close_mixture(&self.m)
        close_salience(&self.s)

    def sweeps(self, Py_ssize_t count):
        """The clustering after each of `count` more sweeps, as [sweep, item]."""
        samples = np.empty((count, self.m.count), np.int32)
        cdef int32_t[:, ::1] leaders = samples
        cdef int32_t[::1] scratch = np.empty(self.m.count, np.int32)
        cdef uint8_t[::1] buckets = self.buckets
        cdef Py_ssize_t k
        with nogil:
            for k in range(count):
                sweep(&self.m, &self.s if self.is_salient else NULL, &buckets[0])
                write_leaders(&self.m, &leaders[k, 0], &scratch[0])
        return samples

    def log_score(self):
        """log [prior(z) · Π_clusters F / Π_items F] as it stands, less conflicts and salience."""
        cdef int32_t[:, ::1] leaders = np.empty((2, self.m.count), np.int32)
        if self.m.count and self.m.labels[0] < 0:
            raise ValueError("Nothing is placed yet: give a start, or run a sweep.")
        write_leaders(&self.m, &leaders[0, 0], &leaders[1, 0])
        take_all_out(&self.m)
        return place_all(&self.m, &leaders[0, 0])


cdef int sweep(Mixture* m, Salience* s, uint8_t* buckets) except -1 nogil:
    cdef Py_ssize_t i
    cdef int32_t cluster
    if s != NULL:
        start_sweep(s, m)
    for i in range(m.count):
        cluster = take_out(m, i)
        if s != NULL:
            leave(s, i, cluster)
        if make_offer(m, i, cluster):
            if s != NULL:
                add_salience(s, m, i)
            cluster = choose(m)
        put_in(m, i, cluster)
        if s != NULL:
            buckets[i] = bucket_now(s, cluster)
            arrive(s, cluster)
    return 0
