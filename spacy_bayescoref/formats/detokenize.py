"""Natural text from the words of a corpus that did not keep its spacing."""

import re
from collections.abc import Sequence

from .document import Offsets

_TREEBANK = {
    "``": '"', "''": '"', "`": "'", "/.": ".", "/?": "?", "/-": "-",
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
}  # fmt: skip
_JOINS_LEFT = re.compile(r"[.,;:!?%…)\]}”’»]+|''|n['’]t|['’](?:s|m|d|ll|re|ve)|[-/]", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{“‘«$£€#]+|``?|[-/]")
_SYMMETRIC = {'"', "'", "_"}
_BEFORE_APOSTROPHE = re.compile(r"\w+s|\w+in|an|o", re.IGNORECASE)  # the boys', goin', an', o'
_UNSPACED_SCRIPT = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")


def detokenize(sentences: Sequence[Sequence[str]]) -> tuple[str, list[Offsets]]:
    """Return the text, and the offsets of each word in it."""
    pieces: list[str] = []
    offsets: list[Offsets] = []
    length = 0
    open_quotes: set[str] = set()
    previous_joins = True
    for words in sentences:
        for index, word in enumerate(words):
            if not word:
                offsets.append((length, length))
                continue
            surface = _TREEBANK.get(word, word)
            if word in _SYMMETRIC:
                joins_right = _opens(words, index, word in open_quotes)
                joins_left = not joins_right
                (open_quotes.add if joins_right else open_quotes.discard)(word)
            else:
                shape = surface if len(word) > 2 or word.startswith("/") else word
                joins_left = bool(_JOINS_LEFT.fullmatch(shape))
                joins_right = bool(_JOINS_RIGHT.fullmatch(shape))
            if not (
                previous_joins or joins_left or _UNSPACED_SCRIPT.search(pieces[-1][-1] + surface[0])
            ):
                pieces.append(" ")
                length += 1
            pieces.append(surface)
            offsets.append((length, length + len(surface)))
            length += len(surface)
            previous_joins = joins_right
    return "".join(pieces), offsets


def _opens(words: Sequence[str], index: int, is_open: bool) -> bool:
    """Whether a straight quote opens. Quotes are often unbalanced, so its neighbours come first."""
    if index + 1 == len(words) or _JOINS_LEFT.fullmatch(words[index + 1]):
        return False
    if index == 0:
        return True
    is_apostrophe = words[index] == "'" and bool(_BEFORE_APOSTROPHE.fullmatch(words[index - 1]))
    return not (is_open or is_apostrophe)
