"""Who writes a letter or an e-mail, and to whom: its greeting and its signature say."""

from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..turns import NARRATOR, Turn, name_voice
from .lexicon import WORD_CLASSES
from .parse import Parse

_GREETINGS, _FAREWELLS = (
    set(map(get_string_id, WORD_CLASSES[name])) for name in ("greeting", "farewell")
)
_REACH = 25  # tokens from either end of the text: room for a subject line, or a job title
_LONGEST_NAME = 3


def letter_turns(doc: Doc, parse: Parse) -> list[Turn]:
    """The whole text as one turn, if it has a greeting or a signature with a name."""
    greetings = parse.find_words(_GREETINGS, 0, _REACH)
    farewells = parse.find_words(_FAREWELLS, len(doc) - _REACH, len(doc))
    if not (greetings or farewells):
        return []
    opening = (_name_from(doc, i + 1) for i in greetings if _opens_line(doc, i))
    closing = (_signature(doc, i) for i in reversed(farewells))
    reader, writer = (next(filter(None, names), None) for names in (opening, closing))
    turn = Turn(0, len(doc), NARRATOR, sure=bool(writer), sure_listener=bool(reader))
    if writer:
        turn.voice = name_voice(token.lower for token in writer)
        turn.named.append((writer.end - 1, turn.voice))
    if reader:
        turn.listener = name_voice(token.lower for token in reader)
        turn.named.append((reader.end - 1, turn.listener))
    if not turn.named:
        return []
    parse.mark_labels([(name.start, name.end) for name in (reader, writer) if name])
    return [turn]


def _opens_line(doc: Doc, i: int) -> bool:
    return i == 0 or "\n" in doc[i - 1].norm_


def _signature(doc: Doc, farewell: int) -> Span | None:
    """The name on the line after "Regards,"."""
    rest = doc[farewell + 1 : farewell + 3]
    return next((_name_from(doc, t.i + 1) for t in rest if "\n" in t.norm_), None)


def _name_from(doc: Doc, start: int) -> Span | None:
    """Capitalised words that end at a comma or at the end of the line."""
    end = start
    while end < len(doc) and doc[end].is_title and end - start < _LONGEST_NAME:
        end += 1
    is_closed = end == len(doc) or doc[end].text == "," or "\n" in doc[end].norm_
    return doc[start:end] if is_closed and end > start else None
