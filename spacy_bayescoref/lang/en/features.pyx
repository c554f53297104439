"""The hashed features and word vectors that the ranker sees of each English mention.

Weights are stored under these keys, so a feature keeps its slot and its meaning for good.
"""

import numpy as np

from .lexicon import lexicon

from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int32_t, uint64_t

from keys cimport KeyMap, close_map, combine, get, open_map, put
from mention cimport *

from .parse cimport *

cdef enum:
    SLOTS = 47
    VECTORS = 3
    COMPANY_REACH = 8  # mentions


def ranker_input(Parse parse not None, Mention[::1] rows not None, const float[:, ::1] beliefs not None):
    cdef const int8_t[:, ::1] table = lexicon().vectors
    cdef Py_ssize_t m, count = rows.shape[0], width = table.shape[1]
    parse.check_rows(rows)
    check_beliefs(beliefs, count)
    result = np.zeros((count, SLOTS), np.uint64), np.zeros((count, VECTORS * width + STATES), np.float32)
    cdef uint64_t[:, ::1] features = result[0]
    cdef float[:, ::1] vectors = result[1]
    cdef const Token* t = parse.tokens
    cdef int words[VECTORS]
    cdef int k, h, word
    with nogil:
        count_repeats(&rows[0], count, &features[0, 0])
        for m in range(count):
            fill_features(t, &rows[0], m, &features[m, 0], words)
            count_company(&rows[0], &beliefs[0, 0], count, m, &features[m, 0])
            for k in range(SLOTS):
                features[m, k] = combine(k + 1, features[m, k])
            for k in range(VECTORS):
                word = t[words[k]].word
                if 0 <= word < table.shape[0]:
                    for h in range(width):
                        vectors[m, k * width + h] = 0.25 * table[word, h]
            set_meaning(&rows[m], &vectors[m, 0])
            for k in range(STATES):
                vectors[m, VECTORS * width + k] = 4 * beliefs[m, k]
    return result


cdef void set_meaning(Mention* row, const float* head_vector) noexcept nogil:
    cdef float square = 1e-6
    cdef int k
    for k in range(MEANING):
        square += head_vector[k] * head_vector[k]
    for k in range(MEANING):
        row.meaning[k] = <int8_t>(head_vector[k] * 127 / sqrtf(square))


cdef inline int magnitude(int count) noexcept nogil:
    """0, 1, 2, 3, 4-5, 6-9, 10-19, and more."""
    return min(count, 4) + (count >= 6) + (count >= 10) + (count >= 20)


cdef int count_repeats(const Mention* rows, Py_ssize_t count, uint64_t* features) except -1 nogil:
    """Slots 0 to 3: how often the head and the core stand before and after."""
    cdef KeyMap seen
    cdef Py_ssize_t step, m
    cdef int direction, which, times
    cdef uint64_t key
    for direction in range(2):
        open_map(&seen, 2 * count)
        for step in range(count):
            m = step if direction == 0 else count - 1 - step
            for which in range(2):
                key = combine(which, rows[m].core_key if which else rows[m].head_key)
                times = max(0, get(&seen, key))
                put(&seen, key, times + 1)
                features[m * SLOTS + 2 * direction + which] = combine(rows[m].kind, magnitude(times))
        close_map(&seen)
    return 0


cdef inline bint is_one_person(const Mention* rows, const float* beliefs, Py_ssize_t m) noexcept nogil:
    cdef const float* belief = beliefs + m * STATES
    return belief[0] + belief[1] + belief[2] > 0.35 and rows[m].partner < 0 and rows[m].person == 3


cdef void count_company(
    const Mention* rows, const float* beliefs, Py_ssize_t count, Py_ssize_t m, uint64_t* f
) noexcept nogil:
    """Slots 44 and 45: the other people nearby. After "Ann met Bo", "they" is neither alone."""
    cdef Py_ssize_t other
    cdef int before = 0, beside = 0
    for other in range(max(0, m - <int>COMPANY_REACH), min(count, m + <int>COMPANY_REACH)):
        if rows[other].head_key != rows[m].head_key and is_one_person(rows, beliefs, other):
            if rows[other].kind != PRONOUN:
                before += other < m and rows[other].sentence >= rows[m].sentence - 1
                beside += rows[other].clause == rows[m].clause and rows[other].sentence == rows[m].sentence
    f[44] = combine(rows[m].form, min(before, 3)) if rows[m].kind == PRONOUN else 0
    f[45] = combine(rows[m].role, min(beside, 2)) if is_one_person(rows, beliefs, m) else 0


