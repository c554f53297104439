"""The input of the entity factor F. Its formula and its statistics are in ext/entity.pxd."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..core.evidence import table_evidence
from ..core.layout import EVIDENCE, Channel
from ..core.pairs import find_conflicts
from .attributes import STATE_PRIOR
from .table import MentionTable

FORBIDDEN = 1000.0  # a penalty that no evidence outweighs


@dataclass(frozen=True)
class FactorWeights:
    """How much each part of F counts. The link prior has seen some of the same evidence."""

    attributes: float = 0.5
    heads: float = 0.0
    given_name: float = 3.0
    name: float = 1.0
    speaker: float = 8.0
    guessed_speaker: float = 1.0
    modifier: float = 0.0
    nesting: float = 3.0
    binding: float = 3.0
    gender: float = 0.0  # beside `attributes`, for mentions whose gender is beyond doubt


@dataclass(frozen=True)
class Factors:
    log_emissions: np.ndarray  # float32 [mention, state]
    state_prior: np.ndarray
    attribute_weight: float
    evidence: np.ndarray  # core.layout.EVIDENCE
    channel_weights: np.ndarray  # float64 [channel]
    head_concentration: float
    conflicts: np.ndarray  # int32 [conflict, 2]
    conflict_penalties: np.ndarray  # float32

    def with_evidence(self, channel: Channel, weight: float, rows: np.ndarray) -> "Factors":
        weights = self.channel_weights.copy()
        weights[channel] = weight
        joined = np.concatenate([self.evidence, rows], dtype=EVIDENCE)
        return replace(self, evidence=joined, channel_weights=weights)

    def with_conflicts(self, pairs: np.ndarray, penalty: float) -> "Factors":
        penalties = np.full(len(pairs), penalty, np.float32)
        return replace(
            self,
            conflicts=np.concatenate([self.conflicts, pairs], dtype=np.int32),
            conflict_penalties=np.concatenate([self.conflict_penalties, penalties]),
        )


def evidence_rows(
    channels: np.ndarray | int,
    mentions: np.ndarray,
    keys: np.ndarray,
    bases: np.ndarray | float = 1.0,
    values: np.ndarray | float = 0.0,
) -> np.ndarray:
    rows = np.empty(len(mentions), EVIDENCE)
    rows["channel"], rows["mention"], rows["key"] = channels, mentions, keys
    rows["base"], rows["value"] = bases, values
    return rows


def entity_factors(table: MentionTable, weights: FactorWeights) -> Factors:
    channel_weights, penalties = _as_arrays(weights)
    conflicts, is_binding = find_conflicts(table.rows)
    return Factors(
        log_emissions=np.log(table.beliefs / STATE_PRIOR),
        state_prior=STATE_PRIOR,
        attribute_weight=weights.attributes,
        evidence=table_evidence(table.rows, table.beliefs),
        channel_weights=channel_weights,
        head_concentration=1.0,
        conflicts=conflicts,
        conflict_penalties=penalties[is_binding],
    )


@lru_cache
def _as_arrays(weights: FactorWeights) -> tuple[np.ndarray, np.ndarray]:
    by_channel = [getattr(weights, channel.name.lower(), 0.0) for channel in Channel]
    return np.array(by_channel, float), np.array([weights.nesting, weights.binding], np.float32)
