"""A table's pairs, with the columns of both mentions at hand."""

from functools import cached_property

import numpy as np

from ...core.layout import Role
from ...core.pairs import Syntax
from ..attributes import STATE_PRIOR
from ..table import MentionTable
from .columns import Form, Slot


def one_of(values: np.ndarray, *wanted: int) -> np.ndarray:
    """`np.isin` for small integers, which is several times faster on short arrays."""
    is_wanted = np.zeros(32, bool)
    is_wanted[list(wanted)] = True
    return is_wanted[values]


class Candidates:
    """Each method gives an array with a value for each pair. "Own" is the later mention."""

    def __init__(self, table: MentionTable) -> None:
        self.table, self.pairs = table, table.pairs
        self.anaphors, self.antecedents = self.pairs.anaphors, self.pairs.antecedents
        self.feature = self.pairs.feature

    def column(self, name: str | Slot) -> np.ndarray:
        return self.table.rows[name] if isinstance(name, str) else self.table.features[:, name]

    def own(self, name: str | Slot) -> np.ndarray:
        return self.column(name)[self.anaphors]

    def other(self, name: str | Slot) -> np.ndarray:
        return self.column(name)[self.antecedents]

    def share(self, own: str | Slot, other: str | Slot) -> np.ndarray:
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
