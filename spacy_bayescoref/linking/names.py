"""How names are compared, and the shorter names that follow from a full one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache

from .words import word_set

_NOT_IN_KEY = re.compile(r"[^\w+#]|_")
_ASCII_NOT_IN_KEY = bytes(code for code in range(128) if _NOT_IN_KEY.match(chr(code)))
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_SUFFIX = re.compile(r"(?<=[a-z]{4})(?:ing|ed|ies|ical|ic|al|ish|ian|an|ism|ist|er|[aeiy])?s?$")
_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]$")
_CHINESE_FORMS = sorted((w for w in word_set("legal_forms") if not w.isascii()), key=len)[::-1]

LOWER, CAPITALISED, UPPER = range(3)


class Source(IntEnum):
    """Why a string names an entity. The values are bit positions in a store."""

    NAME = 0
    BASE_NAME = 1
    ALIAS = 2
    ANCHOR = 3
    SHORTENED = 4
    SURNAME = 5
    LAST_WORD = 6
    FIRST_WORDS = 7
    ACRONYM = 8
    STEMS = 9


WHOLE_NAME = (1 << Source.SURNAME) - 1


def fold(name: str) -> str:
    """The key of a name: without case, accents, spaces or punctuation."""
    name = name.casefold()
    if name.isascii():
        return name.replace("&", "and").encode().translate(None, _ASCII_NOT_IN_KEY).decode()
    name = unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN_LETTERS)
    return _NOT_IN_KEY.sub("", name.replace("&", "and"))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    key = fold(word)
    return "" if key in word_set("function_words") else _SUFFIX.sub("", key)[:6]


def stems_key(words: Iterable[str]) -> str:
    """A looser key, blind to word order and endings: *census of 2010*, *2010 censuses*."""
    return "~" + " ".join(sorted(filter(None, map(stem, words))))


def letter_case(name: str) -> int:
    """LOWER, CAPITALISED or UPPER. A script without case counts as capitalised."""
    return LOWER if name.islower() else UPPER if name.isupper() and len(name) > 1 else CAPITALISED


def base_name(name: str) -> str:
    """*Mercury* for *Mercury (planet)*."""
    return (_QUALIFIER.sub("", name) or name) if name[-1] in ")）" else name


def acronym(words: list[str]) -> str:
    return "".join(word[0] for word in words if word[0].isupper())


def derived_names(name: str, kind: str | None) -> Iterator[tuple[str, Source]]:
    """The ways in which a text may shorten `name`, which has no qualifier."""
    name, comma, rest = name.partition(", ")
    if comma:
        if kind == "person" and len(rest.split()) <= 2 and fold(rest) not in word_set("titles"):
            name = f"{rest} {name}"
        yield name, Source.SHORTENED
    words = name.split()
    if len(words) > 1 and words[0] == "The":
        words = words[1:]
        yield " ".join(words), Source.SHORTENED
    if len(words) > 1 and fold(words[-1]) in word_set("legal_forms"):
        words = words[:-1]
        yield " ".join(words), Source.SHORTENED
    if len(words) == 1 and not name.isascii():
        yield from _derived_without_spaces(name, kind)
    elif len(words) > 1 and words[-1][0].isupper():
        yield from _derived_from_words(words, kind)


def _derived_from_words(words: list[str], kind: str | None) -> Iterator[tuple[str, Source]]:
    if kind == "person":
        words = [word for word in words if fold(word) not in word_set("titles")] or words
        yield words[-1], Source.SURNAME
        yield words[0], Source.FIRST_WORDS
        if len(words) > 1:
            yield f"{words[0][0]}. {words[-1]}", Source.SURNAME
        if len(words) > 2:
            yield " ".join(words[-2:]), Source.SURNAME
            yield f"{words[0]} {words[-1]}", Source.SHORTENED
        return
    if kind is None and len(words) <= 3 and all(word[0].isupper() for word in words):
        yield words[-1], Source.LAST_WORD
        if len(words) == 3:
            yield " ".join(words[1:]), Source.LAST_WORD
        if len(words) == 3 and words[1].endswith("."):
            yield f"{words[0]} {words[-1]}", Source.SHORTENED
    if len(words) <= 4 and words[-2][0].isupper():
        yield " ".join(words[:-1]), Source.FIRST_WORDS
        if kind == "organization" and len(words) > 2:
            yield words[0], Source.FIRST_WORDS
    if len(words) > 3 and all(word[0].isupper() for word in words[-3:]):
        yield " ".join(words[-3:]), Source.LAST_WORD
    letters = acronym(words)
    if 3 <= len(letters) <= 6 or (len(letters) == 2 and kind == "organization"):
        yield letters, Source.ACRONYM


def _derived_without_spaces(name: str, kind: str | None) -> Iterator[tuple[str, Source]]:
    if "·" in name:
        yield name.rpartition("·")[2], Source.SURNAME
    for ending in _CHINESE_FORMS + (["市", "省"] if kind == "place" else []):
        if name.endswith(ending) and len(name) >= len(ending) + 2:
            name = name.removesuffix(ending)
            yield name, Source.SHORTENED
    if kind == "organization" and len(name) >= 4 and name[0] >= "\u3400":
        yield name[:2], Source.FIRST_WORDS
        yield name[0] + name[-2], Source.ACRONYM
