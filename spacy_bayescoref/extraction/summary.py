"""What one document gives to a graph, as plain values that a worker can send back as JSON."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.corpus import get_corpus_entity
from ..annotations.statements import TRIPLES_KEY
from ..errors import BayescorefError
from ..lang.en.lexicon import WORD_CLASSES
from ..lang.en.phrases import conjuncts
from .arguments import Argument, Time
from .dates import can_read_dates
from .graph import FACT, Evidence, printable
from .nodes import Referent
from .results import Claim, Frame, Triple, read_frames, read_triples
from .words import WORDS

_LONGEST_SENTENCE = 1000
_IMPLIED_LEMMAS = {"is": "be", "are": "be", "has": "have"}
_TITLES = WORD_CLASSES["title"] | WORDS["office"]


class Row(NamedTuple):
    """A triple. A number is a place in `referents`. `lemmas` is the wording less its tense."""

    subject: int
    wording: list[str | int]
    lemmas: list[str | int]
    object: int | None
    is_passive: bool
    status: str
    evidence: Evidence


class Summary(NamedTuple):
    referents: list[Referent]
    rows: list[Row]
    frames: list[tuple[str, dict[str, int], str, Evidence]]
    left_out: dict[str, int]

    @classmethod
    def from_lists(cls, lists: list[Any]) -> "Summary":
        referents, rows, frames, left_out = lists
        return cls(
            [Referent(*referent) for referent in referents],
            [Row(*row)._replace(evidence=Evidence(*row[-1])) for row in rows],
            [(name, slots, status, Evidence(*found)) for name, slots, status, found in frames],
            left_out,
        )


def summarize(doc: Doc, name: str, min_prob: float, claims: bool) -> Summary:
    if TRIPLES_KEY not in doc.spans:
        raise BayescorefError("a Doc has no triples; run nlp.add_pipe('bayescoref_triples')")
    left_out: Counter[str] = Counter()

    def admits(claim: Claim) -> bool:
        ends = (claim.subject, claim.object) if isinstance(claim, Triple) else ()
        if not (claim.is_fact or claims):
            left_out["negated or not asserted"] += 1
        elif claim.prob < min_prob:
            left_out[f"less probable than {min_prob:g}"] += 1
        elif any(end and end.is_open for end in ends):
            left_out["with an unresolved pronoun"] += 1
        else:
            return True
        return False

    reader = _Reader(printable(name), doc.text)
    rows = [reader.row(triple) for triple in read_triples(doc) if admits(triple)]
    frames = [reader.frame(frame) for frame in read_frames(doc) if admits(frame)]
    return Summary(reader.referents, rows, frames, dict(left_out))


class _Reader:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.referents: list[Referent] = []
        self._places: dict[Hashable, int] = {}

    def place(self, argument: Argument, *, is_subject: bool = False) -> int:
        mention = argument.mention
        key: Hashable
        if not argument.refers:
            key = printable(_date_of(argument) or argument.name)
        elif mention is not None:
            key = mention.start, mention.end
        else:
            key = argument.span.root.i, len(conjuncts(argument.span)), None
        at = self._places.setdefault(key, len(self.referents))
        if at == len(self.referents):
            is_text = isinstance(key, str)
            self.referents.append(Referent(str(key)) if is_text else _referent(argument, mention))
        if is_subject and self.referents[at].kind == "value":
            self.referents[at] = self.referents[at]._replace(kind="entity")
        return at

    def row(self, triple: Triple) -> Row:
        wording: list[str | int] = []
        lemmas: list[str | int] = []
        for piece in triple.wording:
            if isinstance(piece, Argument):
                wording.append(self.place(piece))
                lemmas.append(wording[-1])
            elif isinstance(piece, Span):
                text, is_verb = piece.text, len(piece) == 1 and piece[0].tag_.startswith("VB")
                wording.append(printable(text.lower() if is_verb or piece[0].is_stop else text))
                lemmas.append(printable(is_verb and piece.lemma_ or text).casefold())
            else:
                wording.append(piece)
                lemmas.append(_IMPLIED_LEMMAS.get(piece, piece))
        time, place = triple.time, triple.place
        return Row(
            self.place(triple.subject, is_subject=True),
            wording,
            lemmas,
            self.place(triple.object) if triple.object else None,
            triple.construction == "passive",
            _status(triple),
            self._evidence(triple)._replace(
                time=printable(time.name) if time else None,
                date=_date_of(time),
                place=printable(place.name) if place else None,
            ),
        )

    def frame(self, frame: Frame) -> tuple[str, dict[str, int], str, Evidence]:
        slots = {
            printable(name): self.place(argument, is_subject=argument.is_open)
            for name, argument in frame.slots.items()
        }
        return printable(frame.name), slots, _status(frame), self._evidence(frame)

    def _evidence(self, claim: Claim) -> Evidence:
        span, trigger = claim.span, claim.trigger
        sentence = trigger.sent
        start = max(sentence.start_char, trigger.start_char - _LONGEST_SENTENCE)
        end = min(sentence.end_char, trigger.end_char + _LONGEST_SENTENCE)
        text = printable(self.text[start:end])
        return Evidence(self.name, span.start_char, span.end_char, text, claim.prob)


def _status(claim: Claim) -> str:
    return " ".join(claim.caveats) or FACT


def _date_of(argument: Argument | None) -> str | None:
    """The calendar date of a time in a dated document."""
    is_dated = isinstance(argument, Time) and argument.written_on and can_read_dates()
    return argument.date if argument and is_dated else None


def _referent(argument: Argument, mention: Span | None) -> Referent:
    entity_type, kb_id = argument.entity_type, argument.kb_id
    # "Ann and Bo" is no entity's name, and nor is "the President".
    names = [] if conjuncts(argument.phrase) else argument.aliases
    names = [_bare(printable(name), entity_type) for name in names]
    names = [name for name in names if not _TITLES.issuperset(name.lower().split())]
    return Referent(
        names[0] if names else printable(argument.name),
        "name" if names else "entity" if argument.chain or kb_id else "value",
        mention is not None,
        None if mention is None else get_corpus_entity(mention),
        entity_type,
        kb_id and printable(kb_id),
        tuple(names),
    )


def _bare(name: str, entity_type: str | None) -> str:
    """Without "the" and, where a full name is left, without titles."""
    words = name.split()
    if words[0] in ("the", "The", "a", "A", "an", "An") and len(words) > 1 + (words[0] != "the"):
        del words[0]
    while entity_type == "PERSON" and len(words) > 2 and words[0].lower() in _TITLES:
        if words[2] == "of" or words[1] == "of":
            break
        del words[0]
    return " ".join(words)
