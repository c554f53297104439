"""From a parse to open triples."""

from collections.abc import Callable, Iterator

from ..annotations.statements import Statement
from .clauses import read_clause
from .nominal import NounRules
from .stance import Stances, is_one_predicate
from .tree import Tree
from .verbal import clause_triples

_CLAUSES = {
    "ROOT",
    "conj",
    "ccomp",
    "xcomp",
    "advcl",
    "relcl",
    "acl",
    "pcomp",
    "parataxis",
    "csubj",
}


def open_triples(
    tree: Tree, stances: Stances, is_resolved: Callable[[int], bool]
) -> Iterator[Statement]:
    """`is_resolved` tells whether the pronoun at a token is in a chain with a name."""
    nouns = NounRules(tree, stances, is_resolved)
    for i, dep in enumerate(tree.deps):
        if dep in _CLAUSES and tree.is_verb(i):
            if tree.is_english(i) and not is_one_predicate(tree, i):
                yield from clause_triples(tree, stances, read_clause(tree, i))
            continue
        if dep == "appos":
            yield from nouns.apposition(i)
        elif dep == "poss":
            yield from nouns.possessive(i)
        if tree.ents[i] == "PERSON" and dep != "compound" and tree.children[i]:
            yield from nouns.title(i)
