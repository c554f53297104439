"""Whether the text vouches for a clause: is it negated, conditional or only reported?"""

from typing import NamedTuple

from .tree import Tree
from .words import WORDS

_QUOTES = {'"', "“", "”", "‘", "’", "'", "``", "''", "«", "»"}
_ARGUMENTS = {"nsubj", "nsubjpass", "dobj", "attr", "agent", "prep"}
_OWN_SUBJECT = {"nsubj", "nsubjpass", "csubj", "expl"}
_AUXILIARIES = {"aux", "auxpass"}


class Stance(NamedTuple):
    """`modality` is "" where the text asserts the clause, and else the reason why it does not."""

    negated: bool = False
    modality: str = ""


PLAIN = Stance()
_REPORTED, _POSSIBLE, _INTENDED = (Stance(False, m) for m in ("reported", "possible", "intended"))


class Stances:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._known: dict[int, Stance] = {}
        self._quoted = _quoted_tokens(tree)

    def of(self, i: int) -> Stance:
        """The stance on a verb, or on the clause that another word stands in."""
        path, heads = [], self.tree.heads
        at = i
        while at not in self._known:
            path.append(at)
            if heads[at] == at:
                break
            at = heads[at]
        for at in reversed(path):
            self._known[at] = self._judge(at)
        return self._known[i]

    def presupposed(self, noun: int) -> Stance:
        """The stance on what describes a noun. "If Ann, the mayor, resigns" leaves her the mayor,
        but "if a man who owns a dog resigns" vouches for no dog."""
        tree, outer = self.tree, self.of(noun)
        if outer.modality == "reported" or self._quoted[noun]:
            return _REPORTED
        if outer == PLAIN and not self.is_negative(noun):
            return PLAIN
        while tree.deps[noun] == "appos" and not tree.is_name(noun):
            noun = tree.heads[noun]
        first = tree.left_edge(noun)
        if tree.is_name(noun) or tree.words[first] == "the" or tree.has(noun, ("poss",)):
            return PLAIN
        return Stance(False, outer.modality or "possible")

    def of_event(self, noun: int) -> Stance:
        """The stance on what a noun such as "takeover" names."""
        tree = self.tree
        head = tree.heads[noun]
        governor = tree.heads[head] if tree.deps[noun] == "pobj" else head
        is_open = tree.lemmas[governor] in WORDS["unrealising"] | WORDS["intending"]
        is_open |= any(tree.words[child] in WORDS["unreal"] for child in tree.children[noun])
        stance = self.of(noun)
        if is_open or stance.negated:
            stance = Stance(False, stance.modality or "possible")
        return stance._replace(negated=self.is_negative(noun))

    def is_negative(self, head: int) -> bool:
        """Of "no minister", "none of them" and "neither Ann nor Bo"."""
        tree, negative = self.tree, WORDS["negative"]
        if tree.words[head] in negative:
            return tree.word_at(head + 1) not in ("but", "except")
        for child in tree.children[head]:
            dep = tree.deps[child]
            if dep in ("det", "preconj") and tree.words[child] in negative:
                return not tree.in_one_name(child, head)
            if dep == "neg" and child < head and self._negates(child):
                return True
        return False

    def _negates(self, i: int) -> bool:
        return self.tree.word_at(i + 1) not in ("only", "just", "merely")

    def _judge(self, i: int) -> Stance:
        tree = self.tree
        outer = self._inherited(i)
        if not (tree.is_verb(i) or tree.tags[i] == "MD" or tree.deps[i] == "ROOT"):
            return outer
        own = self._own(i)
        if self._quoted[i] or "reported" in (outer.modality, own.modality):
            modality = "reported"
        else:
            modality = own.modality or outer.modality
        if own.negated and outer.negated and tree.deps[i] != "conj":
            return Stance(False, modality or "possible")
        return Stance(own.negated or outer.negated, modality)

    def _own(self, verb: int) -> Stance:
        """What the verb's own dependents say."""
        tree = self.tree
        negated, is_reported, modality = False, False, ""
        for child in tree.children[verb]:
            dep, word = tree.deps[child], tree.words[child]
            if dep == "neg":
                negated |= self._negates(child)
            elif dep in _AUXILIARIES:
                if word in WORDS["modal"] and (word[0] not in "'’" or tree.tags[verb] == "VB"):
                    modality = modality or "possible"
                elif word in WORDS["future"]:
                    modality = modality or "future"
            elif word in WORDS["hearsay"]:
                is_reported = True
            elif dep in ("advmod", "preconj"):
                negated |= word in WORDS["negation"] and self._negates(child) or word == "nowhere"
                negated |= word in ("longer", "more") and tree.word_at(child - 1) == "no"
                if word in WORDS["hedge"] or word == "either" and child < verb:
                    modality = modality or "possible"
            elif dep == "cc" and word == "or" and not negated:
                modality = modality or "possible"
            elif (
                dep == "mark"
                and word in WORDS["question"]
                or "?" in word
                and self._quoted[child] == self._quoted[verb]
            ):
                modality = modality or "questioned"
            elif dep == "mark" and self._is_condition(verb):
                modality = "conditional"
            elif dep in ("advcl", "parataxis", "prep") and self._is_condition(child):
                first = tree.left_edge(child)
                is_concession = tree.words[first] in ("as", "even")
                is_concession &= tree.word_at(first + 1) in ("if", "though")
                modality = modality if is_concession else "conditional"
            elif dep in ("advcl", "parataxis") and self._is_attribution(child):
                is_reported = True
            elif dep in _ARGUMENTS:
                noun = tree.child(child, ("pobj",)) if dep in ("prep", "agent") else child
                # "At no time did it" denies the clause, but "left with no money" does not.
                if noun is not None and (dep != "prep" or child < verb or word == "to"):
                    negated |= self.is_negative(noun)
        return Stance(negated, "reported" if is_reported else modality)

    def _is_condition(self, head: int) -> bool:
        tree = self.tree
        first = tree.left_edge(head)
        opening = " ".join(tree.words[first : first + 3])
        if opening.startswith(
            ("as long as", "so long as", "in case", "in the event", "on condition")
        ):
            return True
        if tree.words[first] in ("had", "should", "were") and tree.deps[head] == "advcl":
            return any(tree.deps[c] in _OWN_SUBJECT for c in tree.children[head])
        marks = (tree.words[c] for c in tree.children[head] if tree.deps[c] in ("mark", "advmod"))
        return not WORDS["condition"].isdisjoint((tree.words[first], *marks))

    def _is_attribution(self, verb: int) -> bool:
        """Of "Acme, she said, is sold" and "as the paper reported"."""
        tree = self.tree
        return (
            tree.lemmas[verb] in WORDS["reporting"]
            and tree.tags[verb] != "VBG"
            and not tree.has(verb, ("ccomp", "xcomp", "dobj"))
            and (tree.deps[verb] == "parataxis" or tree.words[tree.left_edge(verb)] == "as")
        )

    def _inherited(self, i: int) -> Stance:
        tree = self.tree
        dep, head = tree.deps[i], tree.heads[i]
        if head == i:
            return PLAIN
        outer = self._known[head]
        if not tree.is_verb(i) and dep != "ccomp":
            return outer
        around = Stance(False, outer.modality)
        if dep == "conj":
            return self._shared(i, head)
        if dep == "ccomp":
            return self._complement(i, head)
        if dep == "xcomp":
            return self._controlled(i, head)
        if self._is_infinitive(i) or dep in ("csubj", "csubjpass"):
            return Stance(False, outer.modality or "intended")
        if dep in ("acl", "relcl", "appos"):
            mark = tree.child(i, ("mark",))
            is_content = mark is not None and dep != "relcl" and tree.lemmas[head] != "fact"
            return _REPORTED if is_content else self.presupposed(head)
        if dep == "pcomp":
            word = tree.words[head]
            is_prevented = word == "from" and tree.lemmas[tree.heads[head]] in WORDS["preventing"]
            if word == "without" or is_prevented:
                return Stance(True, outer.modality) if not outer.negated else _POSSIBLE
            if word not in WORDS["accomplished"] or outer.negated and word == "by":
                return Stance(False, outer.modality or "possible")
        elif dep == "advcl" and outer.negated and not tree.has(i, _OWN_SUBJECT):
            return Stance(False, outer.modality or "possible")
        return around

    def _is_infinitive(self, verb: int) -> bool:
        return any(self.tree.tags[child] == "TO" for child in self.tree.children[verb])

    def _shared(self, verb: int, first: int) -> Stance:
        """A second verb is under all that is over the first, and perhaps under its auxiliaries."""
        tree, stance = self.tree, self._known[first]
        links = {tree.words[c] for c in tree.children[first] if tree.deps[c] == "cc"}
        is_full = tree.has(verb, _OWN_SUBJECT)
        is_finite = tree.tags[verb] in ("VBD", "VBZ", "VBP") or tree.has(verb, _AUXILIARIES)
        modality = stance.modality
        if (is_full or is_finite) and modality in ("possible", "future") and "or" not in links:
            modality = "" if tree.deps[first] == "ROOT" else modality
        shares = not (is_full or "but" in links) and (not is_finite or "or" in links)
        has_no_subject = not is_full and any(
            tree.deps[c] in _OWN_SUBJECT and self.is_negative(c) for c in tree.children[first]
        )
        return Stance("nor" in links or has_no_subject or shares and stance.negated, modality)

    def _complement(self, verb: int, head: int) -> Stance:
        tree, outer = self.tree, self._known[head]
        if is_run_on(tree, verb):
            return Stance(False, outer.modality if tree.deps[head] != "ROOT" else "")
        lemma, mark = tree.lemmas[head], tree.child(verb, ("mark",))
        if lemma in WORDS["factive"] and outer == PLAIN and not self._is_infinitive(verb):
            return PLAIN if mark is None or tree.words[mark] == "that" else _POSSIBLE
        if self._is_infinitive(verb) or tree.tags[verb] == "VB" and not tree.has(verb, ("aux",)):
            is_caused = lemma in WORDS["causing"] or lemma == "make"
            if lemma in WORDS["reporting"] or outer.modality == "reported":
                return _REPORTED
            return PLAIN if is_caused and outer == PLAIN else _INTENDED
        return _REPORTED

    def _controlled(self, verb: int, head: int) -> Stance:
        tree, outer = self.tree, self._known[head]
        lemma = tree.lemmas[head]
        if outer.modality:
            return Stance(False, outer.modality)
        if tree.words[head] == "going":
            return Stance(outer.negated, "future")
        if is_one_predicate(tree, head) or lemma in WORDS["implicative"]:
            return outer
        if lemma in WORDS["failing"] and not outer.negated:
            return Stance(True)
        if lemma in WORDS["causing"] and not outer.negated:
            return PLAIN
        if lemma in WORDS["intending"]:
            return _INTENDED
        return _REPORTED if lemma in WORDS["reporting"] else _POSSIBLE


