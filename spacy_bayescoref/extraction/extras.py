"""The libraries of the extra `graph`, which open triples do without."""

from importlib import import_module
from typing import Any

from ..errors import BayescorefError


def library(name: str, purpose: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise BayescorefError(
            f"{purpose} needs the library {name.partition('.')[0]}; "
            "run: pip install 'spacy-bayescoref[graph]'"
        ) from None
