"""From the head of an argument to its words."""

from typing import NamedTuple

from .tree import Bounds, Tree

MOST_CONJUNCTS = 30


class Phrase(NamedTuple):
    """The phrase of `head`, which ends before the token `before` if that is set."""

    head: int
    before: int | None = None


def split(tree: Tree, phrase: Phrase, *, together: bool = False) -> list[Bounds]:
    """Each of "Ann and Bo", but "Ann or Bo" as one. Of "the mayor, Ann Lee", the name."""
    head, before = phrase
    if tree.is_verb(head) and tree.deps[head] in ("pcomp", "csubj", "csubjpass", "ccomp", "xcomp"):
        return [tree.clause(head)]
    heads, has_or = tree.conjuncts(head)
    if before is not None:
        heads = [head for head in heads if head < before] or heads
    if len(heads) > 1 and (together or has_or or len(heads) > MOST_CONJUNCTS):
        return [tree.phrase(head, whole=True, before=before)]
    return [tree.phrase(named(tree, head), before=before) for head in heads]


def named(tree: Tree, head: int) -> int:
    if tree.tags[head] == "NN" and not tree.ents[head]:
        name = tree.child(head, ("appos",))
        if name is not None and tree.is_name(name) and len(tree.conjuncts(name)[0]) == 1:
            return name
    return head


def antecedent(tree: Tree, clause_head: int) -> Phrase:
    """What a relative clause describes. In "Ann is a vet who sings", that is Ann."""
    noun = tree.heads[clause_head]
    phrase = Phrase(noun, tree.left_edge(clause_head))
    above = tree.heads[noun]
    if tree.is_name(noun):
        return phrase
    if tree.deps[noun] == "appos" and tree.is_name(above):
        return Phrase(above, phrase.before)
    if tree.deps[noun] == "attr" and not tree.has(above, ("neg", "expl")):
        subject = tree.child(above, ("nsubj",))
        if subject is not None and (tree.is_name(subject) or tree.words[subject] in ("he", "she")):
            return Phrase(subject)
    return phrase
