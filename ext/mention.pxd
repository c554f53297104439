# One row of the mention table: what a language pack says of a mention. A key is a hash, and 0
# means that the mention has none.

from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t


cdef enum:
    STATES = 16  # joint values of type, gender and number: see model/attributes.py
    WORDS = 8
    FORMS = 32
    MEANING = 32

cdef enum:
    NAME, COMMON, PRONOUN, KINDS

cdef enum:
    OTHER_ROLE, SUBJECT, OBJECT, INDIRECT, OBLIQUE, POSSESSOR, PREDICATE, MODIFIER, APPOSITIVE
    RELATIVE, ROLES

# How we know whom a quoted "I" or "you" means.
cdef enum:
    UNATTRIBUTED
    SAID  # "...," she said
    CONTINUED  # the same speech goes on
    ACTED  # She frowned. "..."
    ALTERNATED  # the speakers take turns
    TOLD  # the listener is named
    ANSWERED  # the listener is the other speaker
    CALLED  # the mention is itself a vocative
    ATTRIBUTIONS

cdef struct Mention:
    uint64_t head_key
    uint64_t text_key       # all its words
    uint64_t core_key       # the name, or the head with the modifiers before it
    uint64_t modifier_key   # what narrows it before the head: "northern", "his", "two"
    uint64_t tail_key       # what narrows it after the head: "of Paris"
    uint64_t alias_key      # the head of its apposition or bracketed aside
    uint64_t acronym_key    # a name's initials, or an acronym's letters
    uint64_t given_key      # the first name, in a person's full name
    uint64_t name_key       # shared by the names that may be one: a surname, for a person
    uint64_t verb_key       # the governing verb
    uint64_t voice          # who is speaking here
    uint64_t persona        # who it is, as far as speakers go: for "I", the voice
    uint64_t words[WORDS]   # its content words, those of its apposition included
    int32_t start           # tokens of the Doc
    int32_t end
    int32_t head
    int32_t sentence
    int32_t paragraph
    int32_t turn            # which quotation or utterance it is in; 0 in narration
    int32_t clause          # the token of the verb that it depends on, or -1
    int32_t outer_clause    # the verb that this verb depends on, or -1
    int32_t partner         # the earlier mention that an appositive, predicate or relative is of, or -1
    int32_t prominence      # the mention with most stands for its chain; ties go to the first
    int32_t anchor          # 1 + the mention that a quoted "I" or "you" seems to mean; 0 for none
    int8_t meaning[MEANING] # its head's word vector, of length 127; zeros for none
    uint8_t attribution
    uint8_t kind
    uint8_t form            # the language's own finer class, below FORMS: which pronoun or determiner
    uint8_t role
    uint8_t person          # 1, 2 or 3
    uint8_t reflexive
    uint8_t coordinated
    uint8_t indefinite      # marked as new: "a", "another", a bare plural
    uint8_t sure_persona    # the persona comes from a speaker label, not from a guess


cdef inline int check_beliefs(const float[:, ::1] beliefs, Py_ssize_t count) except -1:
    if beliefs.shape[0] != count or beliefs.shape[1] != STATES:
        raise ValueError(f"Each mention needs a belief over {STATES} states.")
    return 0
