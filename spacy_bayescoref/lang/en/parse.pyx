"""A parsed English `Doc` as an array of C tokens."""

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id

from .lexicon import PRONOUNS, WORD_CLASSES, lexicon

from libc.stdlib cimport free
from libc.string cimport memcpy

from keys cimport KeyMap, get, open_map, put, zeroed

PARADIGMS = {
    "I": I, "we": WE, "you": YOU, "he": HE, "she": SHE, "it": IT, "they": THEY, "ze": ZE,
    "this": THIS, "these": THESE, "who": WHO, "whose": WHOSE, "which": WHICH,
}
FLAGS = {
    "male": MALE, "female": FEMALE, "title": TITLE, "name_suffix": NAME_SUFFIX,
    "indefinite_person": INDEFINITE_PERSON, "plural_person": PLURAL_PERSON,
    "collective": COLLECTIVE, "article": ARTICLE, "definite": DEFINITE,
    "demonstrative": DEMONSTRATIVE, "quantifier": QUANTIFIER, "contrast": CONTRAST,
    "speech": SPEECH, "copula": COPULA, "quote": QUOTE, "opening": OPENING, "closing": CLOSING,
    "comma": COMMA, "colon": COLON, "markup": MARKUP, "generation": GENERATION,
    "apostrophe": APOSTROPHE, "name_prefix": NAME_PREFIX, "weather": WEATHER, "filler": FILLER,
    "impersonal": IMPERSONAL, "stop": STOP,
}
_TAGS = {
    NN: "NN", NNS: "NNS", NNP: "NNP", NNPS: "NNPS", PRP: "PRP PRP$", DT: "DT PDT", CD: "CD $",
    JJ: "JJ JJR JJS AFX", VERB: "VB VBD VBG VBN VBP VBZ MD", WH: "WDT WP WP$ WRB", POS: "POS",
    PUNCTUATION: ". , : `` '' -LRB- -RRB- NFP", HYPHEN: "HYPH",
    FUNCTION: "IN CC TO RB RBR RBS RP EX UH",
}
_DEPS = {
    NSUBJ: "nsubj nsubjpass csubj csubjpass", DOBJ: "dobj", DATIVE: "dative", POBJ: "pobj",
    POSS: "poss", ATTR: "attr oprd", APPOS: "appos", CONJ: "conj", CC: "cc preconj",
    COMPOUND: "compound nmod", AMOD: "amod", NUMMOD: "nummod quantmod", DET: "det predet",
    PREP: "prep agent", RELCL: "relcl", ACL: "acl", CASE: "case", PUNCT: "punct", ADVCL: "advcl",
    CCOMP: "ccomp", XCOMP: "xcomp", ADVMOD: "advmod neg", NPADVMOD: "npadvmod",
    AUX: "aux auxpass", MARK: "mark", ACOMP: "acomp", ROOT: "ROOT",
}
_ENTITIES = {
    PERSON_ENTITY: "PERSON", ORG_ENTITY: "ORG", PLACE_ENTITY: "GPE LOC FAC",
    TIME_ENTITY: "DATE TIME", EVENT_ENTITY: "EVENT", NORP_ENTITY: "NORP",
    THING_ENTITY: "PRODUCT WORK_OF_ART LAW LANGUAGE",
    NUMBER_ENTITY: "CARDINAL ORDINAL MONEY PERCENT QUANTITY",
}
_COLUMNS = [
    attrs.ORTH, attrs.LOWER, attrs.SUFFIX, attrs.SHAPE, attrs.PREFIX, attrs.TAG, attrs.DEP,
    attrs.HEAD, attrs.SENT_START, attrs.ENT_TYPE, attrs.ENT_IOB, attrs.IS_SPACE, attrs.IS_UPPER,
    attrs.SPACY,
]

cdef struct Columns:
    uint64_t orth, lower, suffix, shape, prefix, tag, dep, head, sent_start, ent_type, ent_iob
    uint64_t is_space, is_upper, spacy

cdef enum:
    INSIDE_ENTITY = 1
    LONGEST_ACRONYM = 8
    LONGEST_TERM = 10  # tokens

cdef uint64_t INITIAL = get_string_id("X.")  # a shape


cdef KeyMap code_map(codes) except *:
    cdef KeyMap result
    open_map(&result, len(codes))
    for label, code in codes.items():
        put(&result, get_string_id(label), code)
    return result


