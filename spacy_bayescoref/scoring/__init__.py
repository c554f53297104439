"""Coreference scores.

`count` compares the plain clusters of one document, and `scores`, `intervals` and
`paired_difference` sum such counts. `Evaluation` and `score_coref` do the same for `Doc`s.
"""

from .bootstrap import intervals, paired_difference
from .evaluation import Evaluation, score_coref
from .metrics import Score, count, scores

__all__ = [
    "Evaluation",
    "Score",
    "count",
    "intervals",
    "paired_difference",
    "score_coref",
    "scores",
]
