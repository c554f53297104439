"""What one English mention says of its entity's type, gender and number."""

from ...model.attributes import STATE_PRIOR, STATES as STATE_LIST, belief
from .parse import PARADIGMS

from mention cimport STATES

from .parse cimport *

cdef enum:
    PERSON, ORG, PLACE, TIME, EVENT, THING, ANIMAL

cdef enum:
    MALE_PERSON, FEMALE_PERSON, OTHER_PERSON, PEOPLE
    THINGS = 13
    MALE_THING, FEMALE_THING
    COMMON_NAME = 12  # log2 of the births that make a first name well known

cdef float FLOOR = 0.01  # of the prior, so that one wrong guess rules nothing out

_NOT_PERSON = {"ORG": 1, "PLACE": 1, "TIME": 0.5, "EVENT": 1, "THING": 1, "PERSON": 0.02}
_SINGULAR, _PLURAL = {"singular": 1}, {"plural": 1}
_GROUP = belief({"ORG": 1}, None, _SINGULAR)
_PERSON = belief({"PERSON": 1}, {None: 1}, _SINGULAR)


def _gendered(own, opposite):
    """A noun may be misjudged, but "he" and "she" are all but never one."""
    odds = belief(None, {own: 1}, _SINGULAR) * [0.03 if state[1] == opposite else 1 for state in STATE_LIST]
    return odds / odds.sum()


_PRONOUN_BELIEFS = {
    "I": belief({"PERSON": 1, "THING": 0.01}, None, _SINGULAR),
    "we": 0.75 * belief({"PERSON": 1, "ORG": 0.3}, None, _PLURAL) + 0.25 * _GROUP,
    "you": belief({"PERSON": 1, "ORG": 0.1}, None, {"singular": 1, "plural": 0.4}),
    "he": _gendered("male", "female"),
    "she": _gendered("female", "male"),
    "it": belief(_NOT_PERSON, {"neuter": 1, "male": 0.1, "female": 0.1}, _SINGULAR),
    "they": 0.86 * belief(None, None, _PLURAL) + 0.08 * _GROUP + 0.06 * _PERSON,
    "ze": belief({"PERSON": 1}, {None: 1, "male": 0.1, "female": 0.1}, _SINGULAR),
    "this": belief(_NOT_PERSON, None, _SINGULAR),
    "these": belief(None, None, _PLURAL),
    "who": belief({"PERSON": 1, "ORG": 0.3, "THING": 0.02}),
    "whose": belief(),
    "which": belief(_NOT_PERSON),
}

cdef float prior[STATES]
cdef float pronoun_beliefs[WHICH + 1][STATES]
prior = STATE_PRIOR.tolist()
for _paradigm, _belief in _PRONOUN_BELIEFS.items():
    pronoun_beliefs[PARADIGMS[_paradigm]] = _belief.tolist()


cdef void fill_belief(const Token* t, const Phrase* phrase, const Phrase* aside, float* out) noexcept nogil:
    """P(state | mention). An apposition, as in "her uncle, Sam", is further evidence."""
    cdef float other[STATES]
    phrase_belief(t, phrase, out)
    if aside != NULL and not phrase.coordinated:
        phrase_belief(t, aside, other)
        weigh_in(out, other)


cdef void weigh_in(float* belief, const float* description) noexcept nogil:
    """Add the evidence of an apposition or a predicate. It is bounded: many are misparsed."""
    cdef int s
    for s in range(STATES):
        belief[s] *= 0.2 + min(6, description[s] / prior[s])
    normalise(belief)


cdef void normalise(float* belief) noexcept nogil:
    cdef float total = 0
    cdef int s
    for s in range(STATES):
        total += belief[s]
    for s in range(STATES):
        belief[s] /= total


cdef int first_name(const Token* t, const Phrase* phrase) noexcept nogil:
    """The first word of a name after its titles: the first name, unless it is the only word."""
    cdef int i, first = phrase.core_start
    for i in range(phrase.core_start, phrase.head):
        if t[i].flags & TITLE or t[i].tag & BLANK:
            first = i + 1
    if t[phrase.head].entity == PERSON_ENTITY:
        first = max(first, t[phrase.head].entity_start)
    return first


cdef void phrase_belief(const Token* t, const Phrase* phrase, float* out) noexcept nogil:
    cdef const Token* head = &t[phrase.head]
    cdef float classes[CLASSES]
    cdef float female = 0.5, neither = 0.08, plural, total = 0
    cdef int k
    if phrase.is_pronoun and not phrase.coordinated:
        for k in range(STATES):
            out[k] = pronoun_beliefs[head.paradigm][k]
        return
    noun_classes(t, phrase, classes)
    if phrase.is_name:
        female = name_classes(t, phrase, classes)
        neither = 0.02
    if head.flags & (MALE | FEMALE) and (not phrase.is_name or phrase.core_start == phrase.head):
        female, neither = 0.995 if head.flags & FEMALE else 0.005, 0.002
        classes[PERSON] += 3
    if head.flags & INDEFINITE_PERSON:
        neither = 0.6
    plural = plural_share(t, phrase)
    for k in range(CLASSES):
        total += classes[k]
    for k in range(CLASSES):
        classes[k] /= total
    out[MALE_PERSON] = classes[PERSON] * (1 - plural) * (1 - neither) * (1 - female)
    out[FEMALE_PERSON] = classes[PERSON] * (1 - plural) * (1 - neither) * female
    out[OTHER_PERSON] = classes[PERSON] * (1 - plural) * neither
    out[PEOPLE] = classes[PERSON] * plural
    for k in range(ORG, THING + 1):
        out[2 * k + 2], out[2 * k + 3] = classes[k] * (1 - plural), classes[k] * plural
    # Animals are things that may be "he" or "she", and may bear a person's name.
    cdef float animal = (classes[ANIMAL] + 0.05 * classes[PERSON] * phrase.is_name) * (1 - plural)
    out[THINGS - 1] += 0.6 * classes[ANIMAL] * (1 - plural)
    out[THINGS] += classes[ANIMAL] * plural
    out[MALE_THING], out[FEMALE_THING] = 0.4 * animal * (1 - female), 0.4 * animal * female
    for k in range(STATES):
        out[k] += FLOOR * prior[k] * (0.1 if k <= FEMALE_PERSON and not 0.01 < female < 0.99 else 1)
    normalise(out)


