"""The rows of the mention table, for English."""

import numpy as np
from spacy.strings import get_string_id

from ...core.layout import MENTION
from .lexicon import Case
from .parse import PARADIGMS

from libc.stdint cimport int32_t, uint8_t, uint64_t

from keys cimport KeyMap, close_map, combine, get, open_map, put
from mention cimport *

from .attributes cimport Phrase, fill_belief, first_name, weigh_in
from .parse cimport *

cdef enum:
    PARTNER_REACH = 60  # mentions

cdef int REFLEXIVE_CASE = Case.reflexive
cdef uint64_t OR = get_string_id("or"), OF = get_string_id("of"), NEG = get_string_id("neg")
cdef uint64_t paradigm_keys[WHICH + 1]
for _paradigm, _form in PARADIGMS.items():
    paradigm_keys[_form] = get_string_id(f"<{_paradigm}>")


def describe(Parse parse not None, const int32_t[:, ::1] spans):
    """The rows, less what speakers add, and the beliefs."""
    parse.check_spans(spans)
    cdef Py_ssize_t m, count = spans.shape[0]
    table = np.zeros(count, dtype=MENTION), np.empty((count, STATES), dtype=np.float32)
    cdef Mention[::1] rows = table[0]
    cdef float[:, ::1] beliefs = table[1]
    cdef const Token* t = parse.tokens
    cdef Phrase phrase, aside
    with nogil:
        for m in range(count):
            phrase = read_phrase(t, spans[m, 0], spans[m, 1], spans[m, 2])
            if phrase.apposition >= 0:
                aside = read_phrase(t, t[phrase.apposition].left, phrase.apposition + 1, phrase.apposition)
            fill_belief(t, &phrase, &aside if phrase.apposition >= 0 else NULL, &beliefs[m, 0])
            fill_grammar(t, &phrase, &rows[m])
            fill_keys(t, &phrase, &aside if phrase.apposition >= 0 else NULL, &rows[m])
            fill_name(t, &phrase, &aside if phrase.apposition >= 0 else NULL, &beliefs[m, 0], &rows[m])
            rows[m].partner = find_partner(t, &rows[0], m)
            if rows[m].role == PREDICATE and rows[m].partner >= 0:
                describe_subject(&rows[0], &beliefs[0, 0], m)
        share_names(t, &rows[0], &beliefs[0, 0], count)
    return table


cdef Phrase read_phrase(const Token* t, int start, int end, int head) noexcept nogil:
    cdef const Token* token = &t[head]
    cdef Phrase phrase
    cdef int child
    phrase.start, phrase.end, phrase.head = min(start, head), end, head
    phrase.is_pronoun = token.paradigm >= 0 and (not token.tag & NOUN or end - start == 1 and not is_named(token) and token.paradigm == ZE)
    phrase.is_name = not phrase.is_pronoun and (
        token.tag & PROPER and (token.flags & CAPITALISED or not token.facts.is_noun)
        or is_named(token) and token.flags & CAPITALISED
        or end - start == 1 and token.facts.log_births >= 10 and not token.facts.is_noun and token.tag & NN
    )
    phrase.core_start, phrase.core_end = head, head + 1
    while t[phrase.core_start].previous >= start and continues_core(t, t[phrase.core_start].previous, &phrase):
        phrase.core_start = t[phrase.core_start].previous
    if phrase.is_name and is_named(token):
        phrase.core_end = max(head + 1, min(end, token.entity_end))
        while phrase.core_end > head + 1 and t[phrase.core_end - 1].tag & (POS | BLANK | PUNCTUATION):
            phrase.core_end -= 1
    child = child_with(t, head, CONJ)
    phrase.coordinated = phrase.core_end <= child < end and t[child_with(t, head, CC)].lower != OR
    phrase.apposition = child = child_with(t, head, APPOS)
    while child >= 0:
        if t[child].dep & APPOS and t[child].flags & DEFINED_TERM:
            phrase.apposition = child
        child = t[child].next_sibling
    if not phrase.core_end <= phrase.apposition < end or t[phrase.apposition].tag & CD:
        phrase.apposition = -1
    return phrase


