"""Who is speaking, and to whom: in quotations, in `Name: text` transcripts, or as the user says."""

from bisect import bisect_right
from collections import Counter

import numpy as np
from spacy.tokens import Doc, Token

from ..turns import NARRATOR, Turn, address, given_turns, name_voice, unknown_voice
from .letters import letter_turns
from .lexicon import WORD_CLASSES
from .parse import FLAGS, Parse

_SPEECH, _HEADERS, _MARKUP, _STOPS = map(
    WORD_CLASSES.__getitem__, ("speech", "header", "markup", "stop")
)
_LONGEST_LABEL = 4  # tokens


def labelled_turns(doc: Doc, parse: Parse) -> list[Turn]:
    return given_turns(doc) or _transcript_turns(doc, parse) or letter_turns(doc, parse)


def _transcript_turns(doc: Doc, parse: Parse) -> list[Turn]:
    labels = [label for colon in parse.positions(FLAGS["colon"]) if (label := _label(doc, colon))]
    if not labels:
        return []
    voices = [name_voice(token.lower for token in doc[start:end]) for start, end, _ in labels]
    repeated = {voice for voice, count in Counter(voices).items() if count > 1}
    opens_line = sum(is_line for _, _, is_line in labels)
    speakers = [
        (start, end, voice)
        for (start, end, is_line), voice in zip(labels, voices, strict=True)
        if (is_line and opens_line > 1 or voice in repeated or parse.is_first_name(start))
    ]
    ends = [start for start, _, _ in speakers[1:]] + [len(doc)]
    turns = [
        Turn(start, turn_end, voice, sure=True, named=[(end - 1, voice)])
        for (start, end, voice), turn_end in zip(speakers, ends, strict=False)
    ]
    if turns:
        parse.mark_labels([(start, end) for start, end, _ in speakers])
    return address(turns)


def _label(doc: Doc, colon: int) -> tuple[int, int, bool] | None:
    """The name before a colon, if it opens a line or follows a full stop, and whether a line."""
    end = colon
    while end and doc[end - 1].text in _MARKUP:
        end -= 1
    if end and doc[end - 1].text == ")":  # "Ann (host):"
        opening = [t.i for t in doc[max(0, end - 6) : end] if t.text == "("]
        end = opening[-1] if opening else end
    start = end
    while start and end - start < _LONGEST_LABEL and _may_label(doc[start - 1]):
        start -= 1
    while start < end and doc[start].like_num:
        start += 1
    words = doc[start:end]
    if not words or words[0].lower_ in _HEADERS or words[-1].lower_ in _SPEECH:
        return None
    if len(words) > 1 and not all(word.text[0].isupper() or word.like_num for word in words):
        return None
    before = start - 1
    while before >= 0 and _is_line_prefix(doc[before]):
        before -= 1
    is_line = before < 0 or "\n" in doc[before].norm_
    if is_line or (doc[before].text in _STOPS and words[0].text[0].isupper()):
        return start, end, is_line
    return None


def _may_label(token: Token) -> bool:
    return token.text[0].isalnum() and ":" not in token.text


def _is_line_prefix(token: Token) -> bool:
    """Indentation, a bullet, or a piece of a time stamp."""
    text = token.text
    if text in _STOPS or "\n" in token.norm_:
        return False
    return token.lower_ in ("am", "pm") or not any(map(str.isalpha, text))


def quoted_turns(quotations: np.ndarray, labelled: list[Turn]) -> list[Turn]:
    label_starts = [turn.start for turn in labelled]
    turns: list[Turn] = []
    for speaker, listener, vocative, first, last, goes_on in quotations.tolist():
        around = bisect_right(label_starts, first) - 1
        outer = labelled[around].voice if around >= 0 else NARRATOR
        turn = Turn(first, last + 1, turns[-1].voice if goes_on else unknown_voice(first))
        turn.named = [(token, key or outer) for key, token, _ in (speaker, listener) if token >= 0]
        if speaker[1] >= 0:
            turn.voice = speaker[0] or outer
        if listener[1] >= 0 or vocative[1] >= 0:
            turn.listener = vocative[0] or listener[0] or outer
        turns.append(turn)
    return address(turns)
