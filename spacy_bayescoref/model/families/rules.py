"""The baseline: each mention takes its closest compatible antecedent. Nothing is fitted."""

from dataclasses import fields

import numpy as np

from ...core.layout import Kind, Role
from ...core.pairs import Compared, Match, Persona, Syntax, Words
from ..archive import Archive
from ..factors import Factors, FactorWeights, entity_factors
from ..inference import Links, pruned_prior
from ..resolver import LinkResolver
from ..table import MentionTable

_RULED_OUT = -1e4
_NO_FACTORS = FactorWeights(*[0.0] * len(fields(FactorWeights)))


def compatible(table: MentionTable) -> np.ndarray:
    """For each pair, whether the rules allow the link."""
    pairs, rows = table.pairs, table.rows
    feature, anaphors = pairs.feature, pairs.anaphors

    def own(column: str) -> np.ndarray:
        return rows[column][anaphors]

    def other(column: str) -> np.ndarray:
        return rows[column][pairs.antecedents]

    kind, other_kind, syntax = feature("kind"), feature("other_kind"), feature("syntax")
    match, words, agreement = feature("match"), feature("words"), feature("agreement")
    no_contrast = (feature("modifier") != Compared.DIFFERENT) & (
        feature("tail") != Compared.DIFFERENT
    )
    shortens = (words == Words.OWN_WITHIN) | (words == Words.SAME_WORDS)

    name = (kind == Kind.NAME) & (other_kind == Kind.NAME)
    name &= (match >= Match.CORE) | ((feature("alias") > 0) | shortens) & (agreement >= 4)
    name &= feature("given_name") != Compared.DIFFERENT

    common = (kind == Kind.COMMON) & (own("indefinite") == 0) & (match >= Match.HEAD)
    common &= no_contrast & shortens & (feature("tail") != Compared.OWN_ONLY)

    speaker = (own("person") < 3) & np.isin(feature("persona"), [Persona.SAME, Persona.SURELY_SAME])

    pronoun = (kind == Kind.PRONOUN) & (own("person") == 3) & (other("person") == 3)
    pronoun &= (agreement >= 4) & (feature("sentences") <= 3) & (own("indefinite") == 0)
    pronoun &= feature("other_role") != Role.MODIFIER
    pronoun &= (syntax == Syntax.COARGUMENT) <= own("reflexive")

    inner = [Role.APPOSITIVE, Role.PREDICATE]
    stands_alone = ~np.isin(feature("role"), inner) | (kind == Kind.PRONOUN)
    stands_alone &= ~np.isin(feature("other_role"), inner) & (syntax != Syntax.NESTED)
    return (name | common | speaker | pronoun) & stands_alone


class Rules(LinkResolver):
    def link_prior(self, table: MentionTable) -> Links:
        pairs = table.pairs
        # For a pronoun, "closest" counts sentences, and within one a subject or pronoun is first.
        salient = (pairs.feature("other_role") == Role.SUBJECT).astype(np.float32)
        salient += pairs.feature("other_kind") == Kind.PRONOUN
        closeness = np.where(
            pairs.feature("kind") == Kind.PRONOUN, 1.2 * salient - pairs.feature("sentences"), 0
        ) - 0.01 * np.log(pairs.anaphors - pairs.antecedents)
        scores = np.where(compatible(table), closeness, _RULED_OUT).astype(np.float32)
        candidates, _ = pruned_prior(pairs, scores, np.full(len(table), -20, np.float32))
        # The choice is made, unless a constraint from the user forbids it.
        weights = np.tile(np.array([1e-30, 1], np.float32), (len(table), 1))
        return Links(candidates[:, :2].copy(), weights)

    def factors(self, table: MentionTable) -> Factors:
        return entity_factors(table, _NO_FACTORS)


def load(archive: Archive) -> Rules:
    return Rules(archive)
