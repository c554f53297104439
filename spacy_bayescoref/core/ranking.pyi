import numpy as np

PAIR_WIDTH: int

def sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray: ...
def spread_rows(d_table: np.ndarray, rows: np.ndarray, d_sums: np.ndarray) -> None: ...
def rectified_product(
    inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, outputs: np.ndarray
) -> None: ...
def conjoin(features: np.ndarray, terms: np.ndarray) -> np.ndarray: ...

class PairLayer:
    def __init__(
        self,
        offsets: np.ndarray,
        antecedents: np.ndarray,
        rows: np.ndarray,
        sides: np.ndarray,
        table: np.ndarray,
        output: np.ndarray,
        direct: np.ndarray | None,
    ) -> None: ...
    def scores(self) -> np.ndarray: ...
    def gradients(self, d_scores: np.ndarray) -> tuple[np.ndarray, ...]: ...

def prune(
    offsets: np.ndarray,
    antecedents: np.ndarray,
    scores: np.ndarray,
    new_scores: np.ndarray,
    keep: int,
    floor: float,
) -> tuple[np.ndarray, np.ndarray]: ...
def choose_edges(
    bounds: np.ndarray,
    offsets: np.ndarray,
    positions: np.ndarray,
    scores: np.ndarray,
    margin: float,
) -> None: ...
