"""From an annotated `Example` to the ranker's targets.

Corpora annotate different things. `doc.spans["coref_mentions"].attrs["coverage"]` says which:

complete   every coreferent mention is in a chain, so any other mention is alone;
entities   only some types of entity are annotated, so a mention outside them may link to any
           other such mention, but to none inside them;
pairs      one pronoun and two names, each right or wrong; nothing else is known;
soft       a teacher's probability for each link, in `attrs["links"]`.
"""

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.storage import MENTIONS_KEY
from ..core.hashing import KeyIndex
from ..core.layout import Kind, Role
from ..core.pairs import Alias, Match, Words
from ..errors import BayescorefError
from ..formats.docs import chain_offsets, covering_span
from ..knowledge.settling import locate
from ..model.inference import Links
from ..model.loss import Targets
from ..model.network import Scores
from ..model.table import MentionTable, owners

_UNANNOTATED = -1


def link_targets(table: MentionTable, example: Example, spans_prefix: str) -> Targets:
    gold, doc = example.reference, example.predicted
    if gold.text != doc.text:
        raise BayescorefError(
            f"The two Docs of an Example differ in text ({gold.text[:30]!r}…). "
            "Build both from the same text, as `bayescoref convert` does."
        )
    attrs = gold.spans[MENTIONS_KEY].attrs if MENTIONS_KEY in gold.spans else {}
    coverage = attrs.get("coverage", "complete")
    if coverage == "soft":
        return _soft_targets(table, attrs["links"])
    entity, bounds = gold_entities(table, doc, chain_offsets(gold, spans_prefix))
    if coverage == "pairs":
        return _pair_targets(table, entity, doc, attrs["anaphor"])
    pairs = table.pairs
    own, other = entity[pairs.anaphors], entity[pairs.antecedents]
    right = (own == other) & ((own != _UNANNOTATED) | (coverage == "entities"))
    # A mention whose antecedents are all out of reach has no right option, and teaches nothing.
    is_new = entity == _UNANNOTATED
    is_new[np.unique(entity, return_index=True)[1]] = True
    edges = table.edges.positions == bounds.ravel()[owners(table.edges.offsets)]
    # LitBank, the one corpus of its coverage, draws its spans by other rules.
    return _all_known(Scores(right, is_new, edges & (coverage == "complete")))


def _all_known(right: Scores, are_shares: bool = False) -> Targets:
    return Targets(right, Scores(*(np.ones(len(part), bool) for part in right)), are_shares)


def gold_entities(
    table: MentionTable, doc: Doc, chains: list[list[tuple[int, int]]]
) -> tuple[np.ndarray, np.ndarray]:
    """For each mention of the table, matched by its span or else by its head: the number of its
    gold chain, and its gold start and end."""
    rows = table.rows
    entity, bounds = np.full(len(rows), _UNANNOTATED), np.full((len(rows), 2), _UNANNOTATED)
    spans = [
        (number, span)
        for number, chain in enumerate(chains)
        for offsets in chain
        if (span := covering_span(doc, offsets))
    ]
    located = locate(table, (span for _, span in spans))
    for (number, span), m in zip(spans, located, strict=True):
        if m is None:
            continue
        is_exact = (span.start, span.end) == (rows["start"][m], rows["end"][m])
        if is_exact or entity[m] == _UNANNOTATED:
            entity[m], bounds[m] = number, (span.start, span.end)
    return entity, bounds


def _mention_ids(table: MentionTable) -> np.ndarray:
    """Numbers that name a mention by its head, so that they outlast a change of its edges."""
    return 2 * table.rows["head"].astype(np.int64) + table.rows["coordinated"]


def soft_links(table: MentionTable, marginals: Links) -> list[list[int]]:
    """What "soft" coverage stores: mentions, their antecedents (or themselves, for "new"), and
    the probabilities in thousandths."""
    thousandths = np.rint(marginals.weights * 1000).astype(int)
    mentions, options = thousandths.nonzero()
    antecedents = marginals.candidates[mentions, options]
    ids = _mention_ids(table)
    others = ids[np.where(antecedents < 0, mentions, antecedents)]
    return [column.tolist() for column in (ids[mentions], others, thousandths[mentions, options])]


def _soft_targets(table: MentionTable, links: list[list[int]]) -> Targets:
    mentions, others, thousandths = np.array(links, np.int64).reshape(3, -1)
    ids, pairs = _mention_ids(table), table.pairs
    index = KeyIndex(((mentions + 1) << 32 | others).astype(np.uint64))
    shares = np.append(thousandths, 0).astype(np.float32)

    def share(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return shares[index.find(((own + 1) << 32 | other).astype(np.uint64))]

    linked = share(ids[pairs.anaphors], ids[pairs.antecedents])
    return _all_known(Scores(linked, share(ids, ids), _no_edges(table)), are_shares=True)


def _no_edges(table: MentionTable) -> np.ndarray:
    return np.zeros(len(table.edges.positions), bool)


def _pair_targets(
    table: MentionTable, entity: np.ndarray, doc: Doc, anaphor: tuple[int, int]
) -> Targets:
    rows, pairs = table.rows, table.pairs
    right, known = np.zeros((2, len(pairs.antecedents)), bool)
    right_new, known_new = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    edges = _no_edges(table)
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
    return Targets(Scores(right, right_new, edges), Scores(known, known_new, edges))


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
