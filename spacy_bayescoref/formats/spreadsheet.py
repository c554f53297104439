"""CSV and TSV: one document a row, in a named column."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..errors import BayescorefError
from .document import Document, LineError

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_ROWS_BEFORE_HEADER = 20


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the user's text as a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def read_csv(text: str, name: str, text_column: str = "text") -> Iterator[Document | LineError]:
    csv.field_size_limit(2**31 - 1)
    delimiter, header_row, header = _find_header(text, text_column)
    text_index = header.index(text_column.strip().casefold())
    rows = _reader(text, delimiter, strict=True)
    line = 1
    try:
        for index, row in enumerate(rows):
            if index <= header_row or not "".join(row).strip():
                pass
            elif len(row) <= text_index or "".join(row[len(header) :]).strip():
                yield LineError(
                    line,
                    f"{len(row)} cells under a header of {len(header)}; "
                    f"put a text that holds {delimiter!r} or a line end in double quotes",
                )
            else:
                cells = dict(zip(header, map(str.strip, row), strict=False))
                doc_id = cells.get("id") or f"{name}:{line}"
                yield Document(doc_id, row[text_index], date=cells.get("date") or None)
            line = rows.line_num + 1
    except csv.Error as error:
        raise LineError(
            line, f'{error}; close the quoted cell, and write a quote inside it as ""'
        ) from None


def _reader(text: str, delimiter: str, strict: bool = False) -> Any:
    file = io.StringIO(text, newline="")
    return csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_header(text: str, text_column: str) -> tuple[str, int, list[str]]:
    """The header is the widest of the first rows that name the text column."""
    candidates = [
        (delimiter, index, [cell.strip().casefold() for cell in row])
        for delimiter in _DELIMITERS
        for index, row in enumerate(islice(_reader(text[:100_000], delimiter), _ROWS_BEFORE_HEADER))
    ]
    headers = [found for found in candidates if text_column.strip().casefold() in found[2]]
    if not headers:
        first = text.strip()[:100].splitlines() or [""]
        raise BayescorefError(
            f"no column is named {text_column!r} (the file begins {first[0]!r}); "
            "name the text's column with --text-column"
        )
    delimiter, index, header = max(headers, key=lambda found: len(found[2]))
    if header.count(text_column.strip().casefold()) > 1:
        raise BayescorefError(f"two columns are named {text_column!r}; rename one")
    return delimiter if len(header) > 1 else _NO_DELIMITER, index, header
