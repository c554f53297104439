import numpy as np

from .turns import Turn

def add_speakers(rows: np.ndarray, turns: list[Turn], length: int, we_form: int) -> None: ...
