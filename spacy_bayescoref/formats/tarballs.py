"""Reads the tar archives that corpora come in."""

import tarfile
from pathlib import Path, PurePosixPath


def read_tarball(path: Path, ending: str | tuple[str, ...] = "") -> dict[str, bytes]:
    """The files whose names end so, in the archive's order, by name without their folders."""
    with tarfile.open(path) as tar:
        return {
            PurePosixPath(member.name).name: file.read()
            for member in tar
            if member.name.endswith(ending) and (file := tar.extractfile(member))
        }
