"""The work of a command on a whole collection: resolve each document, join, and render each.

Workers keep nothing between the passes, so any may die and none needs a shared disk. Documents
wait in the saved corpus on this machine's disk, and only their summaries meet.
"""

import argparse
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import srsly

from ..formats import Document
from ..formats.parcels import pack, unpack
from ..parsing import resolve_parsed
from ..progress import progress_bar
from . import report
from .inputs import Inputs
from .jobs import Render, Runner, Task, as_bytes, key_of, open_runner, parsed
from .journal import Journal, SavedJournal, forget_unless, open_database, progress_database
from .outputs import Output

if TYPE_CHECKING:
    from spacy.language import Language

    from ..corpus.entities import CorpusEntity
    from ..corpus.saved import SavedCorpus


def _resolve_and_summarise(reuse: bool, nlp: "Language", parcels: list[bytes]) -> Iterator[tuple]:
    from ..corpus.reading import Reading
    from ..corpus.saved import pack_summary
    from ..formats.docs import storable

    for document, doc in resolve_parsed(nlp, parsed(reuse, nlp, parcels)):
        summary = Reading(doc).summary()
        yield pack(replace(document, doc=storable(document, doc))), pack_summary(summary)


def _annotate_and_render(
    render: Render | None, nlp: "Language", inputs: list[tuple]
) -> Iterator[bytes]:
    import numpy as np

    from ..corpus.hdp import VERDICT
    from ..corpus.resolving import apply_verdicts

    for number, parcel, verdicts in inputs:
        document = unpack(parcel, nlp.vocab)
        assert document.doc is not None
        found = apply_verdicts(document.doc, np.frombuffer(verdicts, VERDICT), nlp)
        piece = as_bytes(render(document, document.doc, number)) if render else b""
        yield srsly.msgpack_dumps([piece, [list(appearance) for appearance in found]])


class Collection:
    """A saved corpus, and the workers that add to it."""

    def __init__(
        self, runner: Runner, database: sqlite3.Connection, name: str, quiet: bool
    ) -> None:
        from ..corpus.saved import SavedCorpus

        self._runner, self._quiet = runner, quiet
        self._saved = SavedCorpus(database, runner.recipe.settings(), name)
        self._journal = SavedJournal(database)

    @property
    def is_empty(self) -> bool:
        return not self._saved

    def add(self, documents: Iterable[Document]) -> None:
        """Resolve the documents that are not here yet, and join their entities with the rest."""
        from ..corpus.hdp import join_entities

        repeats, skipped = Counter[bytes](), 0

        def tasks() -> Iterator[Task]:
            for document in documents:
                # A record that the input holds twice is two documents.
                repeats[content := key_of(document.id, document.text)] += 1
                key = key_of(content, str(repeats[content]))
                yield Task(document.id, key, len(document.text), pack(document))

        step = partial(_resolve_and_summarise, self._runner.recipe.reuses_parse)
        for task, result in self._runner.run(step, tasks(), _Added(self._saved)):
            if not result:
                skipped += 1
                continue
            if self._saved.has_joined_id(task.id) and not self._quiet:
                report(f"{task.id} is in the corpus already, with another text; both are kept")
            self._saved.add(task.key, task.id, task.size, *result)
        if skipped and not self._quiet:
            report(f"an earlier run had finished {skipped:,} of the documents")
        if not self._saved.is_joined():
            self._saved.set_verdicts(join_entities(self._saved, self._runner.workers))

    def render(self, render: Render | None) -> Iterator[tuple[str, bytes]]:
        """Each document's id and piece. One whose verdicts are as before is not done again."""
        from ..corpus.entities import Appearance

        settings = key_of(self._runner.recipe.fingerprint(), repr(render))
        tasks = (
            Task(doc_id, key_of(settings, str(number), verdicts), size, (number, parcel, verdicts))
            for number, doc_id, size, parcel, verdicts in self._saved.documents()
        )
        results = self._runner.run(partial(_annotate_and_render, render), tasks, self._journal)
        keys = []
        for task, result in progress_bar(iterable=results, quiet=self._quiet, unit=" documents"):
            piece, found = srsly.msgpack_loads(result)
            self._saved.note(task.input[0], task.id, (Appearance(*fields) for fields in found))
            keys.append(task.key)
            yield task.id, piece
        self._journal.keep_only(keys)

    def entities(self) -> Iterator["CorpusEntity"]:
        """The entity table, once `render` has run to its end."""
        return self._saved.entities()


class _Added(Journal):
    """Gives an empty result for a document that the corpus has."""

    def __init__(self, saved: "SavedCorpus") -> None:
        self._saved = saved

    def get(self, key: bytes) -> bytes | None:
        return b"" if self._saved.has_document(key) else None


@contextmanager
def open_collection(
    args: argparse.Namespace,
    inputs: Inputs,
    *,
    saved: Path | None = None,
    output: Output | None = None,
    extra_pipes: dict[str, dict] | None = None,
) -> Iterator[Collection]:
    """The inputs, resolved and joined: as part of the corpus in the file `saved`, or else in a
    corpus that lasts until the block ends well."""
    with ExitStack() as stack:
        runner, documents = stack.enter_context(open_runner(args, inputs, extra_pipes))
        if saved is not None:
            database = stack.enter_context(open_database(saved))
        else:
            path = output and output.progress_file
            path = path or Path(stack.enter_context(TemporaryDirectory()), "corpus.db")
            database = stack.enter_context(progress_database(path))
            # What a killed run left is of use only to the same command on the same files.
            forget_unless(database, key_of(runner.recipe.fingerprint(), inputs.fingerprint()))
        if output is not None:
            output.clear_scraps()
        collection = Collection(runner, database, str(saved), args.quiet)
        collection.add(documents)
        yield collection


@contextmanager
def map_collection(
    args: argparse.Namespace,
    inputs: Inputs,
    render: Render,
    *,
    output: Output | None = None,
    extra_pipes: dict[str, dict] | None = None,
) -> Iterator[Iterator[tuple[str, bytes]]]:
    """As `jobs.map_documents`, but `render` sees each Doc after the corpus step."""
    with open_collection(args, inputs, output=output, extra_pipes=extra_pipes) as collection:
        yield collection.render(render)
