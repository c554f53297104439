import numpy as np

from ..model.factors import Factors

def first_mentions(antecedents: np.ndarray) -> np.ndarray: ...
def decode(
    candidates: np.ndarray, votes: np.ndarray, factors: Factors, link_bias: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def main_mentions(
    first: np.ndarray, rows: np.ndarray, sampled: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
