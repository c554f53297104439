"""What the linker reads of a Doc, as plain lists."""

from operator import add

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, HEAD, IDX, ORTH, POS, SENT_START, SPACY
from spacy.symbols import ADJ, NOUN, NUM, PRON, PROPN
from spacy.tokens import Doc

from .names import fold
from .words import word_labels, word_set

LABELS = (
    None,
    "person",
    "organization",
    "place",
    "people",
    "language",
    "event",
    "work",
    "other",
    "number",
)
PERSON, PLACE, NUMBER = (LABELS.index(label) for label in ("person", "place", "number"))
_MOST_CACHED_WORDS = 200_000

# The shapes of words. Those above FUNCTION carry content.
PUNCTUATION, POSSESSIVE, FUNCTION, LOWER_WORD, DIGITS, CASELESS, CAPITAL = range(7)

_words: dict[int, tuple[str, str, int]] = {}


def _shape(word: str, key: str) -> int:
    if word.lower() in ("'s", "’s", "'", "’"):
        return POSSESSIVE
    if not key or word == "&":
        return PUNCTUATION
    if word.lower() in word_set("function_words") and not (len(word) > 1 and word.isupper()):
        return FUNCTION
    if word != word.lower():
        return CAPITAL
    return DIGITS if word[0].isdigit() else LOWER_WORD if word.islower() else CASELESS


class Tokens:
    """A Doc's words with their keys and shapes. Tags, parse and entities are used if present."""

    def __init__(self, doc: Doc) -> None:
        array = doc.to_array([ORTH, SPACY, IDX, POS, HEAD, SENT_START, ENT_IOB, ENT_TYPE])
        orths = array[:, 0].tolist()
        if len(_words) > _MOST_CACHED_WORDS:
            _words.clear()
        known = {orth: _words.get(orth) or self._learn(doc, orth) for orth in set(orths)}
        self.words, self.keys, self.shapes = zip(*map(known.__getitem__, orths), strict=True)
        self.text = "".join(map(add, self.words, map(("", " ").__getitem__, array[:, 1].tolist())))
        _, _, offsets, pos, heads, sentence_start, iob, _ = array.view(np.int64).T
        self.offsets = np.append(offsets, len(self.text))
        self.heads: list[int] | None = None
        if heads.any():
            self.heads = (heads + np.arange(len(heads))).tolist()
        self.shape_array = np.array(self.shapes)
        self.is_pronoun = pos == PRON
        self.is_noun = (pos == NOUN) | (pos == PROPN) | (pos == NUM) | (pos == 0)
        self.is_nominal = (self.is_noun | (pos == ADJ)) & (self.shape_array > FUNCTION)
        self._mark_entities(doc, iob, array[:, 7])
        # A capital says nothing at the start of a sentence, if the tagger sees no name there.
        is_capital = (self.shape_array == CAPITAL) & ~((sentence_start == 1) & (pos != 0))
        is_entity = (self.label_array != 0) & (self.label_array != NUMBER)
        self.is_name = (is_capital | (pos == PROPN) | is_entity) & (self.shape_array > FUNCTION)
        self.is_proper = self.is_name & (pos == PROPN) & (self.label_array != NUMBER)
        self.named: list[bool] = self.is_name.tolist()
        self.has_capitals = self.text != self.text.lower()

    def __len__(self) -> int:
        return len(self.words)

    @staticmethod
    def _learn(doc: Doc, orth: int) -> tuple[str, str, int]:
        word = doc.vocab.strings[orth]
        key = fold(word)
        _words[orth] = entry = word, key, _shape(word, key)
        return entry

    def _mark_entities(self, doc: Doc, iob: np.ndarray, types: np.ndarray) -> None:
        starts = np.flatnonzero(iob == 3)
        stops = np.flatnonzero(np.append(iob, 0) != 1)
        ends = stops[stops.searchsorted(starts, "right")]
        classes = word_labels("labels")
        codes = {
            label: LABELS.index(classes.get(doc.vocab.strings[label], "other")) if label else 0
            for label in set(types.tolist())
        }
        self.labels: list[int] = list(map(codes.__getitem__, types.tolist()))
        self.label_array = np.array(self.labels)
        self.entities: list[tuple[int, int]] = list(
            zip(starts.tolist(), ends.tolist(), strict=True)
        )

    def key(self, start: int, end: int) -> str:
        return "".join(self.keys[start:end])

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        """The span less a leading article, a possessive ending and outer punctuation."""
        shapes = self.shapes
        while start < end - 1 and (
            shapes[start] <= POSSESSIVE
            or (shapes[start] == FUNCTION and self.keys[start] in word_set("determiners"))
        ):
            start += 1
        while start < end - 1 and shapes[end - 1] <= POSSESSIVE:
            end -= 1
        return start, end

    def head(self, start: int, end: int) -> int:
        """The syntactic head; without a parse, the last word before a preposition."""
        if end - start == 1:
            return start
        for i in range(start + 1, end):
            if self.words[i] in ",(（":
                return self.head(start, i)
        if self.heads:
            for i in range(end - 1, start - 1, -1):
                is_root = self.heads[i] == i or not start <= self.heads[i] < end
                if is_root and self.shapes[i] > FUNCTION:
                    return i
        for i in range(start + 1, end):
            if self.shapes[i] == FUNCTION:
                return i - 1
        return end - 1
