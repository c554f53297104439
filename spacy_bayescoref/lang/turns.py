"""Turns of speech in any language, and what they say of "I" and "you"."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..annotations.groups import spans_in
from ..annotations.storage import SPEAKERS_KEY
from ..core.hashing import sequence_key
from ..errors import BayescorefError

NARRATOR, _READER, _GROUP = (get_string_id(name) for name in ("<narrator>", "<reader>", "<group>"))
_FURTHEST_REPLY = 60  # tokens between two quotations of one conversation


@dataclass
class Turn:
    start: int
    end: int
    voice: int  # a key for the speaker
    listener: int = 0
    sure: bool = False  # the speaker is labelled, not guessed
    sure_listener: bool = False
    named: list[tuple[int, int]] = field(default_factory=list)  # (a mention's head, its persona)


def name_voice(lower_words: Iterable[int]) -> int:
    """The key of a speaker's name. It equals the `core_key` of a mention of that name."""
    return sequence_key(lower_words)


def unknown_voice(position: int) -> int:
    return sequence_key([NARRATOR, position])


def given_turns(doc: Doc) -> list[Turn]:
    """The spans of `doc.spans["speakers"]`, each labelled with its speaker."""
    turns = []
    for span in sorted(spans_in(doc, SPEAKERS_KEY), key=lambda span: span.start):
        if not span.label_.strip():
            raise BayescorefError(
                f"The span at token {span.start} in doc.spans[{SPEAKERS_KEY!r}] has no label. "
                "Label each turn with the name of its speaker."
            )
        voice = name_voice(map(get_string_id, span.label_.lower().split()))
        turns.append(Turn(span.start, span.end, voice, sure=True))
    return address(turns)


def address(turns: list[Turn]) -> list[Turn]:
    """Where the listener is unknown, it is the last other speaker, or else the next."""
    is_dialogue = len({turn.voice for turn in turns}) == 2
    for ordered in (turns, turns[::-1]):
        other, previous = 0, None
        for turn in ordered:
            if previous is not None:
                gap = max(turn.start - previous.end, previous.start - turn.end)
                if gap > _FURTHEST_REPLY:
                    other = 0
                elif previous.voice != turn.voice:
                    other = previous.voice
            turn.listener = turn.listener or other
            turn.sure_listener = turn.sure and is_dialogue
            previous = turn
    return turns


def add_speakers(rows: np.ndarray, turns: list[Turn], length: int, is_we: np.ndarray) -> None:
    """Fill in `turn`, `voice`, `persona` and `sure_persona`. A later turn may lie in an earlier."""
    is_first, is_second, heads = rows["person"] == 1, rows["person"] == 2, rows["head"]
    voice: np.ndarray | np.uint64 = np.uint64(NARRATOR)
    listener: np.ndarray | np.uint64 = np.uint64(_READER)
    persona = rows["persona"]
    if turns:
        numbers, named = np.zeros(length, np.int32), np.zeros(length, np.uint64)
        is_label = np.zeros(length, bool)
        for number, turn in enumerate(turns, 1):
            numbers[turn.start : turn.end] = number
            for head, key in turn.named:
                named[head], is_label[head] = key, turn.sure
        facts = [(NARRATOR, _READER, False, False)] + [
            (t.voice, t.listener or t.voice ^ _READER, t.sure, t.sure_listener) for t in turns
        ]
        rows["turn"] = numbers[heads]
        voice, listener, sure, sure_listener = np.array(facts, np.uint64)[rows["turn"]].T
        rows["sure_persona"] = np.where(is_second, sure_listener, sure * (is_first & ~is_we))
        rows["sure_persona"] |= is_label[heads]
        np.copyto(persona, named[heads], where=named[heads] != 0)
    rows["voice"] = voice
    np.copyto(persona, voice, where=is_first)
    np.copyto(persona, listener, where=is_second)
    np.copyto(persona, voice ^ np.uint64(_GROUP), where=is_we)
