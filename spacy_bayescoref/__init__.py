"""Bayesian coreference resolution for spaCy: `nlp.add_pipe("bayescoref")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import factories as factories

if TYPE_CHECKING:
    from .annotations import register_extensions as register_extensions
    from .annotations.chain import Chain as Chain
    from .annotations.rewriting import resolve_text as resolve_text
    from .annotations.storage import repair_spans as repair_spans
    from .corpus.entities import CorpusEntity as CorpusEntity
    from .corpus.long import resolve_long as resolve_long
    from .corpus.resolving import resolve_corpus as resolve_corpus
    from .errors import BayescorefError as BayescorefError
    from .extraction.collecting import build_graph as build_graph
    from .extraction.exports import write_graph as write_graph
    from .extraction.growth import grow_kb as grow_kb
    from .fitting import fit as fit
    from .knowledge.chat import resolve_messages as resolve_messages
    from .knowledge.chat import rewrite_last_turn as rewrite_last_turn
    from .knowledge.pairs import constrain as constrain
    from .linking.build import build_kb as build_kb
    from .linking.store import Store as Store
    from .pipeline.posterior import posterior as posterior
    from .viewer import render as render

# Every spaCy pipeline imports this package, so a name is loaded when it is first used.
_MODULES = {
    "BayescorefError": "errors",
    "Chain": "annotations.chain",
    "CorpusEntity": "corpus.entities",
    "Store": "linking.store",
    "build_kb": "linking.build",
    "build_graph": "extraction.collecting",
    "grow_kb": "extraction.growth",
    "write_graph": "extraction.exports",
    "constrain": "knowledge.pairs",
    "resolve_messages": "knowledge.chat",
    "rewrite_last_turn": "knowledge.chat",
    "fit": "fitting",
    "posterior": "pipeline.posterior",
    "register_extensions": "annotations",
    "render": "viewer",
    "repair_spans": "annotations.storage",
    "resolve_corpus": "corpus.resolving",
    "resolve_long": "corpus.long",
    "resolve_text": "annotations.rewriting",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
