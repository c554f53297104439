"""The name that a mention gives its entity, and the keys by which names are compared."""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, LOWER, ORTH, POS, SPACY
from spacy.strings import get_string_id
from spacy.symbols import ADJ, ADP, DET, GPE, NOUN, NUM, PERSON, PROPN, PUNCT, SPACE, VERB, appos
from spacy.tokens import Doc

from ..linking.names import fold
from ..linking.words import word_set

_INSIDE = 1  # of an entity, as ENT_IOB
_COMPOUND = get_string_id("compound")
_GENERATIONS = frozenset({"jr", "sr", "ii", "iii", "iv"})
_LONGEST_NAME = 12  # tokens
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(value) for value, word in enumerate(_NUMBERS.split(), 1)}

Key = TypeVar("Key", int, np.ndarray)


class Name(NamedTuple):
    text: str
    words: tuple[str, ...]  # folded; without titles, initials and legal forms
    head: str  # its last word, or the last before "of"
    initials: str
    qualifier: str  # what tells namesakes apart: "W.", "Jr.", ", Illinois"


@lru_cache(maxsize=2**16)
def word_key(word: str) -> int:
    return short_key(get_string_id(word)) if word else 0


def short_key(key: Key) -> Key:
    """The 32 bits of a key, or of an array of keys, that bags hold."""
    return key & 0xFFFFFFFF


_fold = lru_cache(maxsize=2**16)(fold)


