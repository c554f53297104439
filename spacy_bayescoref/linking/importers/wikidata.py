"""Entities from a Wikidata JSON dump: `[`, one item a line, `]`."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from ..records import Record, title_to_id
from ..words import word_labels
from .batch import Batch, Task, fault, in_batches, parse_json

# Disambiguation pages, categories, templates, lists and other pages of the wikis themselves.
_WIKI_PAGES = {"Q4167410", "Q22808320", "Q4167836", "Q11266439", "Q13406463", "Q14204246"}
_GENDERS = {"Q6581097": "male", "Q2449503": "male", "Q6581072": "female", "Q1052281": "female"}


def wikidata_tasks(
    lines: Iterable[str], source: str, lang: str, articles_only: bool
) -> Iterator[Task]:
    for batch in in_batches(_item_lines(lines, source), lambda item: len(item[1])):
        yield partial(_parse_items, batch, source, lang, articles_only)


def _item_lines(lines: Iterable[str], source: str) -> Iterator[tuple[int, str]]:
    is_open, line = False, 0
    for line, text in enumerate(lines, 1):
        text = text.strip()
        if text in ("[", "]"):
            is_open = text == "["
        elif text:
            yield line, text.removesuffix(",")
    if is_open:
        raise fault(source, line, 'the dump is truncated (no closing "]"); download it again')


def _parse_items(
    lines: list[tuple[int, str]], source: str, lang: str, articles_only: bool
) -> Batch:
    batch = Batch("wikidata")
    for line, text in lines:
        item = parse_json(text, source, line)
        try:
            record = _record(item, lang, articles_only) if item["type"] == "item" else None
        except (KeyError, TypeError, AttributeError):
            raise fault(
                source, line, "not a Wikidata item; give your own entities as JSON lines or CSV"
            ) from None
        if record:
            batch.add(record, source, line)
    return batch


def _item_claims(item: Any) -> Iterator[tuple[str, str]]:
    for relation, claims in (item.get("claims") or {}).items():
        for claim in claims:
            value = claim["mainsnak"].get("datavalue", {}).get("value")
            is_item = isinstance(value, dict) and value.get("entity-type") == "item"
            if is_item and claim.get("rank") != "deprecated":
                yield relation, value.get("id") or f"Q{value['numeric-id']}"


def _record(item: Any, lang: str, articles_only: bool) -> Record | None:
    def in_language(field: str, language: str = lang) -> Any:
        return (item.get(field) or {}).get(language) or {}

    # "mul" holds the names that are the same in every language.
    label = (in_language("labels") or in_language("labels", "mul")).get("value")
    title = in_language("sitelinks", f"{lang}wiki").get("title")
    claims = list(dict.fromkeys(_item_claims(item)))
    classes = [value for relation, value in claims if relation == "P31"]
    if not (title or (label and not articles_only)) or _WIKI_PAGES.intersection(classes):
        return None
    aliases = [a["value"] for a in (*in_language("aliases"), *in_language("aliases", "mul"))]
    kinds = word_labels("kinds")
    return {
        "id": title_to_id(title) if title else item["id"],
        "name": title or label,
        "qid": item["id"],
        "aliases": [name for name in (label, *aliases) if name and name != (title or label)],
        "gloss": in_language("descriptions").get("value"),
        "kind": next((kinds[value] for value in classes if value in kinds), None),
        "gender": next((_GENDERS.get(v) for relation, v in claims if relation == "P21"), None),
        "count": len(item.get("sitelinks") or ()),
        "facts": [{"relation": relation, "object": value} for relation, value in claims],
    }
