"""Reads CoNLL-2012, and its variants of two, three and five columns."""

import re
from collections.abc import Iterator

from .brackets import BracketReader
from .decoding import split_lines
from .detokenize import detokenize
from .document import Document, LineError, Table, Word

BEGIN = re.compile(r"#\s*begin document\s*(.*)", re.IGNORECASE)
NAME_AND_PART = re.compile(r"\((.*)\)(?:;\s*(?:part\s+(\d+))?)?")
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_NO_MENTION = {"", "-", "_", "*"}


def read_conll(text: str, name: str) -> Iterator[Document]:
    lines = split_lines(text)
    begins = [index for index, line in enumerate(lines) if BEGIN.match(line)]
    for count, (first, last) in enumerate(zip([0, *begins], [*begins, len(lines)], strict=True)):
        if count or any(line.strip() and not line.startswith("#") for line in lines[first:last]):
            default_id = f"{name}:{count}" if len(begins) > 1 else name
            yield _read_document(lines[first:last], first, default_id)


def split_columns(line: str) -> list[str]:
    # LitBank leaves its last column empty, so a line with tabs is not stripped.
    return [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()


def _read_document(lines: list[str], lines_before: int, default_id: str) -> Document:
    sentences: list[list[str]] = [[]]
    cells: list[tuple[int, str]] = []
    width = 0
    for index, line in enumerate(lines):
        if not line.strip() or BEGIN.match(line) or _END.match(line) or _is_comment(line):
            sentences.append([])
            width = 0
            continue
        columns = split_columns(line)
        width = width or len(columns)
        if len(columns) > width and not any(columns[width:]):
            del columns[width:]
        word = columns[3 if len(columns) >= 5 else len(columns) - 2]
        if len(columns) < 2 or (width >= 5 > len(columns)):
            raise LineError(
                lines_before + index + 1,
                "a column is missing; CoNLL needs the word, and its coreference in the last column",
            )
        sentences[-1].append(word)
        cells.append((index, columns[-1]))
    text, offsets = detokenize(sentences)
    brackets = BracketReader()
    words = []
    for (index, cell), (start, end) in zip(cells, offsets, strict=True):
        words.append(Word(index, start, end))
        if cell not in _NO_MENTION:
            brackets.add(cell, start, end, lines_before + index + 1)
    table = Table("conll", lines, words)
    return Document(_document_id(lines[0]) or default_id, text, brackets.chains(), table=table)


def _is_comment(line: str) -> bool:
    """In the two-column form a line may begin with the word `#`."""
    return line.startswith("#") and "\t" not in line and not re.fullmatch(r"#\S* +[-_(\d]\S*", line)


def _document_id(header: str) -> str:
    begin = BEGIN.match(header)
    title = begin[1].strip() if begin else ""
    if named := NAME_AND_PART.fullmatch(title):
        return f"{named[1]}:{int(named[2])}" if int(named[2] or 0) else named[1]
    return title
