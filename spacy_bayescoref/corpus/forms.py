"""The ways in which one document writes its names, and which of them name one person."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from spacy.tokens import Doc

from ..core.layout import Kind
from ..linking.names import fold
from ..linking.words import word_labels, word_set
from ..model.attributes import IS_GENDER, IS_TYPE, TYPES
from ..model.table import MentionTable

RECURRING = 3  # mentions
_DOMINANT = 0.7  # of the mentions of all who bear a name
_PERSON, _TIME = TYPES.index("PERSON"), TYPES.index("TIME")


@dataclass
class Form:
    """One way of writing a name, such as "Mr. Darcy"."""

    mentions: list[int]
    title: str
    words: tuple[str, ...]
    belief: np.ndarray

    @property
    def is_person(self) -> bool:
        return self.belief @ IS_TYPE[:, _PERSON] > 0.4

    @property
    def gender(self) -> int:
        """1 for male, 2 for female, 0 if open. A lone word may have taken after a relative."""
        male, female = self.belief @ IS_GENDER[:, 1:3]
        is_telling = self.title or len(self.words) > 1
        return (male > 6 * female) + 2 * (female > 6 * male) if is_telling else 0


def name_forms(doc: Doc, table: MentionTable) -> Iterator[Form]:
    rows = table.rows
    is_name = (rows["kind"] == int(Kind.NAME)) & (rows["name_key"] != 0) & (rows["indefinite"] == 0)
    # Of "Ann" and "Ann, my aunt", or of a name and its apposition, one must stay free.
    names = np.flatnonzero(is_name & (rows["coordinated"] == 0) & (rows["partner"] < 0))
    names = names[np.diff(rows["head"][names], prepend=-1) != 0]
    by_core = defaultdict(list)
    for m, core in zip(names.tolist(), rows["core_key"][names].tolist(), strict=True):
        by_core[core].append(m)
    for mentions in by_core.values():
        belief = table.beliefs[mentions].mean(axis=0)
        if (belief @ IS_TYPE).argmax() != _TIME:
            yield Form(mentions, *_parts(doc, rows[mentions[0]]), belief)


def _parts(doc: Doc, row: np.void) -> tuple[str, tuple[str, ...]]:
    """A name's title and its other words."""
    if doc.lang_ == "zh":
        return "", (str(row["core_key"]),)
    start = end = int(row["head"])
    while end + 1 < row["end"] and doc[end + 1].ent_iob_ == "I" and doc[end + 1].tag_ != "POS":
        end += 1
    while start > row["start"] and (
        doc[start - 1].tag_.startswith("NNP")
        or doc[start].ent_iob_ == "I"
        or doc[start - 1].is_space
        or fold(doc[start - 1].text) in _titles()
    ):
        start -= 1
    words = [word for token in doc[start : end + 1] if (word := fold(token.text))]
    while len(words) > 1 and word_labels("standings").get(words[0]) == "epithet":
        words.pop(0)
    titled = max((at for at, word in enumerate(words[:-1]) if word in _titles()), default=-1)
    kept = [word for word in words[titled + 1 :] if word not in word_set("determiners")]
    return words[titled] if titled >= 0 else "", tuple(kept) or (str(row["core_key"]),)


@cache
def _titles() -> frozenset[str]:
    return word_set("titles").union(
        t for t, kind in word_labels("standings").items() if kind != "epithet"
    )


