import numpy as np

from ..model.factors import Factors

def sample_links(
    candidates: np.ndarray,
    psi: np.ndarray,
    factors: Factors,
    *,
    sweeps: int,
    burn_in: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]: ...
