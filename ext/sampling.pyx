"""Sample antecedents by the link move."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from link_move cimport Chain, close_chain, open_chain, sweep


def sample_links(
    const int32_t[:, ::1] candidates not None,
    const float[:, ::1] psi not None,
    factors,
    *,
    int sweeps,
    int burn_in,
    uint64_t seed,
):
    """Return each sweep's antecedents, [sweep, mention], and each candidate's marginal probability.

    A marginal is the mean of the conditionals that the draws were made from, which varies less
    than a count of the draws.
    """
    if sweeps < 1 or burn_in < 0:
        raise ValueError("Sampling needs at least one sweep, and a burn-in that is not negative.")
    samples = np.empty((sweeps, psi.shape[0]), dtype=np.int32)
    marginals = np.zeros((psi.shape[0], psi.shape[1]), dtype=np.float32)
    cdef int32_t[:, ::1] drawn = samples
    cdef float[:, ::1] summed = marginals
    cdef Chain chain
    cdef int s
    memset(&chain, 0, sizeof(Chain))
    try:
        open_chain(&chain, candidates, psi, factors, seed)
        with nogil:
            for s in range(burn_in):
                sweep(&chain, NULL)
            for s in range(sweeps):
                sweep(&chain, &summed[0, 0])
                memcpy(&drawn[s, 0], chain.antecedent, chain.f.count * sizeof(int32_t))
    finally:
        close_chain(&chain)
    marginals /= sweeps
    return samples, marginals