cdef bint continues_core(const Token* t, int i, const Phrase* phrase) noexcept nogil:
    if t[i].tag & (DT | POS) or t[i].dep & POSS:
        return False
    if not phrase.is_name:
        return t[i].dep & COMPOUND
    return t[i].tag & PROPER or t[i].flags & TITLE or t[i].entity_start == t[phrase.head].entity_start


cdef void fill_grammar(const Token* t, const Phrase* phrase, Mention* row) noexcept nogil:
    cdef const Token* head = &t[phrase.head]
    cdef int step, verb, top = phrase.head
    row.start, row.end, row.head = phrase.start, phrase.end, phrase.head
    row.sentence, row.paragraph = head.sentence, head.paragraph
    row.coordinated = phrase.coordinated
    row.form = form_of(t, phrase)
    row.kind = PRONOUN if row.form <= WHICH else NAME if phrase.is_name else COMMON
    row.person = 1 if row.form == I or row.form == WE else 2 if row.form == YOU else 3
    row.reflexive = row.kind == PRONOUN and head.case == REFLEXIVE_CASE
    row.indefinite = A_NOUN <= row.form <= NUMBER
    for step in range(DEEPEST):
        if not t[top].dep & CONJ or t[t[top].head].tag & VERB:
            break
        top = t[top].head
    row.role = role_of(t, top)
    if row.kind == PRONOUN and head.tag & WH:
        row.role = RELATIVE
    if row.kind == PRONOUN and (row.form == THIS or row.form == THESE or is_expletive(t, phrase.head)):
        row.indefinite = True
    verb = verb_above(t, top)
    row.verb_key, row.clause = t[verb].lower, verb
    # A verb with no subject of its own, as in "tried to help him", belongs to the clause above.
    for step in range(DEEPEST):
        if t[row.clause].child_deps & NSUBJ or not t[row.clause].dep & CONJ and (
            not t[row.clause].dep & XCOMP or t[t[row.clause].head].child_deps & DOBJ
        ) or not t[t[row.clause].head].tag & VERB:
            break
        row.clause = t[row.clause].head
    row.outer_clause = verb_above(t, row.clause)
    if row.role == OBJECT and t[verb].flags & COPULA:
        row.role = PREDICATE


cdef bint is_expletive(const Token* t, int i) noexcept nogil:
    """As in "it is hard to say"."""
    cdef const Token* verb = &t[t[i].head]
    if t[i].paradigm != IT or not t[i].dep & NSUBJ:
        return False
    return (verb.flags & COPULA or verb.tag & JJ) and verb.child_deps & (XCOMP | CCOMP) and (
        t[child_with(t, t[i].head, XCOMP | CCOMP)].left > i
    )


cdef int verb_above(const Token* t, int i) noexcept nogil:
    cdef int step
    for step in range(DEEPEST):
        i = t[i].head
        if i < 0 or t[i].tag & VERB and not t[i].dep & PREP:
            return i
    return -1


cdef int role_of(const Token* t, int i) noexcept nogil:
    cdef unsigned int dep = t[i].dep
    if dep & NSUBJ:
        return SUBJECT
    if dep & (DOBJ | DATIVE):
        return OBJECT if dep & DOBJ else INDIRECT
    if dep & (POBJ | POSS):
        return OBLIQUE if dep & POBJ else POSSESSOR
    if dep & (ATTR | APPOS):
        return PREDICATE if dep & ATTR else APPOSITIVE
    return MODIFIER if dep & (COMPOUND | AMOD) else OTHER_ROLE


cdef int form_of(const Token* t, const Phrase* phrase) noexcept nogil:
    cdef const Token* head = &t[phrase.head]
    cdef unsigned int flags = 0, deps = 0
    cdef int child = head.first_child
    if phrase.coordinated:
        return COORDINATION
    if phrase.is_pronoun:
        return WHICH if head.tag & WH and head.paradigm == THIS else head.paradigm
    while 0 <= child < phrase.head:
        if child >= phrase.start:
            flags |= t[child].flags if t[child].dep & (DET | AMOD | NUMMOD) else 0
            deps |= t[child].dep
        child = t[child].next_sibling
    if phrase.is_name:
        if flags & ARTICLE:
            return A_NOUN
        return DETERMINED_NAME if deps & (DET | POSS) else PERSON_NAME if head.entity == PERSON_ENTITY else BARE_NAME
    if deps & POSS:
        return POSSESSED_NOUN
    if flags & (DEFINITE | DEMONSTRATIVE):
        return THE_NOUN if flags & DEFINITE else THIS_NOUN
    if flags & (ARTICLE | CONTRAST):
        return A_NOUN if flags & ARTICLE else OTHER_NOUN
    if head.tag & CD:
        return NUMBER
    if flags & QUANTIFIER or deps & NUMMOD or head.tag & DT or head.flags & INDEFINITE_PERSON:
        return QUANTIFIED_NOUN
    return BARE_PLURAL if head.tag & NNS else BARE_NOUN


