"""The ranker as a thinc model: a score for each candidate, and one for "new".

x_i       = [Σ embeddings of i's features, i's vectors]
sides_i   = W₂ · relu(W₁ · x_i)                  A, U, B, V, and the score of "new"
score_ij  = w · relu(A_i + B_j + U_i ⊙ V_j + Σ embeddings of the pair's features)

A linear model beside it scores the places where a mention might start or end. An encoder, if there
is one, adds to that score and to what each relu is given.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from thinc.api import Model, NumpyOps

from ..core.hashing import KeyIndex
from ..core.ranking import PAIR_WIDTH, PairLayer, conjoin, rectified_product, spread_rows, sum_rows
from .table import Encoded, MentionTable, conjunction_terms

CONJUNCTIONS = [
    ["sentences", "sort", "paragraphs"],
    ["mentions", "sort", "matches_between"],
    ["tokens", "syntax"],
    ["match", "sort", "other_sort"],
    ["words", "head_in", "kind"],
    ["modifier", "tail", "match"],
    ["given_name", "alias", "kind"],
    ["agreement", "sort", "other_kind"],
    ["state", "other_state"],
    ["form", "other_form"],
    ["role", "other_role", "same_verb"],
    ["syntax", "sort", "other_kind"],
    ["persona", "turns", "other_kind"],
    ["anchors", "attribution", "other_attribution"],
    ["similarity", "sort", "agreement"],
    ["agreeing_between", "subjects_between", "sort"],
]
PARAMETERS = (
    "embeddings",
    "W1",
    "b1",
    "given",
    "W2",
    "b2",
    "pair_embeddings",
    "output",
    "edge_weights",
)
_SIDES = 4 * PAIR_WIDTH
_BLOCK = 512  # mentions


class Scores(NamedTuple):
    pairs: np.ndarray
    new: np.ndarray
    edges: np.ndarray


class Widths(NamedTuple):
    vectors: int
    embeddings: int
    hidden: int


def build_network(
    parameters: dict[str, np.ndarray],
    keys: np.ndarray,
    edge_keys: np.ndarray,
    conjunctions: list[list[str]],
) -> Model:
    """`keys` are the hashed features that have an embedding, and `edge_keys` an edge weight."""
    terms, pair_rows = conjunction_terms(conjunctions)
    embeddings, hidden_weights = parameters["embeddings"], parameters["W1"]
    shapes = {
        "embeddings": (len(keys), embeddings.shape[1]),
        "b1": (len(hidden_weights),),
        "given": (len(hidden_weights),),
        "W2": (len(hidden_weights), _SIDES + 1),
        "b2": (_SIDES + 1,),
        "pair_embeddings": (pair_rows, PAIR_WIDTH),
        "output": (PAIR_WIDTH,),
        "edge_weights": (len(edge_keys), 1),
    }
    if any(parameters[name].shape != shape for name, shape in shapes.items()):
        raise ValueError("The ranker's parameters do not fit one another.")
    return Model(
        "bayescoref_ranker",
        _forward,
        params={name: parameters[name].astype(np.float32) for name in PARAMETERS},
        attrs={
            "index": KeyIndex(keys),
            "edge_index": KeyIndex(edge_keys),
            "terms": terms,
            "dropout_rate": 0.0,
        },
        ops=NumpyOps(),  # the kernels run on the CPU, wherever the parser does
    )


def initial_parameters(
    key_count: int, edge_key_count: int, widths: Widths
) -> dict[str, np.ndarray]:
    vector_width, embedding_width, hidden_width = widths

    def normal(deviation: float, *shape: int) -> np.ndarray:
        return np.random.normal(0, deviation, shape)

    inputs = embedding_width + vector_width
    return {
        # From zero, so that a feature that training barely meets says nothing.
        "embeddings": np.zeros((key_count, embedding_width)),
        "W1": np.hstack(
            [
                normal(embedding_width**-0.5, hidden_width, embedding_width),
                normal(0.3 * inputs**-0.5, hidden_width, vector_width),
            ]
        ),
        "b1": np.zeros(hidden_width),
        "given": np.zeros(hidden_width),
        "W2": normal(0.7 * hidden_width**-0.5, hidden_width, _SIDES + 1),
        "b2": np.zeros(_SIDES + 1),
        "pair_embeddings": np.zeros((conjunction_terms(CONJUNCTIONS)[1], PAIR_WIDTH)),
        "output": normal(2 * PAIR_WIDTH**-0.5, PAIR_WIDTH),
        "edge_weights": np.zeros((edge_key_count, 1)),
    }


def _forward(
    model: Model, table: MentionTable, is_train: bool
) -> tuple[Scores, Callable[[Scores], Encoded]]:
    W1, W2, b2, pair_embeddings, output = map(
        model.get_param, ("W1", "W2", "b2", "pair_embeddings", "output")
    )
    gemm = model.ops.gemm  # on one thread: NumPy's would keep idle threads spinning
    dropout = model.attrs["dropout_rate"] if is_train else 0.0
    width = model.get_param("embeddings").shape[1]

    sides = np.empty((len(table), len(b2)), np.float32)
    # Training needs all of the layers again. Otherwise, blocks keep a long text in the cache.
    step = max(1, len(table)) if is_train else _BLOCK
    for start in range(0, len(table), step):
        block = slice(start, start + step)
        rows, inputs, hidden = _first_layer(model, table, block, dropout)
        rectified_product(hidden, W2, b2, sides[block])
    pairs = table.pairs
    layer = PairLayer(
        pairs.offsets,
        pairs.antecedents,
        conjoin(pairs.features, model.attrs["terms"]),
        sides,
        pair_embeddings,
        output,
        table.encoded and table.encoded.pairs,
    )

    edges, edge_rows = edge_scores(model, table) if is_train else (np.empty(0), np.empty(0))

    def backprop(d_scores: Scores) -> Encoded:
        d_sides, d_pair_embeddings, d_output, d_pairs = layer.gradients(d_scores.pairs)
        d_sides[:, _SIDES] = d_scores.new
        d_hidden = gemm(d_sides, W2, trans2=True) * (hidden > 0) / (1 - dropout / 2)
        gradients = {
            "pair_embeddings": d_pair_embeddings,
            "output": d_output,
            "W2": gemm(hidden, d_sides, trans1=True),
            "b2": d_sides.sum(axis=0),
            "W1": gemm(d_hidden, inputs, trans1=True),
            "b1": d_hidden.sum(axis=0),
        }
        gradients["given"] = gradients["b1"] * table.are_given
        for name, gradient in gradients.items():
            model.inc_grad(name, gradient)
        d_sums = gemm(d_hidden, W1[:, :width].copy()) / (1 - dropout)
        spread_rows(_gradient(model, "embeddings"), rows, d_sums)
        spread_rows(_gradient(model, "edge_weights"), edge_rows, d_scores.edges[:, None].copy())
        return Encoded(d_hidden.astype(np.float32), d_pairs, d_scores.edges)

    return Scores(layer.scores(), sides[:, _SIDES].copy(), edges), backprop


def _first_layer(
    model: Model, table: MentionTable, block: slice, dropout: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of these mentions' features, x, and W₁ · x."""
    embeddings, W1, b1, given = map(model.get_param, ("embeddings", "W1", "b1", "given"))
    rows, vectors = model.attrs["index"].find(table.features[block]), table.vectors[block]
    if dropout:
        rows[np.random.random(rows.shape) < dropout] = -1
    inputs = np.concatenate([sum_rows(embeddings, rows), vectors], axis=1, dtype=np.float32)
    if dropout:
        inputs[:, : embeddings.shape[1]] /= 1 - dropout
        inputs[:, embeddings.shape[1] :] *= _dropout_mask(vectors.shape, dropout)
    hidden = model.ops.gemm(inputs, W1, trans2=True)
    hidden += b1 + given if table.are_given else b1
    if table.encoded:
        hidden += table.encoded.mentions[block]
    if dropout:
        hidden *= _dropout_mask(hidden.shape, dropout / 2)
    return rows, inputs, hidden


def edge_scores(model: Model, table: MentionTable) -> tuple[np.ndarray, np.ndarray]:
    """The score of each option for an edge, and the rows of its features."""
    rows = model.attrs["edge_index"].find(table.edges.features)
    scores = sum_rows(model.get_param("edge_weights"), rows).ravel()
    return (scores + table.encoded.edges if table.encoded else scores), rows


def _gradient(model: Model, name: str) -> np.ndarray:
    if not model.has_grad(name):
        model.set_grad(name, np.zeros_like(model.get_param(name)))
    return model.get_grad(name)


def _dropout_mask(shape: tuple[int, ...], rate: float) -> np.ndarray:
    kept = np.frombuffer(np.random.bytes(shape[0] * shape[1]), np.uint8).reshape(shape)
    return (kept >= 256 * rate) * np.float32(1 / (1 - rate))
