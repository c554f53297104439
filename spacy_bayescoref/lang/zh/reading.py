"""A `Doc` as a row of words. They are its tokens, in Simplified characters, cut again where the
text is Traditional, and joined where several make one name."""

import re
from bisect import bisect_left

from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, LENGTH, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...errors import BayescorefError
from ...model.chinese.columns import Class
from .. import PIPELINES
from .joining import trust_entity, with_names
from .lexicon import ENTITY_CLASSES, TAG_CODES, entry, lexicon
from .segmenting import best_cuts
from .tagging import code_of, in_context
from .word import Word

_CODES = {get_string_id(tag): code for tag, code in TAG_CODES.items()}
_CLASSES = {get_string_id(label): found for label, found in ENTITY_CLASSES.items()}
_INSIDE = 1  # of an entity, in ENT_IOB
_HAN_RUN = re.compile("[㐀-鿿·]+")
# Words that the segmenter often runs into the name before them: 陈刚说.
_GLUED = dict.fromkeys("是说问给", "v") | dict.fromkeys("在把被对从", "P") | {"与": "&", "的": "e"}
_GLUED |= dict.fromkeys("也就又还却", "A")
_PLAINLY_WORDS = 4


class Reading:
    def __init__(self, doc: Doc) -> None:
        original = doc.text
        self.text = text = original.translate(lexicon().plain)
        columns = doc.to_array([IDX, LENGTH, TAG, ENT_TYPE, ENT_IOB]).T.tolist() or [[]] * 5
        self.token_starts: list[int] = columns[0]
        self.token_ends = [start + length for start, length in zip(*columns[:2], strict=True)]
        if not _has_han_word(text, columns):
            _refuse_characters(text)
        words = _tagged(text, self.token_ends, columns)
        if lexicon().traditional.search(original):
            words = _cut_again(words, original, text)
        words = with_names(words, text)
        self.words = words
        self.strings = [word.text for word in words]
        # The stop lets a rule look one word past either end.
        self.codes = in_context("".join([word.code for word in words]) + ".", self.strings)

    def tokens(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that cover these characters."""
        return bisect_left(self.token_ends, start + 1), bisect_left(self.token_starts, end)


def _has_han_word(text: str, columns: list[list[int]]) -> bool:
    tokens = zip(columns[0], columns[1], strict=True)
    return any(length > 1 and _HAN_RUN.match(text, start) for start, length in tokens)


def _refuse_characters(text: str) -> None:
    """No token is a Chinese word. That is a fault if the text plainly has some."""
    pairs = (
        entry(run[at : at + 2]) for run in _HAN_RUN.findall(text) for at in range(len(run) - 1)
    )
    if sum(1 for pair in pairs if pair and pair.is_listed) >= _PLAINLY_WORDS:
        raise BayescorefError(
            "This Doc is split into characters, and bayescoref needs words. Load "
            f"{PIPELINES['zh']}, and keep its tokenizer."
        )


def _tagged(text: str, ends: list[int], columns: list[list[int]]) -> list[Word]:
    words: list[Word] = []
    opened = 0  # where the current entity starts in `words`
    for start, _, tag, entity, place, end in zip(*columns, ends, strict=True):
        string = text[start:end]
        code = code_of(string, _CODES.get(tag, "x"))
        if code == " ":
            continue
        of_class = _CLASSES.get(entity, Class.UNKNOWN)
        if place != _INSIDE:
            opened = len(words)
        if words and words[-1].code == "r" and len(string) > 1 and not entry(string):
            name = entry(words[-1].text + string[0])
            if name and name.code == "r":  # 特朗|普在
                words[-1] = words[-1]._replace(text=words[-1].text + string[0], end=start + 1)
                string, start = string[1:], start + 1
                code, of_class = code_of(string, ""), Class.UNKNOWN
        if code == "r" and string[-1] in _GLUED and len(string) > 2 and not entry(string):
            words.append(Word(string[:-1], code, start, end - 1, of_class))
            words.append(Word(string[-1], _GLUED[string[-1]], end - 1, end, Class.UNKNOWN))
            continue
        words.append(Word(string, code, start, end, of_class))
        if of_class:
            trust_entity(words, opened, text)
    return words


def _cut_again(words: list[Word], original: str, text: str) -> list[Word]:
    """Cut and tag each run of characters that has a Traditional one."""
    result: list[Word] = []
    run: list[Word] = []
    for word in [*words, Word("", ".", len(text), len(text), Class.UNKNOWN)]:
        is_han = _HAN_RUN.fullmatch(word.text)
        if run and not (is_han and word.start == run[-1].end):
            start, end = run[0].start, run[-1].end
            result += run if original[start:end] == text[start:end] else _recut(run, original, text)
            run = []
        (run if is_han else result).append(word)
    return result[:-1]


def _recut(run: list[Word], original: str, text: str) -> list[Word]:
    offset, old = run[0].start, {word.start: word for word in run}
    tokens = {w.start - offset: (w.end - offset, w.code == "r") for w in run}
    words: list[Word] = []
    start, before = offset, ","
    for cut in best_cuts(text[offset : run[-1].end], tokens):
        end = offset + cut
        string, same = text[start:end], old.get(start)
        known = entry(string)
        if (
            same
            and same.end == end
            and (same.code == "r" and not known or _is_plain(same, original))
        ):
            word = same
        else:
            code = code_of(string, "")
            if code == "v" and before in "edmjc" and known and known.sureness < 80:
                code = "n"
            word = Word(string, code, start, end, Class.UNKNOWN)
        words.append(word)
        start, before = end, word.code
    return words


def _is_plain(word: Word, original: str) -> bool:
    """Whether the tagger saw a Simplified word, and not just a stray character."""
    return len(word.text) > 1 and original[word.start : word.end] == word.text
