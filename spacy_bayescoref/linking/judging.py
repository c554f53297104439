"""From distributions over entities to one answer for each mention and each named entity."""

import numpy as np

from ..annotations.links import Judgement, Link
from ..model.attributes import TYPES, likeliest
from ..model.inference import Clustering
from . import layout
from .joint import Joint
from .model import Linked
from .records import TYPE_OF_KIND
from .tokens import LABELS, NUMBER, Tokens


def _own_link(linked: Linked, mention: int) -> Link:
    probs = linked.probs[mention]
    entity, prob = linked.best_link(probs)
    kind = layout.KINDS[linked.facts[entity].kind] if entity else None
    label = TYPE_OF_KIND.get(kind or LABELS[linked.names[mention].label] or "", "THING")
    return Link(*linked.bounds[mention], label, entity, prob, probs)


def judge_alone(tokens: Tokens, linked: Linked) -> Judgement:
    links = [_own_link(linked, m) for m, is_asked in enumerate(linked.is_asked) if is_asked]
    return Judgement(links, [], _entity_links(tokens, links))


def judge_chains(
    joint: Joint, clustering: Clustering, *, add_chained: bool
) -> tuple[Judgement, list[str]]:
    """Give each chain one link. Also returns the id for each row of the mention table."""
    linked, rows = joint.linked, joint.table.rows
    chains = {
        first: (*linked.best_link(probs), probs)
        for first, probs in joint.chain_links(clustering).items()
    }
    first, types = clustering.first.tolist(), likeliest(clustering.beliefs)[0].tolist()
    bounds, together = clustering.bounds.tolist(), clustering.probs.tolist()
    judged = set(joint.row_of)

    def link_of(row: int, start: int, end: int) -> Link:
        entity, prob, probs = chains.get(first[row], ("", 1.0, {}))
        if entity and row not in joint.names:
            # A pronoun has its chain's link only as surely as it is in the chain.
            prob, probs = prob * together[row], {e: p * together[row] for e, p in probs.items()}
        return Link(start, end, TYPES[types[row]], entity, prob, probs)

    links = [
        link_of(row, *linked.bounds[mention])
        if row >= 0 and (first[row] in chains or not linked.names[mention].queries)
        else _own_link(linked, mention)
        for mention, row in enumerate(joint.row_of)
        if linked.is_asked[mention]
    ]
    ents = _entity_links(joint.tokens, links)
    linked_rows = np.flatnonzero(np.isin(clustering.first, [f for f, c in chains.items() if c[0]]))
    chained = {row: link_of(row, *bounds[row]) for row in linked_rows.tolist()}
    kb_ids = [chained[row].kb_id if row in chained else "" for row in range(len(rows))]
    if add_chained:
        links += [link for row, link in chained.items() if row not in judged]
        links.sort(key=lambda link: (link.start, -link.end))
    return Judgement(links, list(chained.values()), ents), kb_ids


def _entity_links(tokens: Tokens, links: list[Link]) -> list[Link]:
    """Each named entity takes the link of the shortest judged mention with its head."""
    by_bounds = {(link.start, link.end): link for link in links}
    by_head: dict[int, Link] | None = None
    ents = []
    for start, end in tokens.entities:
        core = tokens.trimmed(start, end)
        link = by_bounds.get((start, end)) or by_bounds.get(core)
        if link is None and tokens.labels[start] != NUMBER:
            if by_head is None:
                longest_first = sorted(links, key=lambda link: link.start - link.end)
                by_head = {tokens.head(*tokens.trimmed(*link[:2])): link for link in longest_first}
            link = by_head.get(tokens.head(*core))
        if link:
            ents.append(Link(start, end, *link[2:]))
    return ents
