"""Who is speaking: labelled turns, lines such as "小王：…", and quotations."""

import re
from bisect import bisect_left
from functools import lru_cache

from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...annotations.groups import spans_in
from ...annotations.storage import SPEAKERS_KEY
from ...core.layout import Role
from ...model.chinese.columns import Class, Form
from ..turns import Turn, address, given_turns, name_voice, unknown_voice
from .lexicon import CACHED_WORDS, LISTS, lexicon
from .phrases import Phrase
from .reading import Reading

_QUOTATION = re.compile(r'[“「『"]([^“”「」"]{2,3000})[”」』"]')
_LABEL = re.compile(r"(?m)^[ \t　]*([\w·]{1,8})[:：]")
_SPEECH = re.compile("|".join(LISTS["speech"]))
_SENTENCE_END = re.compile(r"[。！？!?\n“”「」]")
_REACH = 60  # characters between a quotation and its speaker


@lru_cache(maxsize=CACHED_WORDS)
def persona(name: str) -> int:
    return name_voice(map(get_string_id, name.lower().split()))


def find_turns(doc: Doc, reading: Reading, phrases: list[Phrase], heads: list[int]) -> list[Turn]:
    """`heads` has the token of each phrase's head."""
    text = reading.text
    if SPEAKERS_KEY in doc.spans:
        turns = given_turns(doc)
        labels = {span.label_ for span in spans_in(doc, SPEAKERS_KEY)}
        voices = {label.translate(lexicon().plain): persona(label) for label in labels}
    else:
        turns, voices = _labelled_lines(reading)
    if turns:
        turns[0].named = [
            (head, voices[phrase.name or phrase.head])
            for phrase, head in zip(phrases, heads, strict=True)
            if (phrase.name or phrase.head) in voices and phrase.form <= Form.NAME
        ]
    if _QUOTATION.search(text) is None:
        return turns
    return turns + address(_quotations(reading, phrases, heads))


def _labelled_lines(reading: Reading) -> tuple[list[Turn], dict[str, int]]:
    labels = [found for found in _LABEL.finditer(reading.text) if not _SPEECH.search(found[1][1:])]
    if len(labels) < 2:
        return [], {}
    voices = {label[1]: persona(label[1]) for label in labels}
    ends = [label.start() for label in labels[1:]] + [len(reading.text)]
    turns = [
        Turn(*reading.tokens(label.end(), end), voices[label[1]], sure=True)
        for label, end in zip(labels, ends, strict=True)
    ]
    return address(turns), voices


def _quotations(reading: Reading, phrases: list[Phrase], heads: list[int]) -> list[Turn]:
    text = reading.text
    people = sorted(
        (reading.words[phrase.end - 1].end, head, at)
        for at, (phrase, head) in enumerate(zip(phrases, heads, strict=True))
        if phrase.role in (Role.SUBJECT, Role.OBJECT, Role.INDIRECT) and _can_speak(phrase)
    )
    turns: list[Turn] = []
    last_end = -_REACH
    for found in _QUOTATION.finditer(text):
        start, end = found.span()
        if not re.search("[，。！？!?,我你]", found[1]):
            continue
        turn = Turn(*reading.tokens(start, end), unknown_voice(start))
        low, high = _frame(text, start, end)
        for _, head, at in people[
            bisect_left(people, (low + 1,)) : bisect_left(people, (high + 1,))
        ]:
            phrase = phrases[at]
            key = (
                persona(phrase.full.name) if phrase.full else unknown_voice(-head - 1 & 0xFFFFFFFF)
            )
            if phrase.role == Role.SUBJECT and not turn.named:
                turn.voice = key
            elif turn.named and not turn.listener and _is_spoken_to(reading, phrase):
                turn.listener = key
            else:
                continue
            if phrase.form not in (Form.I, Form.WE, Form.YOU):
                turn.named.append((head, key))
        if not turn.named and turns and start - last_end < _REACH:
            gap = text[last_end:start]
            if gap.strip() and "\n" not in gap or not gap:
                turn.voice = turns[-1].voice  # “…”他说，“…”
            elif len(turns) == 1 and not turns[-1].listener and text[last_end - 2] not in "？?":
                turn.voice = turns[-1].voice
            elif len(turns) > 1:
                turn.voice = turns[-2].voice
        turns.append(turn)
        last_end = end
    return turns


def _can_speak(phrase: Phrase) -> bool:
    is_agent = phrase.of_class in (Class.PERSON, Class.ORG) or not phrase.is_sure and phrase.name
    return bool(is_agent) or Form.I <= phrase.form <= Form.SHE


def _is_spoken_to(reading: Reading, phrase: Phrase) -> bool:
    return reading.strings[phrase.start - 1] in ("对", "向", "跟", "问", "告诉")


def _frame(text: str, start: int, end: int) -> tuple[int, int]:
    """The characters that say who spoke: the sentence before the quotation, or else after it."""
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    if before.rstrip().endswith(("：", ":")) or _SPEECH.search(before):
        return start - len(before), start
    after = _SENTENCE_END.split(text[end : end + _REACH])[0]
    if _SPEECH.search(after) and not after.endswith(("：", ":")):
        return end, end + len(after)
    return 0, 0