def is_run_on(tree: Tree, verb: int) -> bool:
    """The parser makes the first clause of "Ann left; Bo stayed" a complement of the second."""
    head = tree.heads[verb]
    if verb > head or tree.has(verb, ("mark",)):
        return False
    end = tree.right_edge(verb)
    return tree.lemmas[head] not in WORDS["reporting"] or ";" in tree.words[end : end + 2]


def is_one_predicate(tree: Tree, verb: int) -> bool:
    """Of "began" in "began to sell" and "managed" in "managed to sell"."""
    lemma = tree.lemmas[verb]
    inner = tree.child(verb, ("xcomp",))
    return (
        (lemma in WORDS["aspectual"] or lemma in WORDS["implicative"])
        and inner is not None
        and tree.is_verb(inner)
        and not tree.has(verb, ("dobj", "auxpass", "prep"))
        and (lemma != "use" or tree.tags[verb] == "VBD" and tree.deps[verb] != "acl")
    )


def _quoted_tokens(tree: Tree) -> bytearray:
    """Marks what stands in quotation marks. One left open holds to the end of its paragraph."""
    quoted = bytearray(len(tree.words))
    opened: int | None = None
    for i in [i for i, word in enumerate(tree.words) if word in _QUOTES or word.count("\n") > 1]:
        word, is_opening = tree.words[i], tree.tags[i] == "``"
        if opened is None:
            is_inches = i > 0 and tree.tags[i - 1] == "CD"
            if word in ("“", "«", "``", '"') and not is_inches or is_opening:
                opened = i
        elif word.isspace() or (
            (word in "‘’'") == (tree.words[opened] in "‘’'")
            and word not in ("“", "‘", "«", "``")
            and tree.tags[i] != "POS"
        ):
            quoted[opened:i] = b"\1" * (i - opened)
            opened = None
    if opened is not None:
        quoted[opened:] = b"\1" * (len(quoted) - opened)
    return quoted
