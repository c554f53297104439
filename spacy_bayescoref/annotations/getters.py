"""The `._.` getters. They are module-level functions, so that they can be pickled."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc, Span, Token

from .chain import Chain
from .corpus import get_corpus_entity
from .index import mention_index
from .links import get_link_candidates, get_link_prob
from .rewriting import resolve_text


def get_chains(doc: Doc) -> list[Chain]:
    return [Chain(doc, mentions) for mentions in mention_index(doc, afresh=True).chains]


def get_resolved(doc: Doc) -> str:
    return resolve_text(doc)


def get_span_chain(span: Span) -> Chain | None:
    found = mention_index(span.doc).by_bounds.get((span.start, span.end))
    return Chain(span.doc, found[0]) if found else None


def get_token_chain(token: Token) -> Chain | None:
    found = mention_index(token.doc).by_head(token.doc).get(token.i)
    return Chain(token.doc, found[0]) if found else None


def get_prob(span: Span) -> float | None:
    found = mention_index(span.doc).by_bounds.get((span.start, span.end))
    return found[1].note.prob if found else None


def get_triples(doc: Doc) -> list:
    from ..extraction.results import read_triples

    return read_triples(doc)


def get_frames(doc: Doc) -> list:
    from ..extraction.results import read_frames

    return read_frames(doc)


GETTERS: list[tuple[Any, str, Callable]] = [
    (Doc, "coref_chains", get_chains),
    (Doc, "coref_resolved", get_resolved),
    (Doc, "triples", get_triples),
    (Doc, "frames", get_frames),
    (Span, "coref_chain", get_span_chain),
    (Span, "coref_prob", get_prob),
    (Span, "corpus_entity", get_corpus_entity),
    (Span, "link_prob", get_link_prob),
    (Span, "link_candidates", get_link_candidates),
    (Token, "coref_chain", get_token_chain),
]
