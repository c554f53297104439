"""A text of any length as one `Doc`: parsed in pieces, and resolved whole."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..errors import BayescorefError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# The parser needs about 4 kB a character, and gets no faster on longer pieces.
PIECE_CHARACTERS = 50_000
MOST_CHARACTERS = 30_000_000

_SENTENCE_END = r"""[.!?。！？]["'”’」』)]*"""
# Where to cut, best first. A cut follows its white space, so the tokens are those of the whole.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\n[^\S\n]*\n\s*",
        _SENTENCE_END + r"[^\S\n]*\n\s*",
        r"""(?<=[^\W\d_A-Z]{3})[.!?]["'”’)]*\s+|[。！？][”’」』]*\s*""",
        r"\s+",
    )
]


def resolve_long(text: str, nlp: "Language") -> "Doc":
    """Like `nlp(text)`, but for a text of any length, and in far less memory."""
    start = first_of_ours(nlp)
    if start == len(nlp.pipe_names):
        raise BayescorefError("The pipeline has no bayescoref. Call nlp.add_pipe('bayescoref').")
    return nlp(parse_in_pieces(text, nlp), disable=nlp.pipe_names[:start])


def first_of_ours(nlp: "Language") -> int:
    """The place of the first component that must see a document whole."""
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    return next((i for i, f in enumerate(factories) if f.startswith("bayescoref")), len(factories))


def piece_length(nlp: "Language") -> int:
    return min(PIECE_CHARACTERS, nlp.max_length)


def check_length(text: str, name: str = "the text") -> None:
    if len(text) > MOST_CHARACTERS:
        raise BayescorefError(
            f"{name} has {len(text):,} characters, and a document may have {MOST_CHARACTERS:,}; "
            "split it, and join the parts' entities with 'bayescoref corpus'"
        )


def parse_in_pieces(text: str, nlp: "Language") -> "Doc":
    """Run the components that come before ours. A text of several pieces keeps no tensor."""
    from spacy.tokens import Doc

    check_length(text)
    ours = nlp.pipe_names[first_of_ours(nlp) :]
    if len(text) <= piece_length(nlp):
        return nlp(text, disable=ours)
    docs = []
    for piece in pieces(text, piece_length(nlp)):
        doc = nlp(piece, disable=ours)
        doc.tensor = doc.tensor[:0].copy()
        # What is said of a whole piece, such as a transformer's states, cannot be joined.
        doc.user_data = {
            key: value
            for key, value in doc.user_data.items()
            if isinstance(key, tuple) and len(key) == 4 and key[2] is not None
        }
        docs.append(doc)
    return Doc.from_docs(docs, ensure_whitespace=False, exclude=["tensor"])  # type: ignore[call-arg]


def pieces(text: str, length: int) -> Iterator[str]:
    """Pieces of at most `length` characters, cut between paragraphs or sentences if possible."""
    start = 0
    while len(text) - start > length:
        cut = _last_break(text, start + length // 2, start + length)
        yield text[start:cut]
        start = cut
    yield text[start:]


def _last_break(text: str, start: int, stop: int) -> int:
    """The last cut of the best kind in this stretch, or else `stop`."""
    for pattern in _BREAKS:
        ends = (found.end() for found in pattern.finditer(text, start, stop + 1))
        if cuts := [end for end in ends if end <= stop]:
            return cuts[-1]
    return stop
