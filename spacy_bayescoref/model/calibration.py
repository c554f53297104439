"""From shares of samples to probabilities that hold on annotated text.

The samples know the model's doubt, but not the model's errors: a wrong parse, a mention that is
none. A logistic regression on held-out documents accounts for those. Its features are in
ext/evidence.pyx.
"""

import numpy as np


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
