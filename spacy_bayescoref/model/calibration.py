"""From shares of samples to probabilities that hold on annotated text.

The samples know the model's doubt, but not the model's errors: a wrong parse, a mention that is
none. A logistic regression on held-out documents accounts for those. Its features are in
ext/evidence.pyx.
"""

import numpy as np

# A strong prior: the mentions of a chain are right or wrong together, and so say less.
_PRECISION = 100.0


def calibrated(features: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-features @ coefficients))


def fit_calibration(features: np.ndarray, is_right: np.ndarray) -> list[float]:
    """Logistic regression by Newton's method, with a normal prior."""
    coefficients = np.zeros(features.shape[1])
    for _ in range(20):
        probs = calibrated(features, coefficients)
        curvature = (features.T * probs * (1 - probs)) @ features + _PRECISION * np.eye(
            len(coefficients)
        )
        gradient = features.T @ (probs - is_right) + _PRECISION * coefficients
        coefficients -= np.linalg.solve(curvature, gradient)
    return coefficients.round(4).tolist()
