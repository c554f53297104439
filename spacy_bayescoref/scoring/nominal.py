"""Chen & Ng's measure: recall, precision and F on resolving common NPs.

A mention is known by its last character. A link is right if its antecedent is any earlier mention
of the anaphor's entity. Links from an annotated name or pronoun are not counted.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..formats import Document
from ..lang.zh.lexicon import is_traditional
from .bootstrap import intervals
from .mentions import Chains, kind_of
from .metrics import Counts, Score, ratio_score

Links = Mapping[int, int]  # from the end of an anaphor to the end of its antecedent


def chain_links(chains: Chains) -> Links:
    """Each mention is linked to the one before it."""
    ends = (sorted({end for _, end in chain}) for chain in chains)
    return {later: earlier for chain in ends for earlier, later in pairwise(chain)}


def same_head_links(doc: Doc) -> Links:
    """The paper's baseline: the closest earlier phrase with the same head."""
    links: dict[int, int] = {}
    latest: dict[str, int] = {}
    for token in doc:
        if token.tag_ in ("NN", "NR") and token.dep_ != "compound:nn":
            end = token.idx + len(token)
            if token.tag_ == "NN" and token.text in latest:
                links[end] = latest[token.text]
            latest[token.text] = end
    return links


def count_nominals(gold: Document, doc: Doc, links: Links) -> Counts:
    """Right, wanted, right, proposed. Where the file gives no kinds, `doc`'s tags do."""
    annotated, common = set(), set()
    entities: dict[int, list[set[int]]] = defaultdict(list)
    for chain in gold.chains or ():
        ends = {end for _, end in chain}
        annotated |= ends
        first = min(ends)
        for start, end in chain:
            if (gold.kinds.get((start, end)) or kind_of(doc, (start, end))) == "common":
                common.add(end)
                if end > first:
                    entities[end].append(ends)
    proposed = [end for end in links if end in common or end not in annotated]
    right = sum(any(links[end] in ends for ends in entities.get(end, ())) for end in proposed)
    return np.array([right, len(entities), right, len(proposed)], float)


def nominal_scores(counts: Counts) -> dict[str, Score]:
    return {"nominal": ratio_score(*np.sum(counts, axis=0))}


class NominalEvaluation:
    """Gathers the counts of several systems, for all texts and for each script."""

    def __init__(self) -> None:
        self.counts: dict[str, dict[str, list[Counts]]] = defaultdict(lambda: defaultdict(list))

    def add(self, system: str, gold: Document, doc: Doc, links: Links) -> None:
        counts = count_nominals(gold, doc, links)
        for script in ("all", "traditional" if is_traditional(gold.text) else "simplified"):
            self.counts[script][system].append(counts)

    def summary(self, samples: int = 1000) -> dict[str, dict[str, dict[str, Any]]]:
        def row(counts: list[Counts]) -> dict[str, Any]:
            interval = None
            if samples and len(counts) > 1:
                interval = intervals(counts, measure=nominal_scores, samples=samples)["nominal"]
            score = nominal_scores(np.array(counts))["nominal"]
            return score._asdict() | {"interval": interval, "documents": len(counts)}

        return {
            script: {system: row(counts) for system, counts in self.counts[script].items()}
            for script in sorted(self.counts)
        }
