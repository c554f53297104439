"""From shares of samples to probabilities that hold on annotated text.

The samples know the model's doubt, but not the model's errors: a wrong parse, a mention that is
none. A logistic regression on held-out documents accounts for those.
"""

import numpy as np

from ..core.layout import Kind
from .inference import Clustering
from .table import MentionTable

_KINDS = np.eye(3, dtype=np.float32)
FEATURE_COUNT = 17


def _logit(shares: np.ndarray) -> np.ndarray:
    return np.log((shares + 0.01) / (1.01 - np.minimum(shares, 1)))


def calibration_features(table: MentionTable, clustering: Clustering) -> np.ndarray:
    rows, main = table.rows, clustering.main
    kinds, heads, sentences = rows["kind"], rows["head_key"], rows["sentence"]
    features = np.empty((len(rows), FEATURE_COUNT), np.float32)
    features[:, :3] = _KINDS[kinds]
    features[:, 3:6] = features[:, :3] * _logit(clustering.probs)[:, None]
    features[:, 6:9] = _KINDS[kinds[main]]
    features[:, 9] = _logit(clustering.support)
    features[:, 10] = heads == heads[main]
    features[:, 11] = np.log1p(np.abs(sentences - sentences[main]))
    features[:, 12] = np.log(np.bincount(main)[main])
    features[:, 13] = rows["person"] < 3
    features[:, 14] = np.log(min(max(len(rows), 1), 200))  # short texts leave less to confuse
    features[:, 15] = rows["indefinite"]
    features[:, 16] = (kinds == int(Kind.PRONOUN)) * table.beliefs[:, :2].sum(axis=1)  # he, she, I
    return features


def calibrated(features: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-features @ coefficients))


def fit_calibration(features: np.ndarray, is_right: np.ndarray) -> list[float]:
    """Logistic regression by Newton's method, with a unit normal prior."""
    coefficients = np.zeros(features.shape[1])
    for _ in range(20):
        probs = calibrated(features, coefficients)
        curvature = (features.T * probs * (1 - probs)) @ features + np.eye(len(coefficients))
        coefficients -= np.linalg.solve(curvature, features.T @ (probs - is_right) + coefficients)
    return coefficients.round(4).tolist()
