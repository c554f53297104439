"""Find the names in a text: the NER's, the knowledge base's, and runs of proper nouns."""

from collections.abc import Iterator

import numpy as np

from . import layout
from .names import LOWER, WHOLE_NAME, Source
from .store import Store
from .tokens import CAPITAL, CASELESS, DIGITS, FUNCTION, NUMBER, PERSON, Tokens
from .words import word_set

MAX_NAME_TOKENS = 10
_MAX_PLAIN_TOKENS = 5
_BREAKS = frozenset('.;:!?()"“”。，；：！？、（）《》')
_LISTED = WHOLE_NAME & ~(1 << Source.ANCHOR)
_ALWAYS_CAPITALISED = [layout.KINDS.index(kind) for kind in ("person", "organization", "place")]

Bounds = tuple[int, int]


def find_names(tokens: Tokens, store: Store) -> list[Bounds]:
    """Spans that do not overlap, in text order. Of two that would, the longer stays."""
    listed = set(_listed_names(tokens, store))
    options = set(listed)
    for start, end in tokens.entities:
        if tokens.labels[start] == NUMBER:
            continue
        start, end = tokens.trimmed(start, end)
        # The NER often takes in a word too many around a name that it has never seen.
        if (
            store.is_catalogue
            and end - start <= MAX_NAME_TOKENS
            and tokens.labels[start] != PERSON
            and any((i, j) in listed for i in range(start, end) for j in range(i + 2, end + 1))
        ):
            continue
        if max(tokens.shapes[start:end]) > FUNCTION:
            options.add((start, end))
    taken = bytearray(len(tokens))
    names = []
    for start, end in sorted(options, key=lambda span: (span[0] - span[1], span[0])):
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            names.append((start, end))
    left_over = tokens.is_proper & ~np.frombuffer(taken, bool)
    runs = np.flatnonzero(np.diff(left_over, prepend=False, append=False)).reshape(-1, 2)
    names += [(start, end) for start, end in runs.tolist()]
    titles = word_set("titles")
    return sorted(span for span in names if not titles.issuperset(tokens.keys[slice(*span)]))


def _listed_names(tokens: Tokens, store: Store) -> Iterator[Bounds]:
    is_catalogue = store.is_catalogue
    spans = list(_possible_names(tokens, is_catalogue))
    senses = store.senses({key for key, _, _ in spans})
    for key, start, end in spans:
        if key in senses and _is_name(tokens, start, end, senses[key], is_catalogue):
            yield start, end


def _possible_names(tokens: Tokens, is_catalogue: bool) -> Iterator[tuple[str, int, int]]:
    """An encyclopedia has an entry for every word, so there a name must also look like one."""
    shapes = tokens.shape_array
    is_edge = tokens.is_name | (shapes == CAPITAL) | ((shapes == CASELESS) & tokens.is_noun)
    if is_catalogue:
        is_edge = shapes > FUNCTION
    can_end = (is_edge | (shapes == DIGITS)).tolist()
    keys, words, named = tokens.keys, tokens.words, tokens.named
    for start in np.flatnonzero(is_edge).tolist():
        key, plain = "", 0
        for last in range(start, min(start + MAX_NAME_TOKENS, len(keys))):
            key += keys[last]
            if can_end[last]:
                yield key, start, last + 1
            elif words[last] in _BREAKS and len(words[last - 1]) > 2 or "\n\n" in words[last]:
                break
            plain = 0 if named[last] else plain + 1
            if plain == (_MAX_PLAIN_TOKENS if is_catalogue or key >= "\u3000" else 3):
                break


def _is_name(tokens: Tokens, start: int, end: int, senses: bytes, is_catalogue: bool) -> bool:
    *_, sources, cases = layout.SENSE_OF_NAME.unpack_from(senses)
    *_, kind, _, _ = layout.SENSE_OF_ENTITY.unpack_from(senses, layout.SENSE_OF_NAME.size)
    is_date = tokens.labels[start] == tokens.labels[end - 1] == NUMBER
    if end - start > 1:
        if "," in tokens.words[start:end] and not sources & 1 << Source.NAME:
            return False
        if is_catalogue:
            return bool(sources & WHOLE_NAME or all(tokens.named[start:end]))
        return bool(sources & _LISTED and not is_date and (kind or any(tokens.named[start:end])))
    if tokens.named[start]:
        return is_catalogue or not is_date
    if not is_catalogue:
        return tokens.shapes[start] == CASELESS and kind in _ALWAYS_CAPITALISED
    if not sources & WHOLE_NAME or len(tokens.keys[start]) < 2:
        return False
    if tokens.shapes[start] in (CAPITAL, CASELESS) or cases & 1 << LOWER:
        return True
    # "metformin" is the listed Metformin, but "an apple" is not the listed Apple.
    is_free = kind not in _ALWAYS_CAPITALISED or not tokens.has_capitals
    return bool(is_free and tokens.is_noun[start] and len(tokens.keys[start]) > 3)
