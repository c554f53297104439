"""A short name may stand for a fuller one in the same text: *Jordan*, *Halden*, *CPR*."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

import numpy as np

from .features import Features
from .names import UPPER
from .queries import Name
from .tokens import LABELS, PERSON
from .words import word_set

END, START, INITIALS = range(3)
_MOST_WORDS = 8

SIZES = {
    "short.part": 3 * 2 * 2,
    "short.label": 3 * len(LABELS),
    "short.same_label": 3,
    "short.titled": 1,
    "short.own_link": 3 * 2,
    "short.same_link": 1,
    "short.words": 3,
}


def _short_forms(words: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    whole = "".join(words)
    if whole >= "\u3400":
        for size in range(2, min(len(whole), _MOST_WORDS)):
            yield whole[:size], START
            yield whole[-size:], END
        if len(whole) > 3:
            yield whole[0] + whole[-2], INITIALS
    elif 1 < len(words) <= _MOST_WORDS:
        # "Texas" is not short for "University of Texas".
        if word_set("function_words").isdisjoint(words):
            for size in range(1, len(words)):
                yield "".join(words[:size]), START
                yield "".join(words[size:]), END
            yield words[0] + words[-1], END
        yield "".join(word[0] for word in words), INITIALS
        yield "".join(w[0] for w in words if w not in word_set("function_words")), INITIALS


def fuller_names(names: list[Name]) -> Iterator[tuple[int, int, int]]:
    """Each short name, a fuller name before it or else after, and which part it is."""
    used = {"".join(name.words) for name in names}
    by_use = Counter(name.words for name in names).most_common()
    ranks = {words: rank for rank, (words, _) in enumerate(by_use)}
    forms: dict[tuple[str, ...], dict[str, int]] = {}
    holders: dict[str, list[tuple[int, int]]] = {}
    for i, name in enumerate(names):
        if name.words not in forms:
            own = "".join(name.words)
            forms[name.words] = {
                form: part
                for form, part in _short_forms(name.words)
                if form in used and form != own
            }
        for form, part in forms[name.words].items():
            holders.setdefault(form, []).append((i, part))
    for i, name in enumerate(names):
        if name.words and (options := holders.get("".join(name.words))):
            before = bisect_left(options, (i, 0))
            nearby = options[max(before - 20, 0) : before][::-1] + options[before : before + 5]
            # A person's surname is rather that of a person than the end of "Fort Jordan".
            # Of several, it is the one that the text names most, or else named first.
            fuller, part = min(
                nearby,
                key=lambda o: (names[o[0]].label != name.label, o[0] > i, ranks[names[o[0]].words]),
            )
            if part != INITIALS or name.case == UPPER or name.words[0] >= "\u3400":
                yield i, fuller, part


def short_name_features(
    names: list[Name], pairs: np.ndarray, own_link: np.ndarray, same_link: np.ndarray
) -> Features:
    """`own_link` is the probability that the short name, read alone, means some other entity."""
    short, fuller, part = pairs.T
    label, fuller_label, is_titled, words = np.array(
        [
            (names[i].label, names[j].label, names[i].is_titled, len(names[i].words))
            for i, j, _ in pairs.tolist()
        ]
    ).T
    is_person = fuller_label == PERSON
    return {
        "short.part": ((part * 2 + is_person) * 2 + (fuller < short), 1.0),
        "short.label": (part * len(LABELS) + label, 1.0),
        "short.same_label": (part, label == fuller_label),
        "short.titled": (0, is_titled & is_person),
        "short.own_link": (part * 2 + is_person, own_link),
        "short.same_link": (0, same_link),
        "short.words": (part, words > 1),
    }
