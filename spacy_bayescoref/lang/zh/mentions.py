"""A `Doc`'s mentions: its phrases, each on the tokens that it covers."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from ...model.chinese.columns import Class, Form
from .clauses import assign_roles
from .growing import grow
from .lexicon import LISTS
from .names import match_names
from .phrases import Phrase, find_phrases, read_run
from .reading import Reading

Bounds = tuple[int, int]


class Mentions(NamedTuple):
    """In the order of a mention table."""

    bounds: list[Bounds]
    phrases: list[Phrase]


def analyse(reading: Reading) -> list[Phrase]:
    phrases = grow(reading, find_phrases(reading))
    assign_roles(reading, phrases)
    match_names(reading, phrases)
    return phrases


def find_mentions(reading: Reading) -> Mentions:
    words = reading.words
    found: dict[Bounds, Phrase] = {}
    for phrase in analyse(reading):
        if _is_empty(phrase):
            continue
        last = words[phrase.end - 1].end
        bounds = reading.tokens(words[phrase.start].start, last)
        if reading.token_ends[bounds[1] - 1] == last or _is_needed(phrase):
            found.setdefault(bounds, phrase)
    ordered = sorted(found, key=lambda bounds: (bounds[0], -bounds[1]))
    return Mentions(ordered, [found[bounds] for bounds in ordered])


def _is_empty(phrase: Phrase) -> bool:
    if phrase.form == Form.NAME:  # one character is a piece of a name, unless it is short for one
        return phrase.full is not None and len(phrase.full.name) == 1
    is_someone = phrase.head == "人" and phrase.form != Form.BARE
    return phrase.head in LISTS["empty"] and phrase.form != Form.POINTED and not is_someone


def _is_needed(phrase: Phrase) -> bool:
    """A token can hold the end of a phrase and more. A span that is too long is borne only where
    a chain would break without it."""
    if phrase.form == Form.NAME:
        return not phrase.is_inner and phrase.of_class != Class.PLACE
    return phrase.form > Form.NAME or phrase.form == Form.POINTED or bool(phrase.classifier)


def given_mentions(reading: Reading, given: list[Bounds]) -> Mentions:
    """Each span is read as the phrase that ends where it does, or else on its own."""
    if not reading.words:
        return Mentions(given, [Phrase(0, 0, 0, Form.INDEFINITE, " ") for _ in given])
    ending_at: dict[int, list[Phrase]] = {}
    for phrase in analyse(reading):
        ending_at.setdefault(phrase.end, []).append(phrase)
    starts, ends = [w.start for w in reading.words], [w.end for w in reading.words]
    phrases = []
    for first, last in given:
        end = max(1, bisect_left(starts, reading.token_ends[last - 1]))
        start = min(end - 1, bisect_left(ends, reading.token_starts[first] + 1))
        while end - 1 > start and reading.codes[end - 1] in 'e,."':
            end -= 1
        options = [p for p in ending_at.get(end, ()) if p.core >= start]
        if options:
            best = min(options, key=lambda phrase: abs(phrase.start - start))
            ending_at[end].remove(best)
            ending_at[end].append(replace(best))  # for another span with this head
        else:
            core = max(start, end - 4)
            best = read_run(reading, core, core, end)[-1]
            best.full = best if best.name else None
        phrases.append(best)
    return Mentions(given, phrases)