class People:
    """Says whom a form names. None means that it has several bearers, and the sampler chooses."""

    def __init__(self, forms: list[Form]) -> None:
        self._full: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)  # by gender
        self._alone: Counter[tuple[str, str]] = Counter()  # by word and standing
        self._titled = defaultdict(set)  # full names, by title and first name
        self._bare: Counter[str] = Counter()  # with no title at all, whatever it names
        self._formal: Counter[str] = Counter()  # after a title that takes a surname
        for form in forms:
            name = form.words[0], form.words[-1]
            if len(form.words) == 1 and _standing(form) in ("", "mr", "mrs"):
                (self._formal if form.title else self._bare)[name[0]] += len(form.mentions)
            if not form.is_person:
                continue
            if len(form.words) > 1:
                self._full[name][form.gender] += len(form.mentions)
                self._titled[form.title, name[0]].add(name)
            else:
                self._alone[name[0], _standing(form)] += len(form.mentions)
        self._bearers = defaultdict(list)
        for name in filter(self._is_credible, self._full):
            for place, word in enumerate(name):
                self._bearers[word, place].append(name)

    def _is_credible(self, name: tuple[str, str]) -> bool:
        """Two frequent names that once stand side by side are a slip of the parser."""
        is_surname = any(self._alone[name[1], title] for title in ("mr", "mrs", "miss"))
        are_frequent = min(self._bare[word] for word in name) >= 3 * RECURRING
        return self._count([name]) > 1 or is_surname or not are_frequent

    def has(self, form: Form) -> bool:
        """The recogniser often takes a bare surname for a place or a company."""
        word, *others = form.words
        is_borne = (
            any((word, place) in self._bearers for place in (0, 1)) or self._alone[word, "mr"]
        )
        is_place = form.belief @ IS_TYPE[:, TYPES.index("PLACE")] > 0.7
        return form.is_person or bool(not others and is_borne and not is_place)

    def character(self, form: Form) -> Hashable:
        word, standing = form.words[0], _standing(form)
        if len(form.words) > 1:
            name = word, form.words[-1]
            return *name, standing == "mrs" and self._gender(name) == 1  # "Mrs. John Brooke"
        names = self._titled.get((form.title, word), ())
        if form.title and len(names) == 1 and form.title not in ("mr", "mrs"):
            return *min(names), False  # "Sir James" is "Sir James Chettam"
        as_given, as_surname = (self._bearers.get((word, place), []) for place in (0, 1))
        is_formal = 2 * self._formal[word] > self._bare[word]
        is_given = self._count(as_given) > self._count(as_surname) or not as_surname
        if is_given and not is_formal and standing != "mrs":
            return self._bearer(as_given, (word, ""))
        if not standing and self._alone[word, "mr"]:
            standing = "mr"
        fitting = [name for name in as_surname if self._may_be(name, standing)]
        return self._bearer(fitting, (word, standing))

    def _may_be(self, name: tuple[str, str], standing: str) -> bool:
        given, surname = name
        # "Aunt March" is none of the Marches who have a first name.
        genders = {"": (0, 1, 2), "mr": (0, 1), "mrs": (0, 2), "miss": (0, 2)}.get(standing, ())
        if self._gender(name) not in genders or standing == "mrs" and self._alone[surname, "miss"]:
            return False
        if standing in ("mrs", "miss") and not self._gender(name) and self._alone[surname, "mr"]:
            return False  # of a Mr. and a Mrs., only one can bear a name of unknown gender
        if standing == "mr" and name in self._titled.get(("sir", given), ()):
            return False  # a knight is no Mr.
        # Who goes by a first name, in a house that has a Mr. and a Mrs., is seldom either.
        by_surname = self._alone[surname, standing] + self._alone[surname, ""]
        if standing == "mrs" and self._alone[surname, "mr"]:
            by_surname = self._alone[surname, standing] // 2
        if standing in ("", "miss") or self._alone[given, ""] <= by_surname:
            return True
        return standing == "mr" and self._alone[surname, "mrs"] < RECURRING

    def _bearer(self, names: list[tuple[str, str]], own: tuple[str, str]) -> Hashable:
        counts = sorted((self._count([name]), name) for name in names)
        if counts and counts[-1][0] >= _DOMINANT * self._count(names):
            return *counts[-1][1], False
        # A word that is used far more than any of its full names is one character's.
        return own if not counts or self._alone[own] >= 4 * self._count(names) else None

    def _count(self, names: list[tuple[str, str]]) -> int:
        return sum(self._full[name].total() for name in names)

    def _gender(self, name: tuple[str, str]) -> int:
        return self._full[name].most_common(1)[0][0]


def _standing(form: Form) -> str:
    """The kind of title; "" for none, and for one such as "Dr." that tells no relatives apart."""
    standing = word_labels("standings").get(form.title, "")
    return form.title if standing == "kin" else standing
