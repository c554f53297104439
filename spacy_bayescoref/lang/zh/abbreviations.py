"""Abbreviated names. The pipeline has seen few of them, and takes 吉大 for a verb and 厦大 for
two words, so they are looked for by their characters once the full name has been seen."""

import re
from collections import defaultdict

from ...model.chinese.columns import Class
from .lexicon import KINDS, LISTS, entry, noun
from .word import Word, joined

_LONGEST_ABBREVIATION = 6
_COMPARED = 6  # the latest names that start with a character
_NATIONAL = re.compile("^(中国|国家|全国|国立)")
_OPENS_PHRASE = ',./&Pv"'  # the codes that come before one


def abbreviates(short: str, full: str) -> bool:
    """An abbreviation keeps some characters of the name, in their order."""
    if not 2 <= len(short) < len(full) or len(short) > _LONGEST_ABBREVIATION:
        return False
    # 北京大学 is a whole name, and not short for 北京师范大学.
    ending = next(
        (short[-n:] for n in (3, 2) if short[-n:] in KINDS and full.endswith(short[-n:])), ""
    )
    if ending and short.removesuffix(ending) in full:
        return False
    letters = iter(full)
    return all(letter in letters for letter in short)


def with_abbreviations(words: list[Word], text: str) -> list[Word]:
    """Make names of the abbreviations of organisations, and of what they abbreviate."""
    fulls: dict[str, list[tuple[str, int]]] = defaultdict(list)  # by initial: text and last word
    found: dict[int, int] = {}  # the first word of each new name, and its end
    done = 0
    for at, word in enumerate(words):
        if at < done:
            continue
        if word.text[0] in fulls and (word.code in "nr" or words[at - 1].code in _OPENS_PHRASE):
            for full, last in reversed(fulls[word.text[0]][-_COMPARED:]):
                if end := _abbreviation_end(words, at, full):
                    done = found[at] = end
                    if words[last].code == "n":
                        found[last - 1] = last + 1
                    break
        if (word.code == "r" or word.text in KINDS) and (full := _organisation(words, at)):
            for initial in {full[0], _NATIONAL.sub("", full)[:1]}:
                fulls[initial].append((full, at))
    for start in sorted(found, reverse=True):
        words[start : found[start]] = [joined(words[start : found[start]], text, Class.ORG)]
    return words


def _organisation(words: list[Word], at: int) -> str:
    """The name that ends at this word. 招商 银行 may be one: an abbreviation will tell."""
    word = words[at]
    if word.code == "r":
        return word.text if len(word.text) > 3 and noun(word.text).of_class == Class.ORG else ""
    kind = KINDS.get(word.text)
    if kind and kind.ends_names and kind.of_class == Class.ORG and word.code == "n" and at:
        before = words[at - 1]
        return before.text + word.text if before.code in "njr" and len(before.text) > 1 else ""
    return ""


def _abbreviation_end(words: list[Word], at: int, full: str) -> int:
    short, best = "", 0
    for end, word in enumerate(words[at : at + 3], at + 1):
        short += word.text
        if word.text[0] not in full:
            break
        known = entry(short)
        is_ordinary = (
            short in LISTS["country"]
            or known
            and (known.is_listed or known.name_class == Class.PLACE and short in full)
        )
        # Of several words, the first must be all that is left of a longer one, or the last must.
        is_cut = (
            end == at + 1
            or short not in full
            and (len(words[at].text) == 1 or word.text not in full or len(word.text) == 1)
        )
        is_telling = (
            short[-1] in full[-2:] or len(short) > 2 or full.startswith(short) and not known
        )
        if is_cut and is_telling and not is_ordinary and abbreviates(short, full):
            best = end
    return best
