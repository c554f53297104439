import numpy as np

from .parse import Parse

def describe(parse: Parse, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...
