"""Where English mentions are: their heads, and the phrases around them."""

import numpy as np

from libc.stdint cimport int32_t, uint32_t

from .parse cimport *

cdef enum:
    ARGUMENT = NSUBJ | DOBJ | DATIVE | POBJ | POSS
    PREMODIFIER = DET | POSS | COMPOUND | AMOD | NUMMOD
    POSTMODIFIER = PREP | RELCL | ACL | APPOS | CASE | NUMMOD | AMOD | COMPOUND | NPADVMOD | CCOMP
    LONGEST = 80  # tokens on either side of the head
    LONGEST_ASIDE = 30


def find_spans(Parse parse not None, bint relatives):
    """(start, end, head) of each mention. A coordination is one, and so is each of its parts."""
    cdef const Token* t = parse.tokens
    spans = np.empty((2 * parse.length, 3), dtype=np.int32)
    cdef int32_t[:, ::1] out = spans
    cdef int i, start, end, whole, count = 0
    with nogil:
        for i in range(parse.length):
            if not is_head(t, i, relatives):
                continue
            start, end = phrase_start(t, i), phrase_end(t, i, False)
            count = insert(out, count, start, end, i)
            if t[i].child_deps & CONJ and not (t[i].dep & CONJ and is_head(t, t[i].head, False)):
                whole = phrase_end(t, i, True)
                if whole > end:
                    count = insert(out, count, start, whole, i)
    return spans[:count]


def with_heads(Parse parse not None, bounds):
    """(start, end, head) of the user's mentions."""
    spans = np.array([(start, end, start) for start, end in bounds], dtype=np.int32).reshape(-1, 3)
    cdef int32_t[:, ::1] out = spans
    cdef Py_ssize_t m
    parse.check_spans(spans)
    for m in range(out.shape[0]):
        out[m, 2] = head_of(parse.tokens, out[m, 0], out[m, 1])
    return spans


cdef int insert(int32_t[:, ::1] spans, int count, int start, int end, int head) noexcept nogil:
    """Add a span in the table's order, unless it is there, and return the new count."""
    cdef int k, at = count
    while at and (spans[at - 1, 0] > start or (spans[at - 1, 0] == start and spans[at - 1, 1] < end)):
        at -= 1
    if at and spans[at - 1, 0] == start and spans[at - 1, 1] == end:
        return count
    for k in range(count, at, -1):
        spans[k, 0], spans[k, 1], spans[k, 2] = spans[k - 1, 0], spans[k - 1, 1], spans[k - 1, 2]
    spans[at, 0], spans[at, 1], spans[at, 2] = start, end, head
    return count + 1


cdef int head_of(const Token* t, int start, int end) noexcept nogil:
    """The word that depends on nothing inside the span: of several, the last noun of the first run."""
    while start + 1 < end and t[start].tag & FUNCTION and not start <= t[start].head < end:
        start += 1  # "in Athens" is about Athens
    cdef int i, rank, best = start, best_rank = -1
    for i in range(start, end):
        if start <= t[i].head < end:
            continue
        if t[i].tag & (BLANK | PUNCTUATION | HYPHEN | POS):
            rank = 0
        else:
            rank = 3 if t[i].tag & (NOUN | PRP) else 1 if t[i].tag & (FUNCTION | DT) else 2
        if rank > best_rank or (rank == best_rank and t[i].previous == best):
            best, best_rank = i, rank
    return best


cdef bint is_head(const Token* t, int i, bint relatives) noexcept nogil:
    cdef const Token* token = &t[i]
    cdef const Token* parent = &t[token.head]
    if i < 0 or token.tag & (BLANK | PUNCTUATION | HYPHEN | POS):
        return False
    if token.flags & DEFINED_TERM or token.flags & FILLER and not is_named(token):
        return False
    if token.tag & WH or token.paradigm >= WHO:
        return relatives and token.paradigm >= 0 and in_relative_clause(t, i)
    if token.paradigm >= THIS:
        return token.tag & DT and not token.dep & (DET | MARK | CC | ADVMOD)
    if token.paradigm >= 0 and not token.tag & (NOUN | CD):
        return not is_empty_it(t, i)
    if token.flags & NAME_SUFFIX and token.head < i and parent.tag & PROPER:
        return False
    if token.dep & (COMPOUND | AMOD) and token.head > i:
        return is_named_modifier(t, i)
    if token.tag & NOUN:
        return not (token.dep & NPADVMOD and t[token.next].tag & HYPHEN)
    if token.tag & (DT | CD | OTHER_TAG):
        return token.dep & (ARGUMENT | ATTR | CONJ | APPOS) or token.entity == TIME_ENTITY and not token.dep & (NUMMOD | DET)
    if token.tag & (JJ | VERB):
        # Often a noun or a lower-case name that was tagged wrongly.
        return token.dep & ARGUMENT and (token.tag & JJ or not token.child_deps & (DOBJ | AUX | NSUBJ)) or token.child_deps & DET and not token.child_deps & NSUBJ
    return token.dep & (NSUBJ | POSS) or token.flags & INDEFINITE_PERSON


