"""Word boundaries in Traditional text.

The pipelines were trained on Simplified text, and cut Traditional text badly: 中華|人民|共和|國與.
Running them again on a converted copy would double the time. The lexicon's frequencies mend most
of the cuts at little cost.
"""

import numpy as np

from ...model.chinese.columns import Class
from .lexicon import LISTS, entry, lexicon
from .tagging import code_of
from .word import Word

from libc.math cimport INFINITY

# In the units of -log P(word).
cdef double UNKNOWN_WORD = 12.0, UNKNOWN_LETTER = 2.5, NAME_LETTER = 1.0, LONE_LETTER = 16.0
cdef double NEW_CUT = 1.0, FULL_NAME = 14.5
cdef int SURE_VERB = 80  # percent of a word's uses
cdef frozenset SURNAMES = LISTS["surname"]
cdef object NO_CLASS = Class.UNKNOWN


def cut_again(list words not None, str original not None, str text not None):
    """Cut and tag each run of characters that has a Traditional one. `text` is Simplified."""
    cdef Py_ssize_t first = 0, last, start, end, count = len(words)
    cdef list result = []
    cdef Lattice lattice = Lattice(original, text)
    while first < count:
        start = end = words[first].start
        last = first
        while last < count and words[last].start == end and is_han(words[last].text):
            if not 0 <= end < words[last].end <= len(text):
                raise ValueError("A word lies outside its text.")
            end = words[last].end
            last += 1
        if last == first:
            result.append(words[first])
            last += 1
        elif lattice.is_plain(start, end):
            result += words[first:last]
        else:
            lattice.search(words[first:last], start, end)
            lattice.read(start, end, result)
        first = last
    return result


cpdef bint is_han(str word):
    cdef Py_UCS4 letter
    for letter in word:
        if not (0x3400 <= letter <= 0x9FFF or letter == "·"):
            return False
    return True


cdef class Lattice:
    """The cheapest way to each position: its cost, and where its last word starts."""

    cdef str original, text
    cdef dict costs
    cdef frozenset naming
    cdef list tokens  # the pipeline's word that starts at each position, or None
    cdef double[::1] best
    cdef Py_ssize_t[::1] starts

    def __init__(self, str original not None, str text not None):
        if len(original) != len(text):
            raise ValueError("The Simplified text must be as long as the original.")
        self.original, self.text = original, text
        self.costs, self.naming = lexicon().costs, lexicon().naming
        self.tokens = [None] * len(text)
        self.best, self.starts = np.empty(len(text) + 1), np.empty(len(text) + 1, np.intp)

    cdef bint is_plain(self, Py_ssize_t start, Py_ssize_t end):
        cdef Py_ssize_t i
        for i in range(start, end):
            if self.original[i] != self.text[i]:
                return False
        return True

    cdef inline void offer(self, Py_ssize_t start, Py_ssize_t end, double cost) noexcept:
        if cost < self.best[end]:
            self.best[end], self.starts[end] = cost, start

    cdef int search(self, list run, Py_ssize_t first, Py_ssize_t last) except -1:
        """A word that the lexicon lacks must be the pipeline's, or look like a person's name."""
        cdef Py_ssize_t start, end
        cdef double so_far
        cdef str text = self.text, letter
        for word in run:
            self.tokens[<Py_ssize_t>word.start] = word
        for start in range(first, last):
            self.best[start + 1], self.starts[start + 1] = INFINITY, start
        self.best[first] = 0
        for start in range(first, last):
            so_far, word, letter = self.best[start], self.tokens[start], text[start : start + 1]
            if word is None:
                so_far += NEW_CUT
            else:
                end = word.end
                self.offer(start, end, so_far + UNKNOWN_WORD + (end - start) * (
                    NAME_LETTER if word.code == "r" else UNKNOWN_LETTER
                ))
            if start + 3 <= last and letter in SURNAMES:
                if self.naming.issuperset(text[start + 1 : start + 3]):
                    self.offer(start, start + 3, so_far + FULL_NAME)
            self.offer(start, start + 1, so_far + min(<double>self.costs.get(letter, LONE_LETTER), LONE_LETTER))
            for end in range(start + 2, last + 1):
                cost = self.costs.get(text[start:end])
                if cost is None:
                    break
                self.offer(start, end, so_far + <double>cost)
        return 0

    cdef int read(self, Py_ssize_t first, Py_ssize_t last, list result) except -1:
        cdef list ends = []
        cdef Py_ssize_t start = first, end = last
        cdef str before = ","
        while end > first:
            ends.append(end)
            end = self.starts[end]
        for end in reversed(ends):
            word = self.tokens[start]
            if word is None or word.end != end or not self.keeps_tag(word, start, end):
                string = self.text[start:end]
                code = code_of(string, "")
                if code == "v" and before in "edmjc" and (known := entry(string)):
                    code = "n" if known.sureness < SURE_VERB else code
                word = Word(string, code, start, end, NO_CLASS)
            result.append(word)
            start, before = end, word.code
        return 0

    cdef bint keeps_tag(self, word, Py_ssize_t start, Py_ssize_t end) except -1:
        """The tagger saw a Simplified word, or found a name that the lexicon lacks."""
        if end - start > 1 and self.is_plain(start, end):
            return True
        return word.code == "r" and entry(word.text) is None
