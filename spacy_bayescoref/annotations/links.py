"""How links are kept: in one span group, with the alternatives in its `attrs`.

A span's id repeats its probability, since `Doc.from_docs` keeps ids and empties `attrs`.
"""

from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup

from .groups import twin_in

LINKS_KEY = "entity_links"
_FORMAT = "bayescoref-link/1 "


class Link(NamedTuple):
    """A judged mention, by tokens. `kb_id` is "" for NIL."""

    start: int
    end: int
    label: str
    kb_id: str
    prob: float
    candidates: dict[str, float]


class Judgement(NamedTuple):
    """A Doc's links. `chained` and `ents` are the same mentions under other bounds."""

    links: list[Link]
    chained: list[Link]
    ents: list[Link]


def write_links(doc: Doc, judgement: Judgement) -> None:
    spans = [
        Span(doc, start, end, label, None, None, kb_id, f"{_FORMAT}{prob:.3f}")
        for start, end, label, kb_id, prob, _ in judgement.links
    ]
    for ent in judgement.ents:
        kb_id = doc.vocab.strings.add(ent.kb_id)
        for i in range(ent.start, ent.end):
            doc[i].ent_kb_id = kb_id
    # Characters, unlike token numbers, outlive retokenizing.
    starts, lengths = doc.to_array([IDX, LENGTH]).T.tolist()
    stored = {
        f"{starts[start]}:{starts[end - 1] + lengths[end - 1]}": [prob, candidates]
        for start, end, _, _, prob, candidates in chain(
            judgement.ents, judgement.chained, judgement.links
        )
    }
    attrs = {"version": 1, "links": stored}
    doc.spans[LINKS_KEY] = SpanGroup(doc, name=LINKS_KEY, spans=spans, attrs=attrs)


def _stored(span: Span) -> tuple[float, dict[str, float]] | None:
    group = span.doc.spans.get(LINKS_KEY)
    if group is None:
        return None
    if "links" in group.attrs:
        return group.attrs["links"].get(f"{span.start_char}:{span.end_char}")
    twin = span if span.id_.startswith(_FORMAT) else twin_in(span, LINKS_KEY)
    strings = span.vocab.strings
    if twin is None or not strings[twin.id].startswith(_FORMAT):
        return None
    prob = float(strings[twin.id].removeprefix(_FORMAT))
    return prob, {strings[twin.kb_id]: prob} if twin.kb_id else {}


def get_link_prob(span: Span) -> float | None:
    """The probability of `span.kb_id_`, or of NIL if that is empty. None if it was not judged."""
    stored = _stored(span)
    return stored[0] if stored else None


def get_link_candidates(span: Span) -> list[tuple[str, float]]:
    """(id, probability), the likeliest first. What they leave of 1 is NIL."""
    stored = _stored(span)
    return sorted(stored[1].items(), key=itemgetter(1), reverse=True) if stored else []
