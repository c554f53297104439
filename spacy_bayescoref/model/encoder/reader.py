"""What the encoder adds to the ranker's hidden layers and to the scores of edges.

h is a piece's state, and a(x, y) the attention that every tuned head pays between two pieces.

mention   M · [h_head, h_first, h_last]
pair      P · a(head_i, head_j) + S·h_i ⊙ S·h_j
edge      w · relu(K₁ + Q₁ + K₂ ⊙ Q₂ + E · a(head, outer)), where Q is of the head, and K of the
          pieces on either side of the edge
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from thinc.api import Model
from torch.nn.functional import dropout

from ...batching import batches
from ...core.ranking import PAIR_WIDTH
from ..table import Encoded, MentionTable, owners
from .transformer import Transformer, Weights
from .windows import Passage, Window

RANK = 16
EDGE_WIDTH = 32
_CPU_BATCH, _GPU_BATCH = 500, 16_000  # pieces


def initial_weights(transformer: Transformer, hidden_width: int) -> dict[str, np.ndarray]:
    width, attention = transformer.width, 2 * sum(layer.heads for layer in transformer.tuned) + 1
    shapes = {
        "mention": (3 * width, hidden_width),
        "similar": (width, PAIR_WIDTH),
        "pair_attention": (attention, PAIR_WIDTH),
        "edge_query": (width, 4 * EDGE_WIDTH),
        "edge_key": (width, 8 * EDGE_WIDTH),
        "edge_attention": (attention, 2 * EDGE_WIDTH),
        "edge_output": (2 * EDGE_WIDTH, 1),
    }
    for layer in transformer.tuned:
        shapes |= dict(layer.adapter_shapes(RANK))
    # From zero, an adapter leaves the pretrained layer as it is.
    return {
        name: np.random.normal(0, 0.5 * shape[0] ** -0.5 * (not name.endswith("_up")), shape)
        for name, shape in shapes.items()
    }


class Places(NamedTuple):
    """Where a table's parts lie among the pieces of a batch of texts."""

    mentions: np.ndarray  # [head, first, last; mention]
    pairs: np.ndarray  # [anaphor, antecedent; pair], as mentions
    edges: np.ndarray  # [mention, is an end, inner piece, outer piece; option]


def read(
    transformer: Transformer,
    model: Model,
    texts: Sequence[tuple[Passage, Sequence[MentionTable]]],
    dropout_rate: float | None = None,
) -> tuple[list[Encoded], Callable[[list[Encoded]], None]]:
    """Encode each table of each text. Training gives a `dropout_rate`, and calls back with the
    gradients, which are added to the `model` that holds the weights."""
    is_train = dropout_rate is not None
    leaves = {
        name: torch.from_numpy(model.get_param(name)).requires_grad_(is_train)
        for name in model.param_names
    }
    weights = {name: w.to(transformer.device, transformer.dtype) for name, w in leaves.items()}
    places, sizes = _places(texts)
    heads = places.mentions[0]
    attended = np.hstack([heads[places.pairs], [heads[places.edges[0]], places.edges[3]]])
    windows = [window for passage, _ in texts for window in passage.windows]
    with torch.set_grad_enabled(is_train):
        states, attention = _run(transformer, weights, windows, attended, is_train)
        outputs = _project(weights, dropout(states, dropout_rate or 0.0), attention, places)

    def backprop(gradients: list[Encoded]) -> None:
        joined = (torch.from_numpy(np.concatenate(part)) for part in zip(*gradients, strict=True))
        torch.autograd.backward(outputs, list(joined))
        for name, leaf in leaves.items():
            if leaf.grad is not None:
                model.inc_grad(name, leaf.grad.numpy())

    cuts = np.cumsum(sizes, axis=0)[:-1].T
    parts = (np.split(out.detach().numpy(), at) for out, at in zip(outputs, cuts, strict=True))
    return [Encoded(*part) for part in zip(*parts, strict=True)], backprop


def _places(
    texts: Sequence[tuple[Passage, Sequence[MentionTable]]],
) -> tuple[Places, list[list[int]]]:
    """Of all tables together, and how many mentions, pairs and options each has."""
    every, first_piece, first_mention = [], 0, 0
    for (_, word_pieces), tables in texts:
        pieces = first_piece + word_pieces
        for table in tables:
            rows, pairs, edges = table.rows, table.pairs, table.edges
            mention, is_end = np.divmod(owners(edges.offsets), 2)
            sides = [edges.positions - is_end, edges.positions - 1 + is_end]
            inner, outer = pieces[np.clip(sides, 0, len(pieces) - 2)]
            places = Places(
                pieces[np.array([rows["head"], rows["start"], rows["end"] - 1])],
                first_mention + np.array([pairs.anaphors, pairs.antecedents]),
                np.array([first_mention + mention, is_end, inner, outer]),
            )
            every.append(places)
            first_mention += len(table)
        first_piece = pieces[-1]
    sizes = [[part.shape[1] for part in places] for places in every]
    return Places(*map(np.hstack, zip(*every, strict=True))), sizes


