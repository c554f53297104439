"""The `bayescoref_zh_nominal` component."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from spacy.vocab import Vocab

from ..errors import BayescorefError
from ..lang import PIPELINES
from ..model.families.chinese import Nominals
from ..model.resolver import Resolver
from .coref import CorefComponent, Settings


class NominalComponent(CorefComponent):
    """Links each Chinese common NP to its antecedent, and leaves names and pronouns alone."""

    def __init__(
        self, vocab: Vocab, name: str, lang: str, settings: Settings, scorer: Callable | None
    ) -> None:
        if lang != "zh":
            raise BayescorefError(
                f"bayescoref_zh_nominal resolves Chinese, but the pipeline is for {lang!r}. "
                f"Load {PIPELINES['zh']}, or add bayescoref instead."
            )
        super().__init__(vocab, name, lang, settings, scorer)

    @property
    def resolver(self) -> Resolver:
        return super().resolver

    @resolver.setter
    def resolver(self, resolver: Resolver) -> None:
        if not isinstance(resolver, Nominals):
            raise BayescorefError(
                "This model has no tables for Chinese common NPs. Use model='default', or a "
                "folder from `bayescoref fit --lang zh`."
            )
        self._resolver = Nominals(resolver.archive)


def nominal_twin(component: Any) -> NominalComponent | None:
    """The component for common NPs with the settings and model of this `bayescoref`, if any."""
    if not isinstance(component.resolver, Nominals):
        return None
    settings = replace(component.settings, scheme="ontonotes")
    twin = NominalComponent(component.vocab, "bayescoref_zh_nominal", "zh", settings, None)
    twin.resolver = component.resolver
    return twin
