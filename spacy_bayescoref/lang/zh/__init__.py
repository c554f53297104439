"""The Chinese language pack, for Simplified and Traditional text."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc, Span

from ...model.chinese.numbers import Form
from ...model.table import MentionTable
from .. import given_bounds
from ..personas import add_speakers
from .mentions import find_mentions, given_mentions
from .reading import Reading
from .rewriting import members, rewrites
from .rows import describe
from .speakers import find_turns

__all__ = ["members", "mention_table", "rewrites"]


def mention_table(
    doc: Doc, spans: Iterable[Span] | None = None, *, relatives: bool = False
) -> MentionTable:
    """Chinese has no relative pronouns, so `relatives` changes nothing."""
    reading = Reading(doc)
    mentions = (
        find_mentions(reading) if spans is None else given_mentions(reading, given_bounds(spans))
    )
    rows, beliefs, features = describe(reading, mentions)
    turns = find_turns(doc, reading, mentions.phrases, rows["head"].tolist())
    add_speakers(rows, turns, len(doc), Form.WE)
    return MentionTable(rows, beliefs, features, np.zeros((len(rows), 0), np.float32))
