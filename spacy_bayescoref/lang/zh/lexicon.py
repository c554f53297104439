"""What is known of Chinese words: the closed lists in words/, and the computed lexicon."""

import re
import string
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...model.archive import SHIPPED, Archive
from ...model.chinese.columns import Class, Form
from ..wordlists import read_classes, read_rows, read_sections

_WORDS = Path(__file__).parent / "words"
CACHED_WORDS = 2**16
_CLASSES = list(Class)

# A letter for each part of speech, so that a phrase is a regular expression. `tagging.py` adds:
# d a pointing word, q a quantifier, / the comma of a list, and , . ( ) " < > for punctuation.
TAG_CODES = {
    "NN": "n", "FW": "n", "NR": "r", "NT": "t", "PN": "x", "DT": "q", "CD": "c", "OD": "o",
    "M": "m", "JJ": "j", "VA": "a", "VV": "v", "VE": "v", "VC": "v", "DEG": "e", "DEC": "e",
    "CC": "&", "P": "P", "BA": "P", "LB": "P", "SB": "A", "LC": "l", "AD": "A", "CS": "A",
    "MSP": "A", "DEV": "A", "AS": "s",
}  # fmt: skip
ENTITY_CLASSES = {
    "PERSON": Class.PERSON, "ORG": Class.ORG, "GPE": Class.PLACE, "LOC": Class.PLACE,
    "FAC": Class.PLACE, "EVENT": Class.EVENT, "WORK_OF_ART": Class.THING, "LAW": Class.THING,
    "PRODUCT": Class.THING,
}  # fmt: skip


class Kind(NamedTuple):
    name: str
    of_class: Class
    is_general: bool  # the word can stand for anything of its kind
    ends_names: bool  # even after a place


class Entry(NamedTuple):
    code: str  # of its usual tag
    sureness: int  # the percentage of its uses that have that tag
    name_class: Class
    is_listed: bool  # in the wordnet, so an ordinary word


def _read_kinds() -> dict[str, Kind]:
    kinds = {}
    for title, words in read_sections(_WORDS / "kinds.txt").items():
        name, of_class = title.split()
        bar = words.index("|") if "|" in words else len(words)
        for at, word in enumerate(words):
            if at != bar:
                kinds[word.lstrip("*")] = Kind(name, Class[of_class], at < bar, word[0] == "*")
    return kinds


LISTS = read_classes(_WORDS / "classes.txt")
KINDS = _read_kinds()
_KIND_ENDINGS = {word[-1] for word in KINDS}
PRONOUNS = {row["word"]: Form[row["form"]] for row in read_rows(_WORDS / "pronouns.tsv")}
TITLES = LISTS["title"] | LISTS["male"] | LISTS["female"]
PEOPLE = TITLES | LISTS["person"] | LISTS["plural_person"]


def pack_text(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


class Lexicon:
    def __init__(self, archive: Archive) -> None:
        self._arrays = archive.arrays
        self._codes = self._text("codes")
        self._rows = {word: row for row, word in enumerate(self._text("words").split("\n"))}
        self.transcribing = frozenset(self._text("transcribing"))
        self.naming = frozenset(self._text("naming")) | LISTS["female_name"] | LISTS["male_name"]
        self.traditional = re.compile(f"[{self._text('traditional')}]")
        narrow = string.ascii_letters + string.digits
        wide = "".join(chr(ord(letter) + 0xFEE0) for letter in narrow)
        # One character for one, so offsets hold.
        self.plain = str.maketrans(
            self._text("traditional") + wide + "•‧・．",
            self._text("simplified") + narrow + "····",
        )

    def _text(self, name: str) -> str:
        return self._arrays[name].tobytes().decode()

    def entry(self, word: str) -> Entry | None:
        row, arrays = self._rows.get(word), self._arrays
        if row is None:
            return None
        name_class = _CLASSES[arrays["name_classes"].item(row)]
        sureness, is_listed = arrays["sureness"].item(row), arrays["listed"].item(row)
        return Entry(self._codes[row], sureness, name_class, is_listed)

    def senses(self, word: str) -> list[int]:
        """How many of the noun's senses are of each class; empty if it has none."""
        row = self._rows.get(word)
        counts = [] if row is None else self._arrays["senses"][row].tolist()
        return counts if any(counts) else []

    @cached_property
    def costs(self) -> dict[str, float]:
        """-log P(word), and infinity for what only begins a word."""
        counts = self._arrays["counts"]
        listed = dict.fromkeys(
            [*KINDS, *PEOPLE, *PRONOUNS, *LISTS["country"]], float(np.log(counts.sum() / 3))
        )
        starts = {w[:end]: np.inf for w in (*self._rows, *listed) for end in range(1, len(w))}
        found = zip(self._rows, np.log(counts.sum() / counts).tolist(), strict=True)
        return starts | listed | dict(found)


@cache
def lexicon() -> Lexicon:
    return Lexicon(Archive.read(SHIPPED / "zh" / "lexicon.npz"))


@lru_cache(maxsize=CACHED_WORDS)
def entry(word: str) -> Entry | None:
    return lexicon().entry(word)


def is_traditional(text: str) -> bool:
    """In such a text about a third of the characters differ; a quoted name is not enough."""
    return 20 * len(lexicon().traditional.findall(text)) > len(text)


class Noun(NamedTuple):
    of_class: Class
    is_sure: bool
    kind: Kind | None


@lru_cache(maxsize=CACHED_WORDS)
def kind_by_ending(word: str) -> Kind | None:
    if word[-1] not in _KIND_ENDINGS:
        return None
    for start in range(max(0, len(word) - 4), len(word)):
        if kind := KINDS.get(word[start:]):
            return kind if start == 0 else kind._replace(is_general=False)
    return None


@lru_cache(maxsize=CACHED_WORDS)
def noun(word: str) -> Noun:
    """A compound is headed by its end, so an unknown noun is read as its longest known ending."""
    if word.endswith("们") or word in PEOPLE:
        return Noun(Class.PERSON, True, None)
    kind, senses = kind_by_ending(word), lexicon().senses(word)
    if kind and senses and word not in KINDS:
        kind = kind._replace(ends_names=False)  # 农村 is no village's name
    if kind and (not senses or word in KINDS or word[-2:] in KINDS or _fits(kind, senses)):
        return Noun(Class.ANIMAL if kind.name == "animal" else kind.of_class, True, kind)
    if (
        word[-1] in LISTS["person_ending"]
        and len(word) > 1
        and (not senses or senses[Class.PERSON])
    ):
        return Noun(Class.PERSON, True, None)
    if senses:
        most = max(senses)
        return Noun(_CLASSES[senses.index(most)], most >= 0.75 * sum(senses), None)
    if len(word) == 1 or word.isascii():
        return Noun(Class.UNKNOWN, False, None)
    ending = noun(word[1:][-6:])
    if len(word) == 2 and entry(word) and ending.of_class not in (Class.PERSON, Class.ANIMAL):
        return Noun(Class.ABSTRACT if ending.of_class != Class.THING else Class.THING, False, None)
    return Noun(ending.of_class, ending.is_sure and len(word) > 2, None)


def _fits(kind: Kind, senses: list[int]) -> bool:
    """货车 is a 车, but 冠军 is no 军."""
    if kind.name == "animal":
        return senses[Class.ANIMAL] > 0
    # The wordnet counts buildings and roads as artefacts.
    built = senses[Class.THING] * (kind.of_class in (Class.ORG, Class.PLACE))
    return 2 * (senses[kind.of_class] + built) >= sum(senses)
