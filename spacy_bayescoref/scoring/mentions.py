"""Mention by mention: matching by head, and the kinds of error."""

from collections import Counter, defaultdict
from collections.abc import Callable

from spacy.tokens import Doc

from ..formats import Offsets
from ..formats.docs import covering_span

Chains = list[list[Offsets]]

KINDS = ("name", "common", "pronoun", "other")
OUTCOMES = ("right", "wrong_link", "missed_link", "missed_mention", "false_link", "spurious")
_KIND_OF_POS = {"PROPN": "name", "NOUN": "common", "PRON": "pronoun"}


def match_heads(gold: Chains, predicted: Chains, doc: Doc) -> Chains:
    """Give each predicted mention the offsets of a gold mention with its head, one to one.

    Both heads come from the parse in `doc`. Exact matches come first, then the nearest boundaries.
    """

    def head(mention: Offsets) -> int | None:
        span = covering_span(doc, mention)
        return span.root.i if span else None

    return _matched(gold, predicted, head)


def match_ends(gold: Chains, predicted: Chains) -> Chains:
    """Give each predicted mention the offsets of a gold mention with its last character."""
    return _matched(gold, predicted, lambda mention: mention[1])


def _matched(gold: Chains, predicted: Chains, anchor: Callable[[Offsets], int | None]) -> Chains:
    gold_mentions, mentions = set().union(*gold), set().union(*predicted)
    by_anchor = defaultdict(list)
    for mention in gold_mentions - mentions:
        if (place := anchor(mention)) is not None:
            by_anchor[place].append(mention)
    pairs = sorted(
        (abs(mention[0] - other[0]) + abs(mention[1] - other[1]), mention, other)
        for mention in mentions - gold_mentions
        if (place := anchor(mention)) is not None
        for other in by_anchor[place]
    )
    matches: dict[Offsets, Offsets] = {}
    taken = set()
    for _, mention, other in pairs:
        if mention not in matches and other not in taken:
            matches[mention] = other
            taken.add(other)
    return [sorted(matches.get(mention, mention) for mention in chain) for chain in predicted]


def count_outcomes(gold: Chains, predicted: Chains, doc: Doc) -> Counter[tuple[str, str]]:
    """Count (kind, outcome) for each mention that has an antecedent on either side.

    A gold anaphor is `right` if the nearest annotated mention before it in its predicted chain is
    of its entity, `wrong_link` if not, `missed_link` if it starts a chain or stands alone, and
    `missed_mention` if it was not found. A predicted anaphor is a `false_link` if it is its
    entity's first mention, and `spurious` if the gold lacks it.
    """
    entity_of = {mention: entity for entity, chain in enumerate(gold) for mention in chain}
    outcomes = {mention: "missed_mention" for chain in gold for mention in sorted(chain)[1:]}
    for chain in predicted:
        last_entity = None
        for position, mention in enumerate(sorted(chain)):
            if mention not in outcomes:
                if position:
                    outcomes[mention] = "false_link" if mention in entity_of else "spurious"
            elif not position:
                outcomes[mention] = "missed_link"
            else:
                outcomes[mention] = (
                    "right" if last_entity == entity_of.get(mention) else "wrong_link"
                )
            last_entity = entity_of.get(mention, last_entity)
    return Counter((kind_of(doc, mention), outcome) for mention, outcome in outcomes.items())


def kind_of(doc: Doc, mention: Offsets) -> str:
    span = covering_span(doc, mention)
    return _KIND_OF_POS.get(span.root.pos_, "other") if span else "other"
