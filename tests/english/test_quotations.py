"""Whom the "I" and "you" of a quotation mean."""

import pytest
from helpers import check


def anchors(nlp, text):
    """Each quoted "I", "you" or vocative, with the head of the mention that it is anchored to."""
    doc = nlp(text)
    rows = nlp.get_pipe("bayescoref").mention_table(doc).rows
    heads = [doc[head].text for head in rows["head"].tolist()]
    return [(heads[m], heads[anchor - 1]) for m, anchor in enumerate(rows["anchor"]) if anchor]


@pytest.mark.parametrize(
    "text",
    [
        '"I am tired," said Clara.',
        "“I am tired,” Clara said.",
        "'I am tired,' said Clara.",
        'Clara said, "I am tired."',
        '"I am tired," Clara scoffed.',
        '"No," said Clara. "I am tired."',
        'Clara frowned at the letter. "I am tired."',
        "‘ I am tired , ’ said Clara .",
        '"No," said Clara.\n\n"Why not?" asked Tom.\n\n"I am tired."',
    ],
)
def test_the_speaker_is_found(nlp, text):
    assert anchors(nlp, text) == [("I", "Clara")]


@pytest.mark.parametrize(
    "text",
    [
        '"You are late," Tom said to Clara.',
        '"You are late, Clara," said Tom.',
        '"Good morning," said Clara.\n\n"You are late," said Tom.',
    ],
)
def test_the_listener_is_found(nlp, text):
    assert ("You", "Clara") in anchors(nlp, text)


def test_an_action_in_another_paragraph_names_no_speaker(nlp):
    assert anchors(nlp, 'Clara shut the door.\n\n"I am tired."') == []


def test_a_speaker_who_is_only_a_pronoun_gives_her_gender(nlp):
    check(nlp, '[The girl]1 ran up to [the old man]2. "[I]1 have lost the key," [she]1 said.')


@pytest.mark.parametrize(
    "text", ['"', '""', "'", '" " "', '"I', 'I"', '"\n\n"', "“‘”’", '"I" "I" "I"']
)
def test_stray_marks_anchor_nothing(nlp, text):
    assert anchors(nlp, text) == []
