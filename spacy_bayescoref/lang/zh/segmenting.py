"""Word boundaries in Traditional text.

The pipelines were trained on Simplified text, and cut Traditional text badly: 中華|人民|共和|國與.
Running them again on a converted copy would double the time. The lexicon's frequencies mend most
of the cuts for a tenth of that.
"""

from math import inf

from .lexicon import LISTS, lexicon

# In the units of -log P(word).
_UNKNOWN_WORD, _UNKNOWN_LETTER, _NAME_LETTER, _LONE_LETTER = 12.0, 2.5, 1.0, 16.0
_NEW_CUT, _FULL_NAME = 1.0, 14.5
_SURNAMES = LISTS["surname"]


def best_cuts(text: str, tokens: dict[int, tuple[int, bool]]) -> list[int]:
    """The end of each word in the likeliest reading of `text`.

    `tokens` gives the pipeline's reading, as start: (end, whether it is a name). Only those
    may be words that the lexicon lacks.
    """
    costs, naming, length = lexicon().costs, lexicon().naming, len(text)
    best = [0.0] + [inf] * length
    starts = list(range(-1, length))
    for start in range(length):
        so_far = best[start]
        if start in tokens:
            end, is_name = tokens[start]
            letter = _NAME_LETTER if is_name else _UNKNOWN_LETTER
            if (total := so_far + _UNKNOWN_WORD + letter * (end - start)) < best[end]:
                best[end], starts[end] = total, start
        else:
            so_far += _NEW_CUT
        end = start + 3
        may_be_name = (
            text[start] in _SURNAMES and end <= length and naming.issuperset(text[start + 1 : end])
        )
        if may_be_name and so_far + _FULL_NAME < best[end]:
            best[end], starts[end] = so_far + _FULL_NAME, start
        end = start + 1
        cost: float | None = min(costs.get(text[start], inf), _LONE_LETTER)
        while cost is not None:
            if so_far + cost < best[end]:
                best[end], starts[end] = so_far + cost, start
            end += 1
            cost = costs.get(text[start:end]) if end <= length else None
    ends = [length]
    while starts[ends[-1]] > 0:
        ends.append(starts[ends[-1]])
    return ends[::-1]
