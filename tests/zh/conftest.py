import pytest
import spacy


@pytest.fixture(scope="session")
def chinese():
    """zh_core_web_sm alone. Tests share it, so add nothing to it."""
    return spacy.load("zh_core_web_sm")


@pytest.fixture(scope="session")
def resolve(chinese):
    component = chinese.create_pipe("bayescoref")
    return lambda text: component(chinese(text))
