"""The parts of an English noun phrase that users are shown: its core, and a plural's members."""

from typing import TYPE_CHECKING

from spacy.tokens import Span, Token

from ...annotations.index import mentions_within
from .lexicon import PRONOUNS, WORD_CLASSES, lexicon

if TYPE_CHECKING:
    from ...annotations.chain import Chain

_ASIDES = {"appos", "relcl", "acl", "advcl", "parataxis"}
_BREAKS = {",", ";", ":", "(", "[", "—", "–", "--"}
_TITLES, _SUFFIXES = WORD_CLASSES["title"], WORD_CLASSES["name_suffix"]


def is_pronoun(span: Span) -> bool:
    return (
        span.root.lower_ in PRONOUNS
        and not is_name(span.root)
        and (span.root.lower_, span.root.tag_) != ("mine", "NN")
    )


def is_name(token: Token) -> bool:
    return token.tag_.startswith("NNP")


def conjuncts(span: Span) -> list[Token]:
    """The heads of "Ann, Bo and Cy"; none unless the span is such a coordination."""
    root = span.root
    others = [token for token in root.conjuncts if root.i < token.i < span.end]
    in_one_name = root.ent_type_ not in ("", "PERSON") and all(t.ent_iob_ == "I" for t in others)
    return [root, *others] if others and not in_one_name else []


def core(mention: Span) -> Span:
    """The mention less its apposition, aside, relative clause and possessive ending. Of
    "the mayor, Ann Lee", the name."""
    doc, head = mention.doc, mention.root
    start, parts = mention.start, conjuncts(mention)
    if not parts and not is_name(head):
        names = (t for t in head.rights if t.dep_ == "appos" and is_name(t) and t.i < mention.end)
        if (name := next(names, None)) is not None:
            head, start = name, max(name.left_edge.i, head.i + 1)
    if is_name(head) and head.ent_type_ == "PERSON" and not parts and head.tag_ == "NNP":
        start = max(start, _name_start(head))
    last = parts[-1] if parts else head
    end = last.i + 1
    while end < mention.end and not _ends_core(doc[end], last):
        end += 1
    while end > last.i + 1 and (doc[end - 1].is_space or doc[end - 1].tag_ in ("POS", "HYPH")):
        end -= 1
    if doc[start].is_quote and not any(token.is_quote for token in doc[start + 1 : end]):
        start += 1
    return doc[min(start, head.i) : end]


def _name_start(head: Token) -> int:
    """A person's name keeps its titles, but not a description such as "the young biologist"."""
    doc, start = head.doc, head.i
    while start and (doc[start].ent_iob_ == "I" or _is_first_name(doc[start - 1])):
        start -= 1
    while start and (doc[start - 1].lower_ in _TITLES and doc[start - 1].is_title):
        start -= 1
    return start


def _is_first_name(token: Token) -> bool:
    """The recogniser often leaves one out."""
    is_in_name = token.dep_ == "compound" and is_name(token) and token.lower_ not in _TITLES
    return (
        is_in_name and token.ent_type_ in ("", "PERSON") and not lexicon().is_only_noun(token.lower)
    )


def _ends_core(token: Token, head: Token) -> bool:
    following = token.doc[token.i + 1 : token.i + 2]
    if token.lower_ in _SUFFIXES or (token.text == "," and following.text.lower() in _SUFFIXES):
        return False
    if token.text in _BREAKS:
        return True
    if is_name(head) and head.ent_type_:
        return token.ent_iob_ != "I"
    branch = [token, *token.ancestors]
    return any(t.dep_ in _ASIDES for t in branch if t.i > head.i and head.is_ancestor(t))


def members(chain: "Chain") -> list[Span]:
    """The parts of a coordination or, for a "they" with no noun phrase, the people just named."""
    doc = chain.doc
    for mention in chain:
        if heads := conjuncts(mention):
            inner = mentions_within(mention)
            shortest = {m.root.i: m for m in sorted(inner, key=len, reverse=True)}
            return [shortest.get(head.i, doc[head.i : head.i + 1]) for head in heads]
    first = chain[0]
    if not all(map(is_pronoun, chain)) or PRONOUNS[first.root.lower_].paradigm != "they":
        return []
    start = first.sent.start
    start = doc[start - 1].sent.start if start else start
    people: dict[object, Span] = {}
    for mention in mentions_within(doc[start : first.start]):
        entity = mention._.coref_chain
        is_one = entity.number == "singular" if entity else mention.root.tag_ in ("NN", "NNP")
        if mention.label_ == "PERSON" and is_one and mention.root.dep_ not in ("attr", "appos"):
            people.setdefault(entity or mention.root.i, mention)
    return list(people.values()) if 2 <= len(people) <= 3 else []
