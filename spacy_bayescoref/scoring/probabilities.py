"""Whether `coref_prob` can be trusted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..formats import Document
from ..formats.docs import chain_offsets
from .mentions import match_heads


class Judged(NamedTuple):
    mention: Span
    prob: float
    is_right: bool  # the gold has it and its chain's main mention, by their heads, in one chain
    is_annotated: bool  # the gold has either of the two


def judge_mentions(gold: Document, doc: Doc) -> Iterator[Judged]:
    """Each mention of a chain, but for the main one."""
    key = gold.chains or []
    entity = {offsets: number for number, chain in enumerate(key) for offsets in chain}
    found = [[offsets] for chain in chain_offsets(doc) if len(chain) > 1 for offsets in chain]
    matched = zip(found, match_heads(key, found, doc), strict=True)
    entities = {own: entity.get(other) for (own,), (other,) in matched}
    for chain in doc._.coref_chains:
        main = chain.main
        wanted = entities[main.start_char, main.end_char]
        for mention in chain:
            if mention != main:
                own = entities[mention.start_char, mention.end_char]
                is_right = own is not None and own == wanted
                yield Judged(mention, mention._.coref_prob, is_right, (own, wanted) != (None, None))


def calibration_error(probs: np.ndarray, is_right: np.ndarray, bins: int = 10) -> float:
    """Σ_bins (share of the mentions) · |mean probability − share right|."""
    places = np.minimum((probs * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, probs - is_right)).sum() / len(probs))
