"""The shipped models that were fitted without labels, through the component."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bayescoref.model.table import Constraints

RUNGS = ["finite", "dp", "pronoun", "salience"]
MODELS = ["unsupervised", *RUNGS]
STORY = (
    "Anna Berg bought a red car. She drove it to Lisbon, where Tom Ward met her. He said that "
    "the car was too small for the twins, but they liked it. Later Ward sold his bicycle."
)
WEIR = (
    "The Weir Group, whose headquarters is in the U.S., is a large specialized corporation. "
    "This power plant, which will be situated in Jiangsu, has a large generation capacity."
)


@pytest.fixture(scope="module")
def pipelines(make_nlp):
    return {name: make_nlp(model=name) for name in MODELS}


def chains(doc):
    return [[mention.text for mention in chain] for chain in doc._.coref_chains]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Anna Berg met Tom Ward. She thanked him.", [["Anna Berg", "She"], ["Tom Ward", "him"]]),
        ("We saw a red car. The car was old.", [["a red car", "The car"]]),
        ("We saw the red car. Tom saw the blue car.", []),
        ("Dogs bark. Nobody likes dogs.", []),
        ("The United States left the United Nations.", []),
        ("Siemens AG ordered twelve lorries. The company grew.", [["Siemens AG", "The company"]]),
    ],
)
def test_unsupervised_treats_each_kind_of_mention_in_its_own_way(pipelines, text, expected):
    assert chains(pipelines["unsupervised"](text)) == expected


def test_only_the_rungs_with_a_pronoun_model_join_pronouns_to_names(pipelines):
    text = "Anna Berg sang. Then Anna Berg said that she was tired, and she left."
    assert chains(pipelines["dp"](text)) == [["Anna Berg", "Anna Berg"], ["she", "she"]]
    for name in ("pronoun", "salience"):
        assert chains(pipelines[name](text)) == [["Anna Berg", "Anna Berg", "she", "she"]]


def test_the_learned_salience_table_keeps_pronouns_for_entities_already_met(pipelines):
    table = pipelines["salience"].get_pipe("bayescoref").resolver.mixture.tables.salience
    top, *_, low, never_met = table[:, 2]
    assert top > low > 5 * never_met


@pytest.mark.parametrize("model", ["default", "rules", *MODELS])
def test_the_ace_scheme_joins_relatives_and_predicates(make_nlp, model):
    doc = make_nlp(model=model, scheme="ace")(WEIR)
    chain_of = {token.text: token._.coref_chain for token in doc}
    for words in (["Group", "whose", "corporation"], ["plant", "which"]):
        assert len({chain_of[word][0].start for word in words}) == 1
    assert chain_of["Group"][0] != chain_of["plant"][0]


@pytest.mark.parametrize("model", MODELS)
def test_given_mentions_are_used_as_they_are(make_nlp, parser, model):
    doc = parser("The old king met a cook. Later the old king slept.")
    doc.spans["given"] = [doc[0:3], doc[8:11]]
    doc = make_nlp(model=model, mentions_key="given").get_pipe("bayescoref")(doc)
    assert chains(doc) == [["The old king", "the old king"]]
    assert len(doc.spans["coref_mentions"]) == 2


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("text", ["", " ", "Run!", "She left."])
def test_a_text_with_one_mention_or_none_has_no_chain(pipelines, model, text):
    assert chains(pipelines[model](text)) == []


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_component_gives_the_same_chains(pipelines, parser, model):
    component = pipelines[model].get_pipe("bayescoref")
    before = chains(component(parser(STORY)))
    assert before
    assert chains(component.from_bytes(component.to_bytes())(parser(STORY))) == before


@pytest.fixture(scope="module")
def story(parser):
    return parser(STORY)


@pytest.mark.parametrize("model", MODELS)
@given(st.permutations(range(12)), st.integers(0, 3), st.integers(0, 3), st.integers(0, 99))
def test_constraints_hold_in_every_sample_and_in_the_answer(
    pipelines, story, model, order, linked, parted, seed
):
    component = pipelines[model].get_pipe("bayescoref")
    table, pairs = component.mention_table(story), np.sort(np.reshape(order, (6, 2)))[:, ::-1]
    constraints = Constraints(pairs[:linked], pairs[3 : 3 + parted])
    samples = component.resolver.sample(
        replace(table, constraints=constraints), sweeps=6, seed=seed
    )
    for entities in [*samples.entities, component.resolver.decode(table, samples).first]:
        assert np.equal(*entities[constraints.links.T]).all()
        assert not np.equal(*entities[constraints.apart.T]).any()
