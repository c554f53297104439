"""The shared tables of the 2007 models, learned from raw text by stochastic EM."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ..core.assignment import SALIENCE_BUCKETS
from ..core.layout import Kind
from .archive import Archive
from .attributes import STATE_PRIOR
from .em import Report
from .factors import Factors
from .mixture import FORMS, Mixture, Observed, Rung, Tables
from .table import MentionTable

ITERATIONS = 12
_SWEEPS = 2  # each document's chain goes on from one iteration to the next
_LEAST_HEAD_COUNT = 3
_RARE_HEADS = 10_000  # that share what the rarer heads have together
_PRONOUN_PRIOR = 50.0  # in mentions, for each state
_SALIENCE_PRIOR = 50.0  # for each kind in each bucket


class MixtureLearner:
    least_mentions = 500

    def __init__(self, rung: Rung, lang: str) -> None:
        self.rung, self.lang = rung, lang

    def statistics(self, table: MentionTable) -> Observed:
        return Observed.of(table)

    def fit(self, statistics: Sequence[Observed], report: Report) -> Archive:
        """The log-likelihood is that of the text together with the sampled entities."""
        seen = Observed(*map(np.concatenate, zip(*statistics, strict=True)))
        pronoun_prior = _PRONOUN_PRIOR * _believed_pronouns(seen)
        salience_prior = np.full((len(SALIENCE_BUCKETS), len(Kind)), _SALIENCE_PRIOR)
        heads = _base_measure(seen.heads[~(seen.is_pronoun & self.rung.pronouns)])
        tables = Tables(*heads, _shares(pronoun_prior, 0), _shares(salience_prior, 1))
        samples: list[np.ndarray | None] = [None] * len(statistics)
        for iteration in range(1, (ITERATIONS if self.rung.pronouns else 1) + 1):
            model, score = Mixture(self.rung, tables), 0.0
            pronouns, salience = pronoun_prior.copy(), salience_prior.copy()
            for number, document in enumerate(statistics):
                factors, seed = model.factors(document), iteration << 32 | number
                chain = model.sampler(document, factors, seed=seed, start=samples[number])
                samples[number] = entities = chain.sweeps(_SWEEPS)[-1]
                score += chain.log_score() + _log_alone(factors)
                if self.rung.salience:
                    np.add.at(salience, (chain.buckets, document.kinds), 1)
                    score += np.log(tables.salience[chain.buckets, document.kinds]).sum()
                states = _entity_states(factors, entities)[document.is_pronoun]
                np.add.at(pronouns, document.forms[document.is_pronoun], states)
            report(iteration, float(score) / len(seen.heads))
            tables = Tables(*heads, _shares(pronouns, 0), _shares(salience, 1))
        return self._archive(tables)

    def untrained(self) -> Archive:
        """The model before any text: what the language pack believes, and no say for salience."""
        salience = _shares(np.ones((len(SALIENCE_BUCKETS), len(Kind))), 1)
        pronouns = np.zeros((FORMS, len(STATE_PRIOR)), np.float32)
        return self._archive(Tables(*_base_measure(np.empty(0, np.uint64)), pronouns, salience))

    def _archive(self, tables: Tables) -> Archive:
        header = {"family": "mixture", "lang": self.lang, "rung": asdict(self.rung)}
        return Archive(header, tables._asdict())


def _shares(counts: np.ndarray, axis: int) -> np.ndarray:
    return (counts / np.maximum(counts.sum(axis=axis, keepdims=True), 1e-9)).astype(np.float32)


def _base_measure(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys, counts = np.unique(heads, return_counts=True)
    kept = counts >= _LEAST_HEAD_COUNT
    chances = np.append(counts[kept], (counts[~kept].sum() + 1) / _RARE_HEADS) / (len(heads) + 1)
    return keys[kept], chances.astype(np.float32)


def _believed_pronouns(seen: Observed) -> np.ndarray:
    """P(form | state), if every form were as common as another and meant what the pack says."""
    believed = np.zeros((FORMS, len(STATE_PRIOR)))
    believed[seen.forms[seen.is_pronoun]] = seen.beliefs[seen.is_pronoun]
    return _shares(believed, 0).astype(float)


def _entity_states(factors: Factors, entities: np.ndarray) -> np.ndarray:
    """For each mention, P(state | its entity)."""
    scores = np.zeros(factors.log_emissions.shape)
    np.add.at(scores, entities, factors.log_emissions)
    return _shares(np.exp(scores - scores.max(axis=1, keepdims=True)) * STATE_PRIOR, 1)[entities]


def _log_alone(factors: Factors) -> float:
    """Σ_mentions log F of the mention alone."""
    heads = np.log(factors.evidence["base"] / factors.head_concentration).sum()
    states = np.log(np.exp(factors.log_emissions) @ STATE_PRIOR).sum()
    return float(heads + factors.attribute_weight * states)
