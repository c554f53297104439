"""One Gibbs run of the corpus-level Chinese restaurant, on the assignment move.

    p(z) ∝ CRP(z) · Π_entities F · Π_(pairs that the index offers, in one entity) exp(affinity)

F has the attributes and the exclusive labels. Pairs come from an inverted index.
"""

import numpy as np

from ..core.assignment import Sampler
from ..core.bags import components
from ..core.layout import Channel
from ..model.attributes import STATE_PRIOR
from ..model.factors import FORBIDDEN, Factors, evidence_rows
from .items import mean_beliefs, voted_gender

_BURN_IN, _SWEEPS = 3, 9
# The posterior is sharpened, as we want its mode. That also curbs the restaurant's bias to size.
_SHARPNESS = 3.0
_ATTRIBUTE_WEIGHT = 0.5
# The entity factor's exclusive channels, put to this level's use, and what a second key costs.
_LABEL_COSTS = {"known": 1e6 * FORBIDDEN, "kb": 1e6 * FORBIDDEN, "given": 50.0, "qualifier": 50.0}
_GENDER_COST = 20.0
_FIRST_EXCLUSIVE = int(Channel.GIVEN_NAME)
_NEXT_IN_LIST, _FIRST_IN_LIST = 6, 3


def indexed_pairs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (earlier, later) of rows that share a key other than 0.

    So that their number is linear, a row meets only the few before it in each key's list, and the
    first few of that list. Put the weightiest rows first.
    """
    rows, columns = keys.nonzero()
    flat = keys[rows, columns]
    order = np.argsort(flat, kind="stable")
    rows, flat = rows[order], flat[order]
    is_start = np.concatenate([[True], flat[1:] != flat[:-1]])[: len(flat)]
    places = np.arange(len(flat))
    rank = places - np.maximum.accumulate(places * is_start)
    found = [np.empty(0, np.int64)]
    for step in range(1, _NEXT_IN_LIST + _FIRST_IN_LIST + 1):
        places = places[rank[places] >= step]
        others = (
            places - step
            if step <= _NEXT_IN_LIST
            else places - rank[places] + step - _NEXT_IN_LIST - 1
        )
        found.append(rows[others] * len(keys) + rows[places])
    codes = np.sort(np.concatenate(found))
    left, right = np.divmod(codes[np.diff(codes, prepend=-1) != 0], max(1, len(keys)))
    return left[left != right], right[left != right]


def seat(
    count: int,
    left: np.ndarray,
    right: np.ndarray,
    affinities: np.ndarray,
    items: np.ndarray | None = None,
) -> np.ndarray:
    """Cluster `count` items, and number the clusters from 0. Without `items`, F is flat."""
    is_open = affinities > 0
    linked = components(count, left[is_open], right[is_open])
    # Only an item with an open pair can move, and only within its component.
    movable = np.flatnonzero(np.bincount(linked, minlength=count)[linked] > 1)
    leaders = np.arange(count)
    if len(movable):
        matters = linked[left] == linked[right]
        place = np.zeros(count, np.int32)
        place[movable] = np.arange(len(movable))
        pairs = np.column_stack([place[left[matters]], place[right[matters]]])
        factors = _factors(
            len(movable), pairs, affinities[matters], None if items is None else items.take(movable)
        )
        leaders[movable] = movable[_modal_leaders(factors, pairs[is_open[matters]])]
    return np.unique(leaders, return_inverse=True)[1]


def _modal_leaders(factors: Factors, open_pairs: np.ndarray) -> np.ndarray:
    """An item joins the leader that it has in most samples, so any two that end up together were
    together in some sample, and no forbidden pair can arise."""
    count = len(factors.log_emissions)
    own, other = np.concatenate([open_pairs, open_pairs[:, ::-1]]).T
    offsets = np.concatenate([[0], np.bincount(own, minlength=count).cumsum()])
    items = np.arange(count, dtype=np.int32)
    neighbours = other[np.argsort(own, kind="stable")]
    sampler = Sampler(factors, items, offsets, neighbours, concentration=1.0, seed=0)
    samples = sampler.sweeps(_BURN_IN + _SWEEPS)[_BURN_IN:]
    median = np.sort(samples, axis=0)[_SWEEPS // 2]
    return np.where(2 * (samples == median).sum(axis=0) > _SWEEPS, median, items)


def _factors(
    count: int, pairs: np.ndarray, affinities: np.ndarray, items: np.ndarray | None
) -> Factors:
    weights = np.zeros(len(Channel))
    labels = np.zeros((len(Channel), count), np.uint64)
    log_emissions = np.zeros((count, len(STATE_PRIOR)), np.float32)
    if items is not None:
        columns = [*(items[name] for name in _LABEL_COSTS), voted_gender(items["genders"])]
        channels = slice(_FIRST_EXCLUSIVE, _FIRST_EXCLUSIVE + len(columns))
        labels[channels] = np.array(columns, dtype=np.uint64)
        weights[channels] = [*_LABEL_COSTS.values(), _GENDER_COST]
        log_emissions = np.log(mean_beliefs(items) / STATE_PRIOR)
    channel_of, item_of = labels.nonzero()
    return Factors(
        log_emissions=log_emissions,
        state_prior=STATE_PRIOR,
        attribute_weight=0.0 if items is None else _SHARPNESS * _ATTRIBUTE_WEIGHT,
        evidence=evidence_rows(channel_of, item_of, labels[channel_of, item_of]),
        channel_weights=_SHARPNESS * weights,
        head_concentration=1.0,
        conflicts=pairs,
        conflict_penalties=(-_SHARPNESS * affinities).astype(np.float32),
    )
