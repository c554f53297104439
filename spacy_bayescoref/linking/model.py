"""The linker without coreference: from mentions to a distribution over entities for each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core.terms import hash_terms
from ..model.archive import SHIPPED, Archive
from .features import Features, score
from .mentions import Bounds, find_names
from .queries import Name, read_name
from .ranking import WINDOWS, Ranking, rank
from .short_names import fuller_names, short_name_features
from .store import Store
from .tokens import Tokens

SECTION_MENTIONS = 300
# The least odds of the best entity against NIL at which it is the answer: in a catalogue, for
# the names found in a text, and for the spans that a user has marked as entities.
CATALOGUE_ODDS, FOUND_ODDS, GIVEN_ODDS = 1.0, 0.5, 0.2
LEAST_PROB = 0.002
# Between these sizes of store, the weights pass from those of a catalogue to an encyclopedia's.
CATALOGUE_SIZE, ENCYCLOPEDIA_SIZE = 2000, 100_000


class Facts(NamedTuple):
    """What a store says of an entity that bears on coreference."""

    kind: int
    gender: int
    classes: bytes

    def has_class(self, terms: Iterable[bytes]) -> bool:
        return any(term in self.classes for term in terms)


@dataclass
class Linked:
    """For each mention, the probability of each entity. What they leave of 1 is NIL."""

    bounds: list[Bounds]
    names: list[Name]
    is_asked: list[bool]
    probs: list[dict[str, float]]
    least_odds: float
    facts: dict[str, Facts] = field(default_factory=dict)
    # For fitting: each section's first mention and ranking, and the short names' features.
    rankings: list[tuple[int, Ranking]] = field(default_factory=list)
    short_names: tuple[np.ndarray, Features] | None = None

    def best_link(self, probs: dict[str, float]) -> tuple[str, float]:
        """The answer and its probability; "" for NIL."""
        nil = max(1 - sum(probs.values()), 0.0)
        entity = max(probs, key=probs.__getitem__, default="")
        prob = probs.get(entity, 0.0)
        return (entity, prob) if prob > self.least_odds * nil else ("", nil)


def default_weights() -> dict[str, Any]:
    return Archive.read(SHIPPED / "linker.npz").header


class LinkModel:
    def __init__(self, store: Store, weights: dict[str, Any]) -> None:
        self.store = store
        share = np.interp(np.log(len(store)), np.log([CATALOGUE_SIZE, ENCYCLOPEDIA_SIZE]), [0, 1])
        self.encyclopedia_share = float(share)
        self.weights = {
            name: share * np.array(values) + (1 - share) * np.array(weights["catalogue"][name])
            for name, values in weights["encyclopedia"].items()
        } | {name: np.array(values) for name, values in weights["short_names"].items()}

    def link(
        self, tokens: Tokens, given: list[Bounds] | None = None, trace: bool = False
    ) -> Linked:
        """Link the given mentions, or else the names found. Other names count as evidence."""
        found = find_names(tokens, self.store)
        if given is not None:
            covered = {tokens.head(*tokens.trimmed(*span)) for span in given}
            found = [span for span in found if covered.isdisjoint(range(*span))]
        asked = set(found if given is None else given)
        bounds = sorted(asked.union(found))
        read = [self.read(tokens, span) for span in bounds]
        names = [name for name, _ in read]
        loosest = FOUND_ODDS if given is None else GIVEN_ODDS
        odds = CATALOGUE_ODDS + self.encyclopedia_share * (loosest - CATALOGUE_ODDS)
        is_asked = [span in asked for span in bounds]
        linked = Linked(bounds, names, is_asked, [{} for _ in bounds], odds)
        if bounds:
            self._rank_sections(tokens, linked, np.array([core for _, core in read]), trace)
            self._follow_fuller_names(linked)
        return linked

    def read(self, tokens: Tokens, span: Bounds) -> tuple[Name, Bounds]:
        """A subclass may read mentions in another way."""
        return read_name(tokens, *span)

    def _rank_sections(
        self, tokens: Tokens, linked: Linked, cores: np.ndarray, trace: bool
    ) -> None:
        terms, offsets = hash_terms(tokens.text)
        term_bounds = offsets.searchsorted(tokens.offsets[cores.T])
        count = len(linked.bounds)
        sections = -(-count // SECTION_MENTIONS)
        for section in range(sections):
            first, last = count * section // sections, count * (section + 1) // sections
            own = term_bounds[:, first:last]
            low, high = max(own.min() - WINDOWS[0], 0), own.max() + WINDOWS[0]
            ranking = rank(
                self.store,
                self.weights,
                linked.names[first:last],
                terms[low:high],
                np.ascontiguousarray(own - low),
            )
            if ranking:
                self._record(linked, first, ranking)
                if trace:
                    linked.rankings.append((first, ranking))

    @staticmethod
    def _record(linked: Linked, first: int, ranking: Ranking) -> None:
        likely = ranking.prob > LEAST_PROB
        columns = ranking.mention[likely] + first, ranking.entity[likely], ranking.prob[likely]
        mentions, entities, probs = (column.tolist() for column in columns)
        for mention, entity, prob in zip(mentions, entities, probs, strict=True):
            linked.probs[mention][ranking.profiles[entity].id] = prob
        kinds, genders = ranking.senses["kind"].tolist(), ranking.senses["gender"].tolist()
        for entity in set(entities):
            profile = ranking.profiles[entity]
            linked.facts[profile.id] = Facts(kinds[entity], genders[entity], profile.classes)

    def _follow_fuller_names(self, linked: Linked) -> None:
        """P(e | short) = d · P(e | fuller) + (1 − d) · P(e | short alone), NIL included."""
        # Longer names first, so that "Jordan" follows "Michael Jordan" wherever that has gone.
        pairs = sorted(fuller_names(linked.names), key=lambda p: -len(linked.names[p[0]].words))
        if not pairs:
            return
        probs = linked.probs
        same = [sum(p * probs[j].get(e, 0) for e, p in probs[i].items()) for i, j, _ in pairs]
        own = [sum(p for e, p in probs[i].items() if e not in probs[j]) for i, j, _ in pairs]
        features = short_name_features(linked.names, np.array(pairs), np.array(own), np.array(same))
        linked.short_names = np.array(pairs), features
        shares = 1 / (1 + np.exp(-score(features, self.weights)))
        for (short, fuller, _), share in zip(pairs, shares.tolist(), strict=True):
            mixed = {entity: (1 - share) * p for entity, p in probs[short].items()}
            for entity, p in probs[fuller].items():
                mixed[entity] = mixed.get(entity, 0) + share * p
            probs[short] = mixed