cdef void add_word(Mention* row, const Token* token) noexcept nogil:
    cdef int k
    if token.tag & (NOUN | JJ | CD | VERB | OTHER_TAG) and not token.flags & NAME_SUFFIX:
        for k in range(WORDS):
            if row.words[k] == 0 or row.words[k] == token.lower:
                row.words[k] = token.lower
                return


cdef void fill_keys(const Token* t, const Phrase* phrase, const Phrase* aside, Mention* row) noexcept nogil:
    cdef const Token* head = &t[phrase.head]
    cdef int i, child = head.first_child, named_head = phrase.head
    for i in range(phrase.start, phrase.end):
        if not t[i].tag & (BLANK | POS | PUNCTUATION) or i == phrase.head:
            row.text_key = combine(row.text_key, t[i].lower)
    if row.kind == PRONOUN:
        row.head_key = row.core_key = paradigm_keys[row.form]
        return
    if head.flags & NAME_SUFFIX and phrase.core_start < phrase.head:
        named_head = t[phrase.head].previous
    row.head_key = t[named_head].lower
    add_word(row, &t[named_head])
    for i in range(phrase.core_start, phrase.core_end):
        if not t[i].tag & (BLANK | HYPHEN):
            row.core_key = combine(row.core_key, t[i].lower)
            if not (phrase.is_name and t[i].flags & TITLE and aside != NULL):
                add_word(row, &t[i])
    while 0 <= child < phrase.end:
        if phrase.start <= child < phrase.core_start and t[child].dep & (AMOD | NUMMOD | POSS | COMPOUND):
            i = t[child].paradigm
            row.modifier_key = combine(row.modifier_key, paradigm_keys[i] if i >= 0 else t[child].lower)
            add_word(row, &t[child])
        elif child > phrase.head and t[child].dep & (PREP | NUMMOD):
            i = child_with(t, child, POBJ) if t[child].dep & PREP else child
            row.tail_key = combine(row.tail_key, t[i].lower)
            if i == child:  # "Tab 3"
                row.core_key = combine(row.core_key, t[i].lower)
            if t[child].lower == OF or i == child:
                add_word(row, &t[i])
        child = t[child].next_sibling
    if phrase.core_start > phrase.start and t[phrase.core_start - 1].tag & CD and phrase.is_name:
        row.core_key = combine(row.core_key, t[phrase.core_start - 1].lower)
    for i in range(phrase.head, min(phrase.head + 3, phrase.end)):
        if phrase.is_name and t[i].flags & GENERATION:
            row.modifier_key = t[i].suffix
    if not phrase.is_name:
        row.core_key = combine(row.core_key, row.modifier_key)
        if phrase.core_start < phrase.head:
            row.modifier_key = combine(row.modifier_key, t[head.previous].lower)
    if phrase.coordinated:
        child = child_with(t, phrase.head, CONJ)
        add_word(row, &t[child])
        row.head_key = combine(row.head_key ^ t[child].lower, 0)
        row.core_key = combine(row.core_key, row.head_key)
        return
    if aside != NULL:
        row.alias_key = t[aside.head].lower
        for i in range(aside.core_start, aside.core_end):
            add_word(row, &t[i])


