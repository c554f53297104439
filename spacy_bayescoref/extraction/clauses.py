"""Who does what to whom: a verb's arguments, wherever the grammar has put them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .phrases import Phrase, antecedent
from .stance import is_one_predicate, is_run_on
from .tree import PLACES, Bounds, Tree
from .words import WORDS

_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass"}
_FURTHEST_CONTROL = 50  # verbs between one and the verb that lends it a subject
_PREPOSITIONS = {"prep", "agent", "dative"}


class Oblique(NamedTuple):
    """Prepositions and their object. `words` is empty for the "Bo" of "gave Bo a book"."""

    words: list[int]
    object: Phrase


@dataclass(slots=True)
class Clause:
    verb: int
    words: list[int]
    subject: Phrase | None = None
    source: str = "own"  # of the subject: own, shared, relative or control
    is_passive: bool = False
    object: Phrase | None = None
    predicate: Phrase | None = None  # "is a doctor", "elected her mayor"
    complement: int | None = None
    obliques: list[Oblique] = field(default_factory=list)
    time: Bounds | None = None
    time_oblique: Oblique | None = None
    place: Oblique | None = None

    @property
    def is_completed(self) -> bool:
        """Whether the verb has an object, a predicate or a clause."""
        return any(part is not None for part in (self.object, self.predicate, self.complement))


def read_clause(tree: Tree, verb: int) -> Clause:
    clause = Clause(verb, [verb])
    _find_subject(tree, clause)
    _find_complements(tree, clause, verb)
    outer = verb
    while tree.deps[outer] == "xcomp" and is_one_predicate(tree, tree.heads[outer]):
        inner, outer = outer, tree.heads[outer]
        clause.words += [outer, *(c for c in tree.children[inner] if tree.tags[c] == "TO")]
        complement = clause.complement
        _find_complements(tree, clause, outer)
        clause.complement = complement
    if tree.deps[verb] == "relcl":
        _fill_gap(tree, clause)
    elif not (clause.is_completed or clause.obliques):
        _share_object(tree, clause)
    _lift_setting(tree, clause)
    clause.words.sort()
    return clause


def _referent(tree: Tree, i: int, verb: int) -> Phrase:
    """The phrase at `i`, or the one that it stands for if it is a relative pronoun."""
    if i < verb and tree.words[i] in WORDS["relative"]:
        for _ in range(_FURTHEST_CONTROL):
            if tree.deps[verb] == "relcl":
                return antecedent(tree, verb)
            if tree.deps[verb] not in ("conj", "ccomp", "xcomp"):
                break
            verb = tree.heads[verb]
    return Phrase(i)


def _find_subject(tree: Tree, clause: Clause) -> None:
    verb = clause.verb
    is_bare_participle = tree.tags[verb] == "VBN" and not tree.has(verb, ("aux", "dobj"))
    clause.is_passive = tree.has(verb, ("auxpass", "nsubjpass", "agent")) or (
        is_bare_participle
        and (
            tree.deps[verb] in ("acl", "advcl")
            or tree.deps[verb] == "conj"
            and tree.has(tree.heads[verb], ("auxpass",))
        )
    )
    for _ in range(_FURTHEST_CONTROL):
        dep, head = tree.deps[verb], tree.heads[verb]
        own = [child for child in tree.children[verb] if tree.deps[child] in _SUBJECTS]
        if own:
            clause.subject = _referent(tree, own[-1], verb)
            if clause.subject.head != own[-1] and clause.source == "own":
                clause.source = "relative"
            return
        if dep == "acl" and tree.tags[verb] in ("VBN", "VBG", "VBD"):
            clause.subject, clause.source = antecedent(tree, verb), "participle"
            return
        if dep == "conj" or dep == "xcomp" and is_one_predicate(tree, head):
            clause.source = "shared" if clause.source == "own" else clause.source
        elif dep == "acomp":
            pass
        elif dep in ("xcomp", "advcl", "pcomp"):
            clause.source = "control"
            takes_object = dep == "xcomp" and tree.lemmas[head] not in WORDS["subject_control"]
            if dep == "pcomp":
                takes_object = tree.words[head] in ("of", "for", "from", "into", "with")
                head = tree.heads[head]
                if not tree.is_verb(head):
                    return
            if takes_object and (controller := tree.child(head, ("dobj",))) is not None:
                clause.subject = _referent(tree, controller, head)
                return
            if dep != "xcomp" and not clause.is_passive and tree.has(head, ("auxpass",)):
                # In "it was built to house them" or "by using steel", the builder may be meant.
                clause.source = "dangling"
        else:
            return
        verb = head


def _find_complements(tree: Tree, clause: Clause, verb: int) -> None:
    for child in tree.children[verb]:
        dep = tree.deps[child]
        if dep == "prt":
            clause.words.append(child)
        elif dep in ("npadvmod", "advmod", "dobj") and _is_time_adverb(tree, child):
            _set_time(clause, tree.phrase(child, whole=True))
        elif dep == "dobj" and tree.words[child] in ("place", "part") and not tree.children[child]:
            clause.words.append(child)
        elif dep == "dobj":
            clause.object = _referent(tree, child, verb)
        elif dep in ("attr", "acomp", "oprd"):
            clause.predicate = clause.predicate or _referent(tree, child, verb)
        elif dep == "xcomp" or dep == "ccomp" and not is_run_on(tree, child):
            # Not that of "plans which he says will fail", which lies on both sides of its verb.
            clause.complement = None if tree.left_edge(child) < verb < child else child
        elif (
            dep == "dative" and not tree.children[child] or dep == "dative" and tree.is_noun(child)
        ):
            clause.obliques.append(Oblique([], Phrase(child)))
        elif dep in _PREPOSITIONS:
            _add_obliques(tree, clause, [child], verb)
        elif dep == "npadvmod" and child > verb and tree.ents[child]:
            clause.object = clause.object or Phrase(child)
        elif dep == "advmod" and child > verb:
            if (preposition := tree.child(child, ("prep",))) is not None:
                _add_obliques(tree, clause, [child, preposition], verb)
            elif tree.words[child] in WORDS["direction"]:
                clause.words.append(child)


def _is_time_adverb(tree: Tree, i: int) -> bool:
    if tree.deps[i] == "dobj":  # The parser's usual reading of "resigned Monday".
        return tree.ents[i] == "DATE" and tree.tags[i] == "NNP"
    return tree.is_time(i)


def _set_time(clause: Clause, bounds: Bounds) -> bool:
    """Parts side by side, as in "on Monday at noon", make one time."""
    if clause.time is not None:
        if not 0 <= bounds[0] - clause.time[1] <= 1:
            return False
        bounds = clause.time[0], bounds[1]
    clause.time = bounds
    return True


def _add_obliques(tree: Tree, clause: Clause, words: list[int], verb: int) -> None:
    pending = [words]
    for words in pending:
        last = words[-1]
        if tree.words[last] in WORDS["not_complement"]:
            continue
        noun = tree.child(last, ("pobj",))
        for child in tree.children[last]:
            dep = tree.deps[child]
            if dep == "conj" and tree.tags[child] == "IN":
                pending.append([child])
            elif dep in ("prep", "pcomp") and tree.tags[child] in ("IN", "TO"):
                if noun is None:
                    pending.append([*words, child])
                elif child < noun:  # "due to"
                    words = [*words, child]
                elif not tree.is_time(noun):
                    pending.append([child])
            elif dep == "pcomp" and noun is None and tree.is_verb(child) and last > verb:
                clause.obliques.append(Oblique(words, Phrase(child)))
        if noun is not None:
            phrase = _referent(tree, noun, verb)
            if tree.is_time(noun) and (beyond := _place_after(tree, noun)):
                phrase = Phrase(noun, beyond)
                pending.append([beyond])
            _place_oblique(tree, clause, Oblique(words, phrase))
        elif last > verb and not tree.children[last] and tree.deps[verb] == "relcl":
            clause.obliques.append(Oblique(words, antecedent(tree, verb)))


def _place_after(tree: Tree, time: int) -> int | None:
    """The "in" of "on 3 May in Leeds", which the parser hangs on the date."""
    preposition = tree.child(time, ("prep",))
    noun = None if preposition is None else tree.child(preposition, ("pobj",))
    return preposition if noun is not None and tree.ents[noun] in PLACES else None


def _place_oblique(tree: Tree, clause: Clause, oblique: Oblique) -> None:
    preposition, noun = oblique.words[-1], oblique.object.head
    word = tree.words[preposition]
    is_dated = tree.is_time(noun) and (word in WORDS["when"] or word in WORDS["bound"])
    is_dated &= word != "to" or clause.time is not None  # "sentenced to two years"
    if is_dated or word in WORDS["sequence"] and preposition < clause.verb:
        start, end = tree.phrase(noun, whole=True, before=oblique.object.before)
        if noun > preposition and word not in ("in", "on", "at"):
            start, end = tree.phrase(preposition, whole=True)
        if _set_time(clause, (start, end)):
            clause.time_oblique = clause.time_oblique or oblique
            return
    is_target = word == "on" and tree.ents[noun] == "GPE"  # "sanctions on Iran"
    if word in WORDS["where"] and tree.ents[noun] in PLACES and not (clause.place or is_target):
        clause.place = oblique
        return
    # What opens a sentence, as "in a statement" does, sets the scene and is no argument.
    if preposition > clause.verb or noun < preposition:
        clause.obliques.append(oblique)


def _fill_gap(tree: Tree, clause: Clause) -> None:
    """The antecedent's part in "the bill he signed" and "the town where she lives"."""
    verb = clause.verb
    first, described = tree.left_edge(verb), antecedent(tree, verb)
    if tree.words[first] == "where":
        clause.place = clause.place or Oblique([], described)
    elif tree.words[first] == "when" or tree.is_time(described.head):
        if tree.is_time(described.head) and clause.subject != described:
            _set_time(clause, tree.phrase(described.head, before=first))
    elif (
        clause.source == "own"
        and tree.tags[first] not in ("WRB", "WP$", "IN", "TO")
        and tree.lemmas[described.head] not in ("way", "reason", "time", "moment", "place")
        and not (clause.is_completed or clause.is_passive)
        and all(oblique.object != described for oblique in clause.obliques)
        and clause.subject
        and not any(tree.tags[i][0] == "W" for i in range(first + 1, verb))
    ):
        clause.object = described


