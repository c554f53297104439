"""Reads the GAP corpus: a pronoun and two names in each snippet."""

from collections.abc import Iterator

from .decoding import split_lines
from .document import Document, LineError, Offsets


def read_gap(text: str, name: str) -> Iterator[Document]:
    (_, header), *rows = (
        [(number, line.split("\t")) for number, line in enumerate(split_lines(text), 1) if line]
    ) or [(1, [])]
    for number, cells in rows:
        row = dict(zip(header, cells, strict=False))
        try:
            pronoun = _offsets(row, "Pronoun")
            chains = [[pronoun]]
            for candidate in "AB":
                if {"TRUE": True, "FALSE": False}[row[f"{candidate}-coref"].upper()]:
                    chains[0] = sorted([*chains[0], _offsets(row, candidate)])
                else:
                    chains.append([_offsets(row, candidate)])
        except KeyError as error:
            raise LineError(number, f"{error} is missing or unknown; see GAP's columns") from None
        except ValueError as error:
            raise LineError(number, f"{error}; correct the offset") from None
        yield Document(row.get("ID", f"{name}:{number}"), row["Text"], chains, "pairs", pronoun)


def _offsets(row: dict[str, str], column: str) -> Offsets:
    start = int(row[f"{column}-offset"])
    if start < 0 or not row["Text"].startswith(row[column], start):
        raise ValueError(f"{row[column]!r} is not at {start}")
    return start, start + len(row[column])
