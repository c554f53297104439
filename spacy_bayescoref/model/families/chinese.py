"""`default` in Chinese: names, pronouns and common NPs in one set of chains."""

from dataclasses import fields, replace

import numpy as np

from ..archive import Archive
from ..chinese.candidates import Candidates
from ..chinese.nominal import NominalLearner, choices, link_odds, shortlist
from ..chinese.numbers import Form
from ..chinese.pronouns import RULED_OUT, identity_scores, new_scores, third_person_scores
from ..factors import Factors, FactorWeights, entity_factors
from ..inference import Clustering, Links, Samples, pruned_prior
from ..lifts import Lifts
from ..resolver import LinkResolver
from ..table import MentionTable

# The link prior has emitted the heads, so the entity factor must not.
_FACTORS = FactorWeights(attributes=0.6, heads=0.0, name=8.0, nesting=6.0, binding=6.0)
_NESTING_ONLY = replace(FactorWeights(*[0.0] * len(fields(FactorWeights))), nesting=6.0)
# The samples know nothing of wrong words and tags, and there are no labels to calibrate them on.
# So the log odds of a name, a common NP and a pronoun are shrunk by these factors.
_TRUST = np.array([0.4, 0.2, 0.35], np.float32)


class Nominals(LinkResolver):
    """Common NPs alone: each chooses for itself, with no entity factor."""

    def __init__(self, archive: Archive) -> None:
        super().__init__(archive)
        self.lifts = Lifts(archive.header["terms"], archive.arrays)

    def nominal_scores(self, candidates: Candidates) -> np.ndarray:
        """For each pair, the log odds of the link against the dummy."""
        scores = np.full(len(candidates.anaphors), RULED_OUT, np.float32)
        constraints = self.archive.header["constraints"]
        kept = shortlist(candidates, constraints=constraints)
        if len(kept):
            options, found = choices(candidates.only(kept), constraints=constraints)
            if found.is_link.any():
                odds = link_odds(candidates, options, self.lifts.psi(found))
                scores[kept[options.pairs[found.is_link]]] = np.log(odds[found.is_link])
        return scores

    def link_prior(self, table: MentionTable) -> Links:
        scores = self.nominal_scores(Candidates(table))
        return pruned_prior(table.pairs, scores, np.zeros(len(table), np.float32))

    def factors(self, table: MentionTable) -> Factors:
        return entity_factors(table, _NESTING_ONLY)

    def decode(self, table: MentionTable, samples: Samples) -> Clustering:
        clustering = super().decode(table, samples)
        shares = np.clip(clustering.probs, 0.01, 0.99)
        odds = (shares / (1 - shares)) ** _TRUST[table.rows["kind"]]
        clustering.probs = odds / (1 + odds)
        clustering.probs[clustering.main] = 1
        return clustering


class Chains(Nominals):
    def link_prior(self, table: MentionTable) -> Links:
        candidates = Candidates(table)
        scores = np.maximum(self.nominal_scores(candidates), identity_scores(candidates))
        is_third = candidates.feature("form") >= Form.HE
        if is_third.any():
            scores = np.where(is_third, third_person_scores(candidates), scores)
        return pruned_prior(table.pairs, scores.astype(np.float32), new_scores(candidates))

    def factors(self, table: MentionTable) -> Factors:
        return entity_factors(table, _FACTORS)


def load(archive: Archive) -> Chains:
    return Chains(archive)


def learner(start: Archive) -> NominalLearner:
    return NominalLearner(start)
