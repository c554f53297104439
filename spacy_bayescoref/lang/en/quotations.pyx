"""Quotations, and the words of the narration that stand for their speakers and listeners."""

import numpy as np
from spacy.strings import get_string_id

from libc.stdint cimport int32_t, uint64_t

from keys cimport combine
from mention cimport *

from .parse cimport *

cdef enum:
    LONGEST_QUOTATION = 600  # tokens
    SHORT_QUOTATION = 5  # with no pronoun or stop, it is a term or a title
    VERB_REACH = 10
    ACTOR_REACH = 50
    FURTHEST_REPLY = 80
    LONGEST_NAME = 4

cdef struct Party:
    uint64_t voice
    int32_t token  # -1 if unknown
    int32_t attribution

cdef struct Quotation:
    Party speaker
    Party listener
    Party vocative  # the name by which it calls its listener
    int32_t first  # its marks
    int32_t last
    int32_t goes_on  # with the speech before it

cdef Quotation one_quotation
QUOTATION = np.asarray(<Quotation[:1]>&one_quotation).dtype

cdef Party NOBODY = Party(0, -1, UNATTRIBUTED)
cdef uint64_t PERIOD = get_string_id("."), TO = get_string_id("to"), AT = get_string_id("at")

# How far an "I" or a "you" takes on the gender and number of the mention that it is anchored to.
cdef float trust[ATTRIBUTIONS]
trust[:] = [0, 0.88, 0.8, 0.65, 0.45, 0.8, 0.4, 0]


def find_quotations(Parse parse not None):
    cdef const Token* t = parse.tokens
    cdef int i, marks = 0
    for i in range(parse.length):
        marks += t[i].flags & QUOTE != 0
    found = np.zeros(marks, QUOTATION)
    cdef Quotation[::1] quotations = found
    cdef int count = pair_marks(t, parse.length, &quotations[0])
    for i in range(count):
        attribute(t, parse.length, &quotations[0], count, i)
    take_turns(&quotations[0], count)
    return found[:count]


cdef int pair_marks(const Token* t, int length, Quotation* found) noexcept nogil:
    """Find the outermost quotations, and return their number."""
    cdef int i, opened = -1, count = 0
    cdef bint after_gap, before_gap
    for i in range(length):
        if not t[i].flags & QUOTE:
            continue
        after_gap = i == 0 or t[i - 1].is_spaced
        before_gap = i + 1 == length or t[i].is_spaced or t[i + 1].is_space
        if i - opened > LONGEST_QUOTATION:
            opened = -1
        if opened < 0:
            if t[i].quote_side != CLOSES and (after_gap or t[i - 1].tag & (PUNCTUATION | HYPHEN)):
                if not before_gap or after_gap and may_open_alone(t, i):
                    opened = i
        elif t[i].is_double == t[opened].is_double:
            if after_gap and not before_gap or t[i].quote_side == OPENS and t[opened].lower == t[i].lower:
                if t[i - 1].is_space:  # it goes on in a new paragraph; else it was never closed
                    count += keep(t, opened, i - 1, &found[count])
                opened = i
            elif t[i].is_double or t[i - 1].tag & PUNCTUATION or not t[i].tag & POS:
                count += keep(t, opened, i, &found[count])
                opened = -1
    return count


cdef inline bint may_open_alone(const Token* t, int i) noexcept nogil:
    """A mark with a space on either side, as in text that was joined from tokens."""
    if t[i].is_double or t[i].quote_side == OPENS:
        return True
    return (i == 0 or t[i - 1].tag & PUNCTUATION) and t[t[i].next].flags & CAPITALISED


cdef bint keep(const Token* t, int first, int last, Quotation* out) noexcept nogil:
    cdef int i
    cdef bint is_speech = last - first > SHORT_QUOTATION or t[last - 1].tag & PUNCTUATION
    for i in range(first, min(last, first + <int>SHORT_QUOTATION)):
        is_speech |= t[i].paradigm >= 0
    out[0] = Quotation(NOBODY, NOBODY, NOBODY, first, last, False)
    return is_speech


cdef void attribute(const Token* t, int length, Quotation* every, int count, int n) noexcept nogil:
    """What the narration on either side says of quotation n."""
    cdef Quotation* own = &every[n]
    cdef const Quotation* earlier = &every[n - 1] if n else NULL
    cdef int start = earlier.last + 1 if n else 0, end = every[n + 1].first if n + 1 < count else length
    cdef int speaker = -1, verb = verb_after(t, own.last, end)
    if verb >= 0:
        speaker = subject_of(t, verb, own.last + 1, end)
    if speaker < 0:
        verb = verb_before(t, own.first, start)
        speaker = subject_of(t, verb, start, own.first) if verb >= 0 else -1
    own.vocative = party(t, find_vocative(t, own), TOLD)
    if speaker >= 0:
        own.speaker = party(t, speaker, SAID)
        own.listener = party(t, addressee(t, verb, speaker, own), TOLD)
        own.goes_on = n and earlier.speaker.token == speaker
    elif n and goes_on(t, earlier, own.first):
        own.goes_on = True
    else:
        speaker = actor_before(t, own.first, start)
        own.speaker = party(t, speaker if speaker >= 0 else actor_after(t, own.last, end), ACTED)


