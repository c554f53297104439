"""Run a stream of tasks on several cores, in order and with bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

from ..workers import start_worker

Result = TypeVar("Result")

# A small build ends before a pool would have started.
_TASKS_BEFORE_POOL = 2


def run_tasks(tasks: Iterable[Callable[[], Result]], jobs: int) -> Iterator[Result]:
    tasks = iter(tasks)
    for task in islice(tasks, _TASKS_BEFORE_POOL if jobs > 1 else None):
        yield task()
    pool = None
    running: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pool = pool or ProcessPoolExecutor(jobs, initializer=start_worker)
            running.append(pool.submit(task))
            if len(running) > 2 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
