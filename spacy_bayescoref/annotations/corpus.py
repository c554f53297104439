"""How corpus entities are kept: a span for each mention, with its entity in the span's id."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BayescorefError
from .groups import twin_in

ENTITIES_KEY = "corpus_entities"
_FORMAT = "bayescoref-entity/1 "


def write_entities(doc: Doc, mentions: Iterable[tuple[int, int, str]]) -> None:
    spans = [Span(doc, start, end, span_id=_FORMAT + entity) for start, end, entity in mentions]
    doc.spans[ENTITIES_KEY] = SpanGroup(doc, name=ENTITIES_KEY, spans=spans)


def get_corpus_entity(span: Span) -> str | None:
    """Equal for the mentions of one entity in any document. None if the span is no mention."""
    twin = twin_in(span, ENTITIES_KEY)
    if twin is None:
        return None
    entity = span.vocab.strings[twin.id]
    if not entity.startswith(_FORMAT):
        raise BayescorefError("These entities come from a later release. Upgrade spacy-bayescoref.")
    return entity.removeprefix(_FORMAT)
