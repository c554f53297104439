"""From an annotated `Example` to the ranker's targets.

Corpora annotate different things. `doc.spans["coref_mentions"].attrs["coverage"]` says which:

complete   every coreferent mention is in a chain, so any other mention is alone;
entities   only some types of entity are annotated, so a mention outside them may link to any
           other such mention, but to none inside them;
pairs      one pronoun and two names, each right or wrong; nothing else is known.
"""

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.storage import MENTIONS_KEY
from ..core.layout import Kind, Role
from ..core.pairs import Alias, Match, Words
from ..errors import BayescorefError
from ..formats.docs import chain_offsets, covering_span
from ..model.loss import Targets, segment_sums
from ..model.network import Scores
from ..model.table import MentionTable

_UNANNOTATED = -1


def link_targets(table: MentionTable, example: Example, spans_prefix: str) -> Targets:
    gold, doc = example.reference, example.predicted
    if gold.text != doc.text:
        raise BayescorefError(
            f"The two Docs of an Example differ in text ({gold.text[:30]!r}…). "
            "Build both from the same text, as `bayescoref convert` does."
        )
    attrs = gold.spans[MENTIONS_KEY].attrs if MENTIONS_KEY in gold.spans else {}
    entity = gold_entities(table, doc, chain_offsets(gold, spans_prefix))
    if attrs.get("coverage") == "pairs":
        return _pair_targets(table, entity, doc, attrs["anaphor"])
    pairs = table.pairs
    own, other = entity[pairs.anaphors], entity[pairs.antecedents]
    is_partial = attrs.get("coverage") == "entities"
    right = (own == other) & ((own != _UNANNOTATED) | is_partial)
    has_link = segment_sums(pairs, right & (own != _UNANNOTATED)) > 0
    is_new = np.ones(len(table), bool)
    is_new[entity != _UNANNOTATED] = False
    is_new[np.unique(entity, return_index=True)[1]] = True
    # A mention whose antecedents are all out of reach teaches nothing.
    return Targets(
        Scores(right, is_new & ~has_link), Scores(np.ones_like(right), np.ones_like(is_new))
    )


def gold_entities(table: MentionTable, doc: Doc, chains: list[list[tuple[int, int]]]) -> np.ndarray:
    """For each mention of the table, the number of its gold chain, by its span or else its head."""
    rows = table.rows
    exact = {bounds: m for m, bounds in enumerate(rows[["start", "end"]].tolist())}
    by_head: dict[int, list[int]] = {}
    for m, head in enumerate(rows["head"].tolist()):
        by_head.setdefault(head, []).append(m)
    entity = np.full(len(rows), _UNANNOTATED)
    inexact = []
    for number, chain in enumerate(chains):
        for span in filter(None, (covering_span(doc, offsets) for offsets in chain)):
            if (span.start, span.end) in exact:
                entity[exact[span.start, span.end]] = number
            else:
                inexact.append((number, span))
    for number, span in inexact:
        free = [m for m in by_head.get(span.root.i, []) if entity[m] == _UNANNOTATED]
        if free:
            entity[min(free, key=lambda m: abs(rows["end"][m] - span.end))] = number
    return entity


def _pair_targets(
    table: MentionTable, entity: np.ndarray, doc: Doc, anaphor: tuple[int, int]
) -> Targets:
    rows, pairs = table.rows, table.pairs
    right, known = np.zeros((2, len(pairs.antecedents)), bool)
    right_new, known_new = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    span = covering_span(doc, anaphor)
    found = np.flatnonzero((rows["head"] == (span.start if span else -1)) & (entity >= 0))
    if len(found):
        pronoun = found[-1]
        is_true = entity == entity[pronoun]
        is_false = (entity != _UNANNOTATED) & ~is_true
        is_true[pronoun] = False
        is_true, is_false = _with_aliases(table, is_true), _with_aliases(table, is_false)
        is_true, is_false = is_true & ~is_false, is_false & ~is_true
        own = slice(*pairs.offsets[pronoun : pronoun + 2])
        others = pairs.antecedents[own]
        if is_true[others].any():
            # Another "she" or "the singer" may well be the same person.
            may_match = (rows["kind"][others] != Kind.NAME) & (pairs.feature("agreement")[own] >= 4)
            right[own], known[own] = is_true[others], is_true[others] | ~may_match
        else:
            right[own], known[own], right_new[pronoun] = ~is_false[others], True, True
    return Targets(Scores(right, right_new), Scores(known, known_new))


def _with_aliases(table: MentionTable, chosen: np.ndarray) -> np.ndarray:
    """Add the other mentions of the chosen names, and the phrases that these stand beside."""
    rows, pairs = table.rows, table.pairs
    feature = pairs.feature
    same = (feature("kind") == Kind.NAME) & (feature("other_kind") == Kind.NAME)
    same &= (feature("match") >= Match.CORE) | (
        (feature("alias") == Alias.SAME_NAME) & (feature("words") != Words.SOME_SHARED)
    )
    result = chosen.copy()
    own, other = pairs.anaphors[same], pairs.antecedents[same]
    result[own[chosen[other]]] = result[other[chosen[own]]] = True
    result[rows["partner"][result & (rows["role"] == Role.APPOSITIVE) & (rows["partner"] >= 0)]] = (
        True
    )
    return result
