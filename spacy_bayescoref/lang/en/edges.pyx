"""Other places where an English mention might start or end, with hashed features of each.

The parser often attaches a phrase to the wrong word, or takes a heading for part of a name. The
ranker chooses among these options. As in features.pyx, a feature keeps its slot for good.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from keys cimport combine
from mention cimport Mention, PRONOUN

from .parse cimport *

cdef enum:
    SLOTS = 16
    MOST_OPTIONS = 10
    FIRST_SLOT = 100  # clear of the mention's own features
    REACH = 40  # tokens


def edge_options(Parse parse not None, const Mention[::1] rows not None):
    """`offsets`, `positions` and `features`. The starts of mention m are choice 2m and its ends
    2m + 1; a choice's options lie between two offsets, and it has none if nothing is in doubt."""
    cdef Py_ssize_t m, at = 0, count = rows.shape[0]
    parse.check_rows(rows)
    offsets = np.zeros(2 * count + 1, np.int64)
    positions = np.empty(2 * count * MOST_OPTIONS, np.int32)
    cdef int64_t[::1] ends = offsets
    cdef int32_t[::1] options = positions
    cdef const Token* t = parse.tokens
    cdef int found, side, k
    with nogil:
        for m in range(count):
            for side in range(2):
                found = 0
                if rows[m].kind != PRONOUN and not t[rows[m].head].flags & SPEAKER_LABEL:
                    found = find_ends(t, &rows[m], &options[at]) if side else find_starts(t, &rows[m], &options[at])
                at += found if found > 1 else 0
                ends[2 * m + side + 1] = at
    features = np.empty((at, SLOTS), np.uint64)
    cdef uint64_t[:, ::1] out = features
    with nogil:
        for m in range(2 * count):
            for at in range(ends[m], ends[m + 1]):
                if m % 2:
                    describe_end(t, &rows[m // 2], options[at], &out[at, 0])
                else:
                    describe_start(t, &rows[m // 2], options[at], &out[at, 0])
                for k in range(SLOTS):
                    out[at, k] = combine(FIRST_SLOT + SLOTS * (m % 2) + k, out[at, k])
    return offsets, positions[: len(features)], features


cdef int find_starts(const Token* t, const Mention* row, int32_t* options) noexcept nogil:
    cdef int i, count = 1
    options[0] = row.start
    for i in range(row.head, max(-1, row.start - 3, row.head - <int>REACH), -1):
        if t[i].segment != t[row.head].segment or count == MOST_OPTIONS:
            break
        if i == row.start or t[i].tag & (BLANK | PUNCTUATION | HYPHEN | POS):
            continue
        if i < row.start and not t[i].tag & (NOUN | DT | JJ | CD):
            break
        if i < row.start or t[i].flags & CAPITALISED or t[i].tag & (DT | PRP | CD) or t[i - 1].tag & PUNCTUATION:
            options[count] = i
            count += 1
    return count


cdef int cut_off(const Token* t, int last) noexcept nogil:
    """The root of the largest phrase that starts with the first word after `last`."""
    cdef int step, i = t[last].next
    for step in range(3):
        if t[i].tag & (PUNCTUATION | HYPHEN):
            i = t[i].next
    for step in range(DEEPEST):
        if t[i].head <= i or t[t[i].head].left <= last:
            break
        i = t[i].head
    return i


cdef int find_ends(const Token* t, const Mention* row, int32_t* options) noexcept nogil:
    cdef int last = row.head, count = 1, following, reach = row.end - 1
    cdef bint may_end
    options[0] = row.end
    # A phrase that the parser gave to the verb may belong here.
    following = cut_off(t, reach)
    if t[following].dep & (PREP | RELCL | ACL | APPOS | ADVCL | NPADVMOD | CONJ) or t[following].tag & (NOUN | CD):
        reach = max(reach, t[following].right)
    if t[reach + 1 if t[reach].next >= 0 else -1].flags & QUOTE:
        reach += 1
    while 0 <= last <= min(reach, row.head + REACH) and count < MOST_OPTIONS:
        if t[last].segment != t[row.head].segment:
            break
        may_end = not t[last].tag & (PUNCTUATION | HYPHEN | FUNCTION) or t[last].flags & (CLOSING | QUOTE)
        following = cut_off(t, last)
        if may_end and last + 1 != row.end and (
            last == reach or t[t[last].next].tag & PUNCTUATION
            or t[following].head <= last and not t[following].dep & (POBJ | DOBJ | ATTR | CASE)
            or t[last].entity and t[last].entity_end == last + 1
        ):
            options[count] = last + 1
            count += 1
        last = t[last].next
    return count


cdef inline uint64_t entity_place(const Token* t, int i, int head, bint is_edge) noexcept nogil:
    return t[i].entity * 4 + 2 * is_edge + (t[i].entity_start == t[head].entity_start)


cdef void describe_start(const Token* t, const Mention* row, int start, uint64_t* f) noexcept nogil:
    cdef const Token* first = &t[start]
    cdef const Token* before = &t[first.previous]
    cdef uint64_t side = 1 + (start > row.start) - (start < row.start)
    f[0], f[1] = combine(side, row.form), combine(side, row.role)
    f[2], f[3] = combine(side, first.lower), combine(side, before.lower)
    f[4] = combine(before.tag_key, first.tag_key)
    f[5] = combine(side, combine(before.dep_key, first.dep_key))
    f[6] = combine(side, entity_place(t, start, row.head, first.entity_start == start))
    f[7] = combine(side, combine(before.shape, first.flags & (CAPITALISED | TITLE)))
    f[8] = combine(side, (before.head == row.head) + 2 * (first.head == row.head) + 4 * (start == row.head))
    f[9] = combine(side, combine(before.entity, first.entity))
    f[10] = combine(side, t[row.start].tag_key + (t[t[row.start].previous].sentence != t[row.start].sentence))
    f[11] = combine(side, (first.facts.log_births >= 10) + 2 * before.facts.is_noun + 4 * (before.facts.log_births >= 10) + 8 * (before.flags & TITLE))
    f[12] = combine(side, min(6, row.head - start))
    f[13] = combine(before.lower == first.lower or before.lower == t[row.head].lower, side)
    f[14] = combine(combine(side, row.kind), first.tag_key)
    f[15] = unbalanced(t, start, row.end)


cdef void describe_end(const Token* t, const Mention* row, int end, uint64_t* f) noexcept nogil:
    cdef const Token* last = &t[end - 1]
    cdef const Token* after = &t[last.next]
    cdef int i, root = cut_off(t, end - 1), kept = end - 1, verbs = 0, marks = 0
    cdef const Token* left_out = &t[root]
    cdef uint64_t side = 1 + (end > row.end) - (end < row.end)
    cdef uint64_t attachment = (left_out.head == row.head) + 2 * (row.head < left_out.head < end)
    for i in range(DEEPEST):  # the outermost phrase after the head that this end keeps
        if t[kept].head <= row.head or t[kept].head >= end:
            break
        kept = t[kept].head
    for i in range(row.head, end):
        verbs += t[i].tag & VERB != 0
        marks += t[i].tag & PUNCTUATION != 0
    if kept == row.head:
        kept = -1
    f[0], f[1] = combine(side, row.form), combine(side, row.role)
    f[2], f[3] = combine(side == 1, after.lower), combine(last.tag_key, after.tag_key)
    f[4] = combine(attachment, combine(left_out.dep_key, after.tag & PUNCTUATION))
    f[5] = combine(combine(attachment, row.kind), left_out.lower if left_out.dep & PREP else left_out.tag_key)
    f[6] = combine(combine(side, row.kind), combine(t[kept].dep_key, t[kept].head == row.head))
    f[7] = combine(row.form, t[kept].lower if t[kept].dep & PREP else t[kept].tag_key)
    f[8] = combine(side, entity_place(t, end - 1, row.head, last.entity_end == end))
    f[9] = combine(row.kind, min(8, (end - row.head + 1) // 3) + (end > row.head + 1))
    f[10] = combine(row.kind, min(verbs, 2) + 3 * min(marks, 4))
    f[11] = combine(row.kind, combine(t[kept].dep_key, last.entity * 16 + t[row.head].entity))
    f[12] = combine(t[row.head].lower, kept < 0)
    f[13] = combine(combine(row.coordinated, side), t[kept].dep & CONJ)
    f[14] = combine(after.tag_key, combine(t[after.next].tag_key, after.flags & CAPITALISED))
    f[15] = combine(unbalanced(t, row.start, end), last.flags & QUOTE and t[end - 2].tag & (NNS | PROPER))


cdef uint64_t unbalanced(const Token* t, int start, int end) noexcept nogil:
    cdef int i, brackets = 0, quotes = 0
    for i in range(start, end):
        brackets += (t[i].flags & OPENING != 0) - (t[i].flags & CLOSING != 0)
        quotes += t[i].flags & QUOTE != 0 and not t[i].tag & POS
    return (brackets != 0) + 2 * (quotes % 2)
