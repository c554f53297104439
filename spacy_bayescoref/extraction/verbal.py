"""The triples of a clause."""

from collections.abc import Iterator
from itertools import product

from ..annotations.statements import Part, Statement
from ..lang.en.lexicon import WORD_CLASSES
from .clauses import Clause, Oblique
from .phrases import Phrase, split
from .stance import Stances
from .tree import Bounds, Tree
from .words import WORDS

# How often a triple is right, by where its subject was found. See docs/extraction.md.
RELIABILITY = {
    "own": 0.85, "shared": 0.65, "relative": 0.8, "participle": 0.7, "control": 0.65,
    "dangling": 0.45,
}  # fmt: skip
_OF_PREPOSITION = 0.85  # The parser attaches prepositions less surely than objects.
_LONGEST_THEME = 6
TITLES = WORD_CLASSES["title"]
_ROLE_PREPOSITIONS = {"of", "for", "at", "in", "to", "from", "with", "on"}
_FINITE = {"own", "shared", "relative"}
_EMPTY_VERBS = {"be", "have", "do", "get", "seem"} | WORDS["reporting"]

# The words of a relation, with its objects and their label.
_Reading = tuple[list[Part], list[Bounds], str]


def word(i: int, implied: str = "") -> Part:
    return Part("relation", i, i + 1, implied)


def time_part(tree: Tree, clause: Clause, bounds: Bounds) -> Part:
    """Notes whether the tense looks ahead, which tells next Thursday from the last."""
    verb = clause.words[0] if clause.words else clause.verb
    if tree.deps[verb] == "conj" and tree.tags[verb] == "VB":
        verb = tree.heads[verb]
    helpers = {tree.words[c] for c in tree.children[verb] if tree.deps[c] in ("aux", "auxpass")}
    is_ahead = not helpers.isdisjoint(WORDS["ahead"]) and "have" not in helpers
    if tree.tags[verb] in ("VBZ", "VBP", "VBG") and helpers <= {"is", "are", "am"}:
        # "opens on Monday", but not the headline "dies on Monday"
        is_ahead = bool(helpers) or tree.lemmas[verb] in WORDS["scheduled"]
    return Part("time", *bounds, "ahead" if is_ahead else "")


def clause_triples(tree: Tree, stances: Stances, clause: Clause) -> Iterator[Statement]:
    if tree.has(clause.verb, ("expl",)):
        clause = _existential(tree, clause)
    subject = clause.subject
    if subject is None or tree.tags[subject.head][0] == "W" or _is_dummy(tree, clause, subject):
        return
    is_mutual = tree.lemmas[clause.verb] in WORDS["mutual"] and (
        clause.object is None or tree.lemmas[clause.verb] == "share"
    )
    subjects = split(tree, subject, together=is_mutual)
    if len(subjects) > 1 and clause.source == "own" and _is_singular(tree, clause.verb):
        subjects = [tree.phrase(subject.head, whole=True)]  # "Bed and breakfast costs more."
    stance = stances.of(clause.verb)
    setting = [time_part(tree, clause, clause.time)] if clause.time else []
    if clause.place:
        head, before = clause.place.object
        setting.append(Part("place", *tree.phrase(head, whole=True, before=before)))
    for number, (relation, objects, label) in enumerate(_readings(tree, clause)):
        prob = RELIABILITY[clause.source] * (_OF_PREPOSITION if number else 1)
        own = stance._replace(negated=True) if _is_nothing(tree, objects) else stance
        ends = [[Part(label, *bounds)] for bounds in objects] or [[]]
        for bounds, end in product(subjects, ends):
            parts = [Part("subject", *bounds), *relation, *end, *setting]
            yield Statement(
                "passive" if clause.is_passive else "verb", clause.verb, prob, *own, parts
            )


def _is_nothing(tree: Tree, objects: list[Bounds]) -> bool:
    """In "spoke with no one" the negation bears on this object alone."""
    if not objects or tree.words[start := objects[0][0]] not in WORDS["negative"]:
        return False
    is_clause = any(map(tree.is_verb, range(*objects[0])))
    return not (is_clause or tree.ents[start] or "but" in tree.words[start : start + 2])


def _is_singular(tree: Tree, verb: int) -> bool:
    auxiliary = tree.child(verb, ("aux", "auxpass"))
    finite = verb if auxiliary is None else auxiliary
    return tree.tags[finite] == "VBZ" or tree.words[finite] == "was"


def _is_dummy(tree: Tree, clause: Clause, subject: Phrase) -> bool:
    """The "it" of "it is clear that" and "it was reported that"."""
    return (
        tree.words[subject.head] == "it"
        and clause.complement is not None
        and (
            tree.lemmas[clause.verb] in ("be", "seem", "appear")
            or clause.is_passive
            and tree.deps[clause.complement] == "ccomp"
        )
    )


