"""From an annotated `Example` to the ranker's targets.

Corpora annotate different things. `doc.spans["coref_mentions"].attrs["coverage"]` says which:

complete   every coreferent mention is in a chain, so any other mention is alone;
entities   only some types of entity are annotated, so a mention outside them may link to any
           other such mention, but to none inside them;
pairs      one pronoun and two names, each right or wrong; nothing else is known;
soft       a teacher's probability for each link, and its edges: see `soft_labels`.
"""

import numpy as np
from spacy.tokens import Doc, Span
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
_LEAST_SINGLETONS = 5  # in a text. Corpora without them have a few by accident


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
        return _soft_targets(table, attrs)
    entity, bounds = gold_entities(table, doc, chain_offsets(gold, spans_prefix))
    if coverage == "pairs":
        return _pair_targets(table, entity, doc, attrs["anaphor"])
    pairs = table.pairs
    own, other = entity[pairs.anaphors], entity[pairs.antecedents]
    right = (own == other) & ((own != _UNANNOTATED) | (coverage == "entities"))
    # A mention whose antecedents are all out of reach has no right option, and teaches nothing.
    is_new = entity == _UNANNOTATED
    is_new[np.unique(entity, return_index=True)[1]] = True
    # LitBank, which the other coverage is for, draws its spans by other rules.
    return _all_known(Scores(right, is_new, _edges_at(table, bounds) & (coverage == "complete")))


def all_mentions(example: Example, spans_prefix: str) -> list[Span]:
    """The gold mentions, if the corpus marks singletons: then they are like a user's own."""
    chains = chain_offsets(example.reference, spans_prefix)
    if sum(len(chain) == 1 for chain in chains) < _LEAST_SINGLETONS:
        return []
    spans = (covering_span(example.predicted, offsets) for chain in chains for offsets in chain)
    return [span for span in spans if span]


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
    # Where the parse is wrong, the root of a gold span may be a verb or a determiner.
    for (number, span), m in zip(spans, located, strict=True):
        if m is None and len(span) > 1:
            is_inside = (span.start <= rows["head"]) & (rows["head"] < span.end)
            gaps = abs(rows["start"] - span.start), abs(rows["end"] - span.end)
            fits = np.flatnonzero(is_inside & (gaps[0] <= 1) & (entity == _UNANNOTATED))
            if len(fits):
                m = fits[gaps[1][fits].argmin()]
                entity[m], bounds[m] = number, (span.start, span.end)
    return entity, bounds


def _mention_ids(table: MentionTable) -> np.ndarray:
    """Numbers that name a mention by its head, so that they outlast a change of its edges."""
    return 2 * table.rows["head"].astype(np.int64) + table.rows["coordinated"]


def soft_labels(table: MentionTable, marginals: Links, bounds: np.ndarray) -> dict:
    """The `attrs` of "soft" coverage. Its links are mentions, their antecedents (or themselves, for
    "new"), and the probabilities in thousandths. Its bounds are mentions, starts and ends."""
    thousandths = np.rint(marginals.weights * 1000).astype(int)
    mentions, options = thousandths.nonzero()
    antecedents = marginals.candidates[mentions, options]
    ids = _mention_ids(table)
    others = ids[np.where(antecedents < 0, mentions, antecedents)]
    links = np.array([ids[mentions], others, thousandths[mentions, options]])
    return {
        "coverage": "soft",
        "links": links.tolist(),
        "bounds": [ids.tolist(), *bounds.T.tolist()],
    }


def _soft_targets(table: MentionTable, labels: dict) -> Targets:
    mentions, others, thousandths = np.array(labels["links"], np.int64)
    ids, pairs = _mention_ids(table), table.pairs
    index = KeyIndex(((mentions + 1) << 32 | others).astype(np.uint64))
    shares = np.append(thousandths, 0).astype(np.float32)

    def share(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return shares[index.find(((own + 1) << 32 | other).astype(np.uint64))]

    linked = share(ids[pairs.anaphors], ids[pairs.antecedents])
    taught = {mention: pair for mention, *pair in zip(*labels["bounds"], strict=True)}
    bounds = np.array([taught.get(mention, [_UNANNOTATED] * 2) for mention in ids.tolist()])
    return _all_known(Scores(linked, share(ids, ids), _edges_at(table, bounds)), are_shares=True)


def _edges_at(table: MentionTable, bounds: np.ndarray) -> np.ndarray:
    return table.edges.positions == bounds.ravel()[owners(table.edges.offsets)]


def _pair_targets(
    table: MentionTable, entity: np.ndarray, doc: Doc, anaphor: tuple[int, int]
) -> Targets:
    rows, pairs = table.rows, table.pairs
    right, known = np.zeros((2, len(pairs.antecedents)), bool)
    right_new, known_new = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    edges = np.zeros(len(table.edges.positions), bool)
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
