"""A `Doc` as a row of words. They are its tokens, in Simplified characters, cut again where the
text is Traditional, and joined where several make one name."""

import re
from bisect import bisect_left
from typing import NamedTuple

from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, LENGTH, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...errors import BayescorefError
from ...model.chinese.columns import Class
from .. import PIPELINES
from .lexicon import ENTITY_CLASSES, KINDS, LISTS, PEOPLE, TAG_CODES, TITLES, entry, lexicon, noun
from .segmenting import best_cuts
from .tagging import FULL_NAME, code_of, in_context

_CODES = {get_string_id(tag): code for tag, code in TAG_CODES.items()}
_CLASSES = {get_string_id(label): found for label, found in ENTITY_CLASSES.items()}
_INSIDE = 1  # of an entity, in ENT_IOB
_HAN_RUN = re.compile("[㐀-鿿·]+")
# 《书名》; 杰克·罗斯; a short quoted term, unless it is someone's words.
_JOINED = re.compile(r'<[^<>.]{1,20}>|[nr](?:·[nr]){1,4}|(?<=[^,."])"[nrjv]{0,3}[nr]"')
_HEADWORD = re.compile(r"[nrjvaA]{0,4}[nr](?=\()|[nrj]{0,4}[nr](?=v)")
# Words that the segmenter often runs into the name before them: 陈刚说.
_GLUED = dict.fromkeys("是说问给", "v") | dict.fromkeys("在把被对从", "P") | {"与": "&", "的": "e"}
_GLUED |= dict.fromkeys("也就又还却", "A")
_LONGEST_NAME = 60  # characters
_COUNTRIES = dict.fromkeys((name for name in LISTS["country"] if len(name) > 4), Class.PLACE)
_COUNTRY_BEGINNINGS = {name[:end] for name in _COUNTRIES for end in range(1, len(name) + 1)}
_PLAINLY_WORDS = 4
_MOST_PARTS = 4  # words that a known name was cut into


class Word(NamedTuple):
    text: str
    code: str
    start: int  # characters
    end: int
    of_class: Class  # of a name, as far as the pipeline knows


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
        words = _with_known_names(_with_headword(_with_joined_names(words, text), text), text)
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
        if code == "r" and string[-1] in _GLUED and len(string) > 2 and not entry(string):
            words.append(Word(string[:-1], code, start, end - 1, of_class))
            words.append(Word(string[-1], _GLUED[string[-1]], end - 1, end, Class.UNKNOWN))
            continue
        words.append(Word(string, code, start, end, of_class))
        if of_class:
            _trust_entity(words, opened, text)
    return words


def _trust_entity(words: list[Word], opened: int, text: str) -> None:
    """Make a name of the entity that has just grown to `words[opened:]`, if it looks like one."""
    parts, last = words[opened:], words[-1]
    if len(parts) == 1:
        known = entry(last.text)
        is_ordinary = last.text in PEOPLE or last.text in KINDS or (known and known.is_listed)
        if last.code in "nvjaA" and len(last.text) > 1 and not is_ordinary:
            words[-1] = last._replace(code="r")
    elif last.of_class == Class.PERSON:
        is_short = last.end - parts[0].start <= 3 or last.code == parts[0].code == "r"
        if is_short and len(parts) == 2 and last.code in "nrvjaA" and last.text not in PEOPLE:
            words[opened:] = [_joined(parts, text, Class.PERSON)]
    elif len(parts) <= 6 and all(part.code in "nrj" for part in parts):
        kind = noun(last.text).kind
        if kind and kind.of_class != Class.THING and last.code == "n":
            is_generic = parts[0].text in LISTS["country"] and len(parts) == 2
            if kind.ends_names or not is_generic:
                words[opened:] = [_joined(parts, text, kind.of_class)]


def _joined(parts: list[Word], text: str, of_class: Class) -> Word:
    start, end = parts[0].start, parts[-1].end
    return Word(text[start:end], "r", start, end, of_class)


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


