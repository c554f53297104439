import numpy as np

from ..model.inference import Clustering
from ..model.table import MentionTable

def table_evidence(rows: np.ndarray, beliefs: np.ndarray) -> np.ndarray: ...
def calibration_features(table: MentionTable, clustering: Clustering) -> np.ndarray: ...
