"""The cast of a long document: which of its names are one character, judged on the whole text.

The ranker weighs one link at a time. Among thousands of links a few are wrong, and each either
splits a character or runs two together for the rest of the book. So in a long document the names
are settled first, and the sampler decides the pronouns and the common nouns.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from spacy.tokens import Doc

from ..model.table import MentionTable
from .forms import RECURRING, Form, People, name_forms

LONG_DOCUMENT = 4000  # tokens
_MOST_RIVALS = 150  # characters that are kept apart from each other
_MAIN_PROMINENCE = 100  # above any that a language pack gives


class Cast:
    """Each character is a list of forms."""

    def __init__(self, doc: Doc, table: MentionTable) -> None:
        self._doc, self._table = doc, table
        self.characters: list[list[Form]] = []
        # Only the first round shows that a bare "Georgiana" is a person, who then counts as one.
        for _ in range(2 if len(doc) >= LONG_DOCUMENT else 0):
            self.characters = _characters(doc, self.informed())

    def informed(self) -> MentionTable:
        """The table, where a bare "Darcy" has the type and gender of "Mr. Darcy", and a character's
        usual name stands for its chain, not the longest that ever slipped into it."""
        if not self.characters:
            return self._table
        beliefs, rows = self._table.beliefs.copy(), self._table.rows.copy()
        for forms in self.characters:
            telling = [form for form in forms if form.gender and form.is_person] or forms
            sizes = [len(form.mentions) for form in telling]
            beliefs[_mentions(forms)] = np.average([f.belief for f in telling], 0, sizes)
            if (count := len(_mentions(forms))) >= RECURRING:
                rows["prominence"][self._best_mention(forms)] = _MAIN_PROMINENCE + count
        return replace(self._table, rows=rows, beliefs=beliefs)

    def _best_mention(self, forms: list[Form]) -> int:
        """The barest mention of the fullest name that is in real use."""
        rows = self._table.rows
        best = max(forms, key=lambda f: (len(f.mentions) > 1 and len(f.words) > 1, len(f.mentions)))
        lengths = (rows["end"] - rows["start"])[best.mentions]
        barest = np.array(best.mentions)[lengths == lengths.min()].tolist()
        return next((m for m in barest if not self._doc[rows["head"][m]].is_upper), barest[0])

    def together(self) -> Iterator[tuple[int, int]]:
        for mentions in map(_mentions, self.characters):
            yield from zip(mentions, mentions[1:], strict=False)

    def apart(self) -> Iterator[tuple[int, int]]:
        """Only people: a company may well have two names that share nothing."""
        main = [
            (mentions[0], any(form.is_person for form in forms))
            for forms in self.characters[:_MOST_RIVALS]
            if len(mentions := _mentions(forms)) >= RECURRING
        ]
        return ((a, b) for (a, one), (b, other) in combinations(main, 2) if one or other)


def _characters(doc: Doc, table: MentionTable) -> list[list[Form]]:
    forms = list(name_forms(doc, table))
    people, characters = People(forms), defaultdict(list)
    for form in forms:
        if (key := people.character(form) if people.has(form) else form.words) is not None:
            characters[key].append(form)
    return sorted(characters.values(), key=lambda c: -len(_mentions(c)))


def _mentions(forms: list[Form]) -> list[int]:
    return sorted(m for form in forms for m in form.mentions)
