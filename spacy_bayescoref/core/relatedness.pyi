import numpy as np

def context_fit(
    text: np.ndarray,
    idf: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    mentions: np.ndarray,
    entities: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    reaches: tuple[int, int, int],
) -> np.ndarray: ...
def coherence(
    names: np.ndarray,
    entities: np.ndarray,
    probs: np.ndarray,
    rows: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray: ...
