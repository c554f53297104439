"""Bytes to text."""

import re

from ..errors import BayescorefError

LINE_END = re.compile(r"\r\n|\r|\n")
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_BINARY = re.compile(r"\A%PDF-|\A\{\\rtf|[\x00-\x06]")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, without a byte-order mark, and with its line ends as they are."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise BayescorefError(f"{error}; check --encoding") from None
    else:
        match = from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
        ).best()
        text = "\0" if match is None else str(match)
    if _BINARY.search(text):
        raise BayescorefError(
            "a binary file, or text in an unknown encoding; "
            "save it as plain text in UTF-8, or give --encoding"
        )
    return text.removeprefix("\ufeff")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators inside their line."""
    return LINE_END.split(text)
