"""The inner loops of the link prior: embedding, pair scoring with its gradient, and pruning."""

import numpy as np

from libc.math cimport expf, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy

cdef enum:
    WIDTH = 64  # fixed, so that the compiler keeps a pair's hidden layer in registers
    HALF = 32
    LANES = 8
    NESTED_REACH = 200  # mentions between two that can overlap

PAIR_WIDTH = WIDTH
cdef float LEAST_NEW_WEIGHT = 1e-6  # "new" stays open, so that F can refuse every candidate


def sum_rows(const float[:, ::1] table not None, const int32_t[:, ::1] rows not None):
    """For each line of `rows`, the sum of those rows of `table`; -1 adds nothing."""
    check_rows(rows, table.shape[0])
    result = np.zeros((rows.shape[0], table.shape[1]), dtype=np.float32)
    cdef float[:, ::1] sums = result
    cdef Py_ssize_t i, k
    with nogil:
        for i in range(rows.shape[0]):
            for k in range(rows.shape[1]):
                if rows[i, k] >= 0:
                    add_to(&sums[i, 0], &table[rows[i, k], 0], table.shape[1])
    return result


def spread_rows(
    float[:, ::1] d_table not None, const int32_t[:, ::1] rows not None,
    const float[:, ::1] d_sums not None,
):
    """Add the gradient of `sum_rows` to `d_table`."""
    check_rows(rows, d_table.shape[0])
    if d_sums.shape[0] != rows.shape[0] or d_sums.shape[1] != d_table.shape[1]:
        raise ValueError("The gradient does not have the shape of the sums.")
    cdef Py_ssize_t i, k
    with nogil:
        for i in range(rows.shape[0]):
            for k in range(rows.shape[1]):
                if rows[i, k] >= 0:
                    add_to(&d_table[rows[i, k], 0], &d_sums[i, 0], d_table.shape[1])


def rectified_product(
    float[:, ::1] inputs not None, const float[:, ::1] weights not None,
    const float[::1] bias not None, float[:, ::1] outputs not None,
):
    """outputs = relu(inputs) · weights + bias, where `inputs` is rectified in place. Nine in ten
    of them are then zero, and are skipped."""
    cdef Py_ssize_t i, k, h, width = bias.shape[0]
    if weights.shape[0] != inputs.shape[1] or weights.shape[1] != width:
        raise ValueError("The weights need a row for each input and a column for each bias.")
    if outputs.shape[0] != inputs.shape[0] or outputs.shape[1] != width:
        raise ValueError("The outputs need a row for each row of inputs, as wide as the bias.")
    cdef float* total
    cdef const float* row
    cdef float value
    with nogil:
        for i in range(inputs.shape[0]):
            total = &outputs[i, 0]
            memcpy(total, &bias[0], width * sizeof(float))
            for k in range(inputs.shape[1]):
                value, row = inputs[i, k], &weights[k, 0]
                if value > 0:
                    for h in range(width):
                        total[h] += value * row[h]
                else:
                    inputs[i, k] = 0


def conjoin(const uint8_t[:, ::1] features not None, const int32_t[:, ::1] terms not None):
    """Number each pair's combinations of features, as [pair, conjunction].

    A line of `terms` is (offset, column, stride, column, stride, column, stride).
    """
    cdef Py_ssize_t p, g
    cdef const uint8_t* values
    cdef const int32_t* term
    if terms.shape[1] != 7:
        raise ValueError("A conjunction is an offset and three columns with their strides.")
    for g in range(terms.shape[0]):
        for p in range(1, 7, 2):
            if not 0 <= terms[g, p] < features.shape[1]:
                raise ValueError("A conjunction names a column that the features lack.")
    result = np.empty((features.shape[0], terms.shape[0]), dtype=np.uint16)
    cdef uint16_t[:, ::1] rows = result
    with nogil:
        for p in range(features.shape[0]):
            values = &features[p, 0]
            for g in range(terms.shape[0]):
                term = &terms[g, 0]
                rows[p, g] = (
                    <size_t>term[0] + values[term[1]] * <size_t>term[2]
                    + values[term[3]] * <size_t>term[4] + values[term[5]] * <size_t>term[6]
                )
    return result


