from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from mention cimport Mention

# Tags, dependencies and word classes are bits, so that `token.dep & (DOBJ | POBJ)` tests a set.
cdef enum:
    NN = 1 << 0
    NNS = 1 << 1
    NNP = 1 << 2
    NNPS = 1 << 3
    PRP = 1 << 4
    DT = 1 << 5
    CD = 1 << 6
    JJ = 1 << 7
    VERB = 1 << 8
    WH = 1 << 9
    POS = 1 << 10
    PUNCTUATION = 1 << 11
    HYPHEN = 1 << 12
    FUNCTION = 1 << 13  # prepositions, conjunctions, adverbs and the like
    OTHER_TAG = 1 << 14
    BLANK = 1 << 15  # whitespace and Markdown marks, which are left out of the tree
    PROPER = NNP | NNPS
    NOUN = NN | NNS | PROPER

cdef enum:
    NSUBJ = 1 << 0
    DOBJ = 1 << 1
    DATIVE = 1 << 2
    POBJ = 1 << 3
    POSS = 1 << 4
    ATTR = 1 << 5
    APPOS = 1 << 6
    CONJ = 1 << 7
    CC = 1 << 8
    COMPOUND = 1 << 9
    AMOD = 1 << 10
    NUMMOD = 1 << 11
    DET = 1 << 12
    PREP = 1 << 13
    RELCL = 1 << 14
    ACL = 1 << 15
    CASE = 1 << 16
    PUNCT = 1 << 17
    ADVCL = 1 << 18
    CCOMP = 1 << 19
    XCOMP = 1 << 20
    ADVMOD = 1 << 21
    NPADVMOD = 1 << 22
    AUX = 1 << 23
    MARK = 1 << 24
    ACOMP = 1 << 25
    ROOT = 1 << 26
    OTHER_DEP = 1 << 27

cdef enum:
    MALE = 1 << 0
    FEMALE = 1 << 1
    TITLE = 1 << 2
    NAME_SUFFIX = 1 << 3
    INDEFINITE_PERSON = 1 << 4
    PLURAL_PERSON = 1 << 5
    COLLECTIVE = 1 << 6
    ARTICLE = 1 << 7
    DEFINITE = 1 << 8
    DEMONSTRATIVE = 1 << 9
    QUANTIFIER = 1 << 10
    CONTRAST = 1 << 11
    SPEECH = 1 << 12
    COPULA = 1 << 13
    QUOTE = 1 << 14
    OPENING = 1 << 15
    CLOSING = 1 << 16
    COMMA = 1 << 17
    COLON = 1 << 18
    MARKUP = 1 << 19
    CAPITALISED = 1 << 20
    ALL_CAPITALS = 1 << 21
    SPEAKER_LABEL = 1 << 22
    DEFINED_TERM = 1 << 23  # inside `(NWA)` or `(the "Buyer")`
    GENERATION = 1 << 24
    APOSTROPHE = 1 << 25
    NAME_PREFIX = 1 << 26
    WEATHER = 1 << 27
    FILLER = 1 << 28
    IMPERSONAL = 1 << 29
    STOP = 1 << 30

cdef enum:
    EITHER_SIDE, OPENS, CLOSES

cdef enum:
    NO_ENTITY, PERSON_ENTITY, ORG_ENTITY, PLACE_ENTITY, TIME_ENTITY, EVENT_ENTITY, THING_ENTITY
    NORP_ENTITY, NUMBER_ENTITY

# A mention's form. The pronoun paradigms come first.
cdef enum:
    I, WE, YOU, HE, SHE, IT, THEY, ZE, THIS, THESE, WHO, WHOSE, WHICH
    PERSON_NAME, BARE_NAME, DETERMINED_NAME, THE_NOUN, THIS_NOUN, POSSESSED_NOUN, A_NOUN, BARE_NOUN
    BARE_PLURAL, QUANTIFIED_NOUN, OTHER_NOUN, NUMBER, COORDINATION

cdef enum:
    CLASSES = 7  # the six types, and animals
    DEEPEST = 40  # how far a walk up the tree goes, since a Doc's heads may form a loop

cdef struct Facts:
    uint8_t classes[CLASSES]
    uint8_t is_noun
    uint8_t female_percent
    uint8_t log_births

cdef struct Token:
    uint64_t lower, suffix, shape, tag_key, dep_key
    uint64_t letters  # of an acronym, five bits each
    uint32_t tag, dep, flags, child_deps
    int32_t head  # -1 for a root
    int32_t first_child, next_sibling  # -1 for none
    int32_t left, right  # the edges of its subtree, inclusive
    int32_t previous, next  # the neighbours that are not blank; -1 for none
    int32_t entity_start, entity_end
    int32_t sentence, paragraph
    int32_t segment  # no mention crosses from one to another
    int32_t word  # its row in the lexicon
    int32_t paradigm, case  # -1 unless it is a pronoun
    uint8_t entity, initial
    uint8_t is_space
    uint8_t is_spaced  # whitespace follows its last character
    uint8_t is_double, quote_side  # of a quotation mark
    Facts facts


cdef class Parse:
    cdef Token* tokens  # index -1 is an empty token, so that "none" can be read like any other
    cdef readonly int length

    cdef int read_words(self, doc) except -1
    cdef void mend_tree(self) noexcept nogil
    cdef void link_tree(self) noexcept nogil
    cdef int check_spans(self, const int32_t[:, ::1] spans) except -1
    cdef int check_rows(self, const Mention[::1] rows) except -1


cdef inline int child_with(const Token* t, int parent, uint32_t deps) noexcept nogil:
    """The first child with one of these dependencies, or -1."""
    cdef int child = t[parent].first_child
    while child >= 0 and not t[child].dep & deps:
        child = t[child].next_sibling
    return child


cdef inline bint is_named(const Token* token) noexcept nogil:
    return token.entity != NO_ENTITY and token.entity != TIME_ENTITY and token.entity < NORP_ENTITY
