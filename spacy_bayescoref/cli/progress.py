"""Progress through a stream of documents."""

from collections.abc import Iterable, Iterator

from ..formats import Document
from ..progress import progress_bar
from . import report

_LONG_DOCUMENT = 200_000


def with_progress(documents: Iterable[Document], *, quiet: bool = False) -> Iterator[Document]:
    with progress_bar(quiet=quiet, unit=" characters") as bar:
        for count, document in enumerate(documents, 1):
            if len(document.text) > _LONG_DOCUMENT and not quiet:
                report(f"working on {document.id} ({len(document.text):,} characters)")
            yield document
            bar.set_postfix_str(f"documents: {count:,}", refresh=False)
            bar.update(len(document.text))
