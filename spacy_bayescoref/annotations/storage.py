"""How chains are kept in span groups.

A span's label is its entity's type, and its id is a line such as

    bayescoref/1 0.973 female singular first main

which gives the format's version, `coref_prob`, the entity's gender and number, and whether the
mention opens its chain or stands for it. Labels and ids outlive `Doc.from_docs`, which empties a
group's `attrs` and runs the groups of one key together; "first" tells those chains apart again.
"""

import struct
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import srsly
from spacy.attrs import IDX
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BayescorefError
from ..model.attributes import GENDERS, NUMBERS, TYPES, likeliest

if TYPE_CHECKING:
    from ..model.inference import Clustering

MENTIONS_KEY = "coref_mentions"
SPEAKERS_KEY = "speakers"
SPANS_PREFIX = "coref_clusters"
_FORMAT = "bayescoref/"
_VERSION = 1


class Note(NamedTuple):
    """What a span's id says. The defaults are for chains that another program wrote."""

    prob: float = 1.0
    gender: str | None = None
    number: str | None = None
    is_first: bool = False
    is_main: bool = False


class Stored(NamedTuple):
    """The arguments that build a span again. Unlike a `Span`, it does not keep its `Doc` alive."""

    start: int
    end: int
    label: int
    kb_id: int
    id: int
    note: Note

    def span(self, doc: Doc) -> Span:
        return Span(doc, self.start, self.end, self.label, None, None, self.kb_id, self.id)


def main_mention(chain: Sequence[Stored]) -> Stored:
    """The first stands in where another program wrote the chain."""
    return next((m for m in chain if m.note.is_main), chain[0])


@lru_cache(maxsize=4096)
def _note_text(thousandths: int, gender: int, number: int, is_first: bool, is_main: bool) -> str:
    line = (
        f"{_FORMAT}{_VERSION} {thousandths / 1000:.3f} {GENDERS[gender] or '-'} {NUMBERS[number]}"
    )
    return line + " first" * is_first + " main" * is_main


@lru_cache(maxsize=4096)
def _read_note(text: str) -> Note:
    if not text.startswith(_FORMAT):
        return Note()
    version, *fields = text.removeprefix(_FORMAT).split()
    if int(version) > _VERSION:
        raise BayescorefError("These chains come from a later release. Upgrade spacy-bayescoref.")
    prob, gender, number, *marks = fields
    known_gender = None if gender == "-" else gender
    return Note(float(prob), known_gender, number, "first" in marks, "main" in marks)


def chain_keys(doc: Doc, spans_prefix: str = SPANS_PREFIX) -> list[str]:
    return [key for key in doc.spans if _prefix_of(key) == spans_prefix]


def _prefix_of(key: str) -> str | None:
    prefix, _, number = key.rpartition("_")
    return prefix if number.isdigit() else None


def write_chains(
    doc: Doc, clustering: "Clustering", spans_prefix: str, kb_ids: Sequence[str] | None = None
) -> None:
    """Write the mentions and chains, in place of any with this prefix."""
    types, genders, numbers = (column.tolist() for column in likeliest(clustering.beliefs))
    labels = [doc.vocab.strings.add(name) for name in TYPES]
    starts, ends = clustering.bounds.T.tolist()
    first, main, probs = (a.tolist() for a in (clustering.first, clustering.main, clustering.probs))
    joined = {entity for m, entity in enumerate(first) if entity != m}
    mentions = []
    chains: dict[int, list[Span]] = {}
    for m in np.lexsort((-clustering.bounds[:, 1], clustering.bounds[:, 0])).tolist():
        kb_id = 0 if kb_ids is None else kb_ids[m]
        note = first[m] in joined and _note_text(
            round(probs[m] * 1000), genders[m], numbers[m], first[m] not in chains, main[m] == m
        )
        span = Span(doc, starts[m], ends[m], labels[types[m]], None, None, kb_id, note or 0)
        mentions.append(span)
        if note:
            chains.setdefault(first[m], []).append(span)
    _set_groups(doc, spans_prefix, list(chains.values()), mentions)


