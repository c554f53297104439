"""From an entity's record to what the linker looks up: its names, terms and class nouns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..core.terms import packed_terms
from . import layout
from .names import LOWER, WHOLE_NAME, Source, base_name, derived_names, fold, letter_case, stems_key
from .records import Record, use_count
from .words import word_labels

MAX_STEMS = 5

_COPULA = re.compile(r" (?:is|was|are|were) (?:an?|the|one of the) |是")
_END_OF_CLASS = re.compile(
    r" (?:of|in|on|at|by|for|from|to|with|that|which|who|whose|based|located|known|founded)\b"
    r"|(?<=[a-z]{2})\.|[;(。，；]"
)
_NAME = r"(?:[Tt]he )?([A-Z][\w.'’-]*(?: (?:of |de |van |von )?[A-Z][\w.'’-]*){%d,5})"
_SUBJECT = re.compile(_NAME % 1 + r"(?=,| is | was )")
_KNOWN_AS = re.compile(
    r", (?:\w+ ){0,2}(?:known|called)(?: \w+ly)?(?: as)? " + _NAME % 0 + r"(?=,| or | is | was )"
)
_WORD = re.compile(r"\w+")


def class_phrases(record: Record) -> list[str]:
    """Phrases that say what the entity is, such as *American internet company*."""
    phrases = [*record.get("types", ()), record.get("gloss", "")]
    phrases.append(record["name"][len(base_name(record["name"])) :].strip(" ()（）"))
    description = record.get("description", "")[:400]
    if copula := _COPULA.search(description):
        phrases.append(description[copula.end() :])
    elif not description.startswith(record["name"][:4]):
        phrases.append(description)
    return [_END_OF_CLASS.split(phrase, maxsplit=1)[0] for phrase in phrases if phrase]


def kind_of(record: Record, phrases: list[str]) -> str | None:
    """The stated kind, or else the one that the last word of a class phrase implies."""
    kinds = word_labels("kinds")
    for phrase in [record.get("kind", ""), *phrases]:
        for part in re.split(",| and ", phrase.lower()):
            for word in _WORD.findall(part)[-1:]:
                endings = [word] if word.isascii() else [word[-3:], word[-2:], word[-1:]]
                for ending in endings:
                    if ending in kinds:
                        return kinds[ending]
    return "person" if "gender" in record else None


def class_terms(record: Record, phrases: list[str]) -> bytes:
    """The words by which a text may call the entity: its class phrases and its name's end."""
    return packed_terms(" ; ".join(phrases), base_name(record["name"]).rpartition(" ")[2])


def context_terms(record: Record) -> bytes:
    """The distinct terms of the name, then 0, then those of all else that describes the entity."""
    parts = [record.get("gloss", ""), *record.get("types", ()), record.get("description", "")]
    return packed_terms(record["name"], " ; ".join(parts))


def _names_in_opening(description: str, name: str) -> Iterator[str]:
    """*Joshua Abraham Norton, known as Emperor Norton, was* gives two names."""
    if subject := _SUBJECT.match(description):
        if subject[1] != name and not set(subject[1].split()).isdisjoint(name.split()):
            yield subject[1]
        if other := _KNOWN_AS.match(description, subject.end()):
            yield other[1]


def _names(record: Record, kind: str | None) -> Iterator[tuple[str, Source, float]]:
    name = record["name"]
    base = base_name(name)
    yield base, Source.NAME if base == name else Source.BASE_NAME, 0
    if base != name:
        yield name, Source.NAME, 0
    for text, source in derived_names(base, kind):
        yield text, source, 0
    for alias in (*record.get("aliases", ()), *record.get("redirects", ())):
        yield alias, Source.ALIAS, 0
        if alias[:4].lower() == "the ":
            yield alias[4:], Source.SHORTENED, 0
    for text in _names_in_opening(record.get("description", ""), base):
        yield text, Source.SHORTENED, 0
        words = text.split()
        if kind == "person" and len(words) > 2:
            yield f"{words[0]} {words[-1]}", Source.SHORTENED, 0
    for text, count in record.get("anchors", {}).items():
        yield text, Source.ANCHOR, count


@dataclass(slots=True)
class _Naming:
    """How one key names the entity: the first three fields of `layout.SENSE`."""

    counts: list[float] = field(default_factory=lambda: [0, 0, 0])
    sources: int = 0
    cases: int = 0


def senses(record: Record, row: int, kind: str | None) -> Iterator[tuple[str, float, bytes]]:
    """For each key that names the entity: the key, a rank among its senses, and the sense.

    The rank is negative where the key is only a part of a name.
    """
    base = base_name(record["name"])
    description = record.get("description", "")
    # Encyclopedias capitalise every title; the description shows whether the word is a name.
    concept = kind is None and base.lower() in description and not base.islower()
    total = use_count(record)
    inlinks = record.get("wiki_inlinks", 0)
    vital = min(int(record.get("vital", 0)), 5)
    last_word = record["name"].rpartition(" ")[2].strip("()").lower()
    of_entity = layout.SENSE_OF_ENTITY.pack(
        row,
        total,
        inlinks,
        vital,
        layout.KINDS.index(kind),
        layout.GENDERS.index(record.get("gender")),
        layout.DESCRIBED * bool(description or "gloss" in record)
        + layout.QUALIFIED * (base != record["name"] or ", " in base)
        + layout.DOUBTFUL * bool(record.get("maybe_redirect"))
        + layout.CONCEPT * concept
        + layout.IN_WIKIDATA * ("qid" in record)
        + layout.GENRE * layout.GENRES.index(word_labels("genres").get(last_word)),
    )
    found: defaultdict[str, _Naming] = defaultdict(_Naming)
    for text, source, count in _names(record, kind):
        naming, case = found[fold(text)], letter_case(text)
        naming.counts[case] += count
        naming.sources |= 1 << source
        naming.cases |= 1 << case | (concept and source <= Source.BASE_NAME) << LOWER
    words = re.split("[ –-]", record["name"])
    # A one-word name has no other forms; a concept has: "smelted", "Smelting".
    if len(words) <= MAX_STEMS and (len(words) > 1 or kind is None):
        found[stems_key(words)] = _Naming(sources=1 << Source.STEMS)
    found.pop("", None)
    found.pop("~", None)
    fame = total + inlinks / 100 + (6 - vital if vital else 0)
    for key, naming in found.items():
        rank = fame / (fame + 1) - 1
        if naming.sources & WHOLE_NAME:
            rank += 1 + sum(naming.counts) + bool(naming.sources & 1 << Source.NAME)
        of_name = layout.SENSE_OF_NAME.pack(*naming.counts, naming.sources, naming.cases)
        yield key, rank, of_name + of_entity
