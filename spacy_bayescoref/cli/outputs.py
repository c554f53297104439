"""The last stage of a command: standard output, a file or a folder, and never an input."""

import os
import re
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..errors import BayescorefError
from ..files import replacing
from ..formats.sources import STDIN
from ..formats.writers import WRITERS, Results, WriteOptions


class Output:
    """Where results go. Make it before the work, so that a bad path fails at once."""

    def __init__(self, target: str | Path | None, inputs: Iterable[Path]) -> None:
        self.path = None if target is None or str(target) == "-" else Path(target)
        self.is_folder = self.path is not None and (
            self.path.is_dir() or str(target).endswith(("/", os.sep))
        )
        self._inputs = {_identity(sys.stdin if str(p) == STDIN else p): p for p in inputs}
        self._inputs.pop(None, None)
        self._check(self.path or sys.stdout)
        if self.path is not None:
            folder = self.path.absolute() if self.is_folder else self.path.absolute().parent
            existing = next(p for p in (folder, *folder.parents) if p.exists())
            is_device = self.path.exists() and not (self.path.is_file() or self.path.is_dir())
            if not (is_device or (existing.is_dir() and os.access(existing, os.W_OK))):
                raise BayescorefError(f"cannot write in {existing}; choose another --output")

    def write(self, pieces: Iterable[str | bytes]) -> None:
        """Write one file. An earlier one stays whole until the last piece is written."""
        if self.is_folder:
            raise BayescorefError(f"{self.path} is a folder; give --output a file's name")
        if self.path is None:
            _copy(pieces, sys.stdout.buffer)
        else:
            self._write_file(self.path, pieces)

    def write_results(self, results: Results, format_name: str, options: WriteOptions) -> None:
        """Write one file, or in a folder one for each document."""
        write, suffix = WRITERS[format_name]
        if self.path is None or not self.is_folder:
            self.write(write(results, options))
            return
        uses: dict[str, int] = {}
        for document, doc in results:
            name = stem = _file_stem(document.id)
            while name.casefold() in uses:
                uses[stem.casefold()] += 1
                name = f"{stem}-{uses[stem.casefold()]}"
            uses[name.casefold()] = 1
            self._write_file(self.path / f"{name}{suffix}", write([(document, doc)], options))

    def _write_file(self, path: Path, pieces: Iterable[str | bytes]) -> None:
        self._check(path)
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            with path.open("wb") as file:
                _copy(pieces, file)
        else:
            with replacing(path) as scratch, scratch.open("wb") as file:
                if path.exists():
                    scratch.chmod(stat.S_IMODE(path.stat().st_mode))
                _copy(pieces, file)

    def _check(self, target: Path | IO) -> None:
        if source := self._inputs.get(_identity(target)):
            name = target if str(source) == STDIN else source
            raise BayescorefError(f"{name} is both input and output; choose another --output")


def _identity(file: Path | IO) -> tuple[int, int] | None:
    """What is equal for one regular file under any name or link."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _file_stem(doc_id: str) -> str:
    name = re.split(r"[/\\]", doc_id)[-1]
    name = re.sub(r"\.[A-Za-z]\w*(\.gz)?(?=$|:)", "", name)
    return re.sub(r"[^\w.-]+", "_", name).strip("._")[:60] or "document"


def _copy(pieces: Iterable[str | bytes], file: IO[bytes]) -> None:
    for piece in pieces:
        file.write(piece.encode() if isinstance(piece, str) else piece)
        file.flush()
