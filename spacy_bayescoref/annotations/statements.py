"""How triples and frames are kept: each is a run of spans in one group.

A run opens with the word that gave rise to it. That span's label is the construction or the
frame's name, and its id is a line such as

    bayescoref-statement/1 0.850 negated reported 2009-04-24

which gives the format's version, the rule's probability, the polarity, the modality and the
document's date. The spans that follow are its parts, labelled with their roles. Names and links
are not stored: they are read from the chains, so they follow any later change to those.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BayescorefError
from .storage import read_group, tokenization

TRIPLES_KEY, FRAMES_KEY = "triples", "frames"
_FORMAT = "bayescoref-statement/"
_VERSION = 1


class Part(NamedTuple):
    """Tokens in a role. `note` is a word that the text only implies, or a slot's type."""

    label: str
    start: int
    end: int
    note: str = ""


class Statement(NamedTuple):
    label: str
    trigger: int
    prob: float
    negated: bool
    modality: str
    parts: list[Part]
    date: str = ""


@lru_cache(maxsize=1024)
def _line(prob: float, negated: bool, modality: str, date: str) -> str:
    polarity = "negated" if negated else "-"
    return f"{_FORMAT}{_VERSION} {prob:.3f} {polarity} {modality or '-'} {date or '-'}"


@lru_cache(maxsize=1024)
def _read_line(line: str) -> tuple[float, bool, str, str]:
    version, *fields = line.removeprefix(_FORMAT).split()
    if int(version) > _VERSION:
        raise BayescorefError("These triples come from a later release. Upgrade spacy-bayescoref.")
    prob, polarity, modality, date = ("" if field == "-" else field for field in fields)
    return float(prob), bool(polarity), modality, date


def write_statements(doc: Doc, key: str, statements: Iterable[Statement]) -> None:
    spans = []
    for label, trigger, prob, negated, modality, parts, date in statements:
        line = _line(prob, negated, modality, date)
        spans.append(Span(doc, trigger, trigger + 1, label, None, None, 0, line))
        spans += [Span(doc, p.start, p.end, p.label, None, None, 0, p.note or 0) for p in parts]
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs={"tokens": tokenization(doc)})


def read_statements(doc: Doc, key: str) -> list[Statement]:
    group = doc.spans.get(key)
    if group is None:
        return []
    text: Any = lru_cache(maxsize=None)(doc.vocab.strings.__getitem__)
    is_fresh = group.attrs.get("tokens") == tokenization(doc)
    spans: Any = group if is_fresh else read_group(doc, group)
    statements = []
    for span in spans:
        label, note = text(span.label), text(span.id)
        if note.startswith(_FORMAT):
            prob, negated, modality, date = _read_line(note)
            statements.append(Statement(label, span.start, prob, negated, modality, [], date))
        elif statements:
            statements[-1].parts.append(Part(label, span.start, span.end, note))
    return statements