def _by_label(groups):
    return {label: code for code, labels in groups.items() for label in labels.split()}


def _flags_by_word():
    flags = {}
    for name, flag in FLAGS.items():
        for word in WORD_CLASSES[name]:
            flags[word] = flags.get(word, 0) | flag
    return flags


cdef KeyMap tags = code_map(_by_label(_TAGS))
cdef KeyMap deps = code_map(_by_label(_DEPS))
cdef KeyMap entities = code_map(_by_label(_ENTITIES))
cdef KeyMap word_flags = code_map(_flags_by_word())
cdef KeyMap paradigms = code_map({word: PARADIGMS[p.paradigm] for word, p in PRONOUNS.items()})
cdef KeyMap cases = code_map({word: p.case for word, p in PRONOUNS.items()})
cdef KeyMap double_quotes = code_map(dict.fromkeys(WORD_CLASSES["double_quote"], 1))
cdef KeyMap quote_sides = code_map(_by_label({OPENS: "“ „ ‘ « ``", CLOSES: "” ’ » ''"}))
cdef KeyMap capitals = code_map(
    {letter: min(27, 1 + n) for n, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÅÄÇÉÈÍÓÖØÚÜŁŠŽ")}
)


cdef class Parse:
    def __cinit__(self, doc):
        self.length = len(doc)
        self.tokens = <Token*>zeroed(self.length + 1, sizeof(Token)) + 1
        cdef Token* none = &self.tokens[-1]
        none.head = none.first_child = none.next_sibling = none.previous = none.next = -1
        none.word = none.paradigm = none.case = none.segment = none.sentence = -1
        self.read_words(doc)
        self.link_tree()
        self.mend_tree()
        self.link_tree()

    def __dealloc__(self):
        if self.tokens != NULL:
            free(self.tokens - 1)

    def positions(self, uint32_t flags):
        """The tokens that have one of these flags."""
        return [i for i in range(self.length) if self.tokens[i].flags & flags]

    def find_words(self, set keys, int start, int end):
        """The tokens from `start` to `end` whose lower case has one of these keys."""
        return [i for i in range(max(0, start), min(end, self.length)) if self.tokens[i].lower in keys]

    def is_first_name(self, int i):
        return 0 <= i < self.length and self.tokens[i].facts.log_births >= 8

    def mark_labels(self, labels):
        """Make each (start, end) a name that stands alone, whatever the parser made of it."""
        cdef Token* t = self.tokens
        cdef int i, start, end, boundaries = 0
        for start, end in labels:
            if not 0 <= start < end <= self.length:
                raise ValueError("A speaker label lies outside the Doc.")
            for i in range(start, end):
                t[i].flags |= SPEAKER_LABEL | CAPITALISED
                t[i].tag, t[i].paradigm = NNP, -1
                t[i].entity, t[i].entity_start, t[i].entity_end = PERSON_ENTITY, start, end
                t[i].head, t[i].dep = (end - 1, COMPOUND) if i < end - 1 else (-1, ROOT)
        for i in range(self.length):
            boundaries += (t[i].flags ^ t[i - 1].flags) & SPEAKER_LABEL != 0
            t[i].segment += boundaries
            if t[t[i].head].flags & SPEAKER_LABEL and not t[i].flags & SPEAKER_LABEL:
                t[i].head, t[i].dep = -1, ROOT
            if t[i].entity and not t[i].flags & SPEAKER_LABEL and (
                t[t[i].entity_start].flags | t[t[i].entity_end - 1].flags
            ) & SPEAKER_LABEL:
                t[i].entity = NO_ENTITY
        self.link_tree()

    cdef int read_words(self, doc) except -1:
        array = doc.to_array(_COLUMNS)
        words = lexicon()
        cdef const uint64_t[:, ::1] columns = array
        cdef const int32_t[::1] rows = words.index.find(array[:, 1])
        cdef const uint8_t[:, ::1] facts = words.facts
        if facts.shape[1] != sizeof(Facts) or columns.shape[0] != self.length:
            raise ValueError("The English lexicon is damaged. Reinstall spacy-bayescoref.")
        strings = doc.vocab.strings
        cdef Token* t = self.tokens
        cdef const Columns* source
        cdef int i, line_ends = 0, sentence = -1, paragraph = 0, segment = 0
        for i in range(self.length):
            source = <const Columns*>&columns[i, 0]
            read_token(&t[i], source, i, self.length)
            t[i].word = rows[i] if rows[i] < facts.shape[0] else -1
            if t[i].word >= 0:
                memcpy(&t[i].facts, &facts[t[i].word, 0], sizeof(Facts))
            if source.is_space:
                line_ends += len(f"{strings[source.orth]}.".splitlines()) - 1
            else:
                if line_ends > 1 or (line_ends and (t[i].flags & MARKUP or t[i].tag & HYPHEN)):
                    paragraph += 1
                    segment += 1
                line_ends = 0
                if source.is_upper and t[i].flags & CAPITALISED:
                    t[i].letters = acronym_letters(strings[source.orth])
                    t[i].flags |= ALL_CAPITALS if t[i].letters else 0
            sentence += i == 0 or source.sent_start == 1
            t[i].sentence, t[i].paragraph, t[i].segment = sentence, paragraph, segment
            if t[i].entity and i and source.ent_iob == INSIDE_ENTITY and t[i - 1].segment == segment:
                t[i].entity_start = t[i - 1].entity_start
        for i in range(self.length - 2, -1, -1):
            if t[i + 1].entity_start == t[i].entity_start:
                t[i].entity_end = t[i + 1].entity_end
        return 0

    cdef void mend_tree(self) noexcept nogil:
        """Things that the parser often gets wrong, and that the tokens alone make plain."""
        cdef Token* t = self.tokens
        cdef int i
        for i in range(self.length):
            if t[i].entity == PERSON_ENTITY and t[i].entity_start == i:
                join_name(t, i, t[i].entity_end - 1)
                doubt_initials(t, i, t[i].entity_end)
            elif t[i].flags & OPENING:
                attach_term(t, i)

    cdef void link_tree(self) noexcept nogil:
        cdef Token* t = self.tokens
        cdef int i, step, last = -1
        for i in range(self.length):
            t[i].first_child = t[i].next_sibling = t[i].next = -1
            t[i].child_deps, t[i].left, t[i].right, t[i].previous = 0, i, i, last
            for step in range(DEEPEST):
                if t[t[i].head].tag != BLANK:
                    break
                t[i].head = t[t[i].head].head
            if t[i].head == i or t[t[i].head].segment != t[i].segment:
                t[i].head = -1
            if t[i].tag != BLANK:
                if last >= 0:
                    t[last].next = i
                last = i
        for i in range(self.length - 1, -1, -1):
            if t[i].head >= 0 and t[i].tag != BLANK:
                t[i].next_sibling, t[t[i].head].first_child = t[t[i].head].first_child, i
                t[t[i].head].child_deps |= t[i].dep
                if t[i].head < i:
                    t[t[i].head].right = max(t[t[i].head].right, t[i].right)
        for i in range(self.length):
            if t[i].head > i and t[i].tag != BLANK:
                t[t[i].head].left = min(t[t[i].head].left, t[i].left)

    cdef int check_spans(self, const int32_t[:, ::1] spans) except -1:
        cdef Py_ssize_t m
        if spans is None or spans.shape[1] != 3:
            raise ValueError("A span is a start, an end and a head.")
        for m in range(spans.shape[0]):
            if not 0 <= spans[m, 0] <= spans[m, 2] < spans[m, 1] <= self.length:
                raise ValueError(f"Mention {m} lies outside the Doc.")
        return 0

    cdef int check_rows(self, const Mention[::1] rows) except -1:
        cdef Py_ssize_t m
        for m in range(rows.shape[0]):
            if not 0 <= rows[m].start <= rows[m].head < rows[m].end <= self.length or not -1 <= rows[m].clause < self.length:
                raise ValueError(f"Mention {m} lies outside the Doc.")
            if not 0 <= rows[m].anchor <= rows.shape[0]:
                raise ValueError(f"The anchor of mention {m} does not exist.")
        return 0


cdef void join_name(Token* t, int first, int last) noexcept nogil:
    """Make a person's name one phrase."""
    cdef int i
    while last > first and (t[last].tag & (POS | BLANK) or t[last].flags & NAME_SUFFIX):
        last -= 1
    for i in range(first, last + 1):
        if t[i].tag != NNP:
            return
    for i in range(first, last):
        if not first <= t[i].head <= last:
            if first <= t[last].head < last:
                t[last].head, t[last].dep, t[last].dep_key = t[i].head, t[i].dep, t[i].dep_key
            t[i].head, t[i].dep = last, COMPOUND


cdef void doubt_initials(Token* t, int start, int end) noexcept nogil:
    """The recogniser takes spaced initials for a person, though "P. S." and "U. S." are none."""
    cdef int i
    for i in range(start, end):
        if t[i].shape != INITIAL or end - start == 1:
            return
    for i in range(start, end):
        t[i].entity = NO_ENTITY


cdef void attach_term(Token* t, int opening) noexcept nogil:
    """Make an acronym or a defined term in brackets an apposition to the phrase before it."""
    cdef int i, step, term = -1, closing = opening, owner = t[opening].previous
    cdef bint is_quoted = False
    for step in range(LONGEST_TERM):
        closing = t[closing].next
        if closing < 0 or t[closing].flags & CLOSING:
            break
        is_quoted |= t[closing].flags & QUOTE != 0
        if not t[closing].tag & PUNCTUATION and not t[closing].flags & QUOTE:
            term = closing
    if t[owner].tag & PUNCTUATION and t[t[owner].previous].flags & NAME_SUFFIX:
        owner = t[owner].previous
    if not (t[closing].flags & CLOSING and t[owner].tag & NOUN and t[term].flags & CAPITALISED):
        return
    if not (is_quoted or t[term].flags & ALL_CAPITALS and t[term].previous == opening):
        return
    for step in range(DEEPEST):  # "Department of Health (DOH)"
        i = t[owner].head
        if not (0 <= i < opening and t[owner].entity and t[i].entity_start == t[owner].entity_start):
            break
        owner = i
    for i in range(max(0, opening - LONGEST_TERM), opening):
        if opening <= t[i].head <= closing:  # the term was taken for the head
            if i == owner:
                t[i].head, t[i].dep, t[i].dep_key = t[term].head, t[term].dep, t[term].dep_key
            else:
                t[i].head = owner
    for i in range(closing + 1, closing + LONGEST_TERM):
        if t[i - 1].next < 0:
            break
        if opening <= t[i].head <= closing:
            t[i].head = owner
    for i in range(opening, closing + 1):
        t[i].head, t[i].dep = (owner, APPOS) if i == term else (term, OTHER_DEP)
        t[i].flags |= DEFINED_TERM
    t[term].tag = NNP if t[term].flags & ALL_CAPITALS else NN


cdef void read_token(Token* token, const Columns* source, int i, int length) noexcept nogil:
    cdef long long head = i + <long long>source.head
    token.lower, token.suffix, token.shape = source.lower, source.suffix, source.shape
    token.tag_key, token.dep_key = source.tag, source.dep
    token.tag = code_or(&tags, source.tag, OTHER_TAG)
    token.dep = code_or(&deps, source.dep, OTHER_DEP)
    token.flags = code_or(&word_flags, source.lower, 0)
    token.entity = code_or(&entities, source.ent_type, NO_ENTITY)
    token.entity_start, token.entity_end = i, i + 1
    token.initial = code_or(&capitals, source.prefix, 0)
    token.paradigm, token.case = get(&paradigms, source.lower), get(&cases, source.lower)
    token.head = head if head != i and 0 <= head < length else -1
    if token.tag == PRP and token.paradigm < 0 and token.flags & COPULA:  # "let's"
        token.paradigm = WE
    if token.tag & (NN | NNS) and token.paradigm in (HE, SHE, THEY):  # "hers"
        token.tag = PRP
    token.is_space, token.is_spaced = source.is_space, source.is_space or source.spacy
    if token.flags & QUOTE:
        token.is_double = code_or(&double_quotes, source.lower, 0)
        token.quote_side = code_or(&quote_sides, source.lower, EITHER_SIDE)
    if token.initial:
        token.flags |= CAPITALISED
    if source.is_space or token.flags & MARKUP:
        token.tag = BLANK


cdef inline int code_or(const KeyMap* codes, uint64_t key, int default) noexcept nogil:
    cdef int code = get(codes, key)
    return default if code < 0 else code


cdef uint64_t acronym_letters(str word) except? 0:
    cdef uint64_t letters = 0
    cdef Py_UCS4 letter
    word = word.replace(".", "").replace("&", "")
    if 2 <= len(word) <= LONGEST_ACRONYM:
        for letter in word:
            if not "A" <= letter <= "Z":
                return 0
            letters = letters << 5 | <uint64_t>letter - 64
    return letters
