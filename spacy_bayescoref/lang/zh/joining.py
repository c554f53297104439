"""Make one word of each name, however the pipeline cut and tagged it."""

import re

from ...model.chinese.columns import Class
from .abbreviations import with_abbreviations
from .lexicon import KINDS, LISTS, PEOPLE, TITLES, entry, lexicon, noun
from .tagging import FULL_NAME
from .word import Word, joined

# 《书名》; 杰克·罗斯; a short quoted term, unless it is someone's words.
_JOINED = re.compile(r'<[^<>.]{1,20}>|[nr](?:·[nr]){1,4}|(?<=[^,."])"[nrjv]{0,3}[nr]"')
_HEADWORD = re.compile(r"[nrjcmo][nrjvaAcmo]{0,6}(?=\()|[nrj]{0,4}[nr](?=v)")
_NAME_OPENERS = LISTS["surname"] | {"小", "老"}
_LONGEST_NAME = 60  # characters
_COUNTRIES = dict.fromkeys((name for name in LISTS["country"] if len(name) > 4), Class.PLACE)
_COUNTRY_BEGINNINGS = {name[:end] for name in _COUNTRIES for end in range(1, len(name) + 1)}
_MOST_PARTS = 4  # words that a known name was cut into


def with_names(words: list[Word], text: str) -> list[Word]:
    words = _with_headword(_with_joined_names(words, text), text)
    return with_abbreviations(_with_known_names(words, text), text)


def trust_entity(words: list[Word], opened: int, text: str) -> None:
    """Make a name of the entity that has just grown to `words[opened:]`, if it looks like one."""
    parts, last = words[opened:], words[-1]
    if len(parts) == 1:
        known = entry(last.text)
        is_ordinary = last.text in PEOPLE or last.text in KINDS or (known and known.is_listed)
        if last.code in "nvjaA" and len(last.text) > 1 and not is_ordinary:
            words[-1] = last._replace(code="r")
    elif last.of_class == Class.PERSON:
        is_short = last.end - parts[0].start <= 3 or last.code == parts[0].code == "r"
        if is_short and len(parts) == 2 and last.code in "nrvjaA" and last.text not in PEOPLE:
            words[opened:] = [joined(parts, text, Class.PERSON)]
    elif len(parts) <= 6 and all(part.code in "nrj" for part in parts):
        kind = noun(last.text).kind
        if kind and kind.of_class != Class.THING and last.code == "n":
            is_generic = parts[0].text in LISTS["country"] and len(parts) == 2
            if kind.ends_names or not is_generic:
                words[opened:] = [joined(parts, text, kind.of_class)]


def _with_joined_names(words: list[Word], text: str) -> list[Word]:
    codes = "".join([word.code for word in words])
    result: list[Word] = []
    done = 0
    for found in _JOINED.finditer(codes):
        start, end = found.span()
        of_class = {"<": Class.THING, '"': Class.UNKNOWN}.get(codes[start], Class.PERSON)
        if of_class != Class.PERSON or words[start + 1].text == "·":
            result += words[done:start]
            result.append(joined(words[start:end], text, of_class))
            done = end
    result += words[done:]
    merged: list[Word] = []
    may_go_on = False
    for word in result:
        if may_go_on and word.code in "rncv" and _continues_name(merged[-1], word):
            merged[-1] = joined([merged[-1], word], text, merged[-1].of_class)
        else:
            merged.append(word)
            may_go_on = (
                word.code == "r"
                or word.text in _NAME_OPENERS
                or word.code == "n"
                and len(word.text) == 1
            )
    return merged


def _continues_name(first: Word, second: Word) -> bool:
    """Oracle Corp; 王 医生; 小 李; and the pieces of a name that the segmenter did not know."""
    if first.end - first.start > _LONGEST_NAME:
        return False
    if first.text.isascii() or second.text.isascii():
        return first.code == "r" and first.text.isascii() and second.text.isascii()
    transcribing = lexicon().transcribing
    if len(first.text) == 1 and first.code not in "Pcmeps&":
        if first.text in LISTS["surname"] and second.text in TITLES:
            return True
        if first.text in "小老":
            return second.text in LISTS["surname"]
        if first.code == "r" and first.text in LISTS["surname"]:
            return len(second.text) <= 2 and (second.code == "r" or not entry(second.text))
        is_piece = first.code in "rn" and first.text in transcribing
        return is_piece and second.code == "r" and not entry(second.text)
    if first.code != "r":
        return False
    is_last_letter = len(first.text) == 2 and second.text in lexicon().naming and second.code != "v"
    if is_last_letter and FULL_NAME.fullmatch(first.text) and not entry(first.text):
        return True
    if first.text[-1] not in transcribing or second.text[0] not in transcribing:
        return False
    known = entry(first.text)
    is_whole = known is not None and known.name_class == Class.PLACE
    return not is_whole and (not entry(second.text) or len(second.text) == 1 and second.code == "r")


def _with_headword(words: list[Word], text: str) -> list[Word]:
    """A reference text opens with the name of its subject: 美安（Autoliv）是…"""
    found = _HEADWORD.match("".join(word.code for word in words[:9]))
    parts = words[: found.end()] if found else []
    if not parts or any(part.text in PEOPLE or _is_verb(part) for part in parts[:-1]):
        return words
    following = words[len(parts)].text
    known = entry(text[parts[0].start : parts[-1].end])
    is_odd = any(part.code == "r" or not entry(part.text) for part in parts)
    is_defined = following in ("是", "位于") and is_odd
    if (known and known.is_listed) or not (words[len(parts)].code == "(" or is_defined):
        return words
    if len(parts) > 1 and noun(parts[-1].text).of_class == Class.PERSON and parts[-1].code == "n":
        return words
    if all(part.code in "cmo" for part in parts):
        return words
    of_class = parts[0].of_class if len(parts) == 1 else Class.UNKNOWN
    return [joined(parts, text, of_class), *words[len(parts) :]]


def _is_verb(word: Word) -> bool:
    known = entry(word.text)
    return word.code == "v" and (word.text in "是有在" or bool(known and known.is_listed))


def _with_known_names(words: list[Word], text: str) -> list[Word]:
    """What is a name once is a name throughout, however it was cut and tagged."""
    names: dict[str, Class] = {}
    for word in words:
        if word.code == "r":
            for part in (word.text, *word.text.split("·")):
                if 1 < len(part) <= 12 and not names.get(part):
                    names[part] = word.of_class
    beginnings = {name[:end] for name in names for end in range(1, len(name) + 1)}
    names |= _COUNTRIES
    beginnings |= _COUNTRY_BEGINNINGS
    result: list[Word] = []
    skipped = 0
    for at, word in enumerate(words):
        if at < skipped:
            continue
        if word.text in beginnings:
            for end in range(at + 1, min(len(words), at + _MOST_PARTS) + 1):
                string = text[word.start : words[end - 1].end]
                if string not in beginnings:
                    break
                if string in names and (end > at + 1 or _may_be_name(word)):
                    word, skipped = joined(words[at:end], text, names[string]), end
        result.append(word)
    return result


def _may_be_name(word: Word) -> bool:
    known = entry(word.text)
    return word.code == "r" or not (known and known.is_listed)
