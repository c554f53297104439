"""Span groups that were set earlier, perhaps before a component such as `merge_entities` ran."""

from spacy.tokens import Doc, Span

from ..errors import BayescorefError
from .storage import read_group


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
