from .parse cimport Token


cdef struct Phrase:
    int start, end, head
    int core_start, core_end  # the name, or the head with the nouns before it
    int apposition  # the head of its apposition or aside, or -1
    bint is_name, is_pronoun, coordinated


cdef void fill_belief(const Token* t, const Phrase* phrase, const Phrase* aside, float* out) noexcept nogil
cdef int first_name(const Token* t, const Phrase* phrase) noexcept nogil
cdef void weigh_in(float* belief, const float* description) noexcept nogil