cdef Party party(const Token* t, int token, int attribution) noexcept nogil:
    """Its voice equals the `core_key` of a mention of that name. The narrator's "I" has none."""
    if token < 0:
        return NOBODY
    cdef int i, start = token
    cdef uint64_t voice = 0
    while t[start - 1].dep & COMPOUND and token - start < LONGEST_NAME:
        start -= 1
    for i in range(start, token + 1):
        voice = combine(voice, t[i].lower)
    return Party(0 if t[token].paradigm == I else voice, token, attribution)


cdef int verb_after(const Token* t, int closing, int end) noexcept nogil:
    cdef int i
    if t[closing - 1].lower == PERIOD or t[closing].is_space:
        return -1
    for i in range(closing + 1, min(end, closing + <int>VERB_REACH)):
        if t[i].flags & STOP or t[i].paragraph != t[closing].paragraph:
            break
        if t[i].flags & SPEECH:
            return i
    # After a comma, any verb will do: "No," she scoffed.
    if t[closing - 1].flags & COMMA or t[closing - 1].flags & STOP and not t[t[closing].next].flags & CAPITALISED:
        for i in range(closing + 1, min(end, closing + 4)):
            if t[i].tag & VERB:
                return i if is_person(&t[t[i].previous]) or i == closing + 1 and t[t[i].next].tag & (PROPER | DT) else -1
    return -1


cdef int verb_before(const Token* t, int opening, int start) noexcept nogil:
    cdef int i
    for i in range(opening - 1, max(start, opening - 2 * <int>VERB_REACH) - 1, -1):
        if t[i].flags & STOP or t[i].paragraph != t[opening].paragraph:
            break
        if t[i].flags & SPEECH:
            return i
    return -1


cdef int subject_of(const Token* t, int verb, int start, int end) noexcept nogil:
    """Among the tokens from `start` to `end`."""
    cdef int i, child, step, clause = verb
    for step in range(3):
        child = t[clause].first_child
        while child >= 0:
            if t[child].dep & NSUBJ and start <= child < end and t[child].paradigm < THIS:
                return child
            child = t[child].next_sibling
        clause = t[clause].head
    # The parser often misreads "said Ann".
    for i in range(verb + 1 if verb == start else max(start, verb - 3), min(end, verb + 7) if verb == start else verb):
        if t[i].tag & (NOUN | PRP) and not t[i].dep & (COMPOUND | POSS):
            return i
    return -1


cdef int addressee(const Token* t, int verb, int speaker, const Quotation* own) noexcept nogil:
    cdef int found, child = t[verb].first_child
    while child >= 0:
        found = child_with(t, child, POBJ) if t[child].lower == TO or t[child].lower == AT else child
        if child > verb and found != speaker and not own.first <= found <= own.last:
            if t[found].dep & (DOBJ | DATIVE | POBJ) and (is_person(&t[found]) or t[found].tag & PRP and t[found].paradigm != IT):
                return found
        child = t[child].next_sibling
    return -1


cdef inline bint is_person(const Token* token) noexcept nogil:
    if token.paradigm >= 0:
        return token.paradigm == I or token.paradigm == HE or token.paradigm == SHE or token.paradigm == ZE
    if token.tag & NNP:
        return token.entity != PLACE_ENTITY and token.entity != TIME_ENTITY
    return token.tag & NN and (token.flags & (MALE | FEMALE) or token.facts.classes[0] >= 16)


cdef bint goes_on(const Token* t, const Quotation* earlier, int opening) noexcept nogil:
    """As in: "No," he said. "Never." """
    cdef int i, stops = 0
    if t[earlier.last].is_space:
        return True
    if opening == earlier.last + 1 or t[opening - 1].is_space or opening - earlier.last > 4 * VERB_REACH:
        return False
    for i in range(earlier.last + 1, opening):
        stops += t[i].flags & STOP != 0
    return stops == 0 or stops == 1 and earlier.speaker.token > earlier.last and earlier.speaker.attribution == SAID


cdef int actor_before(const Token* t, int opening, int start) noexcept nogil:
    """As in: She frowned. "No." """
    cdef int i = opening - 1
    if i < start or t[i].is_space and t[i].paragraph != t[opening].paragraph:
        return -1
    while i > max(start, opening - <int>ACTOR_REACH) and not t[i - 1].flags & STOP and t[i - 1].paragraph == t[opening].paragraph:
        i -= 1
    return first_actor(t, i, opening)


