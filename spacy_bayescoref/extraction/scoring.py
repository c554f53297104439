"""CaRB's token-overlap measure (Bhardwaj et al. 2019), with its default matcher."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from spacy.training import Example

from ..annotations.statements import TRIPLES_KEY
from ..scoring.metrics import ratio_score
from .results import Triple, read_triples

_SAYING = ("said", "told", "added", "adds", "says")


class Extraction(NamedTuple):
    """All the arguments after the subject count as one."""

    subject: str
    relation: str
    rest: str


def as_extraction(triple: Triple) -> Extraction:
    """The words as written: the object, then a time and a place that are not the object."""
    spans = [part.span for part in (triple.object, triple.time, triple.place) if part]
    rest = [
        s
        for n, s in enumerate(spans)
        if all(s.end <= o.start or o.end <= s.start for o in spans[:n])
    ]
    return Extraction(triple.subject.span.text, triple.relation, " ".join(s.text for s in rest))


def overlap(gold: Extraction, found: Extraction) -> tuple[float, float]:
    """Precision and recall of the words, field by field. Speech may be given either way round."""
    straight = _overlap(gold, found)
    if found.rest and any(verb in gold.relation for verb in _SAYING):
        return max(straight, _overlap(gold, Extraction(*found[::-1])))
    return straight


def _overlap(gold: Extraction, found: Extraction) -> tuple[float, float]:
    if gold.rest and not found.rest:
        return 0.0, 0.0
    wanted, given = ([Counter(f.split()) for f in e[: 2 + bool(gold.rest)]] for e in (gold, found))
    shared = [(a & b).total() for a, b in zip(wanted, given, strict=True)]
    if not shared[1]:
        return 0.0, 0.0
    words_given, words_wanted = (sum(map(Counter.total, side)) for side in (given, wanted))
    return sum(shared) / words_given, sum(shared) / words_wanted


def carb_scores(pairs: Iterable[tuple[list[Extraction], list[Extraction]]]) -> dict[str, float]:
    """Of (gold, found) for each sentence. For recall, each gold tuple takes its best match; for
    precision, tuples are matched one to one, the best pair first."""
    precise = recalled = golds = founds = 0.0
    for gold, found in pairs:
        golds, founds = golds + len(gold), founds + len(found)
        table = [[overlap(g, f) for f in found] for g in gold]
        recalled += sum(max((recall for _, recall in row), default=0) for row in table)
        cells = [(-p, i, j) for i, row in enumerate(table) for j, (p, _) in enumerate(row)]
        rows, columns = set(), set()
        for loss, i, j in sorted(cells):
            if i not in rows and j not in columns:
                rows.add(i)
                columns.add(j)
                precise -= loss
    score = ratio_score(recalled, golds, precise, founds)
    return {"triples_p": score.precision, "triples_r": score.recall, "triples_f": score.f1}


def score_triples(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Against the triples of each reference that has them, a sentence at a time."""
    sentences: dict[tuple[int, int], tuple[list[Extraction], list[Extraction]]] = {}
    for number, example in enumerate(examples):
        if TRIPLES_KEY not in example.reference.spans:
            continue
        starts = [sentence.start_char for sentence in example.predicted.sents]
        for side, doc in enumerate((example.reference, example.predicted)):
            for triple in read_triples(doc):
                key = number, bisect_right(starts, triple.trigger.start_char)
                sentences.setdefault(key, ([], []))[side].append(as_extraction(triple))
    scores = carb_scores(sentences.values())
    return scores if sentences else dict.fromkeys(scores)
