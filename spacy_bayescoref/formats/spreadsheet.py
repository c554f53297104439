"""CSV and TSV as spreadsheets save them, and one document a row of those."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..errors import BayescorefError
from .document import Document, LineError

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_ROWS_BEFORE_HEADER = 20


class Header(NamedTuple):
    line: int  # its last, from 1
    delimiter: str
    cells: list[str]


def csv_rows(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> Any:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def possible_headers(opening: Sequence[str], most_rows: int) -> Iterator[Header]:
    """Each of the first rows, as each delimiter would part it. A title may stand above a header."""
    for delimiter in _DELIMITERS:
        rows = csv_rows(opening, delimiter, strict=False)
        for row in islice(rows, most_rows):
            yield Header(rows.line_num, delimiter, [cell.strip() for cell in row])


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the user's text as a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def read_csv(text: str, name: str, text_column: str = "text") -> Iterator[Document | LineError]:
    header_line, delimiter, header = _find_header(text, text_column)
    text_index = header.index(text_column.strip().casefold())
    rows = csv_rows(io.StringIO(text, newline=""), delimiter)
    line = 1
    try:
        for row in rows:
            if rows.line_num <= header_line or not "".join(row).strip():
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


def _find_header(text: str, text_column: str) -> Header:
    """The header is the widest of the first rows that name the text column."""
    opening = io.StringIO(text[:100_000], newline="").readlines()
    candidates = (
        found._replace(cells=[cell.casefold() for cell in found.cells])
        for found in possible_headers(opening, _ROWS_BEFORE_HEADER)
    )
    headers = [found for found in candidates if text_column.strip().casefold() in found.cells]
    if not headers:
        first = text.strip()[:100].splitlines() or [""]
        raise BayescorefError(
            f"no column is named {text_column!r} (the file begins {first[0]!r}); "
            "name the text's column with --text-column"
        )
    header = max(headers, key=lambda found: len(found.cells))
    if header.cells.count(text_column.strip().casefold()) > 1:
        raise BayescorefError(f"two columns are named {text_column!r}; rename one")
    return header if len(header.cells) > 1 else header._replace(delimiter=_NO_DELIMITER)
