"""The latent query: the ways in which a mention can be trimmed before it is looked up."""

import re
from typing import NamedTuple

from .names import CAPITALISED, LOWER, UPPER, fold, stems_key
from .tokens import (
    CAPITAL,
    CASELESS,
    DIGITS,
    FUNCTION,
    LOWER_WORD,
    NUMBER,
    PERSON,
    PLACE,
    PUNCTUATION,
    Tokens,
)
from .words import word_labels, word_set

# What a query leaves out on one side of the head.
NOTHING, TITLE, PLAIN, ASIDE, NAME = range(5)
CUTS = 5
# Queries that are not a cut of the mention around its head.
QUERY_TYPES = CUTS**2 + 10
AS_WRITTEN, WITH_ARTICLE, SINGULAR, PLURAL, STEMS = range(CUTS**2, CUTS**2 + 5)
COUNTRY, INNER_NAME, OUTER_WORDS, HEADLESS, CLASSLESS = range(CUTS**2 + 5, QUERY_TYPES)
_MOST_CUTS = 5
_MOST_TOKENS = 20
_MOST_STEMS = 7

_PLURAL = re.compile(r"(?<=[^aeiou])ies$|(?<=ch|sh|ss)es$|(?<=[^s])s$")
_POSSESSIVE = re.compile(r"['’]s$")
_OF_PEOPLE = ("language", "people")


class Name(NamedTuple):
    """A mention as the linker sees it. Equal names have equal candidates."""

    queries: tuple[tuple[str, int, int], ...]  # key, type, number of words
    case: int
    label: int
    words: tuple[str, ...]  # the keys of the name proper; none for a common noun or a pronoun
    is_titled: bool
    is_modifier: bool = False


def read_name(tokens: Tokens, whole_start: int, whole_end: int) -> tuple[Name, tuple[int, int]]:
    """The mention's name, and the tokens of the name proper. The rest of it is context."""
    start, end = tokens.trimmed(whole_start, whole_end)
    head = tokens.head(start, end)
    # In "the former president Barack Obama" the parser's head only describes the name.
    if not tokens.named[head]:
        while head + 1 < end and tokens.named[head + 1]:
            head += 1
    label = tokens.labels[head] % NUMBER
    is_function_word = tokens.shapes[head] <= FUNCTION and not tokens.labels[head]
    if end - start == 1 and (is_function_word or tokens.is_pronoun[head] and not label):
        return Name((), LOWER, 0, (), False), (start, end)
    whole = tokens.key(start, end)
    is_modifier = end < len(tokens) and bool(tokens.is_nominal[end])
    # "A Polish general" is of Poland, though editors mostly link the word to the language.
    country = word_labels("countries").get(whole) if tokens.shapes[start] == CAPITAL else None
    if country and is_modifier and word_labels("genres").get(tokens.keys[end]) not in _OF_PEOPLE:
        return Name(((country, NOTHING, 1),), CAPITALISED, PLACE, (), False), (start, end)
    queries = {whole: (NOTHING, end - start)}
    if (start, end) != (whole_start, whole_end):
        for first, last in (whole_start, end), (start, whole_end):
            is_article = first < start and tokens.words[first].islower()
            query_type = WITH_ARTICLE if is_article else AS_WRITTEN
            queries.setdefault(tokens.key(first, last), (query_type, last - first))
    first, last = start, end
    if end - start > 1:
        first, last = _add_cuts(tokens, max(start, head - _MOST_TOKENS), head, end, queries)
    elif " " in tokens.words[start]:  # `merge_entities` makes one token of "the White House's"
        opening, *rest = parts = _POSSESSIVE.sub("", tokens.words[start]).split() or [""]
        name = rest if rest and fold(opening) in word_set("determiners") else parts
        queries.setdefault(fold("".join(name)), (NOTHING, len(name)))
    case = _case(tokens, head)
    for key, (cut, size) in list(queries.items()):
        if cut in (NOTHING, PLAIN * CUTS) and key.endswith("s"):
            singular = _PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), key)
            queries.setdefault(singular, (SINGULAR, size))
    if not whole.endswith("s") and (case == LOWER or end - start > 1):
        queries.setdefault(whole + "s", (PLURAL, end - start))
    if (case == LOWER or last - first > 1) and last - first <= _MOST_STEMS:
        queries[stems_key(tokens.keys[first:last])] = STEMS, last - first
    if country:
        queries.setdefault(country, (COUNTRY, end - start))
    titles = word_set("titles")
    words = tuple(key for key in tokens.keys[first:last] if key and key not in titles)
    is_titled = tokens.keys[max(first - 1, 0)] in titles or tokens.keys[first] in titles
    return Name(
        tuple((key, cut, size) for key, (cut, size) in queries.items() if key),
        case,
        PERSON if is_titled and len(words) == 1 and not label else label,
        words if case != LOWER else (),
        is_titled,
        is_modifier,
    ), (first, last)


