"""Run a stream of tasks on several cores, in order and with bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

Result = TypeVar("Result")

# A small build ends before a pool would have started.
_TASKS_BEFORE_POOL = 2


def _start_worker() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def run_tasks(tasks: Iterable[Callable[[], Result]], jobs: int) -> Iterator[Result]:
    tasks = iter(tasks)
    for task in islice(tasks, _TASKS_BEFORE_POOL if jobs > 1 else None):
        yield task()
    pool = None
    running: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pool = pool or ProcessPoolExecutor(jobs, initializer=_start_worker)
            running.append(pool.submit(task))
            if len(running) > 2 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