cdef void fill_features(const Token* t, const Mention* rows, Py_ssize_t m, uint64_t* f, int* words) noexcept nogil:
    cdef const Mention* row = &rows[m]
    cdef const Token* head = &t[row.head]
    cdef const Token* parent = &t[head.head]
    cdef const Token* before = &t[t[row.start].previous]
    cdef const Token* after = &t[t[row.end - 1].next]
    cdef int verb = parent.head if head.dep & POBJ else head.head
    cdef int complement = child_with(t, head.head, ACOMP | ATTR) if head.dep & NSUBJ else -1
    cdef int modifier = child_with(t, row.head, AMOD | COMPOUND)
    cdef const Token* clause = &t[row.clause]
    cdef uint64_t form = row.form, pronoun = form if row.kind == PRONOUN else FORMS + row.kind
    cdef int earlier = 0, holders = 0, depth = 0, above = head.head
    while earlier < min(m, 12) and rows[m - earlier - 1].sentence == row.sentence:
        earlier += 1
        holders += rows[m - earlier].end >= row.end
    while above >= 0 and depth < 8:
        above, depth = t[above].head, depth + 1
    words[0], words[1], words[2] = row.head, verb, complement if complement >= 0 else modifier

    f[4], f[5], f[6] = head.lower, t[row.start].lower, t[row.end - 1].lower
    f[7], f[8], f[9], f[10] = before.lower, after.lower, parent.lower, row.verb_key
    f[11], f[12] = t[modifier].lower, combine(pronoun, t[complement].lower)
    f[13], f[14] = head.suffix if row.kind != PRONOUN else 0, head.shape
    f[15], f[16], f[17] = form, head.tag_key, head.dep_key
    f[18] = combine(form, row.role)
    f[19] = combine(head.dep_key, parent.tag_key)
    f[20] = combine(head.dep_key, parent.dep_key)
    f[21] = combine(head.dep_key, parent.lower)
    f[22] = combine(row.role, clause.dep_key)
    f[23] = combine(t[before.previous].tag_key, before.tag_key)
    f[24] = combine(after.tag_key, t[after.next].tag_key)
    f[25] = combine(pronoun, after.lower) if row.kind == PRONOUN else 0
    f[26] = combine(pronoun, before.lower) if row.kind == PRONOUN else 0
    f[27] = combine(combine(pronoun, after.lower), t[after.next].lower) if row.kind == PRONOUN else 0
    f[28] = combine(row.kind, magnitude(row.end - row.start))
    f[29] = combine(row.kind, head.entity * 2 + (head.entity_start < row.start or head.entity_end > row.end))
    f[30] = combine(row.kind, head.child_deps & (PREP | RELCL | ACL | APPOS | CONJ) if row.end > row.head + 1 else 0)
    f[31] = combine(form, head.child_deps & (AMOD | COMPOUND | NUMMOD))
    f[32] = combine(pronoun, parent.child_deps & (ACOMP | ATTR | XCOMP | CCOMP | ADVCL | DOBJ) | (parent.flags & COPULA != 0))
    f[33] = combine(pronoun, t[complement].child_deps & (XCOMP | CCOMP | RELCL | ACL | PREP) | t[complement].tag)
    f[34], f[35], f[36] = magnitude(earlier), combine(row.kind, min(holders, 3)), depth
    f[37] = combine(pronoun, (row.turn != 0) + 2 * row.sure_persona)
    f[38] = combine(row.kind, magnitude(row.sentence))
    f[39] = combine(head.case + 1, row.indefinite)
    f[40] = head.flags & (QUOTE - 1 | ALL_CAPITALS | SPEAKER_LABEL)
    f[41] = combine(row.kind, head.facts.log_births // 4 * 4 + head.facts.is_noun * 2 + (head.word < 0))
    f[42] = combine(row.kind, (row.alias_key != 0) + 2 * (row.given_key != 0) + 4 * (row.partner >= 0) + 8 * (row.clause < 0))
    f[43] = combine(clause.tag_key, t[child_with(t, row.clause, AUX)].tag_key)
    f[46] = combine(row.attribution, rows[row.anchor - 1].form + FORMS * (row.anchor > m)) if row.anchor else row.attribution