cdef class PairLayer:
    """score(i, j) = output · relu(A_i + B_j + U_i ⊙ V_j + Σ_g table[rows[pair, g]] + direct[pair]).

    A line of `sides` starts with a mention's A, U, B and V. `direct` may be None.
    """

    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] antecedents
    cdef const uint16_t[:, ::1] rows
    cdef const float[:, ::1] sides
    cdef const float[:, ::1] table
    cdef const float[::1] output
    cdef const float[:, ::1] direct
    cdef bint has_direct

    def __cinit__(
        self, const int64_t[::1] offsets not None, const int32_t[::1] antecedents not None,
        const uint16_t[:, ::1] rows not None, const float[:, ::1] sides not None,
        const float[:, ::1] table not None, const float[::1] output not None,
        const float[:, ::1] direct,
    ):
        check_pairs(offsets, antecedents, sides.shape[0])
        if sides.shape[1] < 4 * WIDTH or table.shape[1] != WIDTH or output.shape[0] != WIDTH:
            raise ValueError(f"The pair layer is {WIDTH} wide.")
        if rows.shape[0] != antecedents.shape[0] or highest(rows) >= table.shape[0]:
            raise ValueError("Each pair needs rows that lie within the pair table.")
        self.direct, self.has_direct = direct, direct is not None
        if self.has_direct and (direct.shape[0] != rows.shape[0] or direct.shape[1] != WIDTH):
            raise ValueError("The direct input needs a line for each pair.")
        self.offsets, self.antecedents, self.rows = offsets, antecedents, rows
        self.sides, self.table, self.output = sides, table, output

    cdef inline void activate(self, Py_ssize_t i, Py_ssize_t pair, float* out) noexcept nogil:
        cdef const float* own = &self.sides[i, 0]
        cdef const float* other = &self.sides[self.antecedents[pair], 2 * WIDTH]
        cdef const uint16_t* rows = &self.rows[pair, 0]
        cdef const float* row
        cdef float hidden[HALF]
        cdef Py_ssize_t g
        cdef int part, half, h
        for part in range(2):
            half = part * HALF
            for h in range(HALF):
                hidden[h] = (
                    own[half + h] + other[half + h] + own[WIDTH + half + h] * other[WIDTH + half + h]
                )
            for g in range(self.rows.shape[1]):
                row = &self.table[rows[g], half]
                if row == NULL:
                    break  # never; without an exit, GCC merges rounds and drops the vectors
                for h in range(HALF):
                    hidden[h] += row[h]
            if self.has_direct:
                add_to(hidden, &self.direct[pair, half], HALF)
            for h in range(HALF):
                out[half + h] = hidden[h] if hidden[h] > 0 else 0

    def scores(self):
        result = np.empty(self.antecedents.shape[0], dtype=np.float32)
        cdef float[::1] out = result
        cdef float hidden[WIDTH]
        cdef Py_ssize_t i, pair
        with nogil:
            for i in range(self.sides.shape[0]):
                for pair in range(self.offsets[i], self.offsets[i + 1]):
                    self.activate(i, pair, hidden)
                    out[pair] = dot(hidden, &self.output[0])
        return result

    def gradients(self, const float[::1] d_scores not None):
        """The gradients of `sides`, `table`, `output` and `direct`."""
        if d_scores.shape[0] != self.antecedents.shape[0]:
            raise ValueError("Each pair needs one gradient.")
        result = (
            np.zeros_like(self.sides), np.zeros_like(self.table), np.zeros_like(self.output),
            np.zeros((d_scores.shape[0] * self.has_direct, WIDTH), np.float32),
        )
        cdef float[:, ::1] d_sides = result[0], d_table = result[1], d_direct = result[3]
        cdef float[::1] d_output = result[2]
        cdef float hidden[WIDTH]
        cdef Py_ssize_t i, j, pair, g
        cdef int h
        with nogil:
            for i in range(self.sides.shape[0]):
                for pair in range(self.offsets[i], self.offsets[i + 1]):
                    if -1e-4 < d_scores[pair] < 1e-4:
                        continue  # most pairs, once training is under way
                    j = self.antecedents[pair]
                    self.activate(i, pair, hidden)
                    for h in range(WIDTH):
                        d_output[h] += d_scores[pair] * hidden[h]
                        hidden[h] = (hidden[h] > 0) * d_scores[pair] * self.output[h]
                    if self.has_direct:
                        add_to(&d_direct[pair, 0], hidden, WIDTH)
                    add_to(&d_sides[i, 0], hidden, WIDTH)
                    add_to(&d_sides[j, 2 * WIDTH], hidden, WIDTH)
                    for h in range(WIDTH):
                        d_sides[i, WIDTH + h] += hidden[h] * self.sides[j, 3 * WIDTH + h]
                        d_sides[j, 3 * WIDTH + h] += hidden[h] * self.sides[i, WIDTH + h]
                    for g in range(self.rows.shape[1]):
                        add_to(&d_table[self.rows[pair, g], 0], hidden, WIDTH)
        return result


