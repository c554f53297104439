"""Precision, recall and F1 of links, for `nlp.evaluate`."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.links import LINKS_KEY
from ..scoring.metrics import ratio_score


def _links(doc: Doc, key: str | None) -> set[tuple[int, int, str]]:
    spans = doc.spans.get(key, ()) if key else doc.ents
    return {(s.start_char, s.end_char, s.kb_id_) for s in spans if s.kb_id_ not in ("", "NIL")}


def score_links(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """Exact spans and ids. The gold is in `spans["entity_links"]`, or else in `ents`."""
    right = gold = predicted = 0
    for example in examples:
        key = LINKS_KEY if LINKS_KEY in example.reference.spans else None
        expected, found = _links(example.reference, key), _links(example.predicted, key)
        right += len(expected & found)
        gold += len(expected)
        predicted += len(found)
    values = ratio_score(right, gold, right, predicted) if gold else (None,) * 3
    return dict(zip(("link_p", "link_r", "link_f"), values, strict=True))
