"""The last stage of a command: standard output, a file or a folder, and never an input."""

import argparse
import glob
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO

from ..errors import BayescorefError
from ..files import replacing, require_writable
from ..formats.sources import STDIN
from ..formats.writers import WRITERS, Rendering


def add_format_options(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "-f",
        "--format",
        choices=WRITERS,
        metavar="FORMAT",
        help=f"{', '.join(WRITERS)} (default: {default})",
    )
    parser.add_argument(
        "--with-text", action="store_true", help='add "text" and "resolved" to JSONL records'
    )
    parser.add_argument(
        "--kb-url",
        metavar="URL",
        help="where the page's links lead, with {} for the entity's key (default: Wikipedia)",
    )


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
        if self.path is not None and not _is_stream(self.path):
            require_writable(self.path if self.is_folder else self.path.parent)

    def require_file(self, option: str = "--output") -> None:
        if self.is_folder:
            raise BayescorefError(f"{self.path} is a folder; give {option} a file's name")

    def write(self, pieces: Iterable[str | bytes]) -> None:
        """Write one file. An earlier one stays whole until the last piece is written."""
        self.require_file()
        if self.path is None:
            _copy(pieces, sys.stdout.buffer)
        else:
            self._write_file(self.path, pieces)

    @property
    def progress_file(self) -> Path | None:
        """Where an unfinished run keeps what it has done. A stream cannot be taken up again."""
        if self.path is None or self.is_folder:
            return self.path and self.path / ".bayescoref.progress"
        if _is_stream(self.path):
            return None
        path = self.path.resolve()
        return path.with_name(f".{path.name}.progress")

    def clear_scraps(self) -> None:
        """Remove the half-written files of a killed run. Call it with the progress file locked."""
        if self.path is not None and self.progress_file:
            name = "*" if self.is_folder else glob.escape(self.path.resolve().name)
            for scrap in self.progress_file.parent.glob(f".{name}.{'[0-9a-f]' * 8}.part"):
                scrap.unlink(missing_ok=True)

    def write_results(self, results: Iterator[tuple[str, bytes]], rendering: Rendering) -> None:
        """Write documents' pieces as one file, or in a folder as one file for each id."""
        _, join, suffix = WRITERS[rendering.format]
        if self.path is None or not self.is_folder:
            # Nothing is written, not even a header, unless there is a result.
            if (first := next(results, None)) is not None:
                self.write(join((piece for _, piece in chain([first], results)), rendering.options))
            return
        uses: dict[str, int] = {}
        for doc_id, piece in results:
            name = stem = _file_stem(doc_id)
            while name.casefold() in uses:
                uses[stem.casefold()] += 1
                name = f"{stem}-{uses[stem.casefold()]}"
            uses[name.casefold()] = 1
            self._write_file(self.path / f"{name}{suffix}", join([piece], rendering.options))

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


def _is_stream(path: Path) -> bool:
    """A device or a pipe."""
    return path.exists() and not (path.is_file() or path.is_dir())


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