cdef bint is_empty_it(const Token* t, int i) noexcept nogil:
    """The "it" of "it was raining", "it is noon" and "it turned out that" stands for nothing."""
    cdef const Token* verb = &t[t[i].head]
    if t[i].paradigm != IT or not t[i].dep & NSUBJ or verb.child_deps & DOBJ:
        return False
    if verb.flags & IMPERSONAL and child_with(t, t[i].head, CCOMP) > t[i].head:
        return True
    return (verb.flags | t[child_with(t, t[i].head, ACOMP | ATTR)].flags) & WEATHER


cdef bint in_relative_clause(const Token* t, int i) noexcept nogil:
    cdef int step
    for step in range(4):
        i = t[i].head
        if t[i].dep & RELCL:
            return True
    return False


cdef bint is_named_modifier(const Token* t, int i) noexcept nogil:
    """As in "the Boston office", but not in "Boston University" or "President Ito"."""
    cdef const Token* token = &t[i]
    if not token.tag & PROPER or token.flags & TITLE or token.entity == NORP_ENTITY:
        return False
    if token.entity:
        return token.entity_end <= token.head and t[token.next].entity_start != token.entity_start
    return not t[token.head].tag & PROPER and not t[token.next].tag & PROPER


cdef bint is_word(const Token* token) noexcept nogil:
    return not token.tag & (BLANK | PUNCTUATION | HYPHEN)


cdef int phrase_start(const Token* t, int head) noexcept nogil:
    cdef int i, start = head, child = t[head].first_child
    if t[head].paradigm >= 0 and not t[head].tag & NOUN:
        return head
    while 0 <= child < head and start == head:
        if t[child].dep & PREMODIFIER:
            start = t[child].left
        child = t[child].next_sibling
    if t[head].dep & COMPOUND and is_named(&t[head]):
        start = min(start, t[head].entity_start + (t[t[head].entity_start].tag & DT != 0))
    start = max(start, head - LONGEST)
    while start < head and (not is_word(&t[start]) or t[start].segment != t[head].segment):
        start += 1
    # A quotation mark that closes before the head, as in `"smart" phones`, needs its mate.
    if t[start - 1].flags & QUOTE and count_flag(t, start, head, QUOTE) % 2:
        start -= 1
    return start


cdef int phrase_end(const Token* t, int head, bint coordinated) noexcept nogil:
    cdef int last = head, child = t[head].first_child
    cdef uint32_t wanted = POSTMODIFIER
    cdef bint is_pronoun = t[head].paradigm >= 0 and t[head].paradigm < THIS and t[head].tag & PRP
    if is_pronoun or t[head].dep & COMPOUND:
        wanted = 0
    while child >= 0:
        if child > head and t[child].dep & CONJ:
            if not coordinated and not in_one_name(t, head, child):
                break
            if not t[child].tag & VERB:
                last = t[child].right
        elif child > head and t[child].dep & CC and not coordinated and not in_one_name(t, head, child):
            break
        elif child > head and t[child].dep & wanted:
            last = t[child].right
        child = t[child].next_sibling
    last = min(last, head + LONGEST)
    while last > head and (not is_word(&t[last]) and not t[last].tag & POS or t[last].segment != t[head].segment):
        last -= 1
    last = close_marks(t, head, last)
    # The apostrophe of a plural possessive is often tagged as a quotation mark.
    if last == head and t[head].dep & (POSS | COMPOUND) and t[t[head].next].flags & APOSTROPHE:
        last += t[head].tag & (NNS | PROPER) != 0 and not t[t[phrase_start(t, head)].previous].flags & QUOTE
    return last + 1


cdef bint in_one_name(const Token* t, int head, int other) noexcept nogil:
    """As in "the Food and Drug Administration"; a run of people's names is never one."""
    return is_named(&t[head]) and t[head].entity != PERSON_ENTITY and other < t[head].entity_end


cdef int close_marks(const Token* t, int head, int last) noexcept nogil:
    """Extend the phrase over the bracket or quotation mark that it has left open."""
    cdef int i = last, start = phrase_start(t, head)
    if count_flag(t, start, last + 1, OPENING) > count_flag(t, start, last + 1, CLOSING):
        while i >= 0 and i < last + LONGEST_ASIDE and t[i].segment == t[head].segment:
            if i > last and t[i].flags & CLOSING:
                return i
            i = t[i].next
    if count_flag(t, start, last + 1, QUOTE) % 2:
        i = t[last].next
        if t[i].tag & PUNCTUATION and not t[i].flags & QUOTE:
            i = t[i].next
        if t[i].flags & QUOTE and t[i].segment == t[head].segment:
            return i
    return last


cdef int count_flag(const Token* t, int start, int end, uint32_t flag) noexcept nogil:
    cdef int i, count = 0
    for i in range(start, end):
        count += t[i].flags & flag != 0 and not t[i].tag & POS
    return count
