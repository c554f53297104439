"""A parse as plain lists, which the rules read many times faster than they would read `Token`s."""

from collections.abc import Collection
from typing import Any

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, LEMMA, LOWER, TAG
from spacy.tokens import Doc

from .words import WORDS

Bounds = tuple[int, int]

TIMES = {"DATE", "TIME"}
PLACES = {"GPE", "LOC", "FAC"}
_INSIDE = 1
_NOT_IN_PHRASE = {"punct", "preconj", "mark", "cc", "intj", "prep", "advcl", "nsubj", "dep"}
_ASIDES = {"appos", "advcl", "parataxis", "dep", "ccomp"}
_BREAKS = {",", ";", ":", "(", "[", "—", "–", "--"}
_PUNCTUATION = {",", ".", ":", "``", "''", "HYPH", "NFP", "_SP"}


class Tree:
    """Tokens are numbers here. A root is its own head."""

    def __init__(self, doc: Doc) -> None:
        array: Any = doc.to_array([LOWER, LEMMA, TAG, DEP, ENT_TYPE, ENT_IOB, HEAD])
        keys, places = np.unique(array[:, :5], return_inverse=True)
        strings = np.array([doc.vocab.strings[key] for key in keys.tolist()], object)
        columns = strings[places.reshape(-1, 5)].T.tolist()
        self.words, self.lemmas, self.tags, self.deps, self.ents = columns
        if not doc.has_annotation("LEMMA"):
            self.lemmas = self.words
        self.continues_name = (array[:, 5] == _INSIDE).tolist()
        heads = array[:, 6].astype(np.int64) + np.arange(len(doc))
        # The parser often runs a headline into the first sentence.
        is_break = [word.count("\n") > 1 for word in self.words]
        self.paragraphs = np.cumsum(is_break)
        is_cut = self.paragraphs != self.paragraphs[heads]
        self.heads = np.where(is_cut, np.arange(len(doc)), heads).tolist()
        self.children: list[list[int]] = [[] for _ in self.words]
        for i, head in enumerate(self.heads):
            if is_space := self.words[i].isspace():
                self.tags[i] = "_SP"  # A tagger may take it for a verb or a name.
            if head == i:
                self.deps[i] = "ROOT"
            elif not is_space:
                self.children[head].append(i)

    def child(self, head: int, deps: Collection[str]) -> int | None:
        for child in self.children[head]:
            if self.deps[child] in deps:
                return child
        return None

    def has(self, head: int, deps: Collection[str]) -> bool:
        return self.child(head, deps) is not None

    def word_at(self, i: int) -> str:
        """Empty before the text's first word and after its last."""
        return self.words[i] if 0 <= i < len(self.words) else ""

    def is_verb(self, i: int) -> bool:
        return self.tags[i].startswith("VB")

    def is_noun(self, i: int) -> bool:
        return self.tags[i].startswith("NN")

    def is_english(self, i: int) -> bool:
        """The parser also labels a passage in another script, at random."""
        return self.words[i][0] < "\u0250" or self.words[i][0] == "’"

    def is_name(self, i: int) -> bool:
        return self.tags[i].startswith("NNP") and self.ents[i] not in TIMES

    def is_time(self, i: int) -> bool:
        return self.ents[i] in TIMES or self.lemmas[i] in WORDS["time"] and not self.ents[i]

    def name_start(self, i: int) -> int:
        while i and self.continues_name[i]:
            i -= 1
        return i

    def in_one_name(self, first: int, last: int) -> bool:
        return self.continues_name[last] and self.name_start(last) <= first

    def left_edge(self, i: int) -> int:
        while (children := self.children[i]) and children[0] < i:
            i = children[0]
        return i

    def right_edge(self, i: int) -> int:
        while (children := self.children[i]) and children[-1] > i:
            i = children[-1]
        return i

    def conjuncts(self, head: int) -> tuple[list[int], bool]:
        """The heads of "Ann, Bo and Cy", and whether they are alternatives."""
        found, has_or = [head], False
        for i in found:
            for child in self.children[i]:
                dep = self.deps[child]
                if dep == "conj" and not self.in_one_name(i, child) and not self.is_verb(child):
                    found.append(child)
                elif dep == "cc" and self.words[child] == "or":
                    has_or = True
        return found, has_or

    def phrase(self, head: int, *, whole: bool = False, before: int | None = None) -> Bounds:
        """A noun phrase less its asides and, unless it is to be `whole`, its other conjuncts.
        It stops short of the branch that holds the token `before`."""
        start = head
        for child in reversed(self.children[head]):
            if child < head:
                if self.deps[child] not in _NOT_IN_PHRASE:
                    start = self.left_edge(child)
                elif self.deps[child] != "punct" and not self.in_one_name(child, head):
                    break
        while start > 0 and self.words[start] == "-":  # "co-author"
            start -= 1
        last = head
        while (branch := self._last_branch(last, whole or last != head, before)) is not None:
            last = branch
            is_clause = self.deps[last] in ("relcl", "acl")
            if is_clause and (before is None or self.right_edge(last) < before):
                last = self.clause(last)[1] - 1
                break
        return self._balanced(start, last + 1)

    def _last_branch(self, head: int, whole: bool, before: int | None) -> int | None:
        last = None
        for child in self.children[head]:
            dep = self.deps[child]
            if child < head or dep in ("punct", "case"):
                continue
            if before is not None and self.right_edge(child) >= before:
                if self.left_edge(child) >= before or child >= before:
                    break
            elif self.in_one_name(head, child):
                pass
            elif dep in ("conj", "cc"):
                if not whole or self.is_verb(child) != self.is_verb(head):
                    break
            elif (
                dep in _ASIDES
                and not (dep == "appos" and self.is_name(child) and not self._is_set_off(child))
                or self._is_set_off(child)
                or dep in ("relcl", "acl")
                and self.is_name(head)
            ):
                break
            if dep != "cc":
                last = child
        return last

    def _is_set_off(self, i: int) -> bool:
        edge = self.left_edge(i)
        return self.word_at(edge - 1) in _BREAKS or self.words[edge] in _BREAKS

    def clause(self, head: int) -> Bounds:
        """All that hangs from a word, less "that" and the punctuation at its ends."""
        start, end = self.left_edge(head), self.right_edge(head) + 1
        while start < head and (
            self.tags[start] in _PUNCTUATION
            or (self.words[start], self.deps[start]) == ("that", "mark")
        ):
            start += 1
        while end > head + 1 and self.tags[end - 1] in _PUNCTUATION:
            end -= 1
        return self._balanced(start, end)

    def _balanced(self, start: int, end: int) -> Bounds:
        """With the closing quote or bracket of one that opens inside."""
        at = end + (self.tags[end : end + 2] in ([".", "''"], [",", "''"]))
        if at < len(self.tags) and (closing := self.tags[at]) in ("''", "-RRB-"):
            inside = self.tags[start:end]
            if inside.count("``" if closing == "''" else "-LRB-") > inside.count(closing):
                end = at + 1
        return start, end
