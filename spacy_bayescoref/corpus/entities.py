"""The entity table: each document's appearances of an entity, and their sum."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from spacy.symbols import NOUN, PROPN

from ..annotations.storage import read_mentions
from ..linking.names import fold
from ..model.attributes import GENDERS
from .reading import Reading

_LONGEST_NAME = 200
_DESCRIBED_MENTIONS, _DESCRIPTION_REACH, _DESCRIPTION_WORDS = 5, 15, 12


@dataclass(frozen=True)
class CorpusEntity:
    """One row of the entity table."""

    id: str  # what `span._.corpus_entity` gives
    name: str  # its commonest full name; if it has no name, how it is most often mentioned
    aliases: tuple[str, ...]  # its other names, the commonest first
    type: str
    gender: str | None
    kb_id: str | None
    named: bool
    count: int  # of mentions
    documents: tuple[Any, ...]
    description: str  # the nouns that most often stand near its name


class Appearance(NamedTuple):
    """An entity in one document. Saved corpora hold these, as JSON."""

    entity: str
    mentions: int
    names: dict[str, int]
    phrase: str  # its first noun phrase, or else a pronoun
    type: str
    gender: str | None
    kb_id: str | None
    nouns: list[str]


def entity_id(number: int) -> str:
    return f"e{number:016x}"


def appearances(reading: Reading, entities: np.ndarray) -> list[Appearance]:
    """Of a Doc that may have been revised since it was read."""
    words, strings = reading.words, reading.doc.vocab.strings
    now = {mention[:2]: mention for mention in read_mentions(reading.doc)}
    groups = defaultdict(list)
    for m, entity in enumerate(entities.tolist()):
        groups[entity].append(m)
    found = []
    for entity, rows in groups.items():
        mentions = [now.get(reading.mentions[m][:2], reading.mentions[m]) for m in rows]
        names = Counter(reading.names[m].text for m in rows if m in reading.names)
        best = min(rows, key=lambda m: (not reading.is_named[m], reading.is_pronoun[m]))
        lead = mentions[rows.index(best)]
        found.append(
            Appearance(
                entity_id(entity),
                len(rows),
                dict(names),
                words.text(lead.start, lead.end)[:_LONGEST_NAME],
                strings[lead.label],
                _commonest(m.note.gender for m in mentions) or GENDERS[reading.genders[rows].max()],
                _commonest(strings[m.kb_id] for m in mentions),
                _nearby_nouns(reading, [m for m in rows if m in reading.names]),
            )
        )
    return found


def _nearby_nouns(reading: Reading, named: list[int]) -> list[str]:
    words, nouns = reading.words, Counter[str]()
    own = {word for m in named for word in reading.names[m].words}
    for head in reading.table.rows["head"][named[:_DESCRIBED_MENTIONS]].tolist():
        near = range(
            max(0, head - _DESCRIPTION_REACH), min(len(words.pos), head + _DESCRIPTION_REACH)
        )
        nouns.update(
            words.strings[words.orth[i]]
            for i in near
            if words.pos[i] in (NOUN, PROPN)
            and len(words.folded(i)) > 1
            and words.folded(i) not in own
        )
    return [noun for noun, _ in nouns.most_common(_DESCRIPTION_WORDS)]


def _ranked(counts: Counter[str]) -> list[str]:
    """Ties go by spelling, so that the order of the documents does not matter."""
    return sorted(counts, key=lambda value: (-counts[value], value))


def _commonest(values: Iterable[str | None]) -> str | None:
    return next(iter(_ranked(Counter(filter(None, values)))), None)


def _is_credible(alias: str, name: str, documents: int) -> bool:
    """One wrong link in one document must not make "Mike Pence" a name of Donald Trump."""
    own, other = ({fold(word) for word in text.split()} for text in (alias, name))
    return documents > 1 or len(own) < 2 or len(other) < 2 or not own.isdisjoint(other)


def tally(found: list[tuple[Any, Appearance]]) -> CorpusEntity:
    """The row for one entity, from its appearances and the id of each one's document."""
    seen = [appearance for _, appearance in found]
    names: Counter[str] = Counter()
    for appearance in seen:
        names.update(appearance.names)
    aliases = _ranked(names)
    kind = _commonest(a.type for a in seen) or "THING"
    genders = (
        a.gender for a in seen if (a.gender == "neuter") != (kind == "PERSON") or kind == "THING"
    )
    name = max(
        aliases,
        key=lambda n: (" " in n and 10 * names[n] >= names[aliases[0]], not n.isupper()),
        default="",
    )
    if kind == "PERSON":
        documents = Counter(alias for a in seen for alias in a.names)
        aliases = [alias for alias in aliases if _is_credible(alias, name, documents[alias])]
    nouns = _ranked(Counter(noun for a in seen for noun in a.nouns))
    return CorpusEntity(
        id=seen[0].entity,
        name=name or _commonest(a.phrase for a in seen) or "?",
        aliases=tuple(alias for alias in aliases if alias != name),
        type=kind,
        gender=_commonest(genders) or (None if kind == "PERSON" else "neuter"),
        kb_id=_commonest(a.kb_id for a in seen),
        named=bool(names) or any(a.kb_id for a in seen),
        count=sum(a.mentions for a in seen),
        documents=tuple(document for document, _ in found),
        description=" ".join(nouns[:_DESCRIPTION_WORDS]),
    )
