"""Tasks for the tests of workers, in a module that a worker can import."""

import os
from pathlib import Path


def square(task):
    """Dies on a negative number, and dies once on a number whose fuse, a file, is still there."""
    number, folder = task
    fuse = Path(folder, str(number))
    if number < 0 or fuse.exists():
        fuse.unlink(missing_ok=True)
        os._exit(1)
    return number * number
