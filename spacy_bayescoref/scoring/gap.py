"""GAP's measure (Webster et al. 2018): for a pronoun and each name, do they corefer?"""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..formats import Offsets
from ..formats.docs import covering_span
from .metrics import Counts, Score, ratio_score

_GENDERS = ("feminine", "masculine", "other")
_ROW = {"she": 0, "her": 0, "hers": 0, "he": 1, "him": 1, "his": 1}


def count_gap(
    gold: list[list[Offsets]], predicted: list[list[Offsets]], pronoun: Offsets, doc: Doc
) -> Counts:
    """A name counts if it heads a mention in the pronoun's chain, or is in apposition to a head."""
    heads = []
    for mention in next((chain for chain in predicted if pronoun in chain), []):
        if span := covering_span(doc, mention):
            head = span.root
            heads += [head, *(child for child in head.children if child.dep_ == "appos")]
            heads += [head.head] if head.dep_ == "appos" else []
    counts = np.zeros((len(_GENDERS), 4))
    row = counts[_ROW.get(doc.text[slice(*pronoun)].lower(), 2)]
    for chain in gold:
        for start, end in set(chain) - {pronoun}:
            true = pronoun in chain
            chosen = any(start < head.idx + len(head) and head.idx < end for head in heads)
            row += [true and chosen, true, true and chosen, chosen]
    return counts


def gap_scores(counts: Sequence[Counts] | Counts) -> dict[str, Score]:
    totals = np.sum(counts, axis=0)
    return {
        "gap": ratio_score(*totals.sum(axis=0)),
        "gap_feminine": ratio_score(*totals[0]),
        "gap_masculine": ratio_score(*totals[1]),
    }
