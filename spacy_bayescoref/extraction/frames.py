"""Fills templates. `DependencyMatcher` finds a frame, and the clause gives each role its phrase."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations.statements import Part, Statement
from .arguments import Argument, Entities
from .clauses import Clause, read_clause
from .phrases import MOST_CONJUNCTS, Phrase, split
from .stance import Stances
from .templates import Slot, Template
from .tree import Bounds, Tree
from .verbal import RELIABILITY, time_part

_CLAUSE_OR_PREDICATE = ("clause", "predicate")


class FrameFinder:
    def __init__(self, vocab: Vocab, templates: list[Template]) -> None:
        self.matcher = DependencyMatcher(vocab)
        # For each pattern: its template, its nodes' names, and the words after its verb.
        self._patterns: dict[int, tuple[Template, list[str], tuple[str, ...]]] = {}
        for template in templates:
            for pattern in template.patterns:
                self._add(template, pattern, [node["RIGHT_ID"] for node in pattern], ())
            for verb, *rest in template.verbs:
                for attribute in ("LEMMA", "LOWER"):
                    self._add(template, _verb_pattern(attribute, verb, rest), [], tuple(rest))

    def _add(self, template: Template, pattern: list, names: list[str], rest: tuple) -> None:
        # Strings that are added here would not outlive a memory zone; numbers do.
        key = len(self._patterns) + 1
        self.matcher.add(key, [pattern])
        self._patterns[key] = template, names, rest

    def find(self, doc: Doc, tree: Tree, stances: Stances, entities: Entities) -> list[Statement]:
        found: dict[tuple, Statement] = {}
        for key, tokens in self.matcher(doc):
            template, names, rest = self._patterns[key]
            anchor = tokens[0]
            clause = read_clause(tree, anchor) if tree.is_verb(anchor) else Clause(anchor, [])
            filling = _Filling(doc, tree, entities, clause, rest)
            for parts in filling.slots(template, dict(zip(names, tokens, strict=False))):
                stance = stances.of_event(anchor) if tree.is_noun(anchor) else stances.of(anchor)
                if any(stances.is_negative(doc[p.start : p.end].root.i) for p in parts):
                    stance = stance._replace(negated=True)
                prob = RELIABILITY[clause.source]
                found[anchor, template.name, tuple(parts)] = Statement(
                    template.name, anchor, prob, *stance, parts
                )
        return [found[key] for key in sorted(found)]


def _verb_pattern(attribute: str, verb: str, rest: list[str]) -> list[dict[str, Any]]:
    tags = ["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"]
    pattern: list[dict[str, Any]] = [
        {"RIGHT_ID": "verb", "RIGHT_ATTRS": {attribute: verb, "TAG": {"IN": tags}}}
    ]
    for number, word in enumerate(rest):
        left = str(number - 1) if number else "verb"
        pattern.append(
            {
                "LEFT_ID": left,
                "REL_OP": "." if number else ">",
                "RIGHT_ID": str(number),
                "RIGHT_ATTRS": {"LOWER": word},
            }
        )
    return pattern


@dataclass
class _Filling:
    """One match of a template. `rest` is the words after its verb, such as "over"."""

    doc: Doc
    tree: Tree
    entities: Entities
    clause: Clause
    rest: tuple[str, ...]

    def slots(self, template: Template, nodes: dict[str, int]) -> Iterator[list[Part]]:
        """A frame for each of "Ann and Bo"."""
        options = []
        for slot in template.slots:
            if parts := self._fillers(slot, nodes.get(slot.name)):
                options.append(parts)
            elif slot.is_required:
                return
        if options:
            yield from map(list, islice(product(*options), MOST_CONJUNCTS**2))

    def _fillers(self, slot: Slot, node: int | None) -> list[Part]:
        candidates = [("", split(self.tree, Phrase(node)))] if node is not None else []
        candidates += [(role, bounds) for role in slot.roles for bounds in self._role(role)]
        for role, found in candidates:
            if fitting := [bounds for bounds in found if self._fits(slot, bounds)]:
                if slot.is_date:
                    times = (time_part(self.tree, self.clause, bounds) for bounds in fitting)
                    return [Part(slot.name, t.start, t.end, f"date {t.note}") for t in times]
                note = "description" if role in _CLAUSE_OR_PREDICATE else ""
                return [Part(slot.name, *bounds, note) for bounds in fitting]
        return []

    def _role(self, role: str) -> list[list[Bounds]]:
        tree, clause = self.tree, self.clause
        if role == "time":
            return [[clause.time]] if clause.time else []
        if role == "clause":
            return [] if clause.complement is None else [[tree.clause(clause.complement)]]
        phrases: list[Phrase | None]
        if role == "subject":
            phrases = self._after("by") if clause.is_passive else [clause.subject]
        elif role == "object":
            # "was given a prize" has its object, and "voted for the bill" has it after "for".
            passive = clause.subject if clause.is_passive else None
            phrases = [*self._after(*self.rest[-1:]), clause.object or passive]
        elif role == "recipient":
            passive = clause.subject if clause.is_passive and clause.object else None
            phrases = [*self._after("", "to"), passive]
        elif role == "predicate":
            phrases = [clause.predicate, *self._after("as")]
        elif role == "place":
            phrases = [clause.place and clause.place.object]
        else:
            phrases = self._after(role)
        return [split(tree, p) for p in phrases if p and tree.tags[p.head][0] != "W"]

    def _after(self, *prepositions: str) -> list[Phrase | None]:
        """The objects of these prepositions. The parser may have hung one on the verb's object."""
        tree, clause = self.tree, self.clause
        found: list[Phrase | None] = [
            oblique.object
            for oblique in (*clause.obliques, clause.place, clause.time_oblique)
            if oblique and (tree.words[oblique.words[-1]] if oblique.words else "") in prepositions
            if oblique.words or oblique is not clause.place
        ]
        if clause.object and clause.object.head > clause.verb:
            for child in tree.children[clause.object.head]:
                noun = tree.child(child, ("pobj",))
                is_free = not tree.in_one_name(clause.object.head, child)
                if noun is not None and is_free and tree.words[child] in prepositions:
                    found.append(Phrase(noun))
        return found

    def _fits(self, slot: Slot, bounds: Bounds) -> bool:
        if not slot.types and not slot.words or bounds == self.clause.time and slot.is_date:
            return True
        argument = Argument(self.entities, self.doc[slice(*bounds)])
        heads = [span.root for span in (argument.span, argument.phrase, *argument.chain[:20])]
        types = {argument.entity_type, *(head.ent_type_ for head in heads)}
        words = {word.lower() for head in heads for word in (head.lemma_, head.text)}
        return (not slot.types or not slot.types.isdisjoint(types)) and (
            not slot.words or not slot.words.isdisjoint(words)
        )
