"""Grammatical roles and governing verbs. Chinese marks them by word order."""

import re
from bisect import bisect_left

from ...core.layout import Role
from ...model.chinese.columns import Class, Form
from .lexicon import LISTS
from .phrases import Phrase, add_description
from .reading import Reading

_ASIDE = re.compile(r"\([^().]{0,60}\)")
_CLAUSE = re.compile(r"[^,.]*[,.]")
_VERB = re.compile(r"[va](?!e)")
_NEXT_VERB = re.compile(r"_*[At]{0,4}(?:P[^,.v]{1,8})?[va](?!e)")
_NEGATIONS = ("不", "并非", "不再", "没", "未", "并不")
_CLAUSE_TAKING = LISTS["speech"] - {"告诉", "问", "介绍"} | LISTS["thinking"]


class _Clauses:
    """Reads a text clause by clause, and remembers the subject that later clauses leave out."""

    def __init__(self, reading: Reading) -> None:
        self.strings = reading.strings
        # What stands in brackets is no part of the clause around it.
        self.codes = _ASIDE.sub(lambda found: "_" * len(found[0]), reading.codes)
        self.subject: Phrase | None = None
        self.topic: Phrase | None = None  # the first subject of the sentence

    def read(self, start: int, end: int, phrases: list[Phrase]) -> None:
        if self.codes[start - 1] == ".":
            self.topic = None
        outermost: list[Phrase] = []
        for phrase in reversed(phrases):
            if self.codes[phrase.end - 1] == "_":
                continue
            is_within = bool(outermost) and outermost[-1].start < phrase.end
            if phrase.is_inner or self.codes[phrase.end] == "e":
                is_modifier = phrase.is_inner and phrase.form <= Form.NAME
                phrase.role = Role.MODIFIER if is_modifier else Role.POSSESSOR
            elif not is_within:
                outermost.append(phrase)
        for phrase in reversed(outermost):
            self._place(phrase, start, end)
            for part in phrase.parts:
                part.role, part.verb = Role.OBLIQUE, phrase.verb
        for phrase in phrases:
            if phrase.role == Role.POSSESSOR and self.subject and self.subject.end <= phrase.start:
                phrase.clause = self.subject.clause
        if outermost:
            self._predicate(outermost[0], start, end)

    def _place(self, phrase: Phrase, start: int, end: int) -> None:
        codes, before = self.codes, phrase.start - 1
        while before >= start and codes[before] in 's"':
            before -= 1
        marker = self.strings[before] if before >= start else ""
        following = _VERB.search(codes, phrase.end, min(end, phrase.end + 40))
        verb = following.start() if following else -1
        has_verb = _NEXT_VERB.match(codes, phrase.end, end) is not None
        if marker and codes[before] == "v" and not (has_verb and marker in _CLAUSE_TAKING):
            phrase.role, phrase.verb = Role.OBJECT, before
            phrase.is_addressed = marker in LISTS["addressing"]
            self._join_clause(phrase, before)
            if has_verb and phrase.of_class in (Class.PERSON, Class.UNKNOWN):
                self.subject = None  # 让小王帮他: the object is the next verb's subject
        elif marker and codes[before] in "P&" and verb >= 0 or codes[phrase.end] == "l":
            is_recipient = marker in LISTS["recipient"] and codes[phrase.end] != "l"
            phrase.role, phrase.verb = Role.INDIRECT if is_recipient else Role.OBLIQUE, verb
            self._join_clause(phrase, verb)
        elif marker and codes[before] == "P":
            phrase.role = Role.OBLIQUE
        elif verb >= 0 or self.topic is None and phrase.start == start:
            phrase.role, phrase.verb = Role.SUBJECT, verb
            phrase.clause = verb if verb >= 0 else phrase.end - 1
            if self.subject and self.topic:
                phrase.outer_clause = self.subject.clause
            self.subject, self.topic = phrase, self.topic or phrase

    def _join_clause(self, phrase: Phrase, verb: int) -> None:
        subject = self.subject if self.topic else None
        phrase.clause = subject.clause if subject else verb

    def _predicate(self, last: Phrase, start: int, end: int) -> None:
        """The phrase that closes a clause with 是 describes the subject, however long it is."""
        copulas = (at for at in range(start, last.core) if self.strings[at] in LISTS["copula"])
        copula = next((at for at in copulas if self._is_copula(at, last)), None)
        if (
            copula is None
            or self.codes[last.end : end - 1].strip("_")
            and self.strings[last.end] != "之一"
        ):
            return
        is_here = self.subject and start <= self.subject.end <= copula
        subject = self.subject if is_here else self.topic
        if last.form > Form.NAME or last.form == Form.POINTED:
            return
        last.role, last.verb = Role.PREDICATE, copula
        if self.codes[last.core - 1] == "e" and last.form != Form.NAME:
            last.start = min(last.start, copula + 1)
        if subject and subject.end <= copula and self.strings[copula - 1] not in _NEGATIONS:
            last.partner, last.clause = subject, subject.clause
            if last.form < Form.COORDINATION and subject.form <= Form.NAME:
                add_description(subject, last.head)
            elif last.form == Form.NAME and subject.form < Form.COORDINATION:
                add_description(last, subject.head)

    def _is_copula(self, at: int, last: Phrase) -> bool:
        if self.codes[at] == "_" or not (
            self.codes[at] == "v" or self.strings[at] in LISTS["naming"]
        ):
            return False
        return self.codes[at + 1 : last.start].strip("s") == "" or self.codes[last.core - 1] == "e"


def assign_roles(reading: Reading, phrases: list[Phrase]) -> None:
    """`phrases` are in the order of their ends."""
    clauses = _Clauses(reading)
    ends = [phrase.end for phrase in phrases]
    done = 0
    for clause in _CLAUSE.finditer(clauses.codes):
        upto = bisect_left(ends, clause.end(), done)
        if upto > done or clauses.codes[clause.start() - 1] == ".":
            clauses.read(*clause.span(), phrases[done:upto])
        done = upto
    for before, phrase in zip(phrases, phrases[1:], strict=False):
        if clauses.codes[phrase.end - 1] == "_" and _is_alias(reading, before, phrase):
            phrase.role, phrase.partner = Role.APPOSITIVE, before.partner or before


def _is_alias(reading: Reading, before: Phrase, phrase: Phrase) -> bool:
    """微软（Microsoft）, 青禾科技（以下简称“青禾”）."""
    if phrase.form != Form.NAME or before.form != Form.NAME or reading.codes[before.end] != "(":
        return False
    lead = "".join(reading.strings[before.end + 1 : phrase.core])
    is_other_script = phrase.name.isascii() != before.name.isascii()
    return is_other_script or "称" in lead or "名" in lead
