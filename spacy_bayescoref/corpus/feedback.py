"""What the corpus knows, brought back into one document's chains."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
from spacy.tokens import Doc

from ..annotations.groups import spans_in
from ..annotations.links import LINKS_KEY, Judgement, Link, write_links
from ..annotations.storage import MENTIONS_KEY, current_prefix, write_chains
from ..core.bags import components
from ..core.layout import Kind, Role
from ..model.attributes import GENDERS, IS_GENDER, IS_TYPE, NUMBERS, TYPES, belief, likeliest
from ..model.inference import Clustering
from ..model.table import MentionTable
from ..pipeline.coref import CorefComponent
from .reading import Reading

_OTHER_TYPE, _OTHER_GENDER = 0.05, 0.003  # the likelihood of what the corpus does not believe
_NEWS = 0.25  # a smaller change of belief is not worth sampling again
_SURE = 0.9
_SURER = 0.1  # a smaller rise in a probability may be the noise of sampling
_MERGED_PROB = 0.8  # the ceiling on `coref_prob` where the corpus has joined two chains


def revise(reading: Reading, verdicts: np.ndarray, coref: CorefComponent | None) -> np.ndarray:
    """Rewrite the Doc's chains by the VERDICT on each mention, and return each mention's entity.

    A pronoun moves if the corpus's types and genders change the model's choice for it. Named
    chains of one entity become one chain. All else stays as it was, the linker's work included.
    """
    entities, chain_of = verdicts["entity"].copy(), reading.chain_of.copy()
    probs = np.array([mention.note.prob for mention in reading.mentions], np.float32)
    likelihoods = _likelihoods(reading, verdicts)
    is_informed = (likelihoods != 1).any(axis=1)
    moved = np.empty(0, np.int64)
    if coref is not None and is_informed.any():
        pronouns, anchors, new_probs = _informed_pronouns(reading, likelihoods, coref)
        probs[pronouns] = new_probs
        is_moved = (anchors < 0) | (chain_of[anchors] != chain_of[pronouns])
        moved, anchors = pronouns[is_moved], anchors[is_moved]
        has_anchor = anchors >= 0
        chain_of[moved] = np.where(has_anchor, reading.chain_of[anchors], len(chain_of) + moved)
        own_ids = entities[moved] + moved.astype(np.uint64) + 1
        entities[moved] = np.where(has_anchor, verdicts["entity"][anchors], own_ids)
    chain_of = _merged_chains(reading, chain_of, verdicts)
    if is_informed.any() or (chain_of != reading.chain_of).any():
        _rewrite(
            reading,
            chain_of,
            probs,
            moved,
            np.where(is_informed, verdicts, np.zeros_like(verdicts)),
        )
    return entities


def _likelihoods(reading: Reading, verdicts: np.ndarray) -> np.ndarray:
    """What the corpus says of each mention's state; all ones where that is no news."""
    own = reading.table.beliefs
    types, genders = verdicts["type"].astype(int), verdicts["gender"].astype(int)
    # "Mrs. Dalton" is a woman, whatever is said elsewhere.
    is_open = reading.is_named & ((own @ IS_GENDER)[:, 1:3].max(axis=1) < _SURE)
    likelihoods = np.ones_like(own)
    for known, table, other in (
        (is_open & (types > 0), IS_TYPE.T[types - 1], _OTHER_TYPE),
        (is_open & (genders > 0), IS_GENDER.T[genders], _OTHER_GENDER),
    ):
        likelihoods[known] *= np.maximum(table[known], other)
    likelihoods[np.abs(_updated(own, likelihoods) - own).sum(axis=1) < 2 * _NEWS] = 1
    return likelihoods


def _updated(beliefs: np.ndarray, likelihoods: np.ndarray) -> np.ndarray:
    return beliefs * likelihoods / (beliefs * likelihoods).sum(axis=1, keepdims=True)


