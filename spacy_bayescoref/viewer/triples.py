"""A document's frames and triples as tables, under the sentences that state them."""

from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from ..annotations.statements import TRIPLES_KEY
from .text import COLOURS, shown

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..extraction.arguments import Argument
    from ..extraction.results import Claim, Frame, Triple

# The browser lays out only the tables in view.
_SENTENCES_A_TABLE = 40
_LONGEST_TEXT = 400
_HEAD = "<thead><tr><th>Subject<th>Relation<th>Object<th>Notes<th>Probability</thead>"


def triples_section(doc: "Doc", chain_of: dict[tuple[int, int], int]) -> str:
    """`chain_of` gives the page's number for the entity with a mention at these characters."""
    if TRIPLES_KEY not in doc.spans:
        return ""
    frames, triples = doc._.frames, doc._.triples
    rows = _Rows(chain_of)
    claims = [(frame.trigger, rows.frame(frame)) for frame in frames]
    claims += [(triple.trigger, rows.triple(triple)) for triple in triples]
    claims.sort(key=lambda claim: claim[0].start)
    bodies = [
        f'<tbody><tr><th colspan="5" scope="rowgroup">{shown(sentence.text, _LONGEST_TEXT)}</tr>\n'
        f"{''.join(row for _, row in group)}</tbody>"
        for sentence, group in groupby(claims, lambda claim: claim[0].sent)
    ]
    tables = "".join(
        f"<div><table>{'' if at else _HEAD}{''.join(bodies[at : at + _SENTENCES_A_TABLE])}"
        "</table></div>"
        for at in range(0, len(bodies), _SENTENCES_A_TABLE)
    )
    counts = [(len(triples), "triple")] + [(len(frames), "frame")] * bool(frames)
    title = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts)
    return f'<details class="triples" open><summary>{title}</summary>{tables}</details>'


class _Rows:
    def __init__(self, chain_of: dict[tuple[int, int], int]) -> None:
        self.chain_of = chain_of

    def argument(self, argument: "Argument | None") -> str:
        if argument is None:
            return ""
        mention = argument.mention if argument.chain or argument.kb_id else None
        places = [span for span in (mention, argument.phrase) if span and argument.refers]
        found = (self.chain_of.get((span.start_char, span.end_char)) for span in places)
        name = shown(argument.name, _LONGEST_TEXT)
        if mention and (chain := next(filter(None, found), None)):
            return f'<bdi class="entity c{chain % COLOURS}" data-c="{chain}">{name}</bdi>'
        return f"<bdi>{name}</bdi>"

    def frame(self, frame: "Frame") -> str:
        slots = (f"<small>{escape(k)}</small> {self.argument(v)}" for k, v in frame.slots.items())
        cells = f'<td><b>{escape(frame.name)}</b><td colspan="2">{"<br>".join(slots)}'
        return _row(frame, cells, [])

    def triple(self, triple: "Triple") -> str:
        cells = (
            f"<td>{self.argument(triple.subject)}<td>{shown(triple.relation, _LONGEST_TEXT)}"
            f"<td>{self.argument(triple.object)}"
        )
        setting = (("time", triple.time), ("place", triple.place))
        notes = [f"<small>{label}</small> {self.argument(part)}" for label, part in setting if part]
        return _row(triple, cells, notes)


def _row(claim: "Claim", cells: str, notes: list[str]) -> str:
    notes = [*(f"<mark>{escape(caveat)}</mark>" for caveat in claim.caveats), *notes]
    style = "" if claim.is_fact else ' class="claim"'
    return f"<tr{style}>{cells}<td>{'<br>'.join(notes)}<td>{claim.prob:.2f}</tr>\n"
