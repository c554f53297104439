import numpy as np
from numpy.typing import NDArray

def hash_terms(text: str) -> tuple[NDArray[np.uint32], NDArray[np.int32]]: ...
