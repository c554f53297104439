import numpy as np

from .parse import Parse

def edge_options(parse: Parse, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
