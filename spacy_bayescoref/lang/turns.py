"""Turns of speech in any language."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..annotations.groups import spans_in
from ..annotations.storage import SPEAKERS_KEY
from ..core.hashing import sequence_key
from ..errors import BayescorefError

NARRATOR = get_string_id("<narrator>")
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
