"""The triples that a noun phrase holds: appositions, titles and possessives."""

from collections.abc import Callable, Iterator

from ..annotations.statements import Part, Statement
from .phrases import Phrase, antecedent, named, split
from .stance import Stances
from .tree import PLACES, Bounds, Tree
from .verbal import TITLES, role_readings, word
from .words import WORDS, noun_class

RELIABILITY = {"apposition": 0.65, "title": 0.9, "possessive": 0.85, "location": 0.85}


class NounRules:
    def __init__(self, tree: Tree, stances: Stances, is_resolved: Callable[[int], bool]) -> None:
        self.tree, self.stances, self.is_resolved = tree, stances, is_resolved

    def _triple(
        self, kind: str, at: int, subject: Bounds, relation: list[Part], end: Part
    ) -> Statement:
        stance = self.stances.presupposed(at)
        words = self.tree.words
        stance = stance._replace(negated=words[end.start] in ("not", "no", "never"))
        parts = [Part("subject", *subject), *relation, end]
        return Statement(kind, at, RELIABILITY[kind], *stance, parts)

    def apposition(self, second: int) -> Iterator[Statement]:
        tree = self.tree
        first = tree.heads[second]
        if not (tree.is_noun(first) and tree.is_noun(second)) or tree.in_one_name(first, second):
            return
        if tree.is_time(first) or tree.is_time(second):
            return
        before = tree.left_edge(second)
        if tree.ents[first] in PLACES and tree.ents[second] == "GPE":
            is_list = tree.deps[first] in ("conj", "appos") or tree.has(
                second, ("conj", "cc", "appos")
            )
            if not is_list and tree.word_at(before - 1) == ",":
                end = Part("object", tree.name_start(second), second + 1)
                yield self._triple(
                    "location", first, tree.phrase(first), [word(before - 1, "in")], end
                )
            return
        name, description = Phrase(first, before), Phrase(second)
        if self._describes(first) and tree.is_name(second) and not self._describes(second):
            name, description = description, name
        elif not self._describes(second) or not tree.is_name(first) and tree.deps[first] in (
            "appos", "conj", "ROOT"
        ):  # fmt: skip
            return  # Two names, or a list.
        is_bare = not tree.has(description.head, ("det", "poss", "prep"))
        if is_bare and (not tree.is_name(name.head) or tree.word_at(before - 1) in ("(", "[")):
            return  # A list again, or a gloss.
        is_another = description.head == second and named(tree, second) != second
        if is_another or not tree.is_english(description.head):
            return  # "Tom, his wife Ann, and Bo"
        is_plural = tree.tags[description.head] in ("NNS", "NNPS")
        subjects = split(tree, name) if is_plural else [tree.phrase(name.head, before=name.before)]
        heads = [first] if description.head == first else tree.conjuncts(second)[0]
        for subject in subjects:
            for head in filter(self._describes, heads):
                bounds = tree.phrase(head, before=description.before)
                verb = word(head, "are" if tree.tags[name.head] in ("NNS", "NNPS") else "is")
                yield self._triple(
                    "apposition", name.head, subject, [verb], Part("description", *bounds)
                )
                for relation, objects in role_readings(tree, head):
                    for target in objects:
                        yield self._triple(
                            "apposition", name.head, subject, relation, Part("object", *target)
                        )

    def _describes(self, head: int) -> bool:
        tree = self.tree
        return (
            tree.tags[head] in ("NN", "NNS") and not tree.ents[head] or tree.words[head] in TITLES
        )

    def title(self, head: int) -> Iterator[Statement]:
        """Of "Acme chief executive Ann Lee"."""
        tree = self.tree
        start = tree.name_start(head)
        role = start - 1
        if role < 0 or not head >= tree.heads[role] >= start or not tree.is_noun(role):
            return
        if tree.words[role] in WORDS["courtesy"] or tree.deps[role] not in ("compound", "nmod"):
            return
        if tree.ents[role] or tree.tags[role] == "NNP" and not self._is_title(role):
            return
        first = min(tree.phrase(head)[0], role)
        subject = start, head + 1
        yield self._triple(
            "title", head, subject, [word(role, "is")], Part("description", first, start)
        )
        employer = next((i for i in range(role - 1, first - 1, -1) if tree.ents[i]), None)
        # A country has a president, but a "US actor" is no actor of the US.
        employers = ("ORG", "GPE") if self._is_title(role) else ("ORG",)
        if employer is not None and tree.ents[employer] in employers:
            opening = tree.name_start(employer)
            after = employer + 1 + (tree.tags[employer + 1] == "POS")
            end = Part("object", opening, employer + (tree.tags[employer] != "POS"))
            relation = [Part("relation", after, start), word(role, "of")]
            if first < opening and tree.tags[first] == "JJ":  # "former"
                relation.insert(0, Part("relation", first, opening))
            if after < start and end.start < end.end:
                yield self._triple("title", head, subject, relation, end)

    def _is_title(self, i: int) -> bool:
        """A capitalised word before a name may also be a first name that the NER left out."""
        word = self.tree.words[i]
        return word in TITLES or word in WORDS["office"]

    def possessive(self, owner: int) -> Iterator[Statement]:
        tree = self.tree
        owned = tree.heads[owner]
        if not tree.is_noun(owned) or tree.in_one_name(owner, owned) or tree.is_time(owner):
            return
        if noun_class(tree.words[owned]) in ("time", "event"):
            return  # Nobody has the "takeover" of "Acme's takeover".
        if tree.deps[owned] in ("attr", "appos") or named(tree, owned) != owned:
            return  # "Bo is Ann's brother" gives "brother of".
        if tree.words[owner] == "whose":
            verb = tree.heads[owned]
            if tree.deps[verb] != "relcl":
                return
            subjects = split(tree, antecedent(tree, verb))[:1]
        elif tree.is_noun(owner) or (
            tree.words[owner] in WORDS["owner"]
            # "He has a decision" would say nothing that "he announced his decision" does not.
            and noun_class(tree.words[owned]) != "thing"
            and self.is_resolved(owner)
        ):
            subjects = [tree.phrase(owner, whole=True)]
        else:
            return
        start, end = tree.right_edge(owner) + 1, tree.phrase(owned)[1]
        if start <= owned and tree.ents[owned] != "PERSON":
            relation = [word(start - 1, "has")]
            # Ann has a sister; through the chain, she would have Mary.
            label = "description" if noun_class(tree.words[owned]) == "person" else "object"
            yield self._triple("possessive", owned, subjects[0], relation, Part(label, start, end))