def _informed_pronouns(
    reading: Reading, likelihoods: np.ndarray, coref: CorefComponent
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pronouns that the news moves or bears out, a mention of each one's chain (or -1), and
    their probabilities."""
    table = coref.mention_table(reading.doc)
    places = {mention[:2]: m for m, mention in enumerate(reading.mentions)}
    bounds = map(tuple, coref.resolver.bounds(table).tolist())
    mention_of = np.array([*(places.get(pair, -1) for pair in bounds), -1])
    is_found = mention_of[:-1] >= 0
    is_pronoun = table.rows["kind"] == int(Kind.PRONOUN)

    def resolved(table: MentionTable) -> tuple[np.ndarray, np.ndarray]:
        clustering = coref.resolver.decode(table, coref.sample(reading.doc, table))
        return mention_of[_anchors(clustering.first, is_pronoun | ~is_found)], clustering.probs

    beliefs = _updated(table.beliefs, np.where(is_found[:, None], likelihoods[mention_of[:-1]], 1))
    before, old_probs = resolved(table)
    after, probs = resolved(replace(table, beliefs=beliefs))
    chain_of = np.append(reading.chain_of, -1)
    informed = reading.chain_of[(likelihoods != 1).any(axis=1)]
    old, new, stored = chain_of[before], chain_of[after], chain_of[mention_of[:-1]]
    is_touched = np.isin(old, informed) | np.isin(new, informed)
    is_third = is_pronoun & is_found & (table.rows["person"] == 3)
    is_borne_out = (new == stored) & (probs > old_probs + _SURER)
    rows = np.flatnonzero(is_third & (is_touched & (new != old) & (new != stored) | is_borne_out))
    return mention_of[rows], after[rows], probs[rows]


def _anchors(first: np.ndarray, is_pronoun: np.ndarray) -> np.ndarray:
    """For each mention, the nearest name or noun of its entity, earlier if possible; else -1."""
    anchors = np.full(len(first), -1)
    for order in (range(len(first) - 1, -1, -1), range(len(first))):
        latest: dict[int, int] = {}
        for m in order:
            if not is_pronoun[m]:
                latest[first[m]] = m
            anchors[m] = latest.get(first[m], anchors[m])
    return anchors


def _merged_chains(reading: Reading, chain_of: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
    """Each mention's chain, as its first mention. Without the word of another document, the corpus
    knows no better than the model that left two chains apart."""
    rows, entities = reading.table.rows, verdicts["entity"]
    is_argument = (rows["role"] != int(Role.MODIFIER)) & (rows["partner"] < 0)
    is_sure = reading.is_named & verdicts["is_shared"] & (rows["indefinite"] == 0)
    named = np.flatnonzero(is_sure & is_argument)
    named = named[np.argsort(entities[named], kind="stable")]
    earlier, later = named[:-1], named[1:]
    is_pair = (entities[earlier] == entities[later]) & (
        rows["end"][earlier] <= rows["start"][later]
    )
    _, firsts, inverse = np.unique(chain_of, return_index=True, return_inverse=True)
    left = np.concatenate([earlier[is_pair], firsts[inverse]])
    right = np.concatenate([later[is_pair], np.arange(len(rows))])
    return components(len(rows), left, right)


@cache
def _stated_belief(kind: str, gender: str | None, number: str | None) -> np.ndarray:
    return belief({kind: 1}, {gender: 1} if gender else None, {number: 1} if number else None)


def _rewrite(
    reading: Reading, first: np.ndarray, probs: np.ndarray, moved: np.ndarray, news: np.ndarray
) -> None:
    doc, mentions, count = reading.doc, reading.mentions, len(first)
    stays = np.ones(count, bool)
    stays[moved] = False
    members = defaultdict(list)
    for m, chain in enumerate(first.tolist()):
        members[chain].append(m)
    prominence, own_numbers = reading.table.rows["prominence"], likeliest(reading.table.beliefs)[2]
    main, beliefs, kb_ids = np.zeros(count, np.int64), reading.table.beliefs.copy(), [""] * count
    for chain in members.values():
        lead = max(chain, key=lambda m: (stays[m], mentions[m].note.is_main, prominence[m], -m))
        note, told = mentions[lead].note, np.sort(news[chain], order=["gender", "type"])[-1]
        kind, gender = doc.vocab.strings[mentions[lead].label], note.gender
        pronouns = reading.genders[chain][reading.is_pronoun[chain]]
        if told["gender"] or pronouns.any() and not stays[chain].all():
            gender = GENDERS[told["gender"] or np.bincount(pronouns)[1:].argmax() + 1]
            kind = kind if note.gender == gender else "PERSON"  # a ship stays a thing
        elif told["type"] and not pronouns.any():
            kind, gender = TYPES[told["type"] - 1], None
        number = note.number or NUMBERS[int(own_numbers[lead])]
        main[chain], beliefs[chain] = lead, _stated_belief(kind, gender, number)
        kb_id = next(
            (mentions[m].kb_id for m in (lead, *chain) if stays[m] and mentions[m].kb_id), 0
        )
        for m in chain:
            kb_ids[m] = doc.vocab.strings[kb_id]
            if stays[m] and reading.chain_of[m] != reading.chain_of[lead]:
                probs[m] *= _MERGED_PROB
    probs[main] = 1
    bounds = np.array([mention[:2] for mention in mentions], np.int32)
    write_chains(
        doc, Clustering(bounds, first, main, probs, beliefs, probs), current_prefix(doc), kb_ids
    )
    if LINKS_KEY in doc.spans:
        changed = (m for m in range(count) if kb_ids[m] != doc.vocab.strings[mentions[m].kb_id])
        _relink(
            doc, {mentions[m][:2]: (mentions[main[m]][:2], kb_ids[m], probs[m]) for m in changed}
        )


def _relink(doc: Doc, changes: dict) -> None:
    """A mention that has changed chains has the link of its new one, as surely as it is in it."""
    group = doc.spans[LINKS_KEY]
    links = {
        (s.start, s.end): Link(
            s.start, s.end, s.label_, s.kb_id_, s._.link_prob, dict(s._.link_candidates)
        )
        for s in spans_in(doc, LINKS_KEY)
    }
    labels = {(s.start, s.end): s.label_ for s in doc.spans[MENTIONS_KEY]}
    for bounds, (main, kb_id, prob) in changes.items():
        prob = float(prob) * (doc[slice(*main)]._.link_prob or 1.0) if kb_id else 1.0
        links[bounds] = Link(
            bounds[0], bounds[1], labels[bounds], kb_id, prob, {kb_id: prob} if kb_id else {}
        )
    ordered = sorted(links.values(), key=lambda link: (link.start, -link.end))
    write_links(doc, Judgement(ordered, [], []))
    rewritten = doc.spans[LINKS_KEY].attrs
    rewritten["links"] = group.attrs.get("links", {}) | rewritten["links"]