def _share_object(tree: Tree, clause: Clause) -> None:
    """In "wrote and directed the film", the first verb has the second's object."""
    verb = clause.verb
    other = tree.child(verb, ("conj",))
    if other != verb + 2 or tree.lemmas[verb] in WORDS["intransitive"]:
        return
    if clause.is_passive or tree.has(other, ("dobj",)):
        words = clause.words[:]
        _find_complements(tree, clause, other)
        clause.words = words


def _lift_setting(tree: Tree, clause: Clause) -> None:
    """The parser often hangs the time or place of "bought Borg in 2009" on the object."""
    phrase = clause.object
    if phrase is None or phrase.head < clause.verb:
        return
    head = phrase.head
    is_new = tree.is_name(head) or tree.words[tree.left_edge(head)] in ("a", "an")
    for child in reversed(tree.children[head]):
        noun = tree.child(child, ("pobj",)) if tree.deps[child] == "prep" else None
        if noun is None or tree.words[child] not in ("in", "on", "at"):
            break
        is_place = is_new and tree.ents[noun] in PLACES and tree.words[child] != "on"
        if tree.in_one_name(head, noun) or not (
            is_place and clause.place is None or tree.ents[noun] == "DATE" and clause.time is None
        ):
            break
        _place_oblique(tree, clause, Oblique([child], Phrase(noun)))
        clause.object = Phrase(head, child)
