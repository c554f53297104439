"""Scores resolved `Doc`s against gold documents."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.storage import SPANS_PREFIX
from ..errors import BayescorefError
from ..formats import Document
from ..formats.docs import chain_offsets, document_from_doc
from .bootstrap import intervals, paired_difference
from .gap import count_gap, gap_scores
from .mentions import KINDS, OUTCOMES, Chains, count_outcomes, match_ends, match_heads
from .metrics import Counts, Score, count, scores


@dataclass(kw_only=True)
class Evaluation:
    """Gathers each document's counts, which `intervals` and `paired_difference` also take."""

    match: str = "exact"
    singletons: bool = False
    spans_prefix: str = SPANS_PREFIX
    counts: list[Counts] = field(default_factory=list, init=False)
    gap_counts: list[Counts] = field(default_factory=list, init=False)
    coverages: Counter[str] = field(default_factory=Counter, init=False)
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter, init=False)

    def __post_init__(self) -> None:
        if self.match not in ("exact", "head", "last"):
            raise BayescorefError(f"match={self.match!r} is unknown; use exact, head or last")

    def add(self, gold: Document | Doc, doc: Doc) -> None:
        """Compare the chains of `doc` with those of `gold`, unless that has no annotation."""
        if isinstance(gold, Doc):
            gold = document_from_doc(gold, spans_prefix=self.spans_prefix)
        if gold.chains is None:
            return
        self.coverages[gold.coverage] += 1
        key = _respaced(gold.chains, gold, doc)
        found = chain_offsets(doc, self.spans_prefix)
        if gold.coverage == "pairs":
            if gold.anaphor is None:
                raise BayescorefError(f"{gold.id} names no pronoun; only GAP's files give pairs")
            pronoun = _respaced([[gold.anaphor]], gold, doc)[0][0]
            self.gap_counts.append(count_gap(key, found, pronoun, doc))
            return
        scored_key, response = self._scored(key), self._scored(found)
        if self.match == "head":
            response = match_heads(scored_key, response, doc)
            found = match_heads(key, found, doc)
        elif self.match == "last":
            response, found = match_ends(scored_key, response), match_ends(key, found)
        if gold.coverage == "entities":
            # A chain that has no annotated mention may be right about another type of entity.
            annotated = set().union(*key)
            response = [chain for chain in response if not annotated.isdisjoint(chain)]
            found = [chain for chain in found if not annotated.isdisjoint(chain)]
        self.counts.append(count(scored_key, response, singletons=self.singletons))
        self.outcomes += count_outcomes(key, found, doc)

    def scores(self) -> dict[str, Score]:
        return (scores(self.counts) if self.counts else {}) | (
            gap_scores(self.gap_counts) if self.gap_counts else {}
        )

    def summary(self, samples: int = 1000, baseline: "Evaluation | None" = None) -> dict[str, Any]:
        """Everything measured, as plain data. One document gives no interval."""
        found = self.scores()
        rows = {name: score._asdict() | {"interval": None} for name, score in found.items()}
        if baseline:
            for name, old in baseline.scores().items():
                rows[name] |= {"gain": found[name].f1 - old.f1, "gain_interval": None}
        for kind, measure in (("counts", scores), ("gap_counts", gap_scores)):
            counts = getattr(self, kind)
            if not samples or len(counts) < 2:
                continue
            for name, interval in intervals(counts, measure=measure, samples=samples).items():
                rows[name]["interval"] = interval
            if baseline:
                before = getattr(baseline, kind)
                gains = paired_difference(before, counts, measure=measure, samples=samples)
                for name, gain in gains.items():
                    rows[name]["gain_interval"] = (gain.low, gain.high)
        summary: dict[str, Any] = {
            "documents": dict(self.coverages),
            "match": self.match,
            "singletons": self.singletons,
            "scores": rows,
        }
        if self.counts:
            summary["errors"] = {
                kind: {outcome: self.outcomes[kind, outcome] for outcome in OUTCOMES}
                for kind in KINDS
            }
        if self.gap_counts and found["gap_masculine"].f1:
            summary["gap_bias"] = found["gap_feminine"].f1 / found["gap_masculine"].f1
        return summary

    def _scored(self, chains: Chains) -> Chains:
        return [chain for chain in chains if self.singletons or len(chain) > 1]


def score_coref(
    examples: Iterable[Example],
    *,
    spans_prefix: str = SPANS_PREFIX,
    match: str = "exact",
    singletons: bool = False,
    **kwargs: Any,
) -> dict[str, float | None]:
    """spaCy's form: `coref_conll_f`, `coref_muc_p` and so on, None where nothing was annotated."""
    evaluation = Evaluation(match=match, singletons=singletons, spans_prefix=spans_prefix)
    for example in examples:
        evaluation.add(example.reference, example.predicted)
    found = dict.fromkeys(scores([]), (None, None, None)) | evaluation.scores()
    return {
        f"coref_{name}_{letter}": value
        for name, score in found.items()
        for letter, value in zip("prf", score, strict=True)
    }


def _respaced(chains: Chains, gold: Document, doc: Doc) -> Chains:
    """The gold offsets in the text of `doc`, which an `Example` allows to differ in spacing."""
    text = doc.text
    if text == gold.text:
        return chains
    old, new = ([i for i, c in enumerate(t) if not c.isspace()] for t in (gold.text, text))
    if len(old) != len(new):
        raise BayescorefError(f"the text of {gold.id or 'a Doc'} differs from its gold text")
    moved = dict(zip(old, new, strict=True))
    return [[(moved.get(a, a), moved.get(b - 1, b - 1) + 1) for a, b in c] for c in chains]