def _set_groups(
    doc: Doc, spans_prefix: str, chains: list[list[Span]], mentions: list[Span]
) -> None:
    for key in chain_keys(doc, spans_prefix):
        del doc.spans[key]
    for number, chain in enumerate(chains, 1):
        doc.spans[f"{spans_prefix}_{number}"] = chain
    attrs = {"prefix": spans_prefix, "tokens": tokenization(doc)}
    doc.spans[MENTIONS_KEY] = SpanGroup(doc, name=MENTIONS_KEY, spans=mentions, attrs=attrs)


def tokenization(doc: Doc) -> int:
    """A checksum of where the tokens start."""
    return zlib.crc32(doc.to_array(IDX).tobytes())


def _attrs(doc: Doc) -> dict:
    return doc.spans[MENTIONS_KEY].attrs if MENTIONS_KEY in doc.spans else {}


def current_prefix(doc: Doc) -> str:
    """The prefix of the chains that were written last."""
    if "prefix" in _attrs(doc):
        return _attrs(doc)["prefix"]
    for key in reversed(list(doc.spans)):
        prefix = _prefix_of(key)
        if prefix and any(stored.note.is_first for stored in read_group(doc, doc.spans[key])):
            return prefix
    return SPANS_PREFIX


def read_group(doc: Doc, group: SpanGroup, is_fresh: bool = False) -> Iterator[Stored]:
    """The group's spans, on today's tokens. `is_fresh` says that they were made on those."""
    strings: Any = doc.vocab.strings
    for span in group if is_fresh else _by_characters(doc, group):
        key = span.id
        note = _read_note(strings[key]) if key in strings else Note()
        yield Stored(span.start, span.end, span.label, span.kb_id, key, note)


def _by_characters(doc: Doc, group: SpanGroup) -> Iterator[Span]:
    """Retokenizing leaves a group's token numbers stale. Its character offsets still hold, and
    its serialized form is the one way to read them without the tokens."""
    for packed in srsly.msgpack_loads(group.to_bytes())["spans"]:
        span_id, kb_id, label, _, _, start, end = struct.unpack(">QQQllll", packed)
        span = doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=span_id)
        if span:
            yield span


def has_fresh_groups(doc: Doc) -> bool:
    return _attrs(doc).get("tokens") == tokenization(doc)


def read_mentions(doc: Doc) -> list[Stored]:
    """Singletons included."""
    group = doc.spans.get(MENTIONS_KEY)
    return [] if group is None else list(read_group(doc, group, has_fresh_groups(doc)))


def read_chains(doc: Doc) -> list[list[Stored]]:
    is_fresh = has_fresh_groups(doc)
    chains: list[list[Stored]] = []
    for key in chain_keys(doc, current_prefix(doc)):
        for position, stored in enumerate(read_group(doc, doc.spans[key], is_fresh)):
            if position == 0 or stored.note.is_first:
                chains.append([])
            chains[-1].append(stored)
    if not is_fresh:
        chains = _without_repeats(chains)
    return sorted(
        (chain for chain in chains if len(chain) > 1), key=lambda c: (c[0].start, -c[0].end)
    )


def _without_repeats(chains: list[list[Stored]]) -> list[list[Stored]]:
    """Merging tokens can give two mentions one span. The first, which was the longer, keeps it."""
    owners: dict[tuple[int, int], Stored] = {}
    for chain in sorted(filter(None, chains), key=lambda c: (c[0].start, -c[0].end)):
        for stored in chain:
            owners.setdefault((stored.start, stored.end), stored)
    return [[s for s in chain if owners[s.start, s.end] is s] for chain in chains]


def repair_spans(doc: Doc) -> Doc:
    """Bring the span groups up to date after retokenizing or `Doc.from_docs`.

    The `._.` getters do not need this. Saving the `Doc`, or reading `doc.spans`, does.
    """
    spans_prefix, chains = current_prefix(doc), read_chains(doc)
    for key, group in list(doc.spans.items()):
        spans = list(_by_characters(doc, group))
        if key == MENTIONS_KEY:
            spans = list({(span.start, span.end): span for span in spans}.values())
        doc.spans[key] = SpanGroup(doc, name=group.name, attrs=group.attrs, spans=spans)
    if MENTIONS_KEY in doc.spans:
        attrs = _attrs(doc)
        spans_of_chains = [[stored.span(doc) for stored in chain] for chain in chains]
        _set_groups(doc, spans_prefix, spans_of_chains, list(doc.spans[MENTIONS_KEY]))
        doc.spans[MENTIONS_KEY].attrs = attrs | _attrs(doc)
    return doc