def _existential(tree: Tree, clause: Clause) -> Clause:
    """ "There is a mill in Leeds" says that a mill is in Leeds."""
    if clause.predicate is not None:
        head = clause.predicate.head
        clause.subject, clause.predicate = clause.predicate, None
        for child in tree.children[head]:
            noun = tree.child(child, ("pobj",))
            if noun is not None and tree.words[child] in WORDS["where"]:
                clause.subject = Phrase(head, child)
                clause.obliques.append(Oblique([child], Phrase(noun)))
                break
    return clause


def _readings(tree: Tree, clause: Clause) -> list[_Reading]:
    verb = [word(i) for i in clause.words]
    lemma = tree.lemmas[clause.verb]
    is_be = lemma == "be" and len(verb) == 1
    readings: list[_Reading] = []
    stem = verb  # What stands before a further preposition: "sold the mill" in "sold the mill to".
    if clause.object and tree.tags[clause.object.head][0] != "W":
        stem = sorted([*verb, _theme(tree, clause.object)], key=lambda p: _order(p, clause.verb))
        if clause.predicate is None:
            readings.append((verb, split(tree, clause.object), "object"))
    if clause.predicate and tree.tags[clause.predicate.head][0] != "W":
        head = clause.predicate.head
        label = "object" if tree.is_name(head) and is_be else "description"
        if tree.is_noun(head) or not is_be or not tree.has(head, ("prep",)):
            readings.append((stem, split(tree, clause.predicate), label))
        if clause.object is None:
            lead = [] if is_be else verb
            for conjunct in tree.conjuncts(head)[0]:
                readings += [(lead + r, o, "object") for r, o in role_readings(tree, conjunct)]
            stem = [*lead, _role(tree, head)]
    # Without its auxiliary, "is said to have left" would read as "said".
    is_frame = lemma == "have" or clause.is_passive and lemma in WORDS["reporting"] - {"tell"}
    if clause.complement is not None and not is_frame:
        readings.append((stem, [tree.clause(clause.complement)], "description"))
    # What follows a clause belongs to that clause, whatever the parser says.
    last = max(clause.complement or 0, clause.verb)
    obliques = [o for o in clause.obliques if last == clause.verb or o.object.head < last]
    if clause.place and clause.object is None:
        obliques.append(clause.place)
    if clause.time_oblique and not (readings or obliques):
        obliques.append(clause.time_oblique)
    for oblique in obliques:
        head = oblique.object.head
        if tree.tags[head][0] != "W":
            implied = word(clause.verb, "in" if oblique is clause.place else "to")
            words = [word(i) for i in oblique.words] or [implied]
            is_whole = (
                tree.words[oblique.words[-1]] in ("between", "among") if oblique.words else False
            )
            readings.append(
                (stem + words, split(tree, oblique.object, together=is_whole), "object")
            )
    if not readings and clause.source in _FINITE and lemma not in _EMPTY_VERBS:
        readings.append((verb, [], "object"))
    return readings


def _order(part: Part, verb: int) -> int:
    """The order of the text, but an object that stands before its verb comes last."""
    return part.start if part.label == "relation" or part.start > verb else 2**31


def _theme(tree: Tree, phrase: Phrase) -> Part:
    start, end = tree.phrase(phrase.head, whole=True, before=phrase.before)
    if end - start > _LONGEST_THEME and not tree.in_one_name(phrase.head, end - 1):
        end = phrase.head + 1
        while end < len(tree.words) and tree.continues_name[end]:
            end += 1
    return Part("theme", start, end)


def _role(tree: Tree, head: int) -> Part:
    """The "former mayor" of "the former mayor of Leeds"."""
    start = tree.phrase(head)[0]
    for child in tree.children[head]:
        if child < head and tree.deps[child] in ("det", "poss", "predet"):
            start = tree.right_edge(child) + 1
    return Part("relation", min(start, head), head + 1)


def role_readings(tree: Tree, head: int) -> Iterator[tuple[list[Part], list[Bounds]]]:
    """ "mayor of" Leeds, "famous for" its mills, and "brother of" Ann for "Ann's brother"."""
    is_noun = tree.is_noun(head)
    if not is_noun and not tree.tags[head].startswith(("JJ", "VBN")):
        return
    for child in tree.children[head]:
        dep = tree.deps[child]
        if dep == "poss" and (tree.is_name(child) or tree.words[child] in WORDS["owner"]):
            yield [_role(tree, head), word(head, "of")], [tree.phrase(child)]
        elif dep == "prep" and (noun := tree.child(child, ("pobj", "pcomp"))) is not None:
            is_role = tree.words[child] in _ROLE_PREPOSITIONS and not tree.is_time(noun)
            is_role &= tree.is_name(noun) or tree.words[child] == "of" and child == head + 1
            is_mere_name = tree.in_one_name(head, noun) and tree.lemmas[head].lower() not in TITLES
            if not is_noun or is_role and not is_mere_name:
                yield [_role(tree, head), word(child)], split(tree, Phrase(noun))