class Words:
    """A Doc's tokens as lists, which are far quicker to read than `Token`s."""

    def __init__(self, doc: Doc) -> None:
        self.strings, self.is_spaced = doc.vocab.strings, doc.lang_ != "zh"
        columns = doc.to_array([ORTH, SPACY, POS, DEP, ENT_IOB, ENT_TYPE, HEAD, LOWER]).T
        self.orth, self.space, self.pos, self.dep, self.iob, self.label = columns[:6].tolist()
        self.head = (columns[6].astype(np.int64) + np.arange(len(doc))).tolist()
        self.lower = columns[7]
        self.is_content = np.isin(columns[2], [NOUN, PROPN, VERB, ADJ, NUM])

    def text(self, start: int, end: int) -> str:
        parts = (self.strings[self.orth[i]] + " " * self.space[i] for i in range(start, end))
        return " ".join("".join(parts).split())

    def folded(self, i: int) -> str:
        return _fold(self.strings[self.orth[i]]) if i < len(self.orth) else ""

    def title(self, head: int, name: Name) -> int:
        """The key of the noun before a name, as in "actress Tara Reid"; 0 if there is none."""
        for i in range(head - 1, max(-1, head - 2 - len(name.words)), -1):
            is_title = self.pos[i] in (NOUN, PROPN) and self.folded(i) not in name.words
            if is_title and self.head[i] == head and len(self.folded(i)) > 3:
                return self.lower[i]
        return 0

    def number(self, start: int, end: int, head: int) -> str:
        """The first number in a mention that counts its head, or is part of such a number."""
        for i in range(max(start, head - 4), min(end, head + 2)):
            if self.pos[i] == NUM and head in (i, self.head[i], self.head[self.head[i]]):
                word = self.folded(i)
                return _DIGITS.get(word, word)
        return ""

    def name(self, start: int, end: int, head: int, core: int, is_person: bool) -> Name | None:
        """The name in a mention that has one. `core` is the key of that name, in Chinese."""
        if not self.is_spaced:
            return _chinese_name(self.text(start, end), core, is_person)
        if self.pos[head] != PROPN:  # "her lawyer, Mark Heller"
            asides = (i for i in range(head + 1, end) if self.dep[i] == appos)
            head = next((i for i in asides if self.pos[i] == PROPN), head)
        first, last = self._bounds(start, end, head)
        if self.iob[first] == _INSIDE and self.pos[first - 1] == ADP:
            return None  # "Technology", in "Institute of Technology"
        return self._name(first, last, is_person)

    def _bounds(self, start: int, end: int, head: int) -> tuple[int, int]:
        first, last = head, head + 1
        while last < min(end, head + _LONGEST_NAME) and self.iob[last] == _INSIDE:
            last += 1
        if self.folded(last) == "of" and self.label[head] != PERSON:  # "University of Durham"
            rest = last + 1 + (self.pos[last + 1 : last + 2] == [DET])
            while rest < min(end, head + _LONGEST_NAME) and self.pos[rest] == PROPN:
                last = rest = rest + 1
        while first > max(start, head - _LONGEST_NAME):
            before = first - 1
            # What stands before a person's name describes them: "Attorney Shawn Holley".
            if self.iob[first] != _INSIDE and self.label[first] == PERSON and last - first > 1:
                break
            is_part = self.pos[before] == PROPN and self.dep[before] == _COMPOUND
            is_other = self.label[first] and self.label[before] not in (0, self.label[first])
            if self.iob[first] != _INSIDE and (not is_part or is_other):
                break
            first = before
        return first, last

    def _name(self, first: int, last: int, is_person: bool) -> Name | None:
        titles, function_words = word_set("titles"), word_set("function_words")
        kept = [
            i for i in range(first, last) if self.pos[i] not in (PUNCT, SPACE) and self.folded(i)
        ]
        while len(kept) > 1 and self.folded(kept[-1]) == "s":
            kept.pop()
        if is_person:
            titled = [at for at, i in enumerate(kept[:-1]) if self.folded(i) in titles]
            kept = kept[titled[-1] + 1 :] if titled else kept
        while len(kept) > 1 and self.folded(kept[0]) in word_set("determiners"):
            kept.pop(0)
        if not kept:
            return None
        text, words = self.text(kept[0], kept[-1] + 1), [self.folded(i) for i in kept]
        qualifier = head = ""
        if is_person:
            after = [self.folded(last) or self.folded(last + 1)]
            marks = [w for w in words[1:] + after if w in _GENERATIONS]
            qualifier = "".join([w for w in words[1:-1] if len(w) == 1] + marks[:1])
            words = [w for w in words if len(w) > 1 and w not in marks] or words
        else:
            while len(words) > 1 and words[-1] in word_set("legal_forms"):
                words.pop()
            head = words[words.index("of", 1) - 1] if "of" in words[1:] else ""
            words = [word for word in words if word not in function_words] or words
            if self.pos[last : last + 1] == [NUM] and first <= self.head[last] < last:
                qualifier = self.folded(last)  # "Windows 8"
            if self.label[first] == GPE and self.label[last + 1 : last + 2] == [GPE]:
                is_list = self.dep[last + 1] != appos or self.text(last, last + 1) != ","
                qualifier = "" if is_list else self.folded(last + 1)[:1]  # "Illinois" or "Ill."
        letters = words[0] if len(words) == 1 and text.isupper() else "".join(w[0] for w in words)
        initials = letters if not is_person and 2 <= len(letters) <= 6 else ""
        return Name(text, tuple(words), head or words[-1], initials, qualifier)


def _chinese_name(phrase: str, core: int, is_person: bool) -> Name | None:
    """Segmentation is no guide to a name's bounds, so look for the characters that have its key."""
    ends = range(len(phrase), max(1, len(phrase) - _LONGEST_NAME), -1)
    parts = (phrase[at:end] for end in ends for at in range(max(0, end - 2 * _LONGEST_NAME), end))
    text = next((part for part in parts if get_string_id(part) == core), phrase.rpartition("的")[2])
    words = tuple(filter(None, map(_fold, _without_legal_form(text).split("·"))))
    if not words:
        return None
    short = words[0] if len(words[0]) < 4 else words[0][0] + words[0][-2]  # 北京大学 is 北大
    return Name(text, words, words[-1], "" if is_person else short, "")


def _without_legal_form(name: str) -> str:
    for size in range(min(6, len(name) - 2), 1, -1):
        if name[-size:] in word_set("legal_forms"):
            return name[:-size]
    return name
