import re
from pathlib import Path

import pytest
import spacy

EXAMPLES = Path(__file__).parents[2] / "examples" / "extraction"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def make_extractor(parser):
    """Builds the component alone, for Docs of the shared parser."""

    def make(**config):
        nlp = spacy.blank("en", vocab=parser.vocab)
        nlp.add_pipe("bayescoref_triples", config=config)
        return nlp

    return make


@pytest.fixture(scope="session")
def read(parser, make_extractor):
    """Extracts from a text whose chains are given as in "[Ann]1 said that [she]1:0.8 left", so
    that no test depends on the coreference weights. A chain's first mention is its main one."""
    default = make_extractor(templates=str(EXAMPLES / "frames.yml"))

    def read(marked, extractor=default, **user_data):
        text, mentions, done = "", [], 0
        for found in re.finditer(r"\[([^]]+)\](\d)(?::([\d.]{3}))?", marked):
            text += marked[done : found.start()]
            mentions.append((len(text), len(text := text + found[1]), found[2], found[3] or "1"))
            done = found.end()
        doc = parser(text + marked[done:])
        for start, end, chain, prob in mentions:
            span = doc.char_span(start, end, span_id=f"bayescoref/1 {prob} - singular")
            key = f"coref_clusters_{chain}"
            doc.spans[key] = [*doc.spans.get(key, []), span]
        doc.user_data.update(user_data)
        return extractor(doc)

    return read
