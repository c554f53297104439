"""Triples and frames, as users see them."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations.statements import FRAMES_KEY, TRIPLES_KEY, Part, Statement, read_statements
from .arguments import Argument, DateSlot, Entities, Time


@dataclass(eq=False)
class Claim:
    """What a triple and a frame share.

    trigger: the word that gave rise to it.
    span: the stretch of text that holds all its parts.
    prob: the rule's reliability, times the probability of each link that names an argument.
    modality: why it is not asserted: reported, conditional, possible, future, intended or
        questioned. None if it is.
    """

    _entities: Entities
    _statement: Statement
    prob: float
    negated: bool
    modality: str | None

    @property
    def trigger(self) -> Span:
        return Span(self._entities.doc, self._statement.trigger, self._statement.trigger + 1)

    @property
    def span(self) -> Span:
        trigger, parts = self._statement.trigger, self._statement.parts
        start = min([trigger, *(part.start for part in parts)])
        end = max([trigger + 1, *(part.end for part in parts)])
        return Span(self._entities.doc, start, end)

    @property
    def asserted(self) -> bool:
        return self.modality is None

    @property
    def is_fact(self) -> bool:
        return self.asserted and not self.negated

    @property
    def caveats(self) -> list[str]:
        """What keeps it from being a fact: "negated", its modality, or both."""
        return list(filter(None, ["negated" if self.negated else None, self.modality]))


@dataclass(eq=False, repr=False)
class Triple(Claim):
    """`construction` is verb, passive, apposition, title, possessive or location. `wording` holds
    the relation's pieces: spans, words that the text implies, and an object that stands inside it.
    """

    construction: str
    subject: Argument
    wording: list[Span | str | Argument] = field(default_factory=list)
    object: Argument | None = None
    time: Argument | None = None
    place: Argument | None = None

    @property
    def relation(self) -> str:
        """The words as written, less auxiliaries and negation."""
        pieces = (piece.span if isinstance(piece, Argument) else piece for piece in self.wording)
        return " ".join(p if isinstance(p, str) else self._entities.text(p) for p in pieces)

    def __repr__(self) -> str:
        fields = [self.subject, self.relation, self.object]
        fields += [f"{k}: {v}" for k, v in (("time", self.time), ("place", self.place)) if v]
        fields += self.caveats
        return f"({'; '.join(str(value) for value in fields if value)})"


@dataclass(eq=False, repr=False)
class Frame(Claim):
    name: str
    slots: dict[str, Argument]

    def __repr__(self) -> str:
        slots = [f"{slot}={argument.name!r}" for slot, argument in self.slots.items()]
        return f"{self.name}({', '.join(slots + self.caveats)})"


_ClaimFields = tuple[Entities, Statement, float, bool, str | None]


class _Reader:
    def __init__(self, doc: Doc) -> None:
        self.doc, self.entities = doc, Entities(doc)
        self._arguments: dict[tuple[int, int, bool], Argument] = {}

    def argument(self, part: Part, *, refers: bool = True) -> Argument:
        key = part.start, part.end, refers
        if key not in self._arguments:
            span = Span(self.doc, part.start, part.end)
            self._arguments[key] = Argument(self.entities, span, refers=refers)
        return self._arguments[key]

    def time(self, kind: type[Time], part: Part, statement: Statement) -> Time:
        is_ahead = statement.modality == "intended" or part.note.endswith("ahead")
        return kind(self.entities, Span(self.doc, part.start, part.end), statement.date, is_ahead)

    def claim(self, statement: Statement, arguments: list[Argument]) -> _ClaimFields:
        prob = round(statement.prob * prod([argument.prob for argument in arguments]), 3)
        return self.entities, statement, prob, statement.negated, statement.modality or None

    def triple(self, statement: Statement) -> Triple:
        wording: list[Span | str | Argument] = []
        roles: dict[str, Any] = {}
        for part in statement.parts:
            if part.label == "relation":
                wording.append(part.note or Span(self.doc, part.start, part.end))
            elif part.label == "time":
                roles["time"] = self.time(Time, part, statement)
            elif part.label == "description":
                roles["object"] = self.argument(part, refers=False)
            else:
                roles[part.label] = self.argument(part)
                if part.label == "theme":
                    wording.append(roles["theme"])
        claim = self.claim(statement, list(roles.values()))
        roles.pop("theme", None)
        return Triple(*claim, statement.label, wording=wording, **roles)

    def frame(self, statement: Statement) -> Frame:
        slots = {
            part.label: self.time(DateSlot, part, statement)
            if part.note.startswith("date")
            else self.argument(part, refers=part.note != "description")
            for part in statement.parts
        }
        return Frame(*self.claim(statement, list(slots.values())), statement.label, slots)


def read_triples(doc: Doc) -> list[Triple]:
    return list(map(_Reader(doc).triple, read_statements(doc, TRIPLES_KEY)))


def read_frames(doc: Doc) -> list[Frame]:
    return list(map(_Reader(doc).frame, read_statements(doc, FRAMES_KEY)))
