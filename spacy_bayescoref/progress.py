"""Progress on standard error. Short work shows none."""

import sys
from typing import Any


def progress_bar(*, quiet: bool = False, **options: Any) -> Any:
    """A tqdm bar that waits before it shows, and writes seldom if it goes to a log."""
    from tqdm import tqdm

    delay, interval = (2, 0.2) if sys.stderr.isatty() else (10, 10)
    return tqdm(disable=quiet, delay=delay, mininterval=interval, unit_scale=True, **options)