cdef void noun_classes(const Token* t, const Phrase* phrase, float* classes) noexcept nogil:
    cdef const Token* head = &t[phrase.head]
    cdef int k, total = 0
    for k in range(CLASSES):
        classes[k] = head.facts.classes[k] / 31.0 + 0.005
        total += head.facts.classes[k]
    if total == 0 or head.tag & (DT | CD):
        for k in range(CLASSES):
            classes[k] = 0.5 if k == THING else 0.2 if k == PERSON else 0.06
    if head.flags & (INDEFINITE_PERSON | PLURAL_PERSON) or phrase.is_pronoun:
        classes[PERSON] += 8
    elif head.flags & COLLECTIVE:
        classes[ORG] += 2
    elif head.entity == TIME_ENTITY:
        classes[TIME] += 3
    elif head.facts.log_births >= 8 and not head.facts.is_noun and phrase.start == phrase.head:
        classes[PERSON] += 2


cdef float name_classes(const Token* t, const Phrase* phrase, float* classes) noexcept nogil:
    """Weigh the recogniser's label, titles and first names. Returns P(female | person)."""
    cdef const Token* head = &t[phrase.head]
    cdef int i, first = first_name(t, phrase)
    cdef const Facts* given = &t[first].facts
    cdef bint determined = t[phrase.start].tag & DT
    cdef bint has_title = False, ends_in_noun = head.facts.is_noun and (first < phrase.head or determined)
    cdef float female = 0.5, trust
    for i in range(CLASSES):
        classes[i] *= 0.6 if ends_in_noun else 0.25
    classes[PERSON] += 0.03 if determined else 0.25
    classes[ORG] += 0.1
    classes[PLACE] += 0.04
    classes[THING] += 0.08
    if is_named(head) or head.entity == TIME_ENTITY:
        # The recogniser takes many an unknown firm, such as "Halden Freight", for a person.
        trust = 0.4 if head.entity == PERSON_ENTITY and ends_in_noun and given.log_births < 9 else 1.5
        classes[head.entity - PERSON_ENTITY] += 1.0 if head.entity == ORG_ENTITY else trust
        classes[ORG] += 0.3 * (trust < 1)
        if head.entity in (ORG_ENTITY, EVENT_ENTITY, THING_ENTITY) and is_plain_name(t, phrase):
            classes[PERSON] += 1.5
    elif head.entity == NORP_ENTITY:
        classes[PERSON] += 1
    if given.log_births and not determined:
        trust = min(0.99, given.log_births / <float>COMMON_NAME)
        if first == phrase.head and first > phrase.core_start:
            trust *= 0.3  # after a title, a lone word is most often a surname
        female += trust * (given.female_percent / 100.0 - 0.5)
        if first == phrase.head and given.log_births < 16:
            female = 0.5 + 0.85 * (female - 0.5)
        classes[PERSON] += trust * trust * (0.3 if head.entity == PLACE_ENTITY or ends_in_noun else 1.5)
    for i in range(phrase.core_start, phrase.head):
        if t[i].flags & (MALE | FEMALE) and (t[i].flags & TITLE or head.entity == PERSON_ENTITY) and i < first:
            female = 0.998 if t[i].flags & FEMALE else 0.002
        has_title |= t[i].flags & TITLE != 0
    if has_title and not determined:
        classes[PERSON] += 1 if ends_in_noun and is_named(head) and head.entity != PERSON_ENTITY else 6
    if t[t[phrase.core_end - 1].next].flags & NAME_SUFFIX and head.entity == ORG_ENTITY:
        classes[ORG] += 2
    return female


cdef bint is_plain_name(const Token* t, const Phrase* phrase) noexcept nogil:
    """A well-known first name, alone, that is no other word."""
    cdef const Facts* facts = &t[phrase.head].facts
    return phrase.start == phrase.head and facts.log_births >= COMMON_NAME and not facts.is_noun


cdef float plural_share(const Token* t, const Phrase* phrase) noexcept nogil:
    cdef const Token* head = &t[phrase.head]
    if phrase.coordinated:
        return 0.95
    if head.tag & NNS or head.flags & PLURAL_PERSON and not phrase.is_name:
        return 0.6 if phrase.is_name else 0.98
    if head.tag & NNPS:
        return 0.4 if is_named(head) else 0.8
    if head.tag & (DT | CD | JJ) and head.entity != TIME_ENTITY:
        return 0.5
    return 0.01
