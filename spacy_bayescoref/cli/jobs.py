"""Run a command's work on each document: here, with `--jobs`, or with `--scheduler`."""

import argparse
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

from ..errors import BayescorefError
from ..formats import Document
from ..formats.parcels import pack, unpack
from ..workers import WorkerLostError, Workers, open_workers
from . import report
from .annotate import batches, parse, resolve_parsed
from .inputs import Inputs
from .journal import Journal, SavedJournal, progress_database
from .outputs import Output
from .pipelines import load_resolver
from .progress import with_progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# Given a document, its resolved Doc and its place from 1. It is pickled for the workers, and its
# repr tells a restarted run whether the saved results are its own: a frozen dataclass does both.
Render = Callable[[Document, "Doc", int], str | bytes]

_OPTIONS = ("lang", "pipeline", "model", "scheme", "seed", "kb", "reparse")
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


@dataclass(frozen=True)
class Recipe:
    """How to load a command's pipeline. Each worker does so once in a run."""

    options: dict[str, Any] = field(compare=False)
    extra_pipes: dict[str, dict] = field(compare=False)
    run: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, args: argparse.Namespace, extra_pipes: dict[str, dict] | None = None) -> "Recipe":
        """Paths become absolute, as a worker has its own working directory."""
        from spacy.util import is_package

        from ..model.families import shipped_models

        options = {name: getattr(args, name, None) for name in _OPTIONS}
        for option, is_name in (
            ("pipeline", is_package),
            ("model", lambda name: name in shipped_models(args.lang or "en")),
            ("kb", lambda _: False),
        ):
            value = options[option]
            if value and Path(value).exists() and not is_name(value):
                options[option] = str(Path(value).resolve())
        return cls(options, extra_pipes or {})

    def fingerprint(self) -> str:
        """What changes if the results might."""
        values = [
            *self.options.values(),
            *(v for c in self.extra_pipes.values() for v in c.values()),
        ]
        paths = [Path(v) for v in values if isinstance(v, str | Path) and Path(v).is_absolute()]
        files = [
            file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()
        ]
        times = [file.stat().st_mtime_ns for file in files]
        return repr((version("spacy-bayescoref"), self.options, self.extra_pipes, times))


@lru_cache(maxsize=2)
def _load(recipe: Recipe) -> "Language":
    nlp = load_resolver(argparse.Namespace(**recipe.options))
    for factory, config in recipe.extra_pipes.items():
        if factory in nlp.pipe_names:
            nlp.remove_pipe(factory)
        nlp.add_pipe(factory, config=config)
    return nlp


class Task(NamedTuple):
    """The work on one document."""

    id: str
    key: bytes  # in the journal
    size: int  # in characters
    input: Any


def key_of(*parts: str | bytes) -> bytes:
    digests = (blake2b(p.encode(errors="replace") if isinstance(p, str) else p) for p in parts)
    return blake2b(b"".join(digest.digest() for digest in digests), digest_size=16).digest()


# Takes a pipeline and the inputs of some tasks, and gives a result for each.
Step = Callable[["Language", list[Any]], Iterable[bytes]]


def _attempt(recipe: Recipe, step: Step, batch: list[Task]) -> list[bytes | str]:
    """A result for each task, or else the message of its fault."""

    def attempt(tasks: list[Task]) -> list[bytes | str]:
        try:
            return list(step(nlp, [task.input for task in tasks]))
        except Exception as error:  # whatever one document does to a component, the rest go on
            if len(tasks) > 1:
                return [result for task in tasks for result in attempt([task])]
            if isinstance(error, BayescorefError):
                return [str(error)]
            return [f"{type(error).__name__}: {error}; correct the document or leave it out"]

    if not batch:
        return []
    with _PIPELINE_LOCK:
        nlp = _load(recipe)
        return attempt(batch)


@dataclass
class Runner:
    workers: Workers
    recipe: Recipe
    on_error: Callable[[BayescorefError], None]
    skipped: int = 0

    def run(
        self, step: Step, tasks: Iterable[Task], journal: Journal
    ) -> Iterator[tuple[Task, bytes]]:
        """The tasks that succeed, in order, each with its result. None is done twice."""
        attempt = partial(_attempt, self.recipe, step)
        waiting: deque[tuple[list[Task], list[bytes | None]]] = deque()

        # Batches are cut before the journal is asked, so that they are the same in every run.
        def unfinished() -> Iterator[list[Task]]:
            for batch in batches(tasks, lambda task: task.size):
                saved = [journal.get(task.key) for task in batch]
                waiting.append((batch, saved))
                yield [task for task, result in zip(batch, saved, strict=True) if result is None]

        def singly(batch: list[Task], error: WorkerLostError) -> list[bytes | str]:
            if len(batch) < 2:
                return [str(error)] * len(batch)
            return [next(self.workers.map(attempt, [[task]], singly))[0] for task in batch]

        for results in self.workers.map(attempt, unfinished(), singly):
            fresh, done, new = iter(results), [], []
            for task, saved in zip(*waiting.popleft(), strict=True):
                result = next(fresh) if saved is None else saved
                if isinstance(result, str):
                    named = result if result.startswith(task.id) else f"{task.id}: {result}"
                    self.on_error(BayescorefError(named))
                    continue
                done.append((task, result))
                new += [(task.key, result)] if saved is None else []
            journal.put(new)
            self.skipped += len(done) - len(new)
            yield from done


def as_bytes(piece: str | bytes) -> bytes:
    return piece.encode() if isinstance(piece, str) else piece


def resolve_and_render(
    render: Render, reuse: bool, nlp: "Language", inputs: list[tuple[int, bytes]]
) -> Iterator[bytes]:
    documents = (unpack(parcel, nlp.vocab) for _, parcel in inputs)
    results = resolve_parsed(nlp, parse(nlp, documents, reuse=reuse))
    for (number, _), (document, doc) in zip(inputs, results, strict=True):
        yield as_bytes(render(document, doc, number))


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

    Faults go to `inputs.fail`. Until the block ends well, finished pieces are kept beside `output`.
    `extra_pipes` are components to add last, by factory and config.
    """
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(args.jobs, args.scheduler))
        documents = with_progress(inputs.started(), quiet=args.quiet)
        runner = Runner(workers, Recipe.of(args, extra_pipes), inputs.fail)
        journal = Journal()
        if output and output.progress_file:
            journal = SavedJournal(stack.enter_context(progress_database(output.progress_file)))
            output.clear_scraps()
        settings = key_of(runner.recipe.fingerprint(), repr(render))

        def tasks() -> Iterator[Task]:
            for number, document in enumerate(documents, 1):
                parcel = pack(document)
                key = key_of(settings, str(number), parcel)
                yield Task(document.id, key, len(document.text), (number, parcel))

        step = partial(resolve_and_render, render, not runner.recipe.options["reparse"])
        yield ((task.id, piece) for task, piece in runner.run(step, tasks(), journal))
        if runner.skipped and not args.quiet:
            report(f"an earlier run had finished {runner.skipped:,} of the documents")
