"""An argument of a triple or a frame, resolved through its chain."""

import re
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..annotations.groups import spans_in
from ..annotations.index import mention_index
from ..annotations.links import LINKS_KEY
from ..annotations.rewriting import resolve_text
from ..annotations.storage import Stored, main_mention
from ..lang.en.lexicon import PRONOUNS, WORD_CLASSES
from ..lang.en.phrases import conjuncts, core, is_name, is_pronoun
from .dates import calendar_date

_WORD = re.compile(r"\w+")
_NOT_OF_A_NAME = {"the", "s"} | WORD_CLASSES["title"] | WORD_CLASSES["name_suffix"]
# Below this, a noun phrase stands for itself.
_DOUBTFUL = 0.4
# From this, a pronoun inside an argument is spelled out. The triple's `prob` carries the doubt.
_LIKELY = 0.5
# A name that shares no word with its chain's gives way only to a link as sure as this.
_SURE = 0.85
_NOT_NAMES = {"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL"}
_THIRD_PERSON = {w for w, p in PRONOUNS.items() if p.paradigm in ("he", "she", "it", "they", "ze")}
_TYPE_OF_LABEL = {"PERSON": "PERSON", "ORG": "ORG", "EVENT": "EVENT"}
_TYPE_OF_LABEL |= dict.fromkeys(["GPE", "LOC", "FAC"], "PLACE") | {"DATE": "TIME", "TIME": "TIME"}


class Figurehead(NamedTuple):
    """The phrase that a chain is known by."""

    phrase: Span
    main: Stored
    is_name: bool
    is_pronoun: bool


class Entities:
    """A Doc's chains, by the head of a mention."""

    def __init__(self, doc: Doc) -> None:
        self.doc, self.index = doc, mention_index(doc)
        self._figureheads: dict[int, Figurehead] = {}
        self._rewritten: dict[tuple[int, int], str] = {}

    @cached_property
    def _text(self) -> str:
        return self.doc.text

    def text(self, span: Span) -> str:
        """On one line. `Span.text` takes ten times as long."""
        return " ".join(self._text[span.start_char : span.end_char].split())

    def figurehead(self, chain: list[Stored]) -> Figurehead:
        if id(chain) not in self._figureheads:
            main = main_mention(chain)
            phrase = core(main.span(self.doc))
            self._figureheads[id(chain)] = Figurehead(
                phrase, main, _is_named(phrase), is_pronoun(phrase)
            )
        return self._figureheads[id(chain)]

    def find(self, span: Span) -> tuple[list[Stored], Stored] | None:
        """The chain and the mention that a phrase is, give or take its asides."""
        found = self.index.by_bounds.get((span.start, span.end))
        if found is None:
            root, by_head = span.root, self.index.by_head(self.doc)
            found = by_head.get(root.i)
            if found is None and _is_apposed_name(root):
                found = by_head.get(root.head.i)
            if found and len(conjuncts(found[1].span(self.doc))) != len(conjuncts(span)):
                return None
        return found

    def rewritten(self, phrase: Span) -> str:
        key = phrase.start, phrase.end
        if key not in self._rewritten:
            self._rewritten[key] = " ".join(resolve_text(phrase, min_prob=_LIKELY).split())
        return self._rewritten[key]

    def is_resolved(self, token: int) -> bool:
        found = self.index.by_bounds.get((token, token + 1))
        return found is not None and self.figurehead(found[0]).is_name

    @cached_property
    def links(self) -> dict[int, str]:
        spans = spans_in(self.doc, LINKS_KEY)
        return {span.root.i: span.kb_id_ for span in spans if span.kb_id}

    @cached_property
    def mentions(self) -> dict[int, Span]:
        """The shortest mention with each head, singletons included."""
        spans = (stored.span(self.doc) for stored in self.index.ordered(self.doc))
        return {span.root.i: span for span in sorted(spans, key=len, reverse=True)}

    @cached_property
    def pronouns(self) -> dict[int, float]:
        """Those that a longer argument's name spells out, with their probabilities."""
        return {
            start: stored.note.prob
            for (start, end), (chain, stored) in self.index.by_bounds.items()
            if end - start == 1
            and stored.note.prob >= _LIKELY
            and self.doc[start].lower_ in _THIRD_PERSON
            and not self.figurehead(chain).is_pronoun
        }


def _is_named(phrase: Span) -> bool:
    root = phrase.root
    return is_name(root) and root.ent_type_ not in _NOT_NAMES


def _is_apposed_name(head: Token) -> bool:
    """Of "Ann" in "the mayor, Ann", but not of "Turkey" in "Istanbul, Turkey"."""
    return head.dep_ == "appos" and not is_name(head.head)


def is_variant(name: str, full_name: str) -> bool:
    """Is it a part of the full name, or its initials?"""
    words, full = (_WORD.findall(text.lower().replace(".", "")) for text in (name, full_name))
    words = [word for word in words if word not in _NOT_OF_A_NAME] or words
    initials = "".join(word[0] for word in _WORD.findall(full_name) if word[0].isupper())
    return set(words) <= set(full) or len(words) == 1 and words[0] in initials.lower()


