"""A table's pairs, with the columns of both mentions at hand."""

from functools import cached_property

import numpy as np

from ..attributes import STATE_PRIOR
from ..table import MentionTable, Pairs
from .numbers import Form, Role, Syntax


class Candidates:
    """Each method gives an array with a value for each pair. "Own" is the later mention."""

    def __init__(self, table: MentionTable, pairs: Pairs | None = None) -> None:
        self.table, self.pairs = table, table.pairs if pairs is None else pairs
        self.anaphors, self.antecedents = self.pairs.anaphors, self.pairs.antecedents
        self.feature = self.pairs.feature
        # Indexing converts any other type of integer, each time.
        self.antecedents = self.antecedents.astype(np.intp)

    def only(self, kept: np.ndarray) -> "Candidates":
        """The pairs with these numbers, which must rise."""
        offsets, antecedents, features = self.pairs
        subset = Pairs(np.searchsorted(kept, offsets), antecedents[kept], features[kept])
        return Candidates(self.table, subset)

    def column(self, name: str | int) -> np.ndarray:
        return self.table.rows[name] if isinstance(name, str) else self.table.features[:, name]

    def own(self, name: str | int) -> np.ndarray:
        return self.column(name)[self.anaphors]

    def other(self, name: str | int) -> np.ndarray:
        return self.column(name)[self.antecedents]

    def share(self, own: str | int, other: str | int) -> np.ndarray:
        keys = self.own(own)
        return (keys == self.other(other)) & (keys != 0)

    def any(self, among: np.ndarray) -> np.ndarray:
        """Whether any candidate of the same mention is `among` these."""
        return (np.bincount(self.anaphors, among) > 0)[self.anaphors]

    def rank(self, among: np.ndarray) -> np.ndarray:
        """How many closer candidates of the same mention are `among` these."""
        before = np.concatenate([[0], np.cumsum(among)])
        return before[:-1] - before[self.pairs.offsets[self.anaphors]]

    @cached_property
    def agreement(self) -> np.ndarray:
        """How much likelier the two mentions' attributes are if they are of one entity."""
        beliefs = self.table.beliefs
        return np.einsum(
            "ps,ps->p", (beliefs / STATE_PRIOR)[self.anaphors], beliefs[self.antecedents]
        )

    @cached_property
    def stand_apart(self) -> np.ndarray:
        """Neither holds the other, and neither only describes something."""
        describes = (self.column("role") == Role.APPOSITIVE) | (
            self.column("role") == Role.PREDICATE
        )
        is_name, partners = self.column("form") == Form.NAME, self.column("partner")
        is_bound = describes & (~is_name | (partners >= 0) & is_name[partners])
        free = ~is_bound[self.anaphors] & ~is_bound[self.antecedents]
        return free & (self.feature("syntax") != Syntax.NESTED)
