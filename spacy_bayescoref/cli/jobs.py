"""Run a command's work on each document: here, with `--jobs`, or with `--scheduler`."""

import argparse
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import BayescorefError
from ..formats import Document
from ..formats.parcels import pack, unpack
from ..parsing import Result, parse, resolve_parsed, text_batches
from ..workers import WorkerLostError, Workers, open_workers
from . import report
from .inputs import Inputs
from .journal import Journal, SavedJournal, progress_database
from .outputs import Output
from .progress import with_progress
from .recipe import Recipe, load

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# Given a document, its resolved Doc and its place from 1. It is pickled for the workers, and its
# repr tells a restarted run whether the saved results are its own: a frozen dataclass does both.
Render = Callable[[Document, "Doc", int], str | bytes]

# A pipeline is not safe to share, and a Dask worker may have several threads.
_PIPELINE_LOCK = threading.Lock()


def add_job_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-j", "--jobs", type=int, default=1, metavar="N", help="processes to use (default: 1)"
    )
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler"
    )


class Task(NamedTuple):
    """The work on one document."""

    id: str
    key: bytes  # in the journal
    size: int  # in characters
    input: Any


def key_of(*parts: str | bytes) -> bytes:
    digests = (blake2b(p.encode(errors="replace") if isinstance(p, str) else p) for p in parts)
    return blake2b(b"".join(digest.digest() for digest in digests), digest_size=16).digest()


class Fault(NamedTuple):
    message: str


# Takes a pipeline and the inputs of some tasks, and gives a result for each: bytes, for a journal.
Step = Callable[["Language", list[Any]], Iterable[Any]]


def _attempt(recipe: Recipe, step: Step, batch: list[Task]) -> list[Any]:
    """A result for each task, or else its `Fault`."""

    def attempt(tasks: list[Task]) -> list[Any]:
        try:
            return list(step(nlp, [task.input for task in tasks]))
        except Exception as error:  # whatever one document does to a component, the rest go on
            if len(tasks) > 1:
                return [result for task in tasks for result in attempt([task])]
            if isinstance(error, BayescorefError):
                return [Fault(str(error))]
            return [Fault(f"{type(error).__name__}: {error}; correct the document or leave it out")]

    if not batch:
        return []
    with _PIPELINE_LOCK:
        nlp = load(recipe)
        return attempt(batch)


@dataclass
class Runner:
    workers: Workers
    recipe: Recipe
    on_error: Callable[[BayescorefError], None]

    def run(
        self, step: Step, tasks: Iterable[Task], journal: Journal
    ) -> Iterator[tuple[Task, Any]]:
        """The tasks that succeed, in order, each with its result. None is done twice."""
        attempt = partial(_attempt, self.recipe, step)
        waiting: deque[tuple[list[Task], list[bytes | None]]] = deque()

        # Batches are cut before the journal is asked, so that they are the same in every run.
        def unfinished() -> Iterator[list[Task]]:
            for batch in text_batches(tasks, lambda task: task.size):
                saved = [journal.get(task.key) for task in batch]
                waiting.append((batch, saved))
                yield [task for task, result in zip(batch, saved, strict=True) if result is None]

        def singly(batch: list[Task], error: WorkerLostError) -> list[Any]:
            if len(batch) < 2:
                return [Fault(str(error))] * len(batch)
            return [next(self.workers.map(attempt, [[task]], singly))[0] for task in batch]

        for results in self.workers.map(attempt, unfinished(), singly):
            fresh, done, new = iter(results), [], []
            for task, saved in zip(*waiting.popleft(), strict=True):
                result = next(fresh) if saved is None else saved
                if isinstance(result, Fault):
                    self.on_error(BayescorefError(f"{task.id}: {result.message}"))
                    continue
                done.append((task, result))
                new += [(task.key, result)] if saved is None else []
            journal.put(new)
            yield from done


def as_bytes(piece: str | bytes) -> bytes:
    return piece.encode() if isinstance(piece, str) else piece


def parsed(reuse: bool, nlp: "Language", parcels: Iterable[bytes]) -> Iterator[Result]:
    return parse(nlp, (unpack(parcel, nlp.vocab) for parcel in parcels), reuse=reuse)


def _resolve_and_render(
    render: Render, reuse: bool, nlp: "Language", inputs: list[tuple[int, bytes]]
) -> Iterator[bytes]:
    numbers, parcels = zip(*inputs, strict=True)
    for number, result in zip(
        numbers, resolve_parsed(nlp, parsed(reuse, nlp, parcels)), strict=True
    ):
        yield as_bytes(render(*result, number))


@contextmanager
def open_runner(
    args: argparse.Namespace, inputs: Inputs, extra_pipes: dict[str, dict] | None = None
) -> Iterator[tuple[Runner, Iterator[Document]]]:
    """The workers that the options ask for, and the documents. Faults go to `inputs.fail`."""
    with open_workers(args.jobs, args.scheduler) as workers:
        documents = with_progress(inputs.started(), quiet=args.quiet)
        yield Runner(workers, Recipe.of(args, extra_pipes), inputs.fail), documents


@contextmanager
def open_journal(output: Output | None, *, quiet: bool) -> Iterator[Journal]:
    """Until the block ends well, finished work is kept beside the output."""
    if output is None or output.progress_file is None:
        yield Journal()
        return
    with progress_database(output.progress_file) as database:
        output.clear_scraps()
        journal = SavedJournal(database)
        yield journal
    if journal.found and not quiet:
        report(f"an earlier run had finished {journal.found:,} of the documents")


@contextmanager
def map_documents(
    args: argparse.Namespace,
    inputs: Inputs,
    render: Render,
    *,
    output: Output | None = None,
    extra_pipes: dict[str, dict] | None = None,
) -> Iterator[Iterator[tuple[str, bytes]]]:
    """Resolve and render each document, and give (id, piece) in the order of the input.

    `extra_pipes` are components to add last, by factory and config.
    """
    with (
        open_runner(args, inputs, extra_pipes) as (runner, documents),
        open_journal(output, quiet=args.quiet) as journal,
    ):
        settings = key_of(runner.recipe.fingerprint(), repr(render))

        def task(number: int, document: Document) -> Task:
            parcel = pack(document)
            key = key_of(settings, str(number), parcel)
            return Task(document.id, key, len(document.text), (number, parcel))

        step = partial(_resolve_and_render, render, runner.recipe.reuses_parse)
        results = runner.run(step, map(task, count(1), documents), journal)
        yield ((done.id, piece) for done, piece in results)
