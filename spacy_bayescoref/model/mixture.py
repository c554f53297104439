"""Haghighi & Klein's 2007 models: each mention picks an entity, and is then generated from it.

    finite    z ~ one of K entities;  head ~ the entity's own distribution
    dp        z ~ the Chinese restaurant process
    pronoun   a pronoun ~ P(pronoun | the entity's type, gender and number) instead
    salience  the mention's kind ~ P(kind | the entity's salience) as well

What belongs to one entity is summed out in F. What all entities share is in `Tables`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.assignment import SALIENCE_BUCKETS, Sampler
from ..core.hashing import KeyIndex
from ..core.layout import Channel, Kind
from .attributes import STATE_PRIOR
from .factors import FORBIDDEN, Factors, evidence_rows
from .table import MentionTable

FORMS = 32  # see ext/mention.pxd
WINDOW = 25  # mentions on either side, whose entities a mention may join
_SAME_HEAD_NEIGHBOURS = (-2, -1, 1, 2)


@dataclass(frozen=True)
class Rung:
    concentration: float = 1.0  # α
    head_concentration: float = 1e-3  # small, so that an entity keeps to one head
    entity_share: float = 0.0  # K over the number of mentions; 0 for a Dirichlet process
    pronouns: bool = False
    salience: bool = False


RUNGS = {
    "finite": Rung(entity_share=0.3),
    "dp": Rung(),
    "pronoun": Rung(pronouns=True),
    "salience": Rung(pronouns=True, salience=True),
}


class Observed(NamedTuple):
    """All that these models see of a document's mentions."""

    heads: np.ndarray
    kinds: np.ndarray
    forms: np.ndarray
    beliefs: np.ndarray

    @classmethod
    def of(cls, table: MentionTable) -> "Observed":
        rows = table.rows
        heads = np.where(rows["kind"] == Kind.PRONOUN, rows["text_key"], rows["head_key"])
        return cls(heads, rows["kind"].copy(), rows["form"].copy(), table.beliefs)

    @property
    def is_pronoun(self) -> np.ndarray:
        return self.kinds == Kind.PRONOUN


class Tables(NamedTuple):
    head_keys: np.ndarray
    head_chances: np.ndarray  # the base measure; one more than the keys, for any other head
    pronouns: np.ndarray  # P(form | state), as [form, state]; zeros for a form never met
    salience: np.ndarray  # P(kind | bucket), as [bucket, kind]


class Mixture:
    def __init__(self, rung: Rung, tables: Tables) -> None:
        shapes = [(len(tables.head_keys) + 1,), (FORMS, len(STATE_PRIOR))]
        if [table.shape for table in tables[1:]] != [*shapes, (len(SALIENCE_BUCKETS), len(Kind))]:
            raise ValueError("The tables do not have the shapes of this model.")
        self.rung, self.tables, self._heads = rung, tables, KeyIndex(tables.head_keys)

    def factors(self, seen: Observed, apart: np.ndarray | None = None) -> Factors:
        """A name or a noun tells of its entity's state what the language pack believes."""
        rung, emissions = self.rung, seen.beliefs / STATE_PRIOR
        headed = np.arange(len(emissions))
        if rung.pronouns:
            learned = seen.is_pronoun & self.tables.pronouns[seen.forms].all(axis=1)
            emissions[learned] = self.tables.pronouns[seen.forms[learned]]
            headed = np.flatnonzero(~seen.is_pronoun)
        heads = seen.heads[headed]
        bases = rung.head_concentration * self.tables.head_chances[self._heads.find(heads)]
        apart = np.empty((0, 2), np.int32) if apart is None else apart.astype(np.int32, order="C")
        return Factors(
            log_emissions=np.log(emissions),
            state_prior=STATE_PRIOR,
            attribute_weight=float(rung.pronouns),
            evidence=evidence_rows(Channel.HEADS, headed, heads, bases),
            channel_weights=np.eye(len(Channel))[Channel.HEADS],
            head_concentration=rung.head_concentration,
            conflicts=apart,
            conflict_penalties=np.full(len(apart), FORBIDDEN, np.float32),
        )

    def sampler(
        self,
        seen: Observed,
        factors: Factors,
        *,
        seed: int,
        groups: np.ndarray | None = None,
        start: np.ndarray | None = None,
    ) -> Sampler:
        """`groups` gives mentions a first mention, with which they are one item, in its place."""
        groups = np.arange(len(seen.heads)) if groups is None else groups
        firsts, item_of = np.unique(groups, return_inverse=True)
        # Enough entities that conflicts can always be kept apart.
        limit = int(self.rung.entity_share * len(firsts)) + 2 + len(factors.conflicts)
        return Sampler(
            factors,
            item_of.astype(np.int32),
            *_same_head_neighbours(seen.heads[firsts]),
            window=WINDOW,
            concentration=self.rung.concentration,
            most_clusters=limit if self.rung.entity_share else 0,
            most_keys=max(1, len(groups)),
            kinds=seen.kinds[firsts],
            log_kind=np.log(self.tables.salience, dtype=float) if self.rung.salience else None,
            start=start,
            seed=seed % 2**64,
        )


def _same_head_neighbours(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(heads, kind="stable")
    places = np.argsort(order)[:, None] + _SAME_HEAD_NEIGHBOURS
    others = order[places.clip(0, len(heads) - 1)]
    same = heads[others] == heads[:, None]
    return np.append(0, same.sum(axis=1).cumsum()), others[same].astype(np.int32)
