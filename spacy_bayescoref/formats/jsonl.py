"""Reads JSON lines: a `text`, and optionally its `chains` or `clusters`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .document import Document, LineError, Offsets


class _NoText(LineError):
    pass


def read_jsonl(
    lines: Iterable[str], name: str, text_field: str = "text", *, gold: bool = True
) -> Iterator[Document | LineError]:
    """A faulty line yields its error. Without `gold`, only the text and the id are read."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = _load(line, number)
            document = _read_record(record, name, number, text_field)
            if gold:
                document.chains = _read_chains(record, len(document.text), number)
                document.kinds = _read_kinds(record)
                document.labels = str(record.get("labels") or "")
                if record.get("coverage") in ("complete", "entities"):
                    document.coverage = record["coverage"]
        except LineError as error:
            # The wrong field or the wrong format would be reported once for every line.
            if is_first and (isinstance(error, _NoText) or not line.lstrip().startswith('{"')):
                raise
            yield error
        else:
            yield document
        is_first = False


def _load(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deeply nested")
        raise LineError(number, f"not JSON ({cause}); write one object a line") from None
    if not isinstance(record, dict):
        raise LineError(number, 'not a JSON object; write one {"text": "..."} a line')
    return record


def _read_record(record: dict[str, Any], name: str, number: int, text_field: str) -> Document:
    fields = {key.casefold(): value for key, value in record.items()} | record
    text = fields.get(text_field, fields.get(text_field.casefold()))
    if text_field.casefold() not in fields:
        raise _NoText(
            number,
            f"no field is named {text_field!r} (there are {list(record)[:10]}); "
            "name the text's field with --text-column",
        )
    if not isinstance(text, str):
        raise LineError(number, f"{text_field!r} is not a string; give the text in quotes")
    doc_id = f"{name}:{number}" if fields.get("id") is None else str(fields["id"])
    try:
        (text + doc_id).encode()
    except UnicodeEncodeError:
        raise LineError(number, "half of a surrogate pair is escaped; mend or remove it") from None
    return Document(doc_id, text, date=str(fields.get("date") or "").strip() or None)


def _read_kinds(record: dict[str, Any]) -> dict[Offsets, str]:
    clusters = () if "chains" in record else record.get("clusters", ())
    return {(m[0], m[1]): str(m[2]) for cluster in clusters for m in cluster if len(m) > 2}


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
