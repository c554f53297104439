"""The words of a text as hashes, the same for a description and for a document."""

from cpython.unicode cimport Py_UNICODE_ISALNUM, Py_UNICODE_TOLOWER
from libc.stdint cimport int32_t, uint32_t

import numpy as np

cdef enum:
    # Words that begin with the same seven letters are one term: a stemmer for any language.
    STEM = 7
    MOST_CHARACTERS = 2000


cdef inline bint is_ideograph(Py_UCS4 letter) noexcept:
    return 0x3040 <= letter <= 0x9FFF or 0xF900 <= letter <= 0xFAFF or 0x20000 <= letter < 0x32400


cdef inline uint32_t mix(uint32_t state, uint32_t letter) noexcept:
    state = (state ^ letter) * 0x9E3779B1u
    return state ^ (state >> 15)


cdef uint32_t hash_stem(str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef uint32_t state = 1
    cdef Py_ssize_t i
    # So that "cities" meets "city", and "games" meets "game".
    if end - start > 3 and text[end - 1] in "sS" and text[end - 2] not in "sS":
        end -= 1
    if end - start > 3 and text[end - 1] in "eE":
        end -= 1
    if end - start > 3 and text[end - 1] in "iyIY":
        end -= 1
    for i in range(start, min(end, start + STEM)):
        state = mix(state, Py_UNICODE_TOLOWER(text[i]))
    return state


cdef Py_ssize_t scan(str text, uint32_t* hashes, int32_t* offsets) noexcept:
    """Fill both arrays, which are as long as the text, and return the number of terms."""
    cdef Py_ssize_t length = len(text), i = 0, start, count = 0
    while i < length:
        start = i
        i += 1
        if is_ideograph(text[start]):
            if i == length or not is_ideograph(text[i]):
                continue
            hashes[count] = mix(mix(2, text[start]), text[i])
        elif Py_UNICODE_ISALNUM(text[start]):
            while i < length and Py_UNICODE_ISALNUM(text[i]) and not is_ideograph(text[i]):
                i += 1
            if i - start < 2:
                continue
            hashes[count] = hash_stem(text, start, i)
        else:
            continue
        offsets[count] = start
        count += 1
    return count


def hash_terms(str text not None):
    """Return each term's hash and character offset. In Chinese, a term is a pair of characters.

    Stores hold these hashes, so changing them needs a new store version.
    """
    hashes = np.empty(len(text) + 1, np.uint32)
    offsets = np.empty(len(text) + 1, np.int32)
    cdef uint32_t[::1] hash_of = hashes
    cdef int32_t[::1] offset_of = offsets
    count = scan(text, &hash_of[0], &offset_of[0])
    return hashes[:count], offsets[:count]


def packed_terms(str first not None, str second not None):
    """The distinct terms of two texts, with 0 between them, as little-endian 32-bit numbers.

    Each text counts up to its 2,000th character.
    """
    cdef uint32_t terms[2 * MOST_CHARACTERS + 1]
    cdef int32_t offsets[MOST_CHARACTERS]
    cdef unsigned char packed[4 * (2 * MOST_CHARACTERS + 1)]
    cdef Py_ssize_t i, k, kept = 0, count = scan(first[:MOST_CHARACTERS], terms, offsets)
    terms[count] = 0
    count += 1 + scan(second[:MOST_CHARACTERS], terms + count + 1, offsets)
    for i in range(count):
        terms[kept] = terms[i]
        k = 0
        while terms[k] != terms[kept]:
            k += 1
        if k == kept:
            for k in range(4):
                packed[4 * kept + k] = terms[kept] >> 8 * k & 0xFF
            kept += 1
    return <bytes>packed[: 4 * kept]
