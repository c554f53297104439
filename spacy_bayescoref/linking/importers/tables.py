"""Entities from JSON lines, from a CSV file, and from Python."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from ...formats.spreadsheet import Header, csv_rows, possible_headers
from ..names import fold
from ..records import Record
from ..words import word_set
from .batch import Batch, Task, fault, in_batches, parse_json

MAX_ROWS_ABOVE_HEADER = 50
_COLUMNS = {"alias": "aliases", "names": "aliases", "types": "type", "counts": "count"}
_LISTS = ("aliases", "type", "links")
_SEPARATOR = re.compile(r"[|;；、\n]")
_PRINTED_LIST = re.compile(r"""\[(?:["'].*["'])?\]""")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:([,.'’\s])\d{3})(?:\1\d{3})*(?:[.,]0{1,2})?")


def record_tasks(records: Iterable[tuple[int, Any]], source: str) -> Iterator[Task]:
    for batch in in_batches(records, lambda _: 0):
        yield partial(_check_records, batch, source)


def _check_records(records: list[tuple[int, Any]], source: str) -> Batch:
    batch = Batch()
    for line, record in records:
        batch.add(record, source, line)
    return batch


def jsonl_tasks(lines: Iterable[str], source: str) -> Iterator[Task]:
    for batch in in_batches(enumerate(lines, 1), lambda item: len(item[1])):
        yield partial(_parse_lines, batch, source)


def _parse_lines(lines: list[tuple[int, str]], source: str) -> Batch:
    parsed = [(line, parse_json(text, source, line)) for line, text in lines if text.strip()]
    return _check_records(parsed, source)


def csv_tasks(lines: Iterator[str], source: str) -> Iterator[Task]:
    return record_tasks(_csv_records(lines, source), source)


def _find_header(head: list[str], source: str) -> Header:
    """The first row that has the two required columns."""

    def missing(header: Header) -> list[str]:
        return [f'"{name}"' for name in ("id", "name") if name not in header.cells]

    candidates = (
        found._replace(cells=[_COLUMNS.get(name, name) for name in map(str.lower, found.cells)])
        for found in possible_headers(head, MAX_ROWS_ABOVE_HEADER)
    )
    nearest = min(candidates, key=lambda found: (len(missing(found)), found.line))
    if missing(nearest):
        raise fault(
            source,
            nearest.line,
            f"the header lacks {' and '.join(missing(nearest))}; the columns are id, name and, "
            "optionally, aliases, description, type and count",
        )
    return nearest


def _csv_records(lines: Iterator[str], source: str) -> Iterator[tuple[int, Record]]:
    head = list(islice(lines, MAX_ROWS_ABOVE_HEADER))
    header, delimiter, columns = _find_header(head, source)
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise fault(source, header, f'there are two columns "{column}"; remove one')
    rows = csv_rows(chain(head[header:], lines), delimiter)
    line = header + 1
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells[len(columns) :]):
                raise ValueError(f"more cells than columns; quote text that holds {delimiter!r}")
            record = {c: cell for c, cell in zip(columns, cells, strict=False) if c and cell}
            is_header = [record.get(name, "").lower() for name in ("id", "name")] == ["id", "name"]
            if record and not is_header:
                yield line, _typed(record, delimiter)
            line = header + rows.line_num + 1
    except csv.Error as error:
        raise fault(source, line, f"not valid CSV ({error}); check the quotes") from None
    except ValueError as error:
        if type(error) is not ValueError:
            raise
        raise fault(source, line, str(error)) from None


def _typed(record: Record, delimiter: str) -> Record:
    for column in ("id", "name"):
        if column not in record:
            raise ValueError(f"the {column} is empty; fill it in or remove the row")
    for column in _LISTS:
        if column in record:
            record[column] = _listed(record[column], record["name"])
    if "count" in record:
        record["count"] = _whole_number(record["count"], delimiter)
    return record


def _listed(cell: str, name: str) -> list[str]:
    """Commas part a list only where nothing else does, and where they are not part of a name."""
    if _PRINTED_LIST.fullmatch(cell):
        return [double or single for double, single in re.findall(r'"([^"]*)"|\'([^\']*)\'', cell)]
    if _SEPARATOR.search(cell):
        return _SEPARATOR.split(cell)
    parts = re.split("[,，]", cell)
    is_one_name = len(parts) == 2 and (
        fold(name) in (fold(parts[0]), fold(parts[1] + parts[0]))
        or fold(parts[1]) in word_set("legal_forms") | word_set("titles")
    )
    return [cell] if is_one_name else parts


def _whole_number(text: str, delimiter: str) -> int:
    grouped = _GROUPED_NUMBER.fullmatch(text)
    # Where commas part the cells, a full stop is a decimal point.
    if grouped and (grouped[1], delimiter) != (".", ","):
        return int(re.sub(r"[.,]0{1,2}$|\D", "", text))
    if re.fullmatch(r"\+?\d+(?:[.,]0+)?|\d(?:[.,]\d+)?[eE]\+?\d\d?", text):
        return round(float(text.replace(",", ".")))
    raise ValueError(f"the count {text[:40]!r} is not a whole number; write it as 1234")