def _case(tokens: Tokens, head: int) -> int:
    word = tokens.words[head]
    if word.isupper() and 1 < len(tokens.keys[head]) <= 5:
        return UPPER
    is_plain = tokens.shapes[head] == LOWER_WORD and not tokens.named[head] and "." not in word[:-1]
    return LOWER if is_plain and tokens.has_capitals else CAPITALISED


def _dropped(tokens: Tokens, start: int, end: int) -> int:
    """What is lost with these tokens: nothing, titles, plain words, or part of a name."""
    lost = NOTHING
    for i in range(start, end):
        if tokens.keys[i] in word_set("titles") or tokens.keys[i] in word_set("legal_forms"):
            lost = max(lost, TITLE)
        elif tokens.named[i] or tokens.shapes[i] in (DIGITS, CASELESS):
            return NAME
        elif tokens.shapes[i] > PUNCTUATION:
            lost = PLAIN
    return lost


def _add_cuts(
    tokens: Tokens, start: int, head: int, end: int, queries: dict[str, tuple[int, int]]
) -> tuple[int, int]:
    """Add the spans around the head, and return the name proper: the longest that is all name."""
    shapes, named, words = tokens.shapes, tokens.named, tokens.words
    lefts = [(start, NOTHING)]
    for i in range(max(start + 1, head - _MOST_CUTS), head + 1):
        if shapes[i] > FUNCTION:
            lost = _dropped(tokens, start, i)
            # All before a title or a plain word only describes: "US president Obama".
            if lost == NAME and named[i] and _dropped(tokens, i - 1, i) in (TITLE, PLAIN):
                lost = ASIDE if shapes[i - 1] != FUNCTION else NAME
            lefts.append((i, lost))
    rights = []
    for j in range(head + 1, min(end, head + _MOST_TOKENS)):
        if shapes[j - 1] > FUNCTION and (named[j - 1] or shapes[j] <= FUNCTION):
            is_aside = words[j] in ",(（" or tokens.keys[j] in ("who", "which", "that")
            rights.append((j, ASIDE if is_aside else _dropped(tokens, j, end)))
            if is_aside or len(rights) == _MOST_CUTS:
                break
    rights.append((end, NOTHING))
    for i, left in lefts:
        for j, right in rights:
            key = tokens.key(i, j)
            # "Tarumanagara Kingdom" is not the best-known "Kingdom".
            if NAME not in (left, right) or key not in word_set("kinds"):
                queries.setdefault(key, (left * CUTS + right, j - i))
    first = max(i for i, lost in lefts if lost != NAME and (i == start or not named[i - 1]))
    last = min(j for j, lost in rights if lost != NAME)
    inner = [i for i in range(start, last) if named[i]]
    if inner and not named[head]:
        inner_key = tokens.key(inner[0], inner[-1] + 1)
        query_type = CLASSLESS if tokens.keys[head] in word_set("kinds") else INNER_NAME
        queries.setdefault(inner_key, (query_type, inner[-1] + 1 - inner[0]))
    elif head > start and named[head - 1]:
        queries.setdefault(tokens.key(first, head), (_before_head(tokens, head), head - first))
        if last - first > 2 and tokens.labels[head] == PERSON:
            queries.setdefault(tokens.keys[first] + tokens.keys[last - 1], (OUTER_WORDS, 2))
    return first, last


def _before_head(tokens: Tokens, head: int) -> int:
    """*Halden Inc.* and *乔丹教授* lose nothing with their last word; *Yale Press* does."""
    if _dropped(tokens, head, head + 1) == TITLE:
        return TITLE
    return CLASSLESS if tokens.keys[head] in word_set("kinds") else HEADLESS
