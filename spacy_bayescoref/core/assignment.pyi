import numpy as np

from ..model.factors import Factors

SALIENCE_BUCKETS: tuple[str, ...]

class Sampler:
    buckets: np.ndarray
    def __init__(
        self,
        factors: Factors,
        item_of: np.ndarray,
        offsets: np.ndarray,
        neighbours: np.ndarray,
        *,
        concentration: float,
        seed: int,
        window: int = 0,
        most_clusters: int = 0,
        most_keys: int = 64,
        kinds: np.ndarray | None = None,
        log_kind: np.ndarray | None = None,
        start: np.ndarray | None = None,
    ) -> None: ...
    def sweeps(self, count: int) -> np.ndarray: ...
    def log_score(self) -> float: ...
