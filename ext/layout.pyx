"""The C records and constants, for Python code that fills or reads them."""

from enum import IntEnum

import numpy as np

cimport entity
cimport mention

cdef mention.Mention one_mention
cdef entity.Evidence one_evidence

MENTION = np.asarray(<mention.Mention[:1]>&one_mention).dtype
EVIDENCE = np.asarray(<entity.Evidence[:1]>&one_evidence).dtype


class Kind(IntEnum):
    NAME = mention.NAME
    COMMON = mention.COMMON
    PRONOUN = mention.PRONOUN


class Role(IntEnum):
    OTHER = mention.OTHER_ROLE
    SUBJECT = mention.SUBJECT
    OBJECT = mention.OBJECT
    INDIRECT = mention.INDIRECT
    OBLIQUE = mention.OBLIQUE
    POSSESSOR = mention.POSSESSOR
    PREDICATE = mention.PREDICATE
    MODIFIER = mention.MODIFIER
    APPOSITIVE = mention.APPOSITIVE
    RELATIVE = mention.RELATIVE


class Channel(IntEnum):
    """The sparse statistics of an entity. All but the first two allow an entity one key."""

    HEADS = entity.HEADS
    IDENTITY = entity.IDENTITY
    GIVEN_NAME = entity.FIRST_EXCLUSIVE
    NAME = entity.FIRST_EXCLUSIVE + 1
    SPEAKER = entity.FIRST_EXCLUSIVE + 2
    GUESSED_SPEAKER = entity.FIRST_EXCLUSIVE + 3
    MODIFIER = entity.FIRST_EXCLUSIVE + 4
    GENDER = entity.FIRST_EXCLUSIVE + 5
