"""Who is speaking, and to whom: in quotations, in `Name: text` transcripts, or as the user says."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from spacy.tokens import Doc, Token

from ..turns import NARRATOR, Turn, address, given_turns, name_voice, unknown_voice
from .letters import letter_turns
from .lexicon import PRONOUNS, WORD_CLASSES
from .parse import FLAGS, Parse

_SPEECH, _HEADERS, _MARKUP = (WORD_CLASSES[name] for name in ("speech", "header", "markup"))
_LONGEST_LABEL = 4  # tokens
_LONGEST_QUOTATION = 600
_VERB_REACH = 10
_NOMINAL = ("NN", "NNS", "NNP", "NNPS", "PRP")
_STOPS = {".", "?", "!"}
_DOUBLE = {'"', "“", "”", "„", "«", "»", "``", "''"}


def find_turns(doc: Doc, parse: Parse) -> list[Turn]:
    """Labelled turns, then the quotations, which may lie inside them."""
    labelled = given_turns(doc) or _transcript_turns(doc, parse) or letter_turns(doc, parse)
    return labelled + _quoted_turns(doc, parse, labelled)


def _transcript_turns(doc: Doc, parse: Parse) -> list[Turn]:
    labels = [label for colon in parse.positions(FLAGS["colon"]) if (label := _label(doc, colon))]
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


def _quotations(doc: Doc, parse: Parse) -> Iterator[tuple[int, int]]:
    """The opening and closing marks of each outermost quotation."""
    opened: Token | None = None
    for i in parse.positions(FLAGS["quote"]):
        mark = doc[i]
        before = doc[i - 1] if i else None
        after_gap = before is None or bool(before.whitespace_) or before.is_space
        is_last = i + 1 == len(doc) or bool(mark.whitespace_) or doc[i + 1].is_space
        if opened is not None and i - opened.i > _LONGEST_QUOTATION:
            opened = None
        is_double = mark.text in _DOUBLE
        if opened is not None and is_double == (opened.text in _DOUBLE):
            assert before is not None
            if after_gap and not is_last:  # it goes on in a new paragraph, or was never closed
                if before.is_space:
                    yield opened.i, i - 1
                opened = mark
            elif is_double or before.is_punct or mark.tag_ != "POS":
                yield opened.i, i
                opened = None
        elif opened is None and mark.text not in "”’»":
            may_open = before is None or after_gap or before.is_punct
            opened = mark if may_open and (not is_last or (is_double and after_gap)) else None


def _quoted_turns(doc: Doc, parse: Parse, labelled: list[Turn]) -> list[Turn]:
    quotations = [
        (first, last)
        for first, last in _quotations(doc, parse)
        if last - first > 5
        or doc[last - 1].is_punct
        or any(token.lower_ in PRONOUNS for token in doc[first:last])
    ]
    label_starts = [turn.start for turn in labelled]
    turns: list[Turn] = []
    for n, (first, last) in enumerate(quotations):
        before = turns[-1].end if turns else 0
        after = quotations[n + 1][0] if n + 1 < len(quotations) else len(doc)
        around = bisect_right(label_starts, first) - 1
        outer = labelled[around].voice if around >= 0 else NARRATOR
        turn = Turn(first, last + 1, unknown_voice(first))
        verb = _verb_after(doc, last, after) or _verb_before(doc, first, before)
        speaker = verb and _speaker(verb, before, after, turn)
        if verb and speaker:
            turn.voice = _voice(speaker, outer)
            turn.named.append((speaker.i, turn.voice))
            if listener := _listener(verb, speaker, turn):
                turn.listener = _voice(listener, outer)
                turn.named.append((listener.i, turn.listener))
        elif turns:
            _follow_on(doc, turn, turns)
        if not turn.listener and (called := _vocative(doc, turn)):
            turn.listener = _voice(called, outer)
        turns.append(turn)
    return address(turns)


def _verb_after(doc: Doc, closing: int, limit: int) -> Token | None:
    if doc[closing - 1].text == "." or doc[closing].is_space:
        return None
    for token in doc[closing + 1 : min(limit, closing + _VERB_REACH)]:
        if token.lower_ in _SPEECH:
            return token
        if token.text in _STOPS or token.norm_.count("\n") > 1:
            break
    return None


def _verb_before(doc: Doc, opening: int, limit: int) -> Token | None:
    for i in range(opening - 1, max(limit, opening - 2 * _VERB_REACH) - 1, -1):
        if doc[i].lower_ in _SPEECH:
            return doc[i]
        if doc[i].text in _STOPS or doc[i].norm_.count("\n") > 1:
            break
    return None


def _speaker(verb: Token, start: int, end: int, turn: Turn) -> Token | None:
    def is_narrated(token: Token) -> bool:
        return start <= token.i < end and not turn.start <= token.i < turn.end

    doc = verb.doc
    for clause in (verb, verb.head):
        for child in clause.children:
            if child.dep_ == "nsubj" and is_narrated(child):
                return child
    # The parser often misreads "said Ann".
    side = doc[verb.i + 1 : verb.i + 7] if verb.i == turn.end else doc[max(0, verb.i - 3) : verb.i]
    return next(
        (t for t in side if t.tag_ in _NOMINAL and t.dep_ != "compound" and is_narrated(t)), None
    )


def _listener(verb: Token, speaker: Token, turn: Turn) -> Token | None:
    for child in verb.rights:
        found = next(child.rights, None) if child.lower_ in ("to", "at") else child
        if found is None or found.i == speaker.i or turn.start <= found.i < turn.end:
            continue
        if found.dep_ in ("dobj", "dative", "pobj") and found.tag_ in _NOMINAL:
            return found
    return None


def _vocative(doc: Doc, turn: Turn) -> Token | None:
    """A name set off by commas at either end of the quotation."""
    for token in (doc[turn.start + 1], doc[max(turn.start, turn.end - 3)]):
        if token.tag_ == "NNP" and token.i + 1 < turn.end:
            marks = doc[token.i - 1], doc[token.i + 1]
            if all(mark.is_punct for mark in marks) and any(mark.text == "," for mark in marks):
                return token
    return None


def _follow_on(doc: Doc, turn: Turn, earlier: list[Turn]) -> None:
    """An unattributed quotation goes on with the last speaker, or answers them."""
    last = earlier[-1]
    if turn.start - last.end > 4 * _VERB_REACH:
        return
    gap = doc[last.end : turn.start]
    if doc[last.end - 1].is_space or (len(gap) and not gap[-1].is_space):
        turn.voice, turn.listener = last.voice, last.listener
    else:
        others = (other.voice for other in earlier[:-4:-1] if other.voice != last.voice)
        turn.voice, turn.listener = last.listener or next(others, turn.voice), last.voice


def _voice(token: Token, outer: int) -> int:
    if token.lower_ in ("i", "me"):
        return outer
    start = token.i
    while start and token.doc[start - 1].dep_ == "compound" and token.i - start < _LONGEST_LABEL:
        start -= 1
    return name_voice(word.lower for word in token.doc[start : token.i + 1])
