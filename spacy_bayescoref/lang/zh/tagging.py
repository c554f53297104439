"""One word's part of speech, from the pipeline's tag and from what the lexicon knows better."""

import re
from functools import lru_cache

from .lexicon import CACHED_WORDS, KINDS, LISTS, PEOPLE, PRONOUNS, TITLES, entry, lexicon, noun

_SURE = 85  # percent of a word's uses
_PUNCTUATION = {
    mark: code
    for code, marks in {
        ",": "，,；;：:—…", ".": "。！？!?.｡", "/": "、", "(": "（(【[", ")": "）)】]",
        "<": "《〈", ">": "》〉", '"': "“”「」『』\"‘’",
    }.items()
    for mark in marks
}  # fmt: skip


def _any_of(words: frozenset[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_CLASSIFIER, _SURNAME = _any_of(LISTS["classifier"]), _any_of(LISTS["surname"])
_NUMERALS = "一二两三四五六七八九十百千万几数多"
_NUMBER = rf"[\d{_NUMERALS}]+"
_POINTER = re.compile(rf"[该此这那]一?(?:{_NUMBER})?(?:{_CLASSIFIER})?|上述")
_COUNT = re.compile(rf"{_NUMBER}(?:{_CLASSIFIER})")
_QUANTIFIER = re.compile(rf"(?:[每各某哪]|另)一?(?:{_CLASSIFIER})?")
POINTED_NOUN = re.compile(rf"(?:[该本此]|[这那](?:{_CLASSIFIER})?)(.+)")
FULL_NAME = re.compile(rf"({_SURNAME})([一-鿿]{{1,2}})")
# 王先生, 小王: a surname, with no given name.
TITLED_NAME = re.compile(rf"({_SURNAME})({_any_of(TITLES)})|[小老阿]({_SURNAME})")
_BEFORE_ASPECT, _DETERMINER = re.compile("ns"), re.compile("[cdq]+")
_CLAUSE_OPENER = re.compile("(?<![^,.])[vaA]n")
_SET_NOUNS = LISTS["own_place"] | LISTS["pair"] | LISTS["unique"]
_MAY_BE_CLOSED = {word[0] for word in (*PRONOUNS, *LISTS["quantifier"], *_SET_NOUNS)}
_MAY_BE_CLOSED |= set(f"该本此这那上{_NUMERALS}")


def pointed_noun(word: str) -> str:
    """校 for 该校; empty if the word is no such pair."""
    found = POINTED_NOUN.fullmatch(word) if word[0] in "该本此这那" else None
    if found and (found[1] in KINDS or found[1] in PEOPLE) and word not in ("本地", "本行"):
        return found[1]
    return found[1] if found and word[0] == "该" and noun(found[1]).of_class else ""


@lru_cache(maxsize=CACHED_WORDS)
def code_of(word: str, tagged: str) -> str:
    """The word's code (see TAG_CODES). `tagged` is the tagger's, or empty if that means nothing."""
    if word.isspace():
        return "." if "\n" in word else " "
    if len(word) > 1 and word.isalpha() and word[0] not in _MAY_BE_CLOSED and not word.isascii():
        return _open_class(word, tagged)
    if not any(map(str.isalnum, word)):
        return "·" if word in "·-" else _PUNCTUATION.get(word[0], "x")
    if word in PRONOUNS:
        return "p"
    if word.isascii():
        if not any(map(str.isalpha, word)):
            return "c"
        return "n" if word.islower() or len(word) < 2 else "r"
    if word == "的":
        return "e"
    if _POINTER.fullmatch(word):
        return "d"
    if word in LISTS["quantifier"] or _QUANTIFIER.fullmatch(word):
        return "q"
    if word in _SET_NOUNS or pointed_noun(word):
        return "n"
    if _COUNT.fullmatch(word):
        return "c"
    return _open_class(word, tagged)


def in_context(codes: str, words: list[str]) -> str:
    """Mend the codes that their neighbours rule out."""
    mended = list(codes)
    for found in _BEFORE_ASPECT.finditer(codes):
        mended[found.start()] = "v"
    for found in _CLAUSE_OPENER.finditer(codes):  # 腾越 汽车
        at, known = found.start(), entry(words[found.start()])
        if words[at + 1] in LISTS["trade"] and len(words[at]) > 1 and not known:
            mended[at] = "n"
    for found in _DETERMINER.finditer(codes):
        at = found.end()
        if at < len(words) and words[at] in LISTS["classifier"]:
            mended[at] = "m"
            at += 1
        # A classifier needs a noun.
        has_classifier = words[at - 1][-1] in LISTS["classifier"] and words[at - 1] != "次"
        if has_classifier and codes[at] in "jAavx" and codes[at + 1] not in "nres":
            known = entry(words[at])
            if words[at] in KINDS or (known.code == "n" if known else codes[at] != "v"):
                mended[at] = "n"
    return "".join(mended)


def _open_class(word: str, tagged: str) -> str:
    if word in LISTS["country"]:
        return "r"
    known = entry(word)
    if len(word) > 1 and (word in PEOPLE or word in KINDS):
        return "v" if tagged == "v" and known and known.code == "v" else "n"
    if TITLED_NAME.fullmatch(word) and not (known and known.is_listed):
        return "r"
    if known is None:
        return _unknown_word(word, tagged)
    if not tagged or (known.sureness >= _SURE and len(word) > 1 and known.code in "nrv"):
        return known.code
    if known.code == "r" and len(word) > 1 and not known.is_listed:
        return "r"
    return "n" if tagged == "r" and known.code == "n" and known.is_listed else tagged


def _unknown_word(word: str, tagged: str) -> str:
    if "·" in word or (len(word) > 2 and lexicon().transcribing.issuperset(word)):
        return "r"
    if word[0].isdigit():
        return "t" if word[-1] in "年月日号时点" else "c"
    ending = entry(word[-2:]) if len(word) > 2 else None
    if ending and ending.is_listed:
        return tagged or ending.code
    if tagged in ("", "n") and FULL_NAME.fullmatch(word) and not noun(word).kind:
        return "r"
    return tagged or "n"
