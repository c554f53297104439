"""What every importer hands to the builder."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...batching import Item, batches
from ...errors import BayescorefError
from ..records import checked_record

BATCH_ITEMS = 2000
BATCH_CHARACTERS = 1_000_000
MAX_LINE = 64_000_000

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass
class Batch:
    """Parsed input: entities as (id, line, JSON), and what a wiki says of other pages."""

    # An id may occur once in each format: a Wikidata item adds to the article of its title.
    format: str = "records"
    entities: list[tuple[str, int, str]] = field(default_factory=list)
    anchors: list[tuple[str, str, int]] = field(default_factory=list)
    redirects: list[tuple[str, str]] = field(default_factory=list)

    def add(self, raw: Any, source: str, line: int) -> None:
        if isinstance(raw, dict) and str(raw.get("named")).lower() == "false":
            return  # In the table of `bayescoref corpus`, a chain such as "the company".
        try:
            record = checked_record(raw)
            text = to_json(record)
            text.encode()
        except (ValueError, TypeError) as error:
            raise fault(source, line, str(error)) from None
        self.entities.append((record["id"], line, text))


# Reading is serial and cheap. It yields the costly parsing as tasks for other processes.
Task = Callable[[], Batch]


def fault(source: str, line: int, message: str) -> BayescorefError:
    return BayescorefError(f"{source}, line {line}: {message}")


def in_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    least = BATCH_CHARACTERS // BATCH_ITEMS
    return batches(items, lambda item: max(least, size(item)), BATCH_CHARACTERS)


def parse_json(text: str, source: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "nested too deeply or too long")
        raise fault(
            source, line, f"not valid JSON ({cause}); each line must hold one whole entity"
        ) from None
