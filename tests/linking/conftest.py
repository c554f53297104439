from pathlib import Path

import pytest

from spacy_bayescoref import build_kb

EXAMPLE = Path(__file__).parents[2] / "examples" / "entities.csv"


@pytest.fixture(scope="session")
def example_kb(tmp_path_factory):
    return build_kb(EXAMPLE, tmp_path_factory.mktemp("kb") / "example.kb").path


@pytest.fixture(scope="session")
def make_linker(make_nlp, example_kb):
    """Builds a pipeline on the shared parser; `coref` is the config of bayescoref, or None."""

    def make(kb=example_kb, coref=(), **config):
        nlp = make_nlp(**dict(coref or ()))
        if coref is None:
            nlp.remove_pipe("bayescoref")
        nlp.add_pipe("bayescoref_linker", config={"kb": str(kb), **config})
        return nlp

    return make


@pytest.fixture(scope="session")
def joint(make_linker):
    return make_linker()


@pytest.fixture(scope="session")
def alone(make_linker):
    return make_linker(coref=None)
