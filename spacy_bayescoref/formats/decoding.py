"""Bytes to text."""

import re

from ..errors import BayescorefError


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise BayescorefError("not text; save it as UTF-8") from None


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators inside their line."""
    return re.split(r"\r\n|\r|\n", text)
