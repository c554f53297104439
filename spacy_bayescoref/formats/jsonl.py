"""Reads JSON lines: a `text`, and optionally its `chains` or `clusters`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .document import COVERAGES, Document, LineError, Offsets


def read_jsonl(lines: Iterable[str], name: str, text_field: str = "text") -> Iterator[Document]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deeply nested")
            raise LineError(number, f"not JSON ({cause}); write one object a line") from None
        if not isinstance(record, dict):
            raise LineError(number, f'not an object; write {{"{text_field}": "..."}}')
        yield _read_record(record, name, number, text_field)


def _read_record(record: dict[str, Any], name: str, number: int, text_field: str) -> Document:
    text = next((v for k, v in record.items() if k.lower() == text_field.lower()), None)
    text = record.get(text_field, text)
    if not isinstance(text, str):
        raise LineError(
            number,
            f"no string in the field {text_field!r} (the fields are {', '.join(record)}); "
            "name the text's field with --text-column",
        )
    doc_id = f"{name}:{number}" if record.get("id") is None else str(record["id"])
    try:
        (text + doc_id).encode()
    except UnicodeEncodeError:
        raise LineError(number, "half of a surrogate pair is escaped; mend or remove it") from None
    coverage = record.get("coverage")
    return Document(
        doc_id,
        text,
        _read_chains(record, len(text), number),
        coverage if coverage in COVERAGES else "complete",
    )


def _read_chains(record: dict[str, Any], length: int, number: int) -> list[list[Offsets]] | None:
    try:
        if "chains" in record:
            chains = [[(m["start"], m["end"]) for m in c["mentions"]] for c in record["chains"]]
        elif "clusters" in record:
            chains = [[(m[0], m[1]) for m in cluster] for cluster in record["clusters"]]
        else:
            return None
    except (LookupError, TypeError):
        raise LineError(
            number,
            'write "chains": [{"mentions": [{"start": 0, "end": 4}, ...]}, ...] '
            'or "clusters": [[[0, 4], ...], ...]',
        ) from None
    for start, end in (mention for chain in chains for mention in chain):
        if not (type(start) is type(end) is int and 0 <= start < end <= length):
            raise LineError(
                number,
                f"the mention ({start!r}, {end!r}) is not in the text of {length} characters; "
                "offsets count characters, the end excluded",
            )
    return [sorted(chain) for chain in chains if chain]
