"""`unsupervised`: a link prior that EM learns from raw text, with the entity factors on top."""

from collections.abc import Sequence

import numpy as np

from ..archive import Archive
from ..attributes import GENDERS, IS_GENDER, IS_NUMBER, NUMBERS
from ..em import Report, fit_lifts
from ..inference import Links
from ..lifts import Choices, Lifts
from ..link_tables import (
    FOCUS_TABLES,
    PHRASE_TERMS,
    SMOOTHING,
    Problem,
    is_third_person_pronoun,
    link_problem,
)
from ..relations import Relation
from ..resolver import LinkResolver
from ..table import MentionTable
from ..words import Sightings, Words, learn_words, sightings

# Chosen on development data, as are the prior weights of the relations.
SETTINGS = {
    # For each sentence between a pronoun and its candidate. EM underrates distance: pronouns of
    # one kind come in runs, whether or not they corefer.
    "fading": 0.4,
    # The least odds that a word like "it" has no antecedent. Agreement cannot tell EM that.
    "doubt": 0.3,
    "factors": {"attributes": 0.3, "name": 3.0},
}
ITERATIONS = 10
_IS_IT = IS_GENDER[:, GENDERS.index("neuter")] * IS_NUMBER[:, NUMBERS.index("singular")]


class Unsupervised(LinkResolver):
    def __init__(self, archive: Archive) -> None:
        super().__init__(archive)
        self.lifts = Lifts(archive.header["terms"], archive.arrays)
        self.words = Words(archive.arrays)
        self.fading, self.doubt = (float(archive.header[name]) for name in ("fading", "doubt"))

    def prepare(self, table: MentionTable) -> MentionTable:
        return self.words.applied(table)

    def psi(self, table: MentionTable, problem: Problem) -> np.ndarray:
        options, sentences = problem.options, table.rows["sentence"]
        distances = sentences[options.anaphors] - sentences[options.antecedents]
        faded = self.fading ** distances.clip(0, 6)
        return self.lifts.psi(problem.choices) * np.where(
            problem.relations == Relation.PRONOUN, faded, 1
        )

    def link_prior(self, table: MentionTable) -> Links:
        problem = link_problem(table)
        options, psi = problem.options, self.psi(table, problem)
        is_it = is_third_person_pronoun(table.rows) & (table.beliefs @ _IS_IT > 0.9)
        linked = np.bincount(options.anaphors, psi * options.is_link, len(table))
        psi[~options.is_link] += self.doubt * is_it * linked
        return options.pruned(psi)


class LinkLearner:
    """Words are learned under the pronoun tables of `start`, so the text is read only once."""

    least_mentions = 5000

    def __init__(self, start: Archive) -> None:
        self.start = Unsupervised(start)

    def statistics(self, table: MentionTable) -> tuple[Choices, Sightings]:
        problem = link_problem(table, training=True)
        return problem.choices, sightings(table, problem, self.start.psi(table, problem))

    def fit(self, statistics: Sequence[tuple[Choices, Sightings]], report: Report) -> Archive:
        lifts = fit_lifts(
            [choices for choices, _ in statistics],
            PHRASE_TERMS,
            shared=FOCUS_TABLES,
            smoothing=SMOOTHING,
            iterations=ITERATIONS,
            report=report,
        )
        words = learn_words([seen for _, seen in statistics])
        return Archive(self.start.archive.header | {"terms": lifts.terms}, lifts.arrays | words)


def untrained(lang: str) -> Archive:
    """The prior weights and the settings alone: where the shipped model's fit starts."""
    header = {"family": "unsupervised", "lang": lang, "terms": [], **SETTINGS}
    return Archive(header, Words.NONE)


def load(archive: Archive) -> Unsupervised:
    return Unsupervised(archive)


def learner(start: Archive) -> LinkLearner:
    return LinkLearner(start)
