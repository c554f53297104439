"""What is known of English words: the closed lists in words/, and the computed lexicon."""

from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.hashing import KeyIndex
from ...model.archive import SHIPPED, Archive
from ..wordlists import read_classes, read_rows

_WORDS = Path(__file__).parent / "words"

_NAME_BIRTHS = 10  # log2
_IS_NOUN, _LOG_BIRTHS = -3, -1  # columns of `Lexicon.facts`


class Case(IntEnum):
    subject, object, possessive, standalone, reflexive = range(5)


class Pronoun(NamedTuple):
    paradigm: str
    case: Case


WORD_CLASSES = read_classes(_WORDS / "classes.txt")
PRONOUNS = {
    row["word"]: Pronoun(row["paradigm"], Case[row["case"]])
    for row in read_rows(_WORDS / "pronouns.tsv")
}


class Lexicon:
    """Columns with a row for each word. Row -1, for an unknown word, is empty."""

    def __init__(self, archive: Archive) -> None:
        arrays = archive.arrays

        def padded(name: str) -> np.ndarray:
            return np.concatenate([arrays[name], np.zeros_like(arrays[name][:1])])

        self.index = KeyIndex(arrays["keys"])
        self.vectors = padded("vectors")  # of the first words only
        self.facts = np.column_stack(
            [padded(name) for name in ("classes", "is_noun", "female_percent", "log_births")]
        ).astype(np.uint8)

    def is_only_noun(self, word: int) -> bool:
        """A common noun that is no first name."""
        return self.is_plain_word(word) and bool(self.facts[self._row(word), _IS_NOUN])

    def is_plain_word(self, word: int) -> bool:
        """A known word that is no first name."""
        row = self._row(word)
        return row >= 0 and self.facts[row, _LOG_BIRTHS] < _NAME_BIRTHS

    def _row(self, word: int) -> int:
        return int(self.index.find(np.array([word], np.uint64))[0])


@cache
def lexicon() -> Lexicon:
    return Lexicon(Archive.read(SHIPPED / "en" / "lexicon.npz"))
