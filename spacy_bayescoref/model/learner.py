"""What `fit` asks of a model. A family that learns from raw text has `learner(start)`."""

from collections.abc import Sequence
from typing import Any, Protocol

from .archive import Archive
from .em import Report
from .table import MentionTable


class Learner(Protocol):
    """Fitting is a map from documents to statistics, then one step over all of those."""

    least_mentions: int  # fewer are too little text

    def statistics(self, table: MentionTable) -> Any:
        """What the model needs of one document: small, and fit to be pickled."""

    def fit(self, statistics: Sequence[Any], report: Report) -> Archive:
        """The model. `report` is given each iteration's number and log-likelihood a mention."""
