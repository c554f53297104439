"""An entity as a plain dict: checking one, and merging two."""

import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import BayescorefError

Record = dict[str, Any]

MAX_NAME_LENGTH = 1000
TYPE_OF_KIND = {"person": "PERSON", "organization": "ORG", "place": "PLACE", "event": "EVENT"}
_OTHER_SPELLINGS = {"names": "aliases", "type": "types", "counts": "count"}
_GENDERS = {"male": "male", "m": "male", "masc": "male", "masculine": "male"} | {
    "female": "female", "f": "female", "fem": "female", "feminine": "female",
}  # fmt: skip


def title_to_id(title: str) -> str:
    return title.replace(" ", "_")


def use_count(record: Record) -> float:
    """How often the entity is meant, under any name."""
    return record.get("count", 0) + sum(record.get("anchors", {}).values())


def _text(value: Any) -> str:
    if type(value) not in (str, int):
        raise TypeError("text")
    return " ".join(unicodedata.normalize("NFC", str(value)).split())


def _name(value: Any) -> str:
    name = _text(value)
    if len(name) > MAX_NAME_LENGTH:
        raise TypeError(f"at most {MAX_NAME_LENGTH} characters long")
    return name


def _names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list | tuple) or not all(type(v) in (str, int) for v in value):
        raise TypeError("a list of strings")
    return list(dict.fromkeys(filter(None, map(_name, value))))


def _count(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value < 1e18:
        raise TypeError("a number, zero or more")
    return value


def _anchors(value: Any) -> dict[str, float]:
    if not isinstance(value, Mapping):
        raise TypeError('of the form {"text": count}')
    return {_name(text): _count(count) for text, count in value.items()}


def _facts(value: Any) -> list[Record]:
    if not isinstance(value, list | tuple) or not all(
        isinstance(fact, dict)
        and isinstance(fact.get("relation"), str)
        and isinstance(fact.get("object") or "", str)
        for fact in value
    ):
        raise TypeError('a list of {"relation": text, "object": id or text}')
    return list(value)


_FIELDS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["id", "name", "title", "qid", "kind"], _name),
    **dict.fromkeys(["description", "gloss"], _text),
    **dict.fromkeys(["aliases", "redirects", "types", "links"], _names),
    **dict.fromkeys(["count", "wiki_inlinks", "vital"], _count),
    "gender": lambda value: _GENDERS.get(_text(value).lower()),
    "anchors": _anchors,
    "facts": _facts,
}


def checked_record(raw: Any) -> Record:
    """Bring an entity to its stored form. Empty fields go; unknown fields stay as they are."""
    if not isinstance(raw, Mapping):
        raise BayescorefError('an entity must be an object such as {"id": "e1", "name": "Ada"}')
    record: Record = {}
    for given, value in raw.items():
        field: str = _OTHER_SPELLINGS.get(given) or given
        if value is not None and value != "" and field in _FIELDS:
            try:
                value = _FIELDS[field](value)
            except TypeError as error:
                raise BayescorefError(
                    f'"{given}" must be {error}, not {repr(value)[:60]}; correct it'
                ) from None
            if field in ("aliases", "types") and field in record:
                value = list(dict.fromkeys(record[field] + value))
        if value not in (None, "", [], {}):
            record[field] = value
    if title := record.pop("title", None):
        record.setdefault("id", title_to_id(title))
        record.setdefault("name", title)
    for field in ("id", "name"):
        if field not in record:
            raise BayescorefError(f'the entity has no {field}; give "id" and "name", or "title"')
    return record


def merge_records(old: Record, new: Record) -> Record:
    """Join lists and add counts. Otherwise `old` wins, and a second name becomes an alias."""
    merged = new | old
    for field in ("aliases", "redirects", "types", "links"):
        if field in old and field in new:
            merged[field] = list(dict.fromkeys(old[field] + new[field]))
    if "facts" in old and "facts" in new:
        facts = {repr(sorted(fact.items())): fact for fact in old["facts"] + new["facts"]}
        merged["facts"] = list(facts.values())
    if "count" in old and "count" in new:
        merged["count"] = old["count"] + new["count"]
    if "anchors" in old and "anchors" in new:
        merged["anchors"] = old["anchors"] | {
            text: old["anchors"].get(text, 0) + count for text, count in new["anchors"].items()
        }
    if new.get("name", old["name"]) not in (old["name"], *merged.get("aliases", ())):
        merged["aliases"] = [*merged.get("aliases", ()), new["name"]]
    return merged
