"""Groups of items whose sizes vary."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: Callable[[Item], int], full: int) -> Iterator[list[Item]]:
    """In order. A batch ends with the item that brings its size to `full`."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += max(1, size(item))  # empty items must fill it too
        if total >= full:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
