"""A document's frames and triples as tables, under the sentences that state them."""

from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from .text import COLOURS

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
    if "triples" not in doc.spans:
        return ""
    frames, triples = doc._.frames, doc._.triples
    rows = _Rows(chain_of)
    claims = sorted([*frames, *triples], key=lambda claim: claim.trigger.start)
    bodies = [
        f'<tbody><tr><th colspan="5" scope="rowgroup">{_shown(sentence.text)}</tr>\n'
        f"{''.join(map(rows.row, group))}</tbody>"
        for sentence, group in groupby(claims, lambda claim: claim.trigger.sent)
    ]
    tables = "".join(
        f"<div><table>{'' if at else _HEAD}{''.join(bodies[at : at + _SENTENCES_A_TABLE])}"
        "</table></div>"
        for at in range(0, len(bodies), _SENTENCES_A_TABLE)
    )
    counts = [(len(triples), "triple")] + [(len(frames), "frame")] * bool(frames)
    title = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts)
    return f'<details class="triples" open><summary>{title}</summary>{tables}</details>'


def _shown(text: str) -> str:
    text = " ".join(text.split())
    return escape(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")


class _Rows:
    def __init__(self, chain_of: dict[tuple[int, int], int]) -> None:
        self.chain_of = chain_of

    def argument(self, argument: "Argument | None") -> str:
        if argument is None:
            return ""
        mention = argument.mention if argument.chain or argument.kb_id else None
        places = [span for span in (mention, argument.phrase) if span and argument.refers]
        found = (self.chain_of.get((span.start_char, span.end_char)) for span in places)
        name = _shown(argument.name)
        if mention and (chain := next(filter(None, found), None)):
            return f'<bdi class="entity c{chain % COLOURS}" data-c="{chain}">{name}</bdi>'
        return f"<bdi>{name}</bdi>"

    def row(self, claim: "Triple | Frame") -> str:
        from ..extraction.results import Frame

        if isinstance(claim, Frame):
            slots = (
                f"<small>{escape(k)}</small> {self.argument(v)}" for k, v in claim.slots.items()
            )
            cells = f'<td><b>{escape(claim.name)}</b><td colspan="2">{"<br>".join(slots)}'
            return self._finished(claim, cells, [])
        cells = (
            f"<td>{self.argument(claim.subject)}<td>{_shown(claim.relation)}"
            f"<td>{self.argument(claim.object)}"
        )
        setting = (("time", claim.time), ("place", claim.place))
        notes = [f"<small>{label}</small> {self.argument(part)}" for label, part in setting if part]
        return self._finished(claim, cells, notes)

    def _finished(self, claim: "Claim", cells: str, notes: list[str]) -> str:
        marks = filter(None, ["negated" if claim.negated else None, claim.modality])
        notes = [*(f"<mark>{escape(mark)}</mark>" for mark in marks), *notes]
        style = "" if claim.is_fact else ' class="claim"'
        return f"<tr{style}>{cells}<td>{'<br>'.join(notes)}<td>{claim.prob:.2f}</tr>\n"
