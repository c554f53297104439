"""The file that fitted parameters are kept in: a NumPy archive with a JSON header."""

import json
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ..errors import BayescorefError
from ..files import replacing

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights"


@dataclass
class Archive:
    header: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        header = json.dumps({**self.header, "format_version": FORMAT_VERSION}).encode()
        members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **self.arrays}
        buffer = BytesIO()
        np.savez_compressed(buffer, **members)
        return buffer.getvalue()

    def write(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the given bytes") -> "Archive":
        try:
            # The zip format's checksums catch a changed byte.
            with np.load(BytesIO(data), allow_pickle=False) as members:
                arrays = dict(members)
            header = json.loads(arrays.pop("header").tobytes())
            is_later = header.pop("format_version") > FORMAT_VERSION
        except (
            BadZipFile, zlib.error, ValueError, LookupError, TypeError, EOFError, OSError,
            RuntimeError,
        ) as error:  # fmt: skip
            raise damaged(source) from error
        if is_later:
            raise BayescorefError(
                f"The weights in {source} come from a later release. Upgrade spacy-bayescoref."
            )
        return cls(header, arrays)

    @classmethod
    def read(cls, path: Path) -> "Archive":
        try:
            return cls.from_bytes(path.read_bytes(), path)
        except FileNotFoundError as error:
            raise damaged(path) from error


def damaged(source: object) -> BayescorefError:
    return BayescorefError(
        f"The weights in {source} are damaged or missing. Restore them from a copy, train them "
        "again or, if they came with the package, reinstall spacy-bayescoref."
    )
