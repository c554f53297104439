"""Progress on standard error. Short work shows none."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ..formats import Document
from . import report

_LONG_DOCUMENT = 200_000


def progress_bar(*, quiet: bool = False, **options: Any) -> Any:
    """A tqdm bar that waits before it shows, and writes seldom if it goes to a log."""
    from tqdm import tqdm

    delay, interval = (2, 0.2) if sys.stderr.isatty() else (10, 10)
    return tqdm(disable=quiet, delay=delay, mininterval=interval, unit_scale=True, **options)


def with_progress(documents: Iterable[Document], *, quiet: bool = False) -> Iterator[Document]:
    with progress_bar(quiet=quiet, unit=" characters") as bar:
        for count, document in enumerate(documents, 1):
            if len(document.text) > _LONG_DOCUMENT and not quiet:
                report(f"working on {document.id} ({len(document.text):,} characters)")
            yield document
            bar.set_postfix_str(f"documents: {count:,}", refresh=False)
            bar.update(len(document.text))
