"""The sampler's whole answer for one `Doc`, of which the chains are a summary."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..errors import BayescorefError
from ..knowledge.settling import locate
from .coref import MOST_SWEEPS, CorefComponent, last_coref

SETTLED_R_HAT = 1.1
# Added to the variance within seeds, which is zero where each stays on one side throughout.
_LEAST_VARIANCE = 0.01
_MOST_DRAWS = 200_000_000  # seeds × sweeps × mentions: 0.8 GB


class Alternative(NamedTuple):
    antecedent: Span | None  # None: the mention is the first of its entity
    prob: float


class Convergence(NamedTuple):
    r_hat: float  # the largest of any mention; near 1 when the seeds agree
    unsettled: list[Span]  # the mentions above SETTLED_R_HAT


class Posterior:
    """Samples of a `Doc`'s entities, from several seeds. Get one from `posterior`.

    `samples[seed, sweep, m]` is the position in `mentions` of the first mention of m's entity.
    """

    def __init__(self, doc: Doc, component: CorefComponent, sweeps: int, seeds: int) -> None:
        table, resolver = component.mention_table(doc), component.resolver
        if seeds * sweeps * len(table) > _MOST_DRAWS:
            raise BayescorefError(
                f"{seeds} seeds of {sweeps:,} sweeps over {len(table):,} mentions would not fit in "
                "memory. Ask for fewer, or split the text."
            )
        clustering = resolver.decode(table, component.sample(doc, table))
        self.doc, self._chain_of = doc, clustering.first
        self.mentions = [doc[start:end] for start, end in clustering.bounds.tolist()]
        self.samples = np.empty((seeds, sweeps, len(table)), np.int32)
        self._marginals = []
        for k in range(seeds):
            run = resolver.sample(table, sweeps=sweeps, seed=component.settings.seed + k)
            self.samples[k] = run.entities
            self._marginals.append(run.marginals)
        self._by_bounds = {(span.start, span.end): m for m, span in enumerate(self.mentions)}
        self._table = replace(table)  # without its pairs, which are the bulk of it

    def index(self, mention: Span | Token) -> int:
        """The position in `mentions` of this span, or else of the mention with its head."""
        if not isinstance(mention, (Span, Token)) or mention.doc is not self.doc:
            raise BayescorefError("Pass a Span or a Token of the Doc that the posterior is of.")
        span = self.doc[mention.i : mention.i + 1] if isinstance(mention, Token) else mention
        found = self._by_bounds.get((span.start, span.end))
        if found is None and len(span):
            found = locate(self._table, [span])[0]
        if found is None:
            raise BayescorefError(
                f"{mention.text!r} is not a mention, nor the head of one. Choose from .mentions, "
                "or give your own with mentions_key."
            )
        return found

    def prob(self, mention: Span | Token, other: Span | Token) -> float:
        """The share of the samples in which the two corefer."""
        entities, others = (self.samples[:, :, self.index(m)] for m in (mention, other))
        return float((entities == others).mean())

    def antecedents(self, mention: Span | Token, least: float = 0.01) -> list[Alternative]:
        """The mention's readings, the likeliest first. Those below `least` are left out.

        Antecedents that are in one chain are one reading, under the likeliest of them.
        """
        readings: dict[int, dict[int, float]] = defaultdict(dict)
        for antecedent, share in self._votes(self.index(mention)).items():
            readings[-1 if antecedent < 0 else self._chain_of[antecedent]][antecedent] = share
        found = [(min(1.0, sum(r.values())), max(r, key=r.__getitem__)) for r in readings.values()]
        return [
            Alternative(None if antecedent < 0 else self.mentions[antecedent], prob)
            for prob, antecedent in sorted(found, reverse=True)
            if prob >= least and prob > 0
        ]

    def _votes(self, m: int) -> dict[int, float]:
        votes: dict[int, float] = defaultdict(float)
        for candidates, weights in self._marginals:
            for candidate, weight in zip(candidates[m].tolist(), weights[m].tolist(), strict=True):
                votes[candidate] += weight / len(self._marginals)
        return votes

    def chains(self, sweep: int, seed: int = 0) -> list[list[Span]]:
        """The chains of one sample. `seed` counts from 0, as in `samples`."""
        entities = self.samples[seed, sweep].tolist()
        sizes, chains = Counter(entities), defaultdict(list)
        for mention, entity in zip(self.mentions, entities, strict=True):
            if sizes[entity] > 1:
                chains[entity].append(mention)
        return list(chains.values())

    def convergence(self) -> Convergence:
        """Gelman and Rubin's split R̂, of whether each mention is with its likeliest antecedent."""
        seeds, sweeps, count = self.samples.shape
        if seeds < 2 or sweeps < 4:
            raise BayescorefError("Judging convergence needs at least 2 seeds and 4 sweeps.")
        partners = np.arange(count)
        for m in range(count):
            links = {k: share for k, share in self._votes(m).items() if k >= 0}
            partners[m] = max(links, key=links.__getitem__, default=m)
        recent = self.samples[:, sweeps % 2 :]
        traces = (recent == recent[:, :, partners]).reshape(2 * seeds, sweeps // 2, count)
        means = traces.mean(axis=1)
        within = (means * (1 - means)).mean(axis=0) + _LEAST_VARIANCE
        r_hats = np.sqrt(1 + means.var(axis=0, ddof=1) / within)
        unsettled = [self.mentions[m] for m in np.flatnonzero(r_hats > SETTLED_R_HAT)]
        return Convergence(float(r_hats.max(initial=1)), unsettled)


def posterior(doc: Doc, nlp: Language, *, sweeps: int = 250, seeds: int = 4) -> Posterior:
    """Sample a parsed `Doc` again, with the `bayescoref` component of `nlp`. It is not changed."""
    if not isinstance(doc, Doc):
        raise BayescorefError("posterior takes a parsed Doc. Call posterior(nlp(text), nlp).")
    if (component := last_coref(nlp)) is None:
        raise BayescorefError("The pipeline has no bayescoref. Call nlp.add_pipe('bayescoref').")
    if not 1 <= sweeps <= MOST_SWEEPS or seeds < 1:
        raise BayescorefError(f"Ask for 1 to {MOST_SWEEPS} sweeps, and for at least one seed.")
    return Posterior(doc, component, sweeps, seeds)