cdef int actor_after(const Token* t, int closing, int end) noexcept nogil:
    """As in: "No." She frowned. Only a paragraph of its own shows that the two belong together."""
    if t[closing].is_space or t[t[closing].next].paragraph != t[closing].paragraph or not t[closing].paragraph:
        return -1
    return first_actor(t, closing + 1, min(end, closing + <int>VERB_REACH))


cdef int first_actor(const Token* t, int start, int end) noexcept nogil:
    """The first subject that is a person, or a person's: "her eyes flashed"."""
    cdef int i
    for i in range(start, end):
        if is_person(&t[i]) and (t[i].dep & NSUBJ or t[i].dep & POSS and t[t[i].head].dep & NSUBJ and not is_person(&t[t[i].head])):
            return i
    return -1


cdef int find_vocative(const Token* t, const Quotation* own) noexcept nogil:
    cdef int i, start
    for i in range(own.first + 1, own.last):
        if t[i].tag & NNP and t[i].flags & CAPITALISED and is_person(&t[i]):
            start = i
            while t[start - 1].tag & NNP:
                start -= 1
            if is_called(t, start, i + 1):
                return i
    return -1


cdef bint is_called(const Token* t, int start, int end) noexcept nogil:
    """Whether a phrase is set off by a comma, at either end of its sentence."""
    cdef const Token* before = &t[t[start].previous]
    cdef const Token* after = &t[t[end - 1].next]
    if before.flags & COMMA:
        return after.flags & (STOP | QUOTE) or after.flags & COMMA and (t[after.next].flags & QUOTE or not t[before.previous].tag & NOUN and not t[end - 1].dep & (CONJ | NSUBJ))
    return before.flags & (STOP | QUOTE) and after.flags & COMMA and not t[end - 1].child_deps & (RELCL | ACL)


cdef void take_turns(Quotation* every, int count) noexcept nogil:
    """Fill in the rest: in a conversation, each speech answers the one before."""
    cdef int n, step, direction, at
    cdef Quotation* own
    cdef const Quotation* other
    for n in range(count):
        if every[n].goes_on and every[n].speaker.token < 0:
            every[n].speaker = inferred(every[n - 1].speaker, CONTINUED)
    for direction in range(-1, 2, 2):
        for step in range(1, count):
            n = step if direction < 0 else count - 1 - step
            own, other = &every[n], &every[n + direction]
            at = max(n, n + direction)
            if every[at].first - every[at - 1].last > FURTHEST_REPLY:
                continue
            if every[at].goes_on or own.speaker.token >= 0 and other.speaker.token >= 0 and own.speaker.voice == other.speaker.voice and every[at].first > every[at - 1].last + 2:
                if own.speaker.token < 0:
                    own.speaker = inferred(other.speaker, CONTINUED)
                if own.listener.token < 0:
                    own.listener = inferred(other.listener, ANSWERED)
                continue
            if own.speaker.token < 0:
                own.speaker = inferred(other.listener, ALTERNATED)
            if own.listener.token < 0:
                own.listener = inferred(other.speaker, ANSWERED)


cdef inline Party inferred(Party known, int attribution) noexcept nogil:
    if known.token >= 0 and (attribution != CONTINUED or known.attribution == SAID):
        known.attribution = attribution
    return known


def anchor_mentions(
    Parse parse not None, const Quotation[::1] quotations not None, Mention[::1] rows not None,
    float[:, ::1] beliefs not None,
):
    """Anchor each quoted "I", "you" and vocative to the mention of its speaker or listener."""
    cdef const Token* t = parse.tokens
    cdef Py_ssize_t m, n = 0, count = rows.shape[0]
    parse.check_rows(rows)
    check_beliefs(beliefs, count)
    cdef int32_t[::1] headed = np.full(parse.length, -1, np.int32)
    cdef const Quotation* own
    cdef Mention* row
    cdef Party meant
    cdef int s
    for m in range(count):
        headed[rows[m].head] = m
    for m in range(count):
        row = &rows[m]
        while n < quotations.shape[0] and quotations[n].last < row.start:
            n += 1
        if n == quotations.shape[0] or row.start <= quotations[n].first:
            continue
        own, meant = &quotations[n], NOBODY
        if row.kind == PRONOUN and row.form == I:
            meant = own.speaker
        elif row.kind == PRONOUN and row.form == YOU:
            meant = own.listener if own.vocative.token < 0 else own.vocative
        elif row.kind != PRONOUN and is_person(&t[row.head]) and is_called(t, row.start, row.end):
            meant, row.attribution = own.listener, CALLED
        if not 0 <= meant.token < parse.length or headed[meant.token] < 0:
            continue
        row.anchor = 1 + headed[meant.token]
        row.attribution = row.attribution or meant.attribution
        for s in range(STATES):
            beliefs[m, s] += trust[row.attribution] * (beliefs[row.anchor - 1, s] - beliefs[m, s])
