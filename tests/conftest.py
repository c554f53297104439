import os
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def parser():
    """en_core_web_sm alone. Tests share it, so add nothing to it."""
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def make_nlp(parser):
    """Builds a new pipeline on the shared parser, with bayescoref under the given config."""

    def make(**config):
        nlp = spacy.blank("en", vocab=parser.vocab)
        nlp.tokenizer = parser.tokenizer
        for name in parser.pipe_names:
            nlp.add_pipe(name, source=parser)
        nlp.add_pipe("bayescoref", config=config)
        return nlp

    return make


@pytest.fixture(scope="session")
def nlp(make_nlp):
    """en_core_web_sm with the default bayescoref. Tests share it, so add nothing to it."""
    return make_nlp()


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("BAYESCOREF_DATA"):
        pytest.skip("needs the corpora: set BAYESCOREF_DATA to their folder")
    return Path(os.environ["BAYESCOREF_DATA"])
