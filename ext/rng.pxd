# The samplers' own generator (SplitMix64), so that a result depends on its seed alone.

from libc.stdint cimport uint64_t

from keys cimport mix


cdef inline double uniform(uint64_t* state) noexcept nogil:
    """A draw from [0, 1)."""
    state[0] += 0x9E3779B97F4A7C15ULL
    return (mix(state[0]) >> 11) * (1.0 / 9007199254740992.0)


cdef inline int draw(uint64_t* state, const double* weights, int count, double total) noexcept nogil:
    """An index, drawn in proportion to `weights`, whose sum is `total`."""
    cdef double left = uniform(state) * total
    cdef int k, chosen = 0
    for k in range(count):
        if weights[k] > 0:
            chosen = k
            left -= weights[k]
            if left < 0:
                break
    return chosen
