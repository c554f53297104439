"""The English language pack."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ...model.table import Edges, MentionTable
from .. import given_bounds
from ..personas import add_speakers
from .edges import edge_options
from .features import ranker_input
from .parse import PARADIGMS, Parse
from .phrases import members
from .quotations import anchor_mentions, find_quotations
from .rewriting import rewrites
from .rows import describe
from .spans import find_spans, with_heads
from .speakers import labelled_turns, quoted_turns

__all__ = ["members", "mention_table", "rewrites"]


def mention_table(
    doc: Doc, spans: Iterable[Span] | None = None, *, relatives: bool = False
) -> MentionTable:
    parse = Parse(doc)
    labelled = labelled_turns(doc, parse)
    quotations = find_quotations(parse)
    found = (
        find_spans(parse, relatives) if spans is None else with_heads(parse, given_bounds(spans))
    )
    rows, beliefs = describe(parse, found)
    if len(quotations):
        anchor_mentions(parse, quotations, rows, beliefs)
    turns = labelled + quoted_turns(quotations, labelled)  # a quotation may lie inside a turn
    add_speakers(rows, turns, len(doc), PARADIGMS["we"])
    edges = Edges(*edge_options(parse, rows)) if spans is None else Edges()
    return MentionTable(rows, beliefs, *ranker_input(parse, rows, beliefs), edges)
