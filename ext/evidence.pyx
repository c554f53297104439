"""What the rows of a mention table give to the entity factors and to the calibration."""

import numpy as np

from .layout import EVIDENCE, Channel

from libc.math cimport logf
from libc.stdint cimport int32_t, uint64_t

from entity cimport CHANNELS, HEADS, Evidence
from mention cimport COMMON, KINDS, PRONOUN, Mention, check_beliefs

cdef enum:
    MALE, FEMALE  # states
    ORGANISATION = 4
    MALE_THING = 14
    FEMALE_THING
    CALIBRATION_FEATURES = 16
    SHORT_TEXT = 15  # mentions
    LONG_TEXT = 120

cdef int GIVEN_NAME = Channel.GIVEN_NAME, NAME = Channel.NAME, SPEAKER = Channel.SPEAKER
cdef int GUESSED_SPEAKER = Channel.GUESSED_SPEAKER, MODIFIER = Channel.MODIFIER
cdef int GENDER = Channel.GENDER
cdef float SURE = 0.9
# A head's base measure is that of a vocabulary of ten: the link prior has weighed its rarity.
cdef float HEAD_BASE = 0.1


def table_evidence(const Mention[::1] rows not None, const float[:, ::1] beliefs not None):
    """A row of evidence for each key that a mention has."""
    check_beliefs(beliefs, rows.shape[0])
    evidence = np.empty(rows.shape[0] * CHANNELS, EVIDENCE)
    cdef Evidence[::1] out = evidence
    cdef uint64_t keys[CHANNELS]
    cdef const Mention* row
    cdef Py_ssize_t m, count = 0
    cdef int channel
    keys[:] = [0, 0, 0, 0, 0, 0, 0, 0]
    for m in range(rows.shape[0]):
        row = &rows[m]
        keys[<int>HEADS] = row.head_key if row.kind != PRONOUN else 0
        keys[GIVEN_NAME], keys[NAME], keys[MODIFIER] = row.given_key, row.name_key, row.modifier_key
        keys[SPEAKER] = row.persona if row.sure_persona else 0
        keys[GUESSED_SPEAKER] = row.persona if row.person < 3 else 0
        keys[GENDER] = (beliefs[m, <int>MALE] + beliefs[m, <int>MALE_THING] > SURE) + 2 * (
            beliefs[m, <int>FEMALE] + beliefs[m, <int>FEMALE_THING] > SURE
        )
        # A ship or a dog may be "she", and a name may be misjudged, but "the council" is neither.
        if row.kind == COMMON and beliefs[m, <int>ORGANISATION] > SURE:
            keys[GENDER] = 3
        for channel in range(CHANNELS):
            if keys[channel]:
                out[count] = Evidence(keys[channel], 0, HEAD_BASE, m, channel)
                count += 1
    return evidence[:count]


def calibration_features(table, clustering):
    """[mention, feature]: what tells how far a mention's share of the samples can be trusted.

    Short texts leave less to confuse, so each feature stands twice: for long texts and for short.
    """
    cdef const Mention[::1] rows = table.rows
    cdef const float[:, ::1] beliefs = table.beliefs
    cdef const int32_t[::1] main = clustering.main
    cdef const float[::1] shares = clustering.probs, support = clustering.support
    if rows is None or beliefs is None or main is None or shares is None or support is None:
        raise ValueError("The table or the clustering lacks an array.")
    cdef Py_ssize_t m, count = rows.shape[0]
    check_beliefs(beliefs, count)
    if not main.shape[0] == shares.shape[0] == support.shape[0] == count:
        raise ValueError("The clustering is not of this table.")
    for m in range(count):
        if not 0 <= main[m] < count or rows[m].kind >= KINDS:
            raise ValueError(f"Mention {m} has an unknown kind or main mention.")
    features = np.zeros((count, 2 * CALIBRATION_FEATURES), np.float32)
    cdef float[:, ::1] f = features
    cdef const Mention* row
    cdef int k
    cdef float length = logf(min(max(count, <int>SHORT_TEXT), <int>LONG_TEXT) / <float>SHORT_TEXT)
    length /= logf(<float>LONG_TEXT / SHORT_TEXT)
    for m in range(count):
        row = &rows[m]
        f[m, row.kind], f[m, 3 + row.kind], f[m, 6 + rows[main[m]].kind] = 1, logit(shares[m]), 1
        # A mention before the main one is joined to it by the main one's choice, not by its own.
        f[m, 9] = logit(support[m] if main[m] <= m else min(support[m], support[main[m]]))
        f[m, 10] = row.head_key == rows[main[m]].head_key
        f[m, 11] = logf(1 + abs(<float>row.sentence - rows[main[m]].sentence))
        f[m, 12], f[m, 13] = row.person < 3, (row.person < 3) * logit(shares[m])
        f[m, 14] = row.indefinite
        if row.kind == PRONOUN and row.person == 3:
            f[m, 15] = beliefs[m, <int>MALE] + beliefs[m, <int>FEMALE]
        for k in range(CALIBRATION_FEATURES):
            f[m, CALIBRATION_FEATURES + k] = f[m, k] * (1 - length)
            f[m, k] *= length
    return features


cdef inline float logit(float share) noexcept nogil:
    return logf((share + 0.01) / (1.01 - min(share, 1)))
