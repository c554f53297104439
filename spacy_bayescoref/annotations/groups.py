"""Span groups that were set earlier, perhaps before a component such as `merge_entities` ran."""

from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BayescorefError
from .storage import Stored, read_group


class _GroupIndex:
    def __init__(self, doc: Doc, group: SpanGroup) -> None:
        self.group, self.sizes = group, (len(doc), len(group))
        self.by_bounds = {(stored.start, stored.end): stored for stored in read_group(doc, group)}

    def is_current(self, doc: Doc, group: SpanGroup) -> bool:
        return self.group is group and self.sizes == (len(doc), len(group))


_INDEXES: WeakKeyDictionary[Doc, dict[str, _GroupIndex]] = WeakKeyDictionary()


def twin_in(span: Span, key: str) -> Stored | None:
    """The member of `doc.spans[key]` with this span's bounds, found in constant time."""
    doc = span.doc
    group = doc.spans.get(key)
    if group is None:
        return None
    indexes = _INDEXES.setdefault(doc, {})
    if key not in indexes or not indexes[key].is_current(doc, group):
        indexes[key] = _GroupIndex(doc, group)
    return indexes[key].by_bounds.get((span.start, span.end))


def spans_in(doc: Doc, key: str) -> list[Span]:
    """The spans of `doc.spans[key]` on the Doc's present tokens, less any that are empty."""
    group = doc.spans.get(key)
    return [stored.span(doc) for stored in read_group(doc, group)] if group else []


def given_spans(doc: Doc, mentions_key: str, component: str) -> list[Span]:
    """The user's own mentions."""
    if mentions_key not in doc.spans:
        raise BayescorefError(
            f"mentions_key is {mentions_key!r}, but the Doc has no doc.spans[{mentions_key!r}]. "
            f"Set it before {component} runs (an empty list will do), or leave mentions_key out."
        )
    spans = spans_in(doc, mentions_key)
    if len(spans) < len(doc.spans[mentions_key]):
        raise BayescorefError(f"A mention in doc.spans[{mentions_key!r}] is empty. Remove it.")
    return spans