class Argument:
    """A phrase as written, and what it stands for.

    span: the words in the text.
    prob: the probability that the chains are right in what they add to `name`.
    """

    def __init__(self, entities: Entities, span: Span, *, refers: bool = True) -> None:
        self.span, self.prob = span, 1.0
        self._entities, self.refers = entities, refers
        self._found = entities.find(span) if refers else None
        self._figurehead: Figurehead | None = None
        if self._found:
            self._follow(entities.figurehead(self._found[0]), self._found[1].note.prob)
        if self._figurehead is None and len(span) > 1:
            for token in entities.pronouns.keys() & range(span.start, span.end):
                self.prob *= entities.pronouns[token]

    def _follow(self, figurehead: Figurehead, prob: float) -> None:
        """A pronoun means nothing without its chain. Other phrases do, so they leave a doubtful
        one, and stand for themselves."""
        span, text = self.span, self._entities.text
        if len(span) == 1 and is_pronoun(span):
            if not figurehead.is_pronoun:
                self._figurehead, self.prob = figurehead, prob
        elif prob < _DOUBTFUL or (
            prob < _SURE
            and not figurehead.main.kb_id
            and _is_named(span)
            and not is_variant(text(core(span)), text(figurehead.phrase))
        ):
            self._found = None
        elif _is_named(span) and len(conjuncts(figurehead.phrase)) > len(conjuncts(span)):
            self._found = None  # Ann is not "Ann and Bo".
        elif figurehead.is_name:
            self._figurehead = figurehead
            # A name that is written out owes nothing to its chain.
            self.prob = (
                1.0 if _is_named(span) and text(core(span)) == text(figurehead.phrase) else prob
            )

    @property
    def name(self) -> str:
        """The name of its chain. Without one, the words, with their pronouns spelled out."""
        phrase, entities = self.phrase, self._entities
        text = entities.text(phrase)
        if text.startswith("whose ") and phrase.root.head.dep_ == "relcl":
            owner = core(self.span.doc[phrase.root.head.head.left_edge.i : phrase.start])
            return f"{Argument(entities, owner).name}'s{text.removeprefix('whose')}"
        if " " in text and not entities.pronouns.keys().isdisjoint(range(phrase.start, phrase.end)):
            return entities.rewritten(phrase)
        return text

    @property
    def phrase(self) -> Span:
        """Where `name` stands in the text."""
        span = self.span
        if self._figurehead:
            return self._figurehead.phrase
        return core(span) if self.refers and len(span) > 1 and _is_named(span) else span

    @property
    def is_name(self) -> bool:
        return self.refers and _is_named(self.phrase)

    @property
    def kb_id(self) -> str | None:
        if not self.refers:
            return None
        if self._found and (key := self._entities.figurehead(self._found[0]).main.kb_id):
            return self.span.vocab.strings[key]
        root = self.phrase.root
        if conjuncts(self.phrase):
            return None
        return self._entities.links.get(root.i) or root.ent_kb_id_ or None

    @property
    def is_open(self) -> bool:
        """Whether it is a pronoun that no chain explains."""
        return self._figurehead is None and len(self.span) == 1 and is_pronoun(self.span)

    @property
    def aliases(self) -> list[str]:
        """The names in its chain that surely are its entity's."""
        entities, name = self._entities, self.name
        found = [name] if self.is_name else []
        for stored in self._found[0] if self._found and found else ():
            span = stored.span(entities.doc)
            if not is_pronoun(span) and _is_named(phrase := core(span)):
                text = entities.text(phrase)
                if stored.note.prob >= _SURE or is_variant(text, name):
                    found.append(text)
        return list(dict.fromkeys(found))

    @property
    def chain(self) -> list[Span]:
        """The mentions of its chain, if it is in one."""
        return [stored.span(self.span.doc) for stored in self._found[0]] if self._found else []

    @property
    def mention(self) -> Span | None:
        """The mention that stands for its entity: its chain's main one, or else its own."""
        if self._found:
            return self._entities.figurehead(self._found[0]).main.span(self.span.doc)
        if not self.refers or conjuncts(self.span):
            return None
        root, mentions = self.span.root, self._entities.mentions
        mention = mentions.get(root.i) or mentions.get(
            root.head.i if _is_apposed_name(root) else -1
        )
        return None if mention is None or conjuncts(mention) else mention

    @property
    def entity_type(self) -> str | None:
        """PERSON, ORG, PLACE, TIME, EVENT or THING."""
        mention = self.mention
        return mention and mention.label_ or _TYPE_OF_LABEL.get(self.phrase.root.ent_type_)

    @property
    def date(self) -> str | None:
        return None

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Argument({self.name!r})"


class Time(Argument):
    """An argument that says when."""

    def __init__(self, entities: Entities, span: Span, written_on: str, is_ahead: bool) -> None:
        super().__init__(entities, span, refers=False)
        self.written_on, self._is_ahead = written_on, is_ahead

    @property
    def entity_type(self) -> str:
        return "TIME"

    @property
    def date(self) -> str | None:
        """In ISO 8601, as exact as the text: 2009-04-23, 2009-W16, 2009-04 or 2009."""
        return calendar_date(self._entities.text(self.span), self.written_on, self._is_ahead)


class DateSlot(Time):
    """A frame's slot of type DATE. Its name is the calendar date, where there is one."""

    @property
    def name(self) -> str:
        return self.date or self._entities.text(self.span)
