"""Feature hashing: keys of sequences, and the rows that keys stand for."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t

from keys cimport KeyMap, close_map, combine, get, open_map, put


def sequence_key(keys):
    """The key of an ordered sequence of keys; 0 for none."""
    cdef uint64_t result = 0
    for key in keys:
        result = combine(result, key)
    return result


cdef class KeyIndex:
    """Finds the position of each key in a fixed list of keys."""

    cdef KeyMap positions

    def __cinit__(self, const uint64_t[::1] keys not None):
        cdef Py_ssize_t i
        open_map(&self.positions, keys.shape[0])
        for i in range(keys.shape[0]):
            put(&self.positions, keys[i], i)

    def __dealloc__(self):
        close_map(&self.positions)

    def find(self, keys):
        """The positions of `keys`, in their shape; -1 for an unknown key."""
        cdef const uint64_t[:] flat = keys.reshape(-1)
        found = np.empty(flat.shape[0], dtype=np.int32)
        cdef int32_t[::1] out = found
        cdef Py_ssize_t i
        with nogil:
            for i in range(flat.shape[0]):
                out[i] = get(&self.positions, flat[i])
        return found.reshape(keys.shape)