cdef void fill_name(
    const Token* t, const Phrase* phrase, const Phrase* aside, const float* belief, Mention* row
) noexcept nogil:
    cdef int i, first, capitals = 0
    cdef const Phrase* name = phrase if phrase.is_name or aside == NULL or not aside.is_name else aside
    cdef bint is_person = belief[0] + belief[1] + belief[2] > 0.5
    if row.kind == PRONOUN:
        row.prominence = 0 if row.person == 3 and not row.reflexive and row.form < THIS else -1
        return
    row.prominence = 10 if row.role != PREDICATE and row.role != APPOSITIVE else 5
    if not name.is_name or phrase.coordinated:
        return
    first = first_name(t, name) if is_person else name.core_start
    for i in range(first, name.core_end):
        if t[i].initial and not t[i].flags & NAME_SUFFIX and not t[i].tag & (FUNCTION | DT):
            row.acronym_key = row.acronym_key << 5 | t[i].initial
            capitals += 1
    if capitals < 2:
        row.acronym_key = t[name.head].letters
    # A noun that is only capitalised, such as "the Company", is no name to rely on.
    if capitals < 2 and t[name.head].facts.is_noun and t[name.start].tag & DT or t[name.head].flags & TITLE and first == name.head:
        return
    row.prominence = 20 + 2 * min(name.core_end - first, 4) + (first > name.core_start and first == name.head)
    row.name_key = t[name.head].lower if is_person else leading_word(t, first, name.core_end)
    if is_person and first < name.head:
        row.given_key = t[first].lower
    if is_person and name == phrase:
        row.persona = row.core_key


cdef uint64_t leading_word(const Token* t, int first, int end) noexcept nogil:
    """What a firm is called for short. "United" or "New" would say too little."""
    if t[first].flags & (CONTRAST | NAME_PREFIX) and first + 1 < end:
        return combine(t[first].lower, t[first + 1].lower)
    return t[first].lower


cdef int find_partner(const Token* t, const Mention* rows, Py_ssize_t m) noexcept nogil:
    """The mention that an appositive, a predicate nominal or a relative pronoun describes."""
    cdef const Mention* row = &rows[m]
    cdef int step, described = -1, verb = t[row.head].head
    cdef Py_ssize_t other
    if row.role == APPOSITIVE and t[row.head].dep & APPOS or row.reflexive and t[row.head].dep & APPOS:
        described = verb
    elif row.role == PREDICATE and t[verb].flags & COPULA and not t[row.head].dep & CONJ:
        described = child_with(t, row.clause, NSUBJ)
        if t[t[verb].next].dep & ADVMOD and t[t[verb].next].dep_key == NEG:
            return -1
    elif row.role == RELATIVE:
        for step in range(4):
            if t[verb].dep & RELCL:
                described = t[verb].head
                break
            verb = t[verb].head
    if described < 0:
        return -1
    for other in range(m - 1, max(-1, m - <int>PARTNER_REACH), -1):
        if rows[other].head == described:
            return other - <int>(other > 0 and rows[other - 1].head == described and row.role == PREDICATE)
    return -1


cdef void describe_subject(Mention* rows, float* beliefs, Py_ssize_t predicate) noexcept nogil:
    """After "Velmite is a mineral", "the mineral" finds Velmite."""
    cdef Mention* subject = &rows[rows[predicate].partner]
    if rows[predicate].kind == PRONOUN or subject.indefinite and subject.kind == PRONOUN:
        return
    if subject.alias_key == 0:
        subject.alias_key = rows[predicate].head_key
    if subject.kind != PRONOUN:
        weigh_in(beliefs + rows[predicate].partner * STATES, beliefs + predicate * STATES)


cdef int share_names(const Token* t, Mention* rows, float* beliefs, Py_ssize_t count) except -1 nogil:
    """A lone "Emma" or "Whitlock" takes after the latest full name that holds it."""
    cdef KeyMap full
    cdef Py_ssize_t m
    cdef int s, known
    open_map(&full, 2 * count)
    for m in range(count):
        if rows[m].given_key:
            put(&full, rows[m].given_key, m)
            put(&full, rows[m].name_key, m)
        elif rows[m].name_key and rows[m].words[1] == 0:
            known = get(&full, rows[m].head_key)
            if known >= 0 and t[rows[m].head].entity != PLACE_ENTITY:
                rows[m].name_key = rows[known].name_key
                if rows[known].given_key == rows[m].head_key:
                    rows[m].given_key = rows[m].head_key
                for s in range(STATES):
                    beliefs[m * STATES + s] += 0.8 * (beliefs[known * STATES + s] - beliefs[m * STATES + s])
    close_map(&full)
    return 0
