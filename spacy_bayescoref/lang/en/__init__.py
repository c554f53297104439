"""The English language pack."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ...model.table import Edges, MentionTable
from .. import given_bounds
from ..turns import add_speakers
from .edges import edge_options
from .features import ranker_input
from .parse import PARADIGMS, Parse
from .phrases import members
from .rewriting import rewrites
from .rows import describe
from .spans import find_spans, with_heads
from .speakers import find_turns

__all__ = ["members", "mention_table", "rewrites"]


def mention_table(
    doc: Doc, spans: Iterable[Span] | None = None, *, relatives: bool = False
) -> MentionTable:
    parse = Parse(doc)
    turns = find_turns(doc, parse)
    found = (
        find_spans(parse, relatives) if spans is None else with_heads(parse, given_bounds(spans))
    )
    rows, beliefs = describe(parse, found)
    add_speakers(rows, turns, len(doc), is_we=rows["form"] == PARADIGMS["we"])
    edges = Edges(*edge_options(parse, rows)) if spans is None else Edges()
    return MentionTable(rows, beliefs, *ranker_input(parse, rows, beliefs), edges)