def _run(
    transformer: Transformer,
    weights: Weights,
    windows: list[Window],
    attended: np.ndarray,
    is_train: bool,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each piece's state, and a(x, y) for each column of `attended`. Its last value is 1 where one
    window holds the two, and all are 0 where none does."""
    earlier, later = attended.min(axis=0), attended.max(axis=0)
    by_place = np.argsort(later, kind="stable")
    ends = np.cumsum([len(window.ids) - 2 - window.context for window in windows])
    runs = np.split(by_place, np.searchsorted(later[by_place], ends[:-1]))
    states, paid, seen = [], [], []
    for window, end, run, (hidden, maps) in zip(
        windows, ends, runs, _outputs(transformer, weights, windows, is_train), strict=True
    ):
        start = end - len(window.ids) + 2
        states.append(hidden[1 + window.context : -1])
        seen.append(run[earlier[run] >= start])
        x, y = attended[:, seen[-1]] - start + 1
        cells = np.concatenate([x * len(hidden) + y, y * len(hidden) + x])
        index = torch.as_tensor(cells, device=transformer.device)
        both = torch.cat([layer.flatten(1).index_select(1, index) for layer in maps])
        paid.append(both.reshape(2 * len(both), len(x)).T)
    # The root spreads out the small values, which is where most of the signal is.
    known = torch.nn.functional.pad(5 * (torch.cat(paid) + 1e-4).sqrt(), (0, 1), value=1)
    index = torch.as_tensor(np.concatenate(seen), device=transformer.device)
    attention = known.new_zeros(len(later), known.shape[1])
    return torch.cat(states), attention.index_copy_(0, index, known)


def _outputs(
    transformer: Transformer, weights: Weights, windows: list[Window], is_train: bool
) -> Iterator[tuple[torch.Tensor, tuple[torch.Tensor, ...]]]:
    full = _CPU_BATCH if transformer.device.type == "cpu" else _GPU_BATCH
    for batch in batches(windows, lambda window: len(window.ids), full):
        lengths = [len(window.ids) for window in batch]
        if all(window.frozen_states is not None for window in batch):
            states = torch.cat([window.frozen_states for window in batch]).to(transformer.device)
        else:
            states = transformer.frozen_states(batch)
            if is_train:
                for window, own in zip(batch, states.cpu().split(lengths), strict=True):
                    window.frozen_states = own
        states, attention = transformer.tuned_states(states, lengths, weights)
        yield from zip(states.split(lengths), attention, strict=True)


def _project(
    weights: Weights, states: torch.Tensor, attention: torch.Tensor, places: Places
) -> list[torch.Tensor]:
    def take(rows: torch.Tensor, index: np.ndarray) -> torch.Tensor:
        return rows.index_select(0, torch.as_tensor(index, device=rows.device))

    heads, firsts, lasts = (take(states, pieces) for pieces in places.mentions)
    mentions = torch.cat([heads, firsts, lasts], dim=1) @ weights["mention"]
    of_pairs, of_edges = attention.split([places.pairs.shape[1], places.edges.shape[1]])
    similar = (heads @ weights["similar"]).float()
    own, other = (take(similar, side) for side in places.pairs)
    pairs = torch.addcmul((of_pairs @ weights["pair_attention"]).float(), own, other)

    mention, is_end, inner, outer = places.edges
    keys = (states @ weights["edge_key"]).float().reshape(-1, 2 * EDGE_WIDTH)
    key = take(keys, 4 * inner + is_end) + take(keys, 4 * outer + 2 + is_end)
    queries = (heads @ weights["edge_query"]).float().reshape(-1, 2 * EDGE_WIDTH)
    query = take(queries, 2 * mention + is_end)
    by_side = 2 * np.arange(len(mention)) + is_end
    paid = take((of_edges @ weights["edge_attention"]).reshape(-1, EDGE_WIDTH), by_side)
    (k1, k2), (q1, q2) = key.split(EDGE_WIDTH, dim=1), query.split(EDGE_WIDTH, dim=1)
    output = take(weights["edge_output"].float().reshape(2, EDGE_WIDTH), is_end)
    edges = ((k1 + q1 + k2 * q2 + paid).relu() * output).sum(dim=1)
    return [part.float().cpu() for part in (mentions, pairs, edges)]
