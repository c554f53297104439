import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_bayescoref import BayescorefError, resolve_long
from spacy_bayescoref.corpus import long

FILLER = "The rain fell on the roofs. A cart went down the lane, and a dog ran after it.\n\n"


@given(st.text("ab .。\n", max_size=60), st.integers(1, 20))
def test_pieces_are_short_and_lose_nothing(text, length):
    pieces = list(long.pieces(text, length))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= length


def test_a_piece_ends_with_a_paragraph_or_else_a_sentence():
    assert next(long.pieces("One two three.\n\nFour five. Six seven", 28)) == "One two three.\n\n"
    assert next(long.pieces("We were rather late. Mr. Ward was not there.", 30)).endswith("late. ")


def test_a_text_past_max_length_is_one_doc_with_chains_across_its_pieces(nlp, monkeypatch):
    text = "Anna Berg left the town.\n\n" + FILLER * 4 + "Anna Berg came home."
    monkeypatch.setattr(nlp, "max_length", 120)
    doc = resolve_long(text, nlp)
    assert doc.text == text
    assert [t.text for t in doc] == [t.text for t in nlp.tokenizer(text)]
    assert text.rindex("Anna") in [span.start_char for span in doc[:2]._.coref_chain]


def test_a_text_past_the_limit_is_refused(nlp, parser):
    with pytest.raises(BayescorefError, match="split it"):
        resolve_long("a" * (long.MOST_CHARACTERS + 1), nlp)
    with pytest.raises(BayescorefError, match="add_pipe"):
        resolve_long("A text.", parser)


@pytest.fixture(scope="module")
def book(nlp, parser):
    scene = (
        "Mr. Darrow wrote to Mrs. Darrow. She answered him. Georgiana Darrow played, and "
        "Georgiana smiled. Darrow thanked Sir James Chetwood. Sir James bowed to Aunt Darrow. "
        "Colonel Harcourt said that he would ride with Sir Godwin Darrow. Poor Georgiana wept. "
        "Tertius Lydney left. Mr. Lydney met Mrs. Lydney. "
    )
    texts = "Edith Marlowe sailed for India. ", scene, FILLER, "Years later Marlowe came home."
    opening, *middle, end = parser.pipe(texts)
    return nlp.get_pipe("bayescoref")(Doc.from_docs([opening, *middle * 170, end]))


def chains_of(book, name):
    return {span._.coref_chain for span in book.spans["coref_mentions"] if span.text == name}


def test_a_character_who_returns_after_fifty_pages_rejoins_her_chain(book):
    assert len(book) > 13_000
    [chain] = chains_of(book, "Edith Marlowe")
    assert chains_of(book, "Marlowe") == {chain} != {None}


def test_each_character_has_one_chain_and_no_two_share_it(book):
    cast = [
        ["Mr. Darrow", "Darrow"],
        ["Mrs. Darrow"],
        ["Aunt Darrow"],
        ["Georgiana Darrow", "Georgiana"],
        ["Sir James Chetwood", "Sir James"],
        ["Colonel Harcourt"],
        ["Sir Godwin Darrow"],
        ["Tertius Lydney", "Mr. Lydney"],
        ["Mrs. Lydney"],
    ]
    for names in cast:
        [chain] = set.union(*(chains_of(book, name) for name in names))
        assert chain.main.text in names
