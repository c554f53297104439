from pathlib import Path

import pytest
import spacy

from spacy_bayescoref import build_kb

EXAMPLE = Path(__file__).parents[2] / "examples" / "entities.csv"


@pytest.fixture(scope="session")
def example_kb(tmp_path_factory):
    return build_kb(EXAMPLE, tmp_path_factory.mktemp("kb") / "example.kb").path


@pytest.fixture(scope="session")
def make_linker(parser, example_kb):
    """Builds a pipeline on the shared parser; `coref` is the config of bayescoref, or None."""

    def make(kb=example_kb, coref=(), **config):
        nlp = spacy.blank("en", vocab=parser.vocab)
        for name in parser.pipe_names:
            nlp.add_pipe(name, source=parser)
        if coref is not None:
            nlp.add_pipe("bayescoref", config=dict(coref))
        nlp.add_pipe("bayescoref_linker", config={"kb": str(kb), **config})
        return nlp

    return make


@pytest.fixture(scope="session")
def joint(make_linker):
    return make_linker()


@pytest.fixture(scope="session")
def alone(make_linker):
    return make_linker(coref=None)
