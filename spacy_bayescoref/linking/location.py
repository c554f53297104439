"""How a saved pipeline finds its store again."""

import os
import shutil
from pathlib import Path

from ..errors import BayescorefError
from ..files import replacing
from .store import Store

MAX_COPIED_BYTES = 64_000_000
_COPY = "entities.kb"


def save_location(store: Store, folder: Path | None) -> list[str]:
    """The places to look in later, relative to `folder`. A small store is copied into it."""
    if folder is None:
        return [str(store.path)]
    folder = folder.resolve()
    if store.path.stat().st_size <= MAX_COPIED_BYTES or store.path == folder / _COPY:
        if store.path != folder / _COPY:
            with replacing(folder / _COPY) as scratch:
                shutil.copyfile(store.path, scratch)
        return [_COPY, str(store.path)]
    same_drive = folder.drive == store.path.drive
    relative = [Path(os.path.relpath(store.path, folder)).as_posix()] if same_drive else []
    # Then in the pipeline's folder, and next to it.
    return [*relative, str(store.path), f"../{store.path.name}", f"../../{store.path.name}"]


def find_store(places: list[str], folder: Path | None) -> Store:
    paths = list(dict.fromkeys((Path(folder or "") / place).resolve() for place in places))
    for path in paths:
        if path.is_file():
            return Store(path)
    raise BayescorefError(
        f"the knowledge base is not at {' or '.join(map(str, paths))}; put it there, or load "
        'with config={"components.bayescoref_linker.kb": PATH}'
    )
