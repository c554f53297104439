import numpy as np

from .parse import Parse

def ranker_input(
    parse: Parse, rows: np.ndarray, beliefs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
