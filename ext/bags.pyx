"""Bags of weighted keys, each a row of fixed width: in order of key, then padded with the key 0."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport free, qsort

from keys cimport zeroed


cdef struct Term:
    uint32_t key
    float weight

cdef Term one_term
TERM = np.asarray(<Term[:1]>&one_term).dtype


def overlaps(
    const Term[:, :] bags not None, const int64_t[::1] left not None, const int64_t[::1] right not None
):
    """For each pair of rows, their dot product, and the largest of its terms."""
    cdef Py_ssize_t p, i, j, count = left.shape[0], width = bags.shape[1]
    if right.shape[0] != count:
        raise ValueError("Each pair needs two rows.")
    for p in range(count):
        if not (0 <= left[p] < bags.shape[0] and 0 <= right[p] < bags.shape[0]):
            raise ValueError(f"Pair {p} names a bag that does not exist.")
    result = np.zeros((2, count), np.float32)
    cdef float[:, ::1] out = result
    cdef uint32_t a, b
    cdef float product
    with nogil:
        for p in range(count):
            i = j = 0
            while i < width and j < width:
                a, b = bags[left[p], i].key, bags[right[p], j].key
                if a == 0 or b == 0:
                    break
                if a == b:
                    product = bags[left[p], i].weight * bags[right[p], j].weight
                    out[0, p] += product
                    out[1, p] = max(out[1, p], product)
                i += a <= b
                j += b <= a
    return result


def pool(
    const Term[:, :] terms not None, const int64_t[::1] groups not None, Py_ssize_t count,
    Py_ssize_t width,
):
    """A bag for each of `count` groups: the heaviest keys of the sum of its rows of terms."""
    cdef Py_ssize_t row, k, group, size
    if groups.shape[0] != terms.shape[0]:
        raise ValueError("Each row needs a group.")
    result = np.zeros((count, width), TERM)
    cdef Term[:, ::1] out = result
    cdef int64_t[::1] ends = np.zeros(count + 1, np.int64)
    for row in range(groups.shape[0]):
        if not 0 <= groups[row] < count:
            raise ValueError(f"Row {row} is in a group that does not exist.")
        ends[groups[row] + 1] += terms.shape[1]
    for group in range(count):
        ends[group + 1] += ends[group]
    cdef int64_t[::1] starts = np.array(ends)
    cdef Term* gathered = <Term*>zeroed(ends[count], sizeof(Term))
    with nogil:
        for row in range(groups.shape[0]):
            for k in range(terms.shape[1]):
                if terms[row, k].key and terms[row, k].weight > 0:
                    gathered[ends[groups[row]]] = terms[row, k]
                    ends[groups[row]] += 1
        for group in range(count):
            size = keep_heaviest(gathered + starts[group], ends[group] - starts[group], width)
            for k in range(size):
                out[group, k] = gathered[starts[group] + k]
    free(gathered)
    return result


def components(Py_ssize_t count, const int64_t[::1] left not None, const int64_t[::1] right not None):
    """For each of `count` items, the first item that these pairs connect it with."""
    result = np.arange(count, dtype=np.int64)
    cdef int64_t[::1] parent = result
    cdef int64_t a, b
    cdef Py_ssize_t p
    if right.shape[0] != left.shape[0]:
        raise ValueError("Each pair needs two items.")
    for p in range(left.shape[0]):
        if not (0 <= left[p] < count and 0 <= right[p] < count):
            raise ValueError(f"Pair {p} names an item that does not exist.")
        a, b = root(&parent[0], left[p]), root(&parent[0], right[p])
        parent[max(a, b)] = min(a, b)
    for p in range(count):
        parent[p] = parent[parent[p]]
    return result


cdef inline int64_t root(int64_t* parent, int64_t item) noexcept nogil:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


cdef Py_ssize_t keep_heaviest(Term* terms, Py_ssize_t count, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t k, size = 0
    qsort(terms, count, sizeof(Term), by_key)
    for k in range(count):
        if size and terms[size - 1].key == terms[k].key:
            terms[size - 1].weight += terms[k].weight
        else:
            terms[size] = terms[k]
            size += 1
    if size > width:
        qsort(terms, size, sizeof(Term), by_weight)
        qsort(terms, width, sizeof(Term), by_key)
    return min(size, width)


# Both orders are total, so that no result depends on the C library's way of sorting.

cdef int by_key(const void* first, const void* second) noexcept nogil:
    cdef const Term* a = <const Term*>first
    cdef const Term* b = <const Term*>second
    if a.key != b.key:
        return 1 if a.key > b.key else -1
    return (a.weight > b.weight) - (a.weight < b.weight)


cdef int by_weight(const void* first, const void* second) noexcept nogil:
    cdef const Term* a = <const Term*>first
    cdef const Term* b = <const Term*>second
    return (a.weight < b.weight) - (a.weight > b.weight) if a.weight != b.weight else by_key(a, b)
