"""The unit that the Chinese pack reads a text in."""

from typing import NamedTuple

from ...model.chinese.columns import Class


class Word(NamedTuple):
    text: str
    code: str
    start: int  # characters
    end: int
    of_class: Class  # of a name, as far as the pipeline knows


def joined(parts: list[Word], text: str, of_class: Class) -> Word:
    start, end = parts[0].start, parts[-1].end
    return Word(text[start:end], "r", start, end, of_class)