def prune(
    const int64_t[::1] offsets not None, const int32_t[::1] antecedents not None,
    const float[::1] scores not None, const float[::1] new_scores not None, int keep, float floor,
):
    """Turn log scores into the link prior: "new" in column 0, then the `keep` best candidates.

    A mention's best option weighs 1, and candidates that weigh less than `floor` are dropped.
    """
    cdef Py_ssize_t i, pair, k, n = new_scores.shape[0]
    check_pairs(offsets, antecedents, n)
    if scores.shape[0] != antecedents.shape[0] or keep < 1:
        raise ValueError("Pruning needs a score for each pair, and keeps at least one.")
    result = np.empty((n, keep + 1), dtype=np.int32), np.zeros((n, keep + 1), dtype=np.float32)
    cdef int32_t[:, ::1] candidates = result[0]
    cdef float[:, ::1] psi = result[1]
    cdef float best, weight
    with nogil:
        for i in range(n):
            for k in range(keep + 1):
                candidates[i, k] = -1
            best = new_scores[i]
            for pair in range(offsets[i], offsets[i + 1]):
                best = max(best, scores[pair])
            psi[i, 0] = max(LEAST_NEW_WEIGHT, expf(new_scores[i] - best)) if isfinite(best) else 1
            for pair in range(offsets[i], offsets[i + 1]):
                weight = expf(scores[pair] - best)
                if weight >= floor and weight > psi[i, keep]:
                    k = keep
                    while k > 1 and psi[i, k - 1] < weight:
                        candidates[i, k], psi[i, k] = candidates[i, k - 1], psi[i, k - 1]
                        k -= 1
                    candidates[i, k], psi[i, k] = antecedents[pair], weight
    return result


def choose_edges(
    int32_t[:, ::1] bounds not None, const int64_t[::1] offsets not None,
    const int32_t[::1] positions not None, const float[::1] scores not None, float margin,
):
    """Move each start and end in `bounds` to its best option, if that beats the first by `margin`,
    and unless two spans would be one."""
    cdef Py_ssize_t m, other, option, first, n = bounds.shape[0]
    cdef float best = 0
    cdef int32_t chosen[2]
    cdef int side
    check_offsets(offsets, 2 * n, positions.shape[0])
    if bounds.shape[1] != 2 or scores.shape[0] != positions.shape[0]:
        raise ValueError("A mention has a start and an end, and each option has a score.")
    with nogil:
        for m in range(n):
            for side in range(2):
                chosen[side], first = bounds[m, side], offsets[2 * m + side]
                for option in range(first, offsets[2 * m + side + 1]):
                    if option == first or scores[option] > best:
                        chosen[side], best = positions[option], scores[option] + margin * (option == first)
            if chosen[0] == bounds[m, 0] and chosen[1] == bounds[m, 1]:
                continue
            for other in range(max(0, m - NESTED_REACH), min(n, m + NESTED_REACH)):
                if bounds[other, 0] == chosen[0] and bounds[other, 1] == chosen[1]:
                    break
            else:
                bounds[m, 0], bounds[m, 1] = chosen[0], chosen[1]


cdef inline void add_to(float* total, const float* part, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t h
    for h in range(width):
        total[h] += part[h]


cdef inline float dot(const float* a, const float* b) noexcept nogil:
    # Separate lanes let the compiler vectorise without reordering a sum.
    cdef float lanes[LANES]
    cdef float total = 0
    cdef int h, k
    for k in range(LANES):
        lanes[k] = 0
    for h in range(WIDTH // LANES):
        for k in range(LANES):
            lanes[k] += a[h * LANES + k] * b[h * LANES + k]
    for k in range(LANES):
        total += lanes[k]
    return total


cdef int highest(const uint16_t[:, ::1] rows) noexcept nogil:
    cdef const uint16_t* flat = &rows[0, 0]
    cdef uint16_t most = 0
    cdef Py_ssize_t k
    for k in range(rows.shape[0] * rows.shape[1]):
        most = max(most, flat[k])
    return most


cdef int check_rows(const int32_t[:, ::1] rows, Py_ssize_t count) except -1:
    cdef Py_ssize_t i, k
    for i in range(rows.shape[0]):
        for k in range(rows.shape[1]):
            if rows[i, k] >= count:
                raise ValueError("A feature's row lies outside the table.")
    return 0


cdef int check_offsets(const int64_t[::1] offsets, Py_ssize_t runs, Py_ssize_t items) except -1:
    cdef Py_ssize_t i
    if offsets.shape[0] != runs + 1 or offsets[0] != 0 or offsets[runs] != items:
        raise ValueError("The offsets must cover all items, with an entry for each run.")
    for i in range(runs):
        if offsets[i] > offsets[i + 1]:
            raise ValueError("The offsets must not fall.")
    return 0


cdef int check_pairs(
    const int64_t[::1] offsets, const int32_t[::1] antecedents, Py_ssize_t n
) except -1:
    cdef Py_ssize_t i, pair
    check_offsets(offsets, n, antecedents.shape[0])
    for i in range(n):
        for pair in range(offsets[i], offsets[i + 1]):
            if not 0 <= antecedents[pair] < i:
                raise ValueError(f"A candidate of mention {i} is not an earlier mention.")
    return 0