def _with_joined_names(words: list[Word], text: str) -> list[Word]:
    codes = "".join([word.code for word in words])
    result: list[Word] = []
    done = 0
    for found in _JOINED.finditer(codes):
        start, end = found.span()
        of_class = {"<": Class.THING, '"': Class.UNKNOWN}.get(codes[start], Class.PERSON)
        if of_class != Class.PERSON or words[start + 1].text == "·":
            result += words[done:start]
            result.append(_joined(words[start:end], text, of_class))
            done = end
    result += words[done:]
    joined: list[Word] = []
    for word in result:
        if joined and word.code in "rncv" and _continues_name(joined[-1], word):
            joined[-1] = _joined([joined[-1], word], text, joined[-1].of_class)
        else:
            joined.append(word)
    return joined


def _continues_name(first: Word, second: Word) -> bool:
    """Oracle Corp; 王 医生; 小 李; and the pieces of a name that the segmenter did not know."""
    if first.end - first.start > _LONGEST_NAME:
        return False
    if first.text.isascii() or second.text.isascii():
        return first.code == "r" and first.text.isascii() and second.text.isascii()
    transcribing = lexicon().transcribing
    if len(first.text) == 1 and first.code not in "Pcmeps&":
        if first.text in LISTS["surname"] and second.text in TITLES:
            return True
        if first.text in "小老":
            return second.text in LISTS["surname"]
        if first.code == "r" and first.text in LISTS["surname"]:
            return len(second.text) <= 2 and (second.code == "r" or not entry(second.text))
        is_piece = first.code in "rn" and first.text in transcribing
        return is_piece and second.code == "r" and not entry(second.text)
    if first.code != "r":
        return False
    is_last_letter = len(first.text) == 2 and second.text in lexicon().naming and second.code != "v"
    if is_last_letter and FULL_NAME.fullmatch(first.text) and not entry(first.text):
        return True
    if first.text[-1] not in transcribing or second.text[0] not in transcribing:
        return False
    known = entry(first.text)
    is_whole = known is not None and known.name_class == Class.PLACE
    return not is_whole and (not entry(second.text) or len(second.text) == 1 and second.code == "r")


def _with_headword(words: list[Word], text: str) -> list[Word]:
    """A reference text opens with the name of its subject: 美安（Autoliv）是…"""
    found = _HEADWORD.match("".join(word.code for word in words[:8]))
    parts = words[: found.end()] if found else []
    if (
        not parts
        or any(part.text in PEOPLE for part in parts[:-1])
        or "是" in (p.text for p in parts)
    ):
        return words
    following = words[len(parts)].text
    known = entry(text[parts[0].start : parts[-1].end])
    is_odd = any(part.code == "r" or not entry(part.text) for part in parts)
    is_defined = following in ("是", "位于") and is_odd and all(p.code != "v" for p in parts)
    if (known and known.is_listed) or not (following in "（(" or is_defined):
        return words
    if len(parts) > 1 and noun(parts[-1].text).of_class == Class.PERSON and parts[-1].code == "n":
        return words
    of_class = parts[0].of_class if len(parts) == 1 else Class.UNKNOWN
    return [_joined(parts, text, of_class), *words[len(parts) :]]


def _with_known_names(words: list[Word], text: str) -> list[Word]:
    """What is a name once is a name throughout, however it was cut and tagged."""
    names: dict[str, Class] = {}
    for word in words:
        if word.code == "r":
            for part in (word.text, *word.text.split("·")):
                if 1 < len(part) <= 12 and not names.get(part):
                    names[part] = word.of_class
    beginnings = {name[:end] for name in names for end in range(1, len(name) + 1)}
    names |= _COUNTRIES
    beginnings |= _COUNTRY_BEGINNINGS
    result: list[Word] = []
    skipped = 0
    for at, word in enumerate(words):
        if at < skipped:
            continue
        if word.text in beginnings:
            for end in range(at + 1, min(len(words), at + _MOST_PARTS) + 1):
                string = text[word.start : words[end - 1].end]
                if string not in beginnings:
                    break
                if string in names and (end > at + 1 or _may_be_name(word)):
                    word, skipped = _joined(words[at:end], text, names[string]), end
        result.append(word)
    return result


def _may_be_name(word: Word) -> bool:
    known = entry(word.text)
    return word.code == "r" or not (known and known.is_listed)
