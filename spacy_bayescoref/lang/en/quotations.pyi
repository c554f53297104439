import numpy as np

from .parse import Parse

QUOTATION: np.dtype

def find_quotations(parse: Parse) -> np.ndarray: ...
def anchor_mentions(
    parse: Parse, quotations: np.ndarray, rows: np.ndarray, beliefs: np.ndarray
) -> None: ...
