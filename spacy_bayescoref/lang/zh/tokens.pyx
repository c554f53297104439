"""From the array of a `Doc`'s tokens to words."""

from spacy.strings import get_string_id

from ...model.chinese.columns import Class
from .joining import trust_entity
from .lexicon import ENTITY_CLASSES, TAG_CODES, entry
from .segmenting import is_han
from .tagging import code_of
from .word import Word

from libc.stdint cimport uint64_t

ATTRIBUTES = ["IDX", "LENGTH", "ORTH", "SPACY", "TAG", "ENT_TYPE", "ENT_IOB"]

cdef enum:
    IDX, LENGTH, ORTH, SPACY, TAG, ENT_TYPE, ENT_IOB, COLUMNS
    INSIDE = 1  # of an entity, in ENT_IOB

cdef dict CODES = {get_string_id(tag): code for tag, code in TAG_CODES.items()}
cdef dict CLASSES = {get_string_id(label): found for label, found in ENTITY_CLASSES.items()}
# Words that the segmenter often runs into the name before them: 陈刚说.
cdef dict GLUED = {
    word: code
    for code, words in {"v": "是说问给", "P": "在把被对从", "&": "与", "e": "的", "A": "也就又还却"}.items()
    for word in words
}
cdef object NO_CLASS = Class.UNKNOWN


cdef int check(const uint64_t[:, :] tokens) except -1:
    if tokens.shape[1] != COLUMNS:
        raise ValueError("The tokens need a column for each of ATTRIBUTES.")
    return 0


def text_of(const uint64_t[:, :] tokens not None, strings):
    """`doc.text`, without making a `Token` of each word."""
    cdef Py_ssize_t i
    cdef list pieces = []
    check(tokens)
    for i in range(tokens.shape[0]):
        pieces.append(strings[tokens[i, ORTH]])
        if tokens[i, SPACY]:
            pieces.append(" ")
    return "".join(pieces)


def token_words(const uint64_t[:, :] tokens not None, str original not None, str text not None):
    cdef list words = []
    cdef Py_ssize_t i, start, end, opened = 0  # where the current entity starts in `words`
    cdef str string, code, previous = ""
    check(tokens)
    for i in range(tokens.shape[0]):
        start, end = tokens[i, IDX], tokens[i, IDX] + tokens[i, LENGTH]
        if not 0 <= start < end <= len(text):
            raise ValueError(f"Token {i} lies outside its text.")
        string = text[start:end]
        code = CODES.get(tokens[i, TAG], "x")
        # A short Traditional token is about to be cut and tagged again.
        may_be_name = code == "r" or end - start > 2 or tokens[i, ENT_TYPE]
        if may_be_name or string == original[start:end] or not is_han(string):
            code = code_of(string, code)
        if code == " ":
            continue
        of_class = CLASSES.get(tokens[i, ENT_TYPE], NO_CLASS)
        if tokens[i, ENT_IOB] != INSIDE:
            opened = len(words)
        if previous == "r" and end - start > 1 and finish_name(words, string, start):
            string, start = string[1:], start + 1
            code, of_class = code_of(string, ""), NO_CLASS
        if code == "r" and end - start > 2 and text[end - 1 : end] in GLUED and not entry(string):
            words.append(Word(text[start : end - 1], code, start, end - 1, of_class))
            string, start = text[end - 1 : end], end - 1
            code, of_class = GLUED[string], NO_CLASS
        words.append(Word(string, code, start, end, of_class))
        if of_class:
            trust_entity(words, opened, text)
        previous = words[len(words) - 1].code
    return words


cdef bint finish_name(list words, str string, Py_ssize_t start) except -1:
    """Give the last word, a name, the first character of this one, if that is its end: 特朗|普在."""
    last = words[len(words) - 1]
    whole = last.text + string[:1]
    known = None if entry(string) or last.end != start else entry(whole)
    if known is None or known.code != "r":
        return False
    words[len(words) - 1] = last._replace(text=whole, end=start + 1)
    return True
