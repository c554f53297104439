"""What turns of speech say of "I" and "you", in any language."""

import numpy as np
from spacy.strings import get_string_id

from .turns import NARRATOR

from libc.stdint cimport int32_t, uint64_t

from mention cimport Mention

cdef uint64_t READER = get_string_id("<reader>"), GROUP = get_string_id("<group>")


def add_speakers(Mention[::1] rows not None, list turns not None, int length, int we_form):
    """Fill in `turn`, `voice`, `persona` and `sure_persona`. A later turn may lie in an earlier."""
    cdef int32_t[::1] numbers = None
    cdef Mention* row
    cdef uint64_t listener
    cdef Py_ssize_t m
    named = {head: (key, turn.sure) for turn in turns for head, key in turn.named}
    if turns:
        by_token = np.zeros(length, np.int32)
        for number, turn in enumerate(turns, 1):
            by_token[turn.start : turn.end] = number
        numbers = by_token
    for m in range(rows.shape[0]):
        row = &rows[m]
        row.turn = numbers[row.head] if turns and 0 <= row.head < length else 0
        row.voice, listener = NARRATOR, READER
        if row.turn:
            turn = turns[row.turn - 1]
            row.voice = turn.voice
            listener = turn.listener or row.voice ^ READER
            if row.person < 3 and row.form != we_form:
                row.sure_persona = turn.sure if row.person == 1 else turn.sure_listener
        if named and row.head in named:
            row.persona, is_label = named[row.head]
            row.sure_persona |= is_label
        if row.form == we_form:
            row.persona = row.voice ^ GROUP
        elif row.person < 3:
            row.persona = row.voice if row.person == 1 else listener
