"""Chains, types and links in one sampler.

A name's candidates enter the entity factor twice: as keys of the identity channel, and through the
types and genders that they imply. The link move sums an entity's link out, as it does its type.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..core.layout import Channel, Kind
from ..core.terms import hash_terms
from ..model.attributes import STATE_PRIOR, belief
from ..model.factors import Factors, evidence_rows
from ..model.inference import Clustering, Links
from ..model.table import MentionTable
from . import layout
from .model import Linked
from .tokens import PERSON, Tokens
from .words import word_groups

_LEAST_EVIDENCE = 0.05
_CLASS_REACH = 3  # sentences between a name and "the company"
_MOST_RECENT = 12
_MOST_FULL_NAMES = 12
_SHORT_WEIGHT = 0.2

_ATTRIBUTE_POWER = 1.5  # of the knowledge base's types and genders
_CONFLICT = 300.0  # twice the odds against one chain with two links
_NIL_CONFLICT = 8.0  # the odds against a chain with a linked name and an unknown one
_AGREEMENT = 2.0  # the gain of two names that share a link
_SAME_LINK = 3.0  # ψ of an earlier name with the same link, against "new"
_CLASS_NOUN = 4.0  # ψ of an earlier name that "the company" describes, against "new"

_TYPES_OF_KIND: dict[str | None, dict[str, float] | None] = {
    None: None,
    "person": {"PERSON": 1.0},
    "organization": {"ORG": 1.0, "PLACE": 0.05, "THING": 0.01},
    "place": {"PLACE": 1.0, "ORG": 0.03},
    "event": {"EVENT": 1.0, "THING": 0.02},
    "work": {"THING": 1.0, "EVENT": 0.05, "ORG": 0.02},
}
_GENDERS: list[dict[str | None, float] | None] = [None, {"male": 1.0}, {"female": 1.0}]
# [kind, gender, state]: how much likelier the state is for such an entity than for any.
LIKELIHOOD = np.array(
    [
        [belief(_TYPES_OF_KIND[kind], gender) / STATE_PRIOR for gender in _GENDERS]
        for kind in layout.KINDS
    ]
)


@lru_cache(maxsize=1 << 14)
def _class_terms(noun: str) -> tuple[bytes, ...]:
    words = {noun}.union(*(group for group in word_groups("synonyms") if noun in group))
    last_terms = (hash_terms(word)[0][-1:].astype(layout.TERM).tobytes() for word in words)
    return tuple(filter(None, last_terms))


class Joint:
    """What one document's links say of its mention table, and what its chains say of the links."""

    def __init__(self, tokens: Tokens, linked: Linked, table: MentionTable) -> None:
        self.tokens, self.linked, self.table = tokens, linked, table
        rows = table.rows
        self.row_of = _rows_by_head(tokens, linked, rows)
        # The linker's mention for each row that is a name.
        self.names = {
            row: mention
            for mention, row in enumerate(self.row_of)
            if row >= 0 and linked.names[mention].words
        }
        self.is_common = rows["kind"] == int(Kind.COMMON)
        readings = [
            (row, entity, p)
            for row, mention in self.names.items()
            for entity, p in linked.probs[mention].items()
            if p > _LEAST_EVIDENCE
        ]
        self.rows = np.array([row for row, _, _ in readings], np.int64)
        self.entities = [entity for _, entity, _ in readings]
        self.probs = np.array([p for _, _, p in readings])
        self.nil = (1 - np.bincount(self.rows, self.probs, len(rows))).clip(0)

    def attribute_evidence(self) -> np.ndarray:
        """[mention, state]: log Σ_e P(e | mention) P(state | e) / P(state), with 1 for NIL."""
        facts = [self.linked.facts[entity] for entity in self.entities]
        implied = LIKELIHOOD[[f.kind for f in facts], [f.gender for f in facts]]
        likelihood = np.repeat(self.nil[:, None], len(STATE_PRIOR), axis=1)
        np.add.at(likelihood, self.rows, implied * self.probs[:, None])
        return np.log(likelihood, dtype=np.float32) * _ATTRIBUTE_POWER

    def informed_factors(self, factors: Factors) -> Factors:
        """Add types and genders, and the identity of each candidate and of NIL, whose key is 1."""
        factors = replace(factors, log_emissions=factors.log_emissions + self.attribute_evidence())
        keys = {entity: key for key, entity in enumerate(dict.fromkeys(self.entities), 2)}
        names = np.fromiter(self.names, np.int64)
        base = 1 / _AGREEMENT
        strengths = self.nil[names] * _NIL_CONFLICT, self.probs * _CONFLICT
        rows = evidence_rows(
            Channel.IDENTITY,
            np.concatenate([names, self.rows]),
            np.array([1] * len(names) + [keys[entity] for entity in self.entities]),
            base,
            np.log1p(np.concatenate(strengths) / base),
        )
        return factors.with_evidence(Channel.IDENTITY, 1.0, rows)

    def informed_prior(self, prior: Links) -> Links:
        """One more candidate a mention: a name with the same link, or one that it describes."""
        candidates = np.full((len(self.table), 1), -1, np.int32)
        odds = np.zeros(candidates.shape, np.float32)
        rows = self.table.rows
        is_bare = (rows["indefinite"] | rows["coordinated"] | rows["tail_key"]) == 0
        readings = zip(self.rows.tolist(), self.entities, self.probs.tolist(), strict=True)
        linked = {row: (entity, p) for row, entity, p in readings if p > 0.5}
        wanted = self.is_common & is_bare & (rows["modifier_key"] == 0)
        wanted[list(linked)] = True
        heads, sentences, cores = (
            rows[field].tolist() for field in ("head", "sentence", "core_key")
        )
        latest: dict[str, int] = {}
        recent: list[int] = []
        for row in np.flatnonzero(wanted).tolist():
            if row in linked:
                entity, p = linked[row]
                if entity in latest and cores[latest[entity]] != cores[row]:
                    candidates[row] = latest[entity]
                    odds[row] = _SAME_LINK * p * linked[latest[entity]][1]
                latest[entity] = row
                recent.append(row)
                continue
            terms = _class_terms(self.tokens.keys[heads[row]])
            for name in recent[: -_MOST_RECENT - 1 : -1]:
                if sentences[row] - sentences[name] > _CLASS_REACH:
                    break
                entity, p = linked[name]
                if self.linked.facts[entity].has_class(terms):
                    candidates[row], odds[row] = name, _CLASS_NOUN * p
                    break
        # A mention whose link is forced has no weight on "new", and so gains no candidate.
        odds *= (prior.weights * (prior.candidates < 0)).sum(axis=1, keepdims=True)
        return Links(np.hstack([prior.candidates, candidates]), np.hstack([prior.weights, odds]))

    def chain_links(self, clustering: Clustering) -> dict[int, dict[str, float]]:
        """The distribution over entities of each chain that has a name, by its first mention."""
        first = clustering.first.tolist()
        members: dict[int, list[int]] = {}
        for row, mention in self.names.items():
            members.setdefault(first[row], []).append(mention)
        links = {chain: self._pooled(mentions) for chain, mentions in members.items()}
        others: dict[int, list[int]] = {}
        for row, chain in enumerate(first):
            if len(links.get(chain, ())) > 1 and row not in self.names:
                others.setdefault(chain, []).append(row)
        for chain, rows in others.items():
            links[chain] = self._given_others(links[chain], rows)
        return links

    def _pooled(self, mentions: list[int]) -> dict[str, float]:
        """The names' mean. That one of them is unknown to the store does not make the entity so,
        unless it is the full name: *Jordan* is not the country in a chain with *Keisha Jordan*."""
        if len(mentions) == 1:
            return self.linked.probs[mentions[0]]
        uses: dict[tuple[str, ...], list[dict[str, float]]] = {}
        for mention in mentions:
            uses.setdefault(self.linked.names[mention].words, []).append(self.linked.probs[mention])
        longest = sorted(uses, key=len, reverse=True)[:_MOST_FULL_NAMES]
        pooled: dict[str, float] = {}
        total = 0.0
        has_person = any(self.linked.names[mention].label == PERSON for mention in mentions)
        for words, readings in uses.items():
            mass = sum(sum(probs.values()) for probs in readings) / len(readings)
            is_short = (has_person or mass < 0.5) and any(set(words) < set(o) for o in longest)
            for probs in readings:
                for entity, p in probs.items():
                    pooled[entity] = pooled.get(entity, 0) + p * (_SHORT_WEIGHT if is_short else 1)
            if not is_short:
                total = max(total, mass)
        scale = total / (sum(pooled.values()) or 1)
        return {entity: p * scale for entity, p in pooled.items() if scale}

    def _given_others(self, probs: dict[str, float], rows: list[int]) -> dict[str, float]:
        """Weigh the candidates by the chain's pronouns and common nouns: *she*, *the professor*."""
        state = self.table.beliefs[rows].mean(axis=0)
        heads = self.table.rows["head"][rows][self.is_common[rows]].tolist()
        terms = {term for head in heads for term in _class_terms(self.tokens.keys[head])}
        weighed = {}
        for entity, p in probs.items():
            facts = self.linked.facts[entity]
            fit = min(float(LIKELIHOOD[facts.kind, facts.gender] @ state), 1.5) + 0.02
            weighed[entity] = p * fit * (_CLASS_NOUN if facts.has_class(terms) else 1)
        scale = sum(probs.values()) / sum(weighed.values())
        return {entity: p * scale for entity, p in weighed.items()}


def _rows_by_head(tokens: Tokens, linked: Linked, rows: np.ndarray) -> list[int]:
    """The table's row for each of the linker's mentions, or -1: the same span, or the same head."""
    starts, ends, heads = (rows[field].tolist() for field in ("start", "end", "head"))
    by_bounds = {span: row for row, span in enumerate(zip(starts, ends, strict=True))}
    # Of two rows with one head the later is the shorter: "Ann", not "Ann and Bo".
    by_head = {heads[row]: row for row in np.flatnonzero(rows["coordinated"] == 0).tolist()}
    found = [by_bounds.get(span, -1) for span in linked.bounds]
    owners = {row: mention for mention, row in enumerate(found)}
    for mention, span in enumerate(linked.bounds):
        if found[mention] < 0:
            row = by_head.get(tokens.head(*tokens.trimmed(*span)), -1)
            # "Amsterdam" inside "Vrije Universiteit Amsterdam" has its head, but is another name.
            if linked.names[owners.setdefault(row, mention)].words == linked.names[mention].words:
                found[mention] = row
    return found
