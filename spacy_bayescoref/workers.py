"""Map a function over a stream: in this process, in local processes, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import BayescorefError

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_JOBS = 1024
CONNECTION_SECONDS = 5
# Enough that one slow task does not leave the other workers idle, while memory stays bounded.
_TASKS_A_WORKER = 8

logger = logging.getLogger("spacy_bayescoref")


class WorkerLostError(BayescorefError):
    """One task has taken several workers with it."""

    def __init__(self) -> None:
        super().__init__("every worker that tried it died; give the workers more memory")


class SchedulerLostError(BayescorefError):
    """The run was sound, and can be taken up again."""


class Workers:
    """Runs tasks in this process. `open_workers` gives the other kinds."""

    count = 1

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        on_lost: Callable[[Item, WorkerLostError], Result] | None = None,
    ) -> Iterator[Result]:
        """Results in the order of `items`, which is read only a little ahead.

        The work of a killed worker is done again. `on_lost` gives the result of an item that
        kills every worker that tries it.
        """
        return map(function, items)

    def close(self) -> None:
        pass

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_workers(jobs: int = 1, scheduler: str | None = None) -> Workers:
    """`jobs` local processes, or the Dask cluster whose scheduler has this address."""
    if not 1 <= jobs <= MOST_JOBS:
        raise BayescorefError(f"--jobs is {jobs}; give a number from 1 to {MOST_JOBS}")
    if scheduler is None:
        return Workers() if jobs == 1 else _Processes(jobs)
    if jobs > 1:
        raise BayescorefError("--jobs is for this machine and --scheduler for a cluster; give one")
    return _Cluster(scheduler)


class _Remote(Workers):
    def _submit(self, function: Callable, item: Any) -> Any:
        raise NotImplementedError

    def _result(self, future: Any, function: Callable, item: Any) -> Any:
        raise NotImplementedError

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        on_lost: Callable[[Item, WorkerLostError], Result] | None = None,
    ) -> Iterator[Result]:
        running: deque[tuple[Any, Item]] = deque()

        def oldest() -> Result:
            future, item = running.popleft()
            try:
                return self._result(future, function, item)
            except WorkerLostError as error:
                if on_lost is None:
                    raise
                return on_lost(item, error)

        for item in items:
            running.append((self._submit(function, item), item))
            while running and (
                len(running) >= _TASKS_A_WORKER * self.count or running[0][0].done()
            ):
                yield oldest()
        while running:
            yield oldest()


def _start_worker() -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _new_pool(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, initializer=_start_worker)


class _Processes(_Remote):
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = _new_pool(count)

    def _submit(self, function: Callable, item: Any) -> Future:
        try:
            return self._pool.submit(function, item)
        except BrokenExecutor:
            self._pool.shutdown()
            self._pool = _new_pool(self.count)
            return self._pool.submit(function, item)

    def _result(self, future: Future, function: Callable, item: Any) -> Any:
        # One death fails every task of the pool, so only a task that fails alone is to blame.
        with suppress(BrokenExecutor):
            return future.result()
        with suppress(BrokenExecutor):
            return self._submit(function, item).result()
        with _new_pool(1) as alone, suppress(BrokenExecutor):
            return alone.submit(function, item).result()
        raise WorkerLostError()

    def close(self) -> None:
        # Nobody wants what is still running, and a book may take minutes.
        for process in list((self._pool._processes or {}).values()):
            process.terminate()
        self._pool.shutdown(cancel_futures=True)


class _Cluster(_Remote):
    """Dask itself gives a dead worker's tasks to another."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise BayescorefError(
                "--scheduler needs Dask; run: pip install 'spacy-bayescoref[dask]'"
            ) from None
        self._address = address
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise BayescorefError(
                f"no Dask scheduler answers at {address} ({error}); start one with "
                "'dask scheduler', and give the address that it prints"
            ) from None
        self._counted = time.monotonic()
        self.count = self._threads()
        if not self.count:
            logger.warning("%s has no worker yet; waiting for 'dask worker %s'", address, address)
        self.count = max(1, self.count)

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise SchedulerLostError(
                f"lost the Dask scheduler at {self._address}; start it, and run the command again"
            ) from None

    def _submit(self, function: Callable, item: Any) -> Any:
        with self._connected():
            if time.monotonic() > self._counted + CONNECTION_SECONDS:
                self._counted, self.count = time.monotonic(), max(1, self._threads())
            # As one callable, since Dask would search the arguments for tasks of its own.
            return self._client.submit(_Call(function, item), pure=False)

    def _result(self, future: Any, function: Callable, item: Any) -> Any:
        from distributed import KilledWorker

        try:
            with self._connected():
                # Dask also gives up on a task that only waited on the workers that died.
                with suppress(KilledWorker):
                    return future.result()
                return self._submit(function, item).result()
        except KilledWorker:
            raise WorkerLostError() from None
        except ImportError as error:
            raise BayescorefError(
                f"a Dask worker failed ({error}); install this release of spacy-bayescoref on each"
            ) from None

    def close(self) -> None:
        self._client.close()


@dataclass(repr=False, eq=False)
class _Call:
    function: Callable
    item: Any

    def __call__(self) -> Any:
        return self.function(self.item)
