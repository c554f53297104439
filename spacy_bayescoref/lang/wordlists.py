"""Reads the files in a language pack's words/ folder."""

import csv
import re
from pathlib import Path


def read_sections(path: Path) -> dict[str, list[str]]:
    """The words under each line `[title]`. A line that starts with # is a comment."""
    text = re.sub(r"(?m)^#.*", "", path.read_text("utf8"))
    _, *parts = re.split(r"(?m)^\[(\w[\w ]*)\]$", text)
    return {title: body.split() for title, body in zip(parts[::2], parts[1::2], strict=True)}


def read_classes(path: Path) -> dict[str, frozenset[str]]:
    return {title: frozenset(words) for title, words in read_sections(path).items()}


def read_rows(path: Path) -> list[dict[str, str]]:
    """The rows of a tab-separated table with a header."""
    return list(csv.DictReader(path.read_text("utf8").splitlines(), delimiter="\t"))
