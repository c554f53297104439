import pytest
from helpers import with_chains

from spacy_bayescoref import register_extensions, resolve_text

register_extensions()


@pytest.mark.parametrize(
    "markup, ending",
    [
        ("[James]1 left. [His]1 coat stayed.", "James's coat stayed."),
        ("[The pilots]1 left. I saw [their]1 plane.", "I saw the pilots' plane."),
        ("[The children]1 left. I saw [their]1 bus.", "I saw the children's bus."),
        (
            "[Nina]1 left. I thanked [her]1 and fed [her]1 cat.",
            "I thanked Nina and fed Nina's cat.",
        ),
        ("[Nina]1 left. The bag is [hers]1.", "The bag is Nina's."),
        (
            "[Nina]1 left. The delay gave [her]1 time to think.",
            "The delay gave Nina time to think.",
        ),
        (
            "[Nina]1 left. [She]1 gave [her]1 money to a school.",
            "Nina gave Nina's money to a school.",
        ),
        ("[The twins]1 came. [They]1're hungry.", "The twins are hungry."),
        ("[Leo]1 came. [He]1’s been ill and [he]1'll rest.", "Leo has been ill and Leo will rest."),
        (
            "[Leo]1 came. [He]1'd walked, and [he]1'd like tea.",
            "Leo had walked, and Leo would like tea.",
        ),
        ("[Sam]1 came. [They]1 are tired and want tea.", "Sam is tired and wants tea."),
        (
            "[Sam]1 came. [They]1 don't worry. Were [they]1 late?",
            "Sam doesn't worry. Was Sam late?",
        ),
        (
            "[Sam]1 came. [They]1've eaten, so [they]1 will sit and talk.",
            "Sam has eaten, so Sam will sit and talk.",
        ),
        ("[Leo]1 hurt [himself]1.", "Leo hurt himself."),
        ("[Amelia Roth, who runs the library]1, left. [She]1 waved.", ". Amelia Roth waved."),
        ("[The mayor, Ann Lee]1, left. [She]1 waved.", ". Ann Lee waved."),
        (
            "[The Northern Water Authority (NWA)]1 met. I asked [it]1.",
            "I asked the Northern Water Authority.",
        ),
        ("[Dr. Patel's]1 car left. [She]1 waved.", ". Dr. Patel waved."),
        ("[Mia and Leo]1 left. [They]1 are happy.", ". Mia and Leo are happy."),
        ("[Tom]1 rang [[his]1 aunt]2. [She]2 laughed.", "Tom rang Tom's aunt. Tom's aunt laughed."),
        ("[The old\nmill]1 burned.  [It]1\tfell.", "The old\nmill burned.  The old mill\tfell."),
        ("[My sister]1 left. I miss [her]1.", "I miss my sister."),
        ('"[[My]1 sister]2 left," said [Ann]1. Tom missed [her]2.', "Tom missed Ann's sister."),
        ('"[My sister]2 left," someone said. Tom missed [her]2.', "Tom missed her."),
        ("[He]1 left, and [he]1 came back.", "He left, and he came back."),
        ("[Rosalind]1 forgot the code. A clerk helped [her]1.", "A clerk helped Rosalind."),
        ("[Farmers]1 met. A clerk helped [them]1.", "A clerk helped farmers."),
        ("[kofi]1 left. [he]1 waved", "kofi left. kofi waved"),
        ("[Sam]1 left. [They]1 ain't here.", "Sam ain't here."),
        ("[Sam]1 left. [They]1 be working late.", "Sam be working late."),
        ("[Sam]1 left. [They]1 're here.", "Sam is here."),
        ("[SAM]1 left. [THEY]1 ARE HERE.", "SAM IS HERE."),
        ("It rained.[\n\n]1[He]1 left.", "It rained.\n\nHe left."),
        ("It rained.[\n\n]1I saw [his]1 dog.", "I saw his dog."),
        ("It rained[.]1 I saw [him]1.", "I saw him."),
    ],
)
def test_pronouns_are_rewritten(parser, markup, ending):
    assert with_chains(parser, markup)._.coref_resolved[-len(ending) :] == ending


def test_nominals_parts_and_offsets(parser):
    doc = with_chains(parser, "[Acme Ltd]1 grew. [The firm]1 sold [its]1 mill.")
    text, offsets = resolve_text(list(doc.sents)[1], nominals=True, offsets=True)
    assert text == "Acme Ltd sold Acme Ltd's mill."
    origins = [doc.text[slice(*offsets.span(*part))] for part in [(0, 4), (9, 13), (14, 29)]]
    assert origins == ["The firm", "sold", "its mill"]


def test_a_doubtful_pronoun_is_left(nlp):
    doc = nlp("Ann met Sue. She smiled.")
    prob = doc[4:5]._.coref_prob
    assert "She" not in resolve_text(doc, min_prob=prob)
    assert resolve_text(doc, min_prob=prob + 0.001) == doc.text
