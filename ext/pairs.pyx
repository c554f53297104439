"""Candidate antecedents, and what is known of each pair. Nothing here knows a language."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from entity cimport agreement
from keys cimport KeyMap, close_map, combine, open_map, put, zeroed
from mention cimport (
    ATTRIBUTIONS, COMMON, FORMS, INDIRECT, KINDS, MEANING, NAME, OBJECT, POSSESSOR, PRONOUN, ROLES,
    STATES, SUBJECT, WORDS, Mention, check_beliefs,
)

cdef enum:
    WINDOW = 60  # mentions
    NEAR = 20  # a name or common NP is compared with agreeing mentions this far back
    INDEXES = 5 + WORDS  # keys under which a mention can be found from beyond the window
    FAR_PER_KEY = 3
    MOST_FAR = 8
    FEATURES = 33
    COMPANY = 6  # mentions
    THEY_PERSON = 2  # the state after a man's and a woman's
    PEOPLE = 3
    SYNONYMS = 6  # a step of `similarity`

cpdef enum Match:
    UNMATCHED, HEAD, CORE, TEXT

cpdef enum Words:
    UNSHARED, SAME_WORDS, OWN_WITHIN, OTHER_WITHIN, SOME_SHARED

cpdef enum Compared:
    NEITHER, EQUAL, DIFFERENT, OWN_ONLY, OTHER_ONLY

cpdef enum Alias:
    NO_ALIAS, SAME_NAME, ASIDE, ACRONYM

cpdef enum Persona:
    UNKNOWN, SAME, OTHER, SURELY_SAME, SURELY_OTHER

cpdef enum Syntax:
    APART, SAME_SENTENCE, NESTED
    DESCRIBED  # an apposition or a predicate
    COARGUMENT  # object and subject of one verb
    CLAUSE_SUBJECT, OUTER_SUBJECT, OUTER_OBJECT
    FRONTED  # the other is in a subordinate clause before own

# The number of values of each feature, in the order of the columns. "Own" is the later mention.
PAIR_FEATURES = {
    "kind": KINDS, "other_kind": KINDS, "form": FORMS, "other_form": FORMS,
    "role": ROLES, "other_role": ROLES, "state": STATES, "other_state": STATES,
    "sentences": 10,  # distances, in buckets that widen
    "mentions": 10,
    "tokens": 10,
    "paragraphs": 3,
    "match": 4,  # Match
    "words": 5,  # Words
    "head_in": 4,  # 1: own head is among the other's words; 2: the reverse
    "modifier": 5,  # Compared, as are the next two
    "tail": 5,
    "given_name": 5,
    "alias": 4,  # Alias
    "agreement": 8,  # of type, gender and number; 4 and up favours the link
    "syntax": 9,  # Syntax
    "persona": 5,  # Persona
    "turns": 7,  # see `turns`
    "same_verb": 2,
    "agreeing_between": 6,  # how many closer candidates agree
    "subjects_between": 3,  # how many of those are subjects
    "matches_between": 3,  # how many closer candidates have the same head
    "sort": 8,  # see `sort_of`
    "other_sort": 8,
    "anchors": 8,  # see `anchors`
    "attribution": ATTRIBUTIONS, "other_attribution": ATTRIBUTIONS,
    "similarity": 8,  # of the heads' word vectors
}
assert len(PAIR_FEATURES) == FEATURES

cdef struct Between:
    int agreeing
    int subjects
    int matches

cdef struct Table:
    const Mention* rows
    const float* beliefs
    float inverse_prior[STATES]
    uint8_t* states  # the likeliest of each mention
    uint8_t* accompanied  # a named man or woman, in one clause with another person
    uint64_t* word_bits  # a quick test for shared words
    int32_t* previous  # [mention, key]: the slot where that key last stood


def find_pairs(
    const Mention[::1] rows not None,
    const float[:, ::1] beliefs not None,
    const float[::1] state_prior not None,
):
    """Return `offsets`, `antecedents` and `features`.

    The candidates of mention i, closest first, are `antecedents[offsets[i]:offsets[i + 1]]`: those
    in a window that could be it, and a few from further back that share a word or a speaker.
    """
    cdef Py_ssize_t i, n = rows.shape[0]
    check_rows(rows)
    check_beliefs(beliefs, n)
    if state_prior.shape[0] != STATES:
        raise ValueError(f"The prior must be over {STATES} states.")
    offsets = np.zeros(n + 1, dtype=np.int64)
    # Pages that are never written cost no memory.
    antecedents = np.empty(n * min(n, WINDOW + MOST_FAR), dtype=np.int32)
    features = np.empty((len(antecedents), FEATURES), dtype=np.uint8)
    cdef int64_t[::1] ends = offsets
    cdef int32_t[::1] found = antecedents
    cdef uint8_t[:, ::1] described = features
    cdef Table table
    table.rows, table.beliefs = &rows[0], &beliefs[0, 0]
    table.states, table.accompanied, table.word_bits, table.previous = NULL, NULL, NULL, NULL
    for i in range(STATES):
        table.inverse_prior[i] = 1 / state_prior[i]
    try:
        with nogil:
            index_mentions(&table, n)
            for i in range(n):
                ends[i + 1] = ends[i] + pair_up(&table, i, &found[ends[i]], &described[ends[i], 0])
    finally:
        free(table.states)
        free(table.accompanied)
        free(table.word_bits)
        free(table.previous)
    return offsets, antecedents[: ends[n]], features[: ends[n]]


def find_conflicts(const Mention[::1] rows not None):
    """Pairs that syntax keeps apart, and the reason: 0 if one holds the other, 1 for binding."""
    cdef Py_ssize_t i, j, count = 0
    cdef int relation
    conflicts = np.empty((rows.shape[0] * NEAR, 3), dtype=np.int32)
    cdef int32_t[:, ::1] out = conflicts
    with nogil:
        for i in range(rows.shape[0]):
            for j in range(max(0, i - NEAR), i):
                relation = syntax(&rows[i], &rows[j])
                if relation == NESTED or (relation == COARGUMENT and not rows[i].reflexive):
                    out[count, 0], out[count, 1], out[count, 2] = j, i, relation == COARGUMENT
                    count += 1
    return conflicts[:count, :2].copy(), conflicts[:count, 2]


cdef int check_rows(const Mention[::1] rows) except -1:
    cdef Py_ssize_t i
    if rows.shape[0] * INDEXES >= 2147483647:
        raise ValueError("There are too many mentions for one document: split it.")
    for i in range(rows.shape[0]):
        if rows[i].kind >= KINDS or rows[i].form >= FORMS or rows[i].role >= ROLES:
            raise ValueError(f"Mention {i} has an unknown kind, form or role.")
        if rows[i].attribution >= ATTRIBUTIONS or not 0 <= rows[i].anchor <= rows.shape[0]:
            raise ValueError(f"Mention {i} has an unknown anchor.")
    return 0


cdef int index_mentions(Table* table, Py_ssize_t n) except -1 nogil:
    cdef KeyMap last
    cdef uint64_t keys[INDEXES]
    cdef const Mention* m
    cdef Py_ssize_t i
    cdef int k
    table.states = <uint8_t*>zeroed(n, sizeof(uint8_t))
    table.word_bits = <uint64_t*>zeroed(n, sizeof(uint64_t))
    table.previous = <int32_t*>zeroed(n * INDEXES, sizeof(int32_t))
    open_map(&last, n * INDEXES)
    for i in range(n):
        m = &table.rows[i]
        for k in range(STATES):
            if table.beliefs[i * STATES + k] > table.beliefs[i * STATES + table.states[i]]:
                table.states[i] = k
        keys[0] = combine(1, m.core_key) if m.core_key else 0
        keys[1] = combine(2, m.persona) if m.persona else 0
        keys[2], keys[3], keys[4] = m.head_key, m.acronym_key, m.alias_key
        for k in range(WORDS):
            keys[5 + k] = m.words[k] if m.kind == NAME and m.words[k] != m.head_key else 0
            if m.words[k]:
                table.word_bits[i] |= 1ULL << (m.words[k] & 63)
        for k in range(INDEXES):
            table.previous[i * INDEXES + k] = put(&last, keys[k], i * INDEXES + k) if keys[k] else -1
    close_map(&last)
    table.accompanied = <uint8_t*>zeroed(n, sizeof(uint8_t))
    for i in range(n):
        if table.rows[i].kind == NAME and table.states[i] < THEY_PERSON:
            table.accompanied[i] = has_companion(table, i, n)
    return 0


cdef bint has_companion(const Table* table, Py_ssize_t i, Py_ssize_t n) noexcept nogil:
    cdef const Mention* own = &table.rows[i]
    cdef const Mention* other
    cdef Py_ssize_t j
    for j in range(max(0, i - <int>COMPANY), min(n, i + <int>COMPANY)):
        other = &table.rows[j]
        if other.clause == own.clause and other.sentence == own.sentence and other.partner < 0:
            if other.kind != PRONOUN and other.head != own.head and table.states[j] <= THEY_PERSON:
                return True
    return False


cdef int pair_up(Table* table, Py_ssize_t i, int32_t* found, uint8_t* features) noexcept nogil:
    cdef Between between = Between(0, 0, 0)
    cdef int32_t far[MOST_FAR]
    cdef int k, count = 0
    cdef Py_ssize_t j
    for j in range(i - 1, max(0, i - WINDOW) - 1, -1):
        if describe(table, i, j, &between, features + count * FEATURES):
            found[count] = j
            count += 1
    for k in range(find_far(table, i, far)):
        if describe(table, i, far[k], &between, features + count * FEATURES):
            found[count] = far[k]
            count += 1
    return count


cdef int find_far(Table* table, Py_ssize_t i, int32_t* far) noexcept nogil:
    """Mentions beyond the window that share a key with i, closest first."""
    cdef int key, step, at, count = 0
    cdef int32_t slot, j
    for key in range(INDEXES):
        slot = table.previous[i * INDEXES + key]
        for step in range(FAR_PER_KEY):
            if slot < 0 or count == MOST_FAR:
                break
            j, slot = slot // INDEXES, table.previous[slot]
            at = 0
            while at < count and far[at] != j:
                at += 1
            if j < i - WINDOW and at == count:
                while at > 0 and far[at - 1] < j:
                    far[at] = far[at - 1]
                    at -= 1
                far[at] = j
                count += 1
    return count


cdef inline bint describe(
    Table* table, Py_ssize_t i, Py_ssize_t j, Between* between, uint8_t* out
) noexcept nogil:
    """Write the features of the pair, unless it is too unlikely to be worth scoring."""
    cdef const Mention* own = &table.rows[i]
    cdef const Mention* other = &table.rows[j]
    cdef bint same_head = own.head_key == other.head_key
    cdef int words = 0, head_in = 0, agrees, aliased = alias(own, other)
    cdef int personas = persona(own, other)
    # After "Ann met Bo", "they" is the two together, and neither alone.
    if table.accompanied[j] and own.kind == PRONOUN and own.person == 3:
        if table.beliefs[i * STATES + PEOPLE] > 0.2:
            return False
    if table.word_bits[i] & table.word_bits[j]:
        words = compare_words(own, other, &head_in)
    cdef bint related = same_head or words or aliased or personas == SAME or personas == SURELY_SAME
    cdef int similar = similarity(own, other) if own.kind != PRONOUN and other.kind != PRONOUN else 0
    related |= similar >= SYNONYMS and not own.indefinite
    cdef bint is_far = own.kind != PRONOUN and i - j > (NEAR // 4 if own.indefinite else NEAR)
    # A person is described in any words, long after: "her mistress", "that poor girl".
    cdef bint is_epithet = own.kind == COMMON and table.states[i] <= PEOPLE and (i - j <= NEAR or not own.indefinite)
    if not related and is_far and not is_epithet:
        return False
    agrees = agreement_bucket(
        agreement(table.beliefs + i * STATES, table.beliefs + j * STATES, table.inverse_prior)
    )
    if not related and agrees < 3 and i - j > (NEAR // 2 if own.kind == PRONOUN else NEAR // 4):
        return False
    if not related and is_far and agrees < 5:
        return False
    out[0], out[1], out[2], out[3] = own.kind, other.kind, own.form, other.form
    out[4], out[5], out[6], out[7] = own.role, other.role, table.states[i], table.states[j]
    out[8] = bucket(own.sentence - <int64_t>other.sentence)
    out[9] = bucket((i - j) // 2)
    out[10] = bucket((own.start - <int64_t>other.end + 2) // 3)
    out[11] = max(0, min(2, own.paragraph - <int64_t>other.paragraph))
    out[12] = match(own, other)
    out[13], out[14] = words, head_in
    out[15] = compare_keys(own.modifier_key, other.modifier_key)
    out[16] = compare_keys(own.tail_key, other.tail_key)
    out[17] = compare_keys(own.given_key, other.given_key)
    out[18], out[19], out[20] = aliased, agrees, syntax(own, other)
    out[21], out[22] = personas, turns(own, other)
    out[23] = own.verb_key != 0 and own.verb_key == other.verb_key and own.clause != other.clause
    out[24] = min(5, bucket(between.agreeing))
    out[25], out[26] = min(2, between.subjects), min(2, between.matches)
    out[27], out[28] = sort_of(own), sort_of(other)
    out[29], out[30], out[31] = anchors(table, i, j), own.attribution, other.attribution
    out[32] = similar
    if agrees >= 4 and (own.kind != PRONOUN or own.person == other.person):
        between.agreeing += 1
        between.subjects += other.role == SUBJECT
    between.matches += same_head
    return True


cdef inline int sort_of(const Mention* m) noexcept nogil:
    """Name; definite NP; indefinite NP; "I" or "you"; reflexive; "this"; possessive; plain."""
    if m.kind != PRONOUN:
        return 2 if m.indefinite else m.kind != NAME
    return 3 if m.person < 3 else 4 if m.reflexive else 5 if m.indefinite else 6 + (m.role != POSSESSOR)


cdef inline int bucket(int64_t distance) noexcept nogil:
    """0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, and more."""
    if distance < 5:
        return max(0, distance)
    return 5 + (distance >= 8) + (distance >= 16) + (distance >= 32) + (distance >= 64)


cdef inline int agreement_bucket(float ratio) noexcept nogil:
    return (
        (ratio > 0.03) + (ratio > 0.1) + (ratio > 0.3) + (ratio > 0.8) + (ratio > 1.6)
        + (ratio > 3.2) + (ratio > 6.4)
    )


cdef inline int match(const Mention* own, const Mention* other) noexcept nogil:
    if own.text_key == other.text_key:
        return TEXT
    if own.core_key == other.core_key:
        return CORE
    return HEAD if own.head_key == other.head_key else UNMATCHED


cdef inline int compare_keys(uint64_t own, uint64_t other) noexcept nogil:
    if own and other:
        return EQUAL if own == other else DIFFERENT
    return OWN_ONLY if own else OTHER_ONLY if other else NEITHER


cdef inline int compare_words(const Mention* own, const Mention* other, int* head_in) noexcept nogil:
    cdef int a = 0, b = 0, shared = 0
    while a < WORDS and own.words[a]:
        head_in[0] |= 2 * (own.words[a] == other.head_key)
        b = 0
        while b < WORDS and other.words[b]:
            shared += own.words[a] == other.words[b]
            head_in[0] |= other.words[b] == own.head_key
            b += 1
        a += 1
    if shared == 0:
        return UNSHARED
    if shared == a:
        return SAME_WORDS if shared == b else OWN_WITHIN
    return OTHER_WITHIN if shared == b else SOME_SHARED


cdef inline int alias(const Mention* own, const Mention* other) noexcept nogil:
    if own.alias_key and (own.alias_key == other.head_key or own.alias_key == other.alias_key):
        return ASIDE
    if other.alias_key and other.alias_key == own.head_key:
        return ASIDE
    if own.acronym_key and own.acronym_key == other.acronym_key and own.head_key != other.head_key:
        return ACRONYM if own.words[1] == 0 or other.words[1] == 0 else NO_ALIAS
    return SAME_NAME if own.name_key and own.name_key == other.name_key else NO_ALIAS


cdef inline int persona(const Mention* own, const Mention* other) noexcept nogil:
    if own.persona == 0 or other.persona == 0 or own.person == other.person == 3:
        return UNKNOWN
    cdef bint sure = (own.sure_persona or own.person == 3) and (other.sure_persona or other.person == 3)
    if own.persona == other.persona:
        return SURELY_SAME if sure else SAME
    return SURELY_OTHER if sure else OTHER


cdef inline int anchors(const Table* table, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """Of the mentions that the two stand for: neither is anchored; they are one; share a name or a
    noun; share a pronoun; agree; disagree; have two names; are the speaker and the listener."""
    cdef const Mention* rows = table.rows
    if not (rows[i].anchor or rows[j].anchor):
        return 0
    cdef Py_ssize_t a = rows[i].anchor - 1 if rows[i].anchor else i
    cdef Py_ssize_t b = rows[j].anchor - 1 if rows[j].anchor else j
    if a == b:
        return 1
    if rows[i].anchor and rows[j].anchor and rows[i].turn == rows[j].turn:
        return 7 if (rows[i].person == 1) != (rows[j].person == 1) else 4
    if rows[a].head_key == rows[b].head_key or rows[a].name_key == rows[b].name_key != 0:
        return 2 + (rows[a].kind == PRONOUN)
    if rows[a].name_key and rows[b].name_key:
        return 6
    return 5 - (agreement(table.beliefs + a * STATES, table.beliefs + b * STATES, table.inverse_prior) > 1)


cdef inline int similarity(const Mention* own, const Mention* other) noexcept nogil:
    """0 if either head has no meaning, else the cosine in steps."""
    cdef int k, product = 0
    for k in range(MEANING):
        product += own.meaning[k] * other.meaning[k]
    return (product != 0) + max(0, min(6, (product - 2400) // 2000))


cdef inline int turns(const Mention* own, const Mention* other) noexcept nogil:
    """Both narrated; one turn; only own spoken; only the other; one voice; next turn; further."""
    if own.turn == other.turn:
        return own.turn != 0
    if own.turn == 0 or other.turn == 0:
        return 2 if own.turn else 3
    return 4 if own.voice == other.voice else 5 if own.turn - 1 == other.turn else 6


cdef inline int syntax(const Mention* own, const Mention* other) noexcept nogil:
    if own.sentence != other.sentence:
        return APART
    if own.start < other.end:
        return DESCRIBED if own.partner >= 0 or own.reflexive else NESTED
    if own.clause < 0 or other.clause < 0:
        return SAME_SENTENCE
    if own.clause == other.clause:
        if own.partner >= 0:
            return DESCRIBED
        if other.role != SUBJECT:
            return FRONTED if other.role == POSSESSOR and own.role == SUBJECT else SAME_SENTENCE
        return COARGUMENT if own.role == OBJECT or own.role == INDIRECT else CLAUSE_SUBJECT
    if own.outer_clause == other.clause:
        return OUTER_SUBJECT if other.role == SUBJECT else OUTER_OBJECT
    return FRONTED if other.outer_clause == own.clause else SAME_SENTENCE
