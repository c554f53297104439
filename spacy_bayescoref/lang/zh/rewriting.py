"""Put a name in the place of a Chinese pronoun, and find the members of a plural."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ...annotations.index import mentions_within
from ...core.layout import Role
from ...model.chinese.columns import Class, Form
from .. import Edit
from .mentions import Bounds, find_mentions, given_mentions
from .phrases import Phrase
from .reading import Reading

if TYPE_CHECKING:
    from ...annotations.chain import Chain
    from .. import ChainOf

_LONGEST_CORE = 24  # characters; a longer phrase would bury the sentence
_DEEPEST = 3  # pronouns within replacements within replacements
_EMPHASIS = re.compile("(自己|本人)$")
_PLURAL_FORMS = (Form.THEY, Form.THEY_FEMALE, Form.PAIR)


class _Analysis:
    """The phrases behind a Doc's spans. It holds no `Span`, so it keeps no `Doc` alive."""

    def __init__(self, doc: Doc) -> None:
        self.text, self.reading = doc.text, Reading(doc)
        self.phrases = dict(zip(*find_mentions(self.reading), strict=True))

    def learn(self, spans: list[Span]) -> None:
        given = [(s.start, s.end) for s in spans if (s.start, s.end) not in self.phrases]
        if given:
            self.phrases.update(zip(*given_mentions(self.reading, given), strict=True))

    def phrase(self, span: Span) -> Phrase:
        if (span.start, span.end) not in self.phrases:
            self.learn([span, *mentions_within(span.doc[:])])
        return self.phrases[span.start, span.end]

    def characters(self, start: int, end: int) -> Bounds:
        return self.reading.words[start].start, self.reading.words[end - 1].end


_ANALYSES: WeakKeyDictionary[Doc, _Analysis] = WeakKeyDictionary()


def _analysis(doc: Doc) -> _Analysis:
    found = _ANALYSES.get(doc)
    if found is None or len(found.reading.token_starts) != len(doc):
        found = _ANALYSES[doc] = _Analysis(doc)
    return found


def rewrites(mentions: list[Span], chain_of: "ChainOf", *, nominals: bool) -> Iterator[Edit]:
    for mention in mentions:
        if chain_of(mention) is None:
            continue
        analysis = _analysis(mention.doc)
        phrase = analysis.phrase(mention)
        is_definite = phrase.form in (Form.POINTED, Form.BARE, Form.MODIFYING)
        if not (Form.HE <= phrase.form <= Form.ITS or nominals and is_definite):
            continue
        if text := _wording(analysis, mention, chain_of, needs_name=is_definite):
            start, end = analysis.characters(phrase.start, phrase.end)
            if phrase.form == Form.ITS and phrase.is_inner:
                text += "的"
            # 他自己 keeps its 自己, and 他俩 is all replaced.
            kept = _EMPHASIS.search(phrase.head) if not is_definite else None
            yield Edit(start, end - 2 * bool(kept), text)


def _wording(
    analysis: _Analysis, mention: Span, chain_of: "ChainOf", needs_name: bool, depth: int = 0
) -> str | None:
    """The core of the main mention of the chain; None if that would mislead at `mention`."""
    chain = chain_of(mention)
    if chain is None or depth > _DEEPEST:
        return None
    main = chain.main
    phrase = analysis.phrase(main)
    if phrase.form > Form.NAME or needs_name and phrase.form != Form.NAME:
        return None
    first = phrase.core if phrase.form == Form.NAME else phrase.start
    start, end = analysis.characters(first, phrase.end)
    if end - start > _LONGEST_CORE and phrase.form < Form.COORDINATION:
        start, end = analysis.characters(phrase.core, phrase.end)
    if end - start > 2 * _LONGEST_CORE or start < mention.end_char and mention.start_char < end:
        return None
    pieces: list[str] = []
    done = start
    for inner in mentions_within(main):
        pronoun = analysis.phrase(inner)
        low, high = analysis.characters(pronoun.start, pronoun.end)
        if low < done or not Form.I <= pronoun.form <= Form.ITS:
            continue
        between = analysis.text[min(end, mention.start_char) : max(end, mention.start_char)]
        # 我妹妹 is someone else in another's mouth.
        is_moved = len(between) > 300 or re.search('[“”「」"：]', between)
        if pronoun.form >= Form.HE or is_moved:
            if text := _wording(analysis, inner, chain_of, False, depth + 1):
                pieces += analysis.text[done:low], text + "的" * pronoun.is_inner
                done = high
            elif pronoun.form < Form.HE:
                return None
    return "".join([*pieces, analysis.text[done:end]])


def members(chain: "Chain") -> list[Span]:
    """The parts of a coordination or, for a 他们 with no noun phrase, the people just named."""
    doc, analysis = chain.doc, _analysis(chain.doc)
    phrases = [analysis.phrase(mention) for mention in chain]
    for phrase in phrases:
        if phrase.parts:
            bounds = (analysis.characters(part.start, part.end) for part in phrase.parts)
            return [doc[slice(*analysis.reading.tokens(*pair))] for pair in bounds]
    if phrases[0].form not in _PLURAL_FORMS:
        return []
    first = chain[0]
    start = first.sent.start
    start = doc[start - 1].sent.start if start else start
    people: dict[object, Span] = {}
    for mention in mentions_within(doc[start : first.start]):
        phrase, entity = analysis.phrase(mention), mention._.coref_chain
        is_person = phrase.of_class == Class.PERSON or phrase.form in (Form.HE, Form.SHE)
        if is_person and not phrase.is_plural and phrase.role != Role.PREDICATE:
            people.setdefault(entity or mention.end, mention)
    return list(people.values()) if 2 <= len(people) <= 3 else []
