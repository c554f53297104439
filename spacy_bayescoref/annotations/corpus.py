"""How corpus entities are kept: a span for each mention, with its entity in the span's id."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BayescorefError
from .storage import read_group

ENTITIES_KEY = "corpus_entities"
_FORMAT = "bayescoref-entity/1 "

_INDEXES: WeakKeyDictionary[Doc, tuple[SpanGroup, int, dict[tuple[int, int], str]]]
_INDEXES = WeakKeyDictionary()


def write_entities(doc: Doc, mentions: Iterable[tuple[int, int, str]]) -> None:
    spans = [Span(doc, start, end, span_id=_FORMAT + entity) for start, end, entity in mentions]
    doc.spans[ENTITIES_KEY] = SpanGroup(doc, name=ENTITIES_KEY, spans=spans)


def get_corpus_entity(span: Span) -> str | None:
    """Equal for the mentions of one entity in any document. None if the span is no mention."""
    doc = span.doc
    group = doc.spans.get(ENTITIES_KEY)
    if group is None:
        return None
    known = _INDEXES.get(doc)
    if known is None or known[0] is not group or known[1] != len(doc):
        ids = {(m.start, m.end): doc.vocab.strings[m.id] for m in read_group(doc, group)}
        if not all(entity.startswith(_FORMAT) for entity in ids.values()):
            raise BayescorefError(
                "These entities come from a later release. Upgrade spacy-bayescoref."
            )
        known = _INDEXES[doc] = group, len(doc), ids
    entity = known[2].get((span.start, span.end))
    return entity and entity.removeprefix(_FORMAT)
