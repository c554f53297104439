import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_bayescoref.formats import Document, parse_markup
from spacy_bayescoref.formats.docs import set_gold
from spacy_bayescoref.scoring import Evaluation, score_coref


@pytest.fixture(scope="module")
def marked(parser):
    def make(markup, **fields):
        document = Document("test", *parse_markup(markup), **fields)
        return set_gold(parser(document.text), document)

    return make


def test_the_scorer_gives_every_measure(marked):
    gold = marked("[Anna]1 said that [she]1 liked [her]1 job.")
    found = score_coref([Example(marked("[Anna]1 said that [she]1 liked her [job]2."), gold)])
    assert (found["coref_muc_p"], found["coref_muc_r"]) == (1, 0.5)
    assert found["coref_conll_f"] == pytest.approx((2 / 3 + 8 / 13 + 0.8) / 3)
    assert {f"coref_{name}_f" for name in ("b3", "ceafe", "ceafm", "blanc", "lea")} < set(found)


def test_examples_without_annotation_give_no_score(marked):
    doc = marked("[Anna]1 said that [she]1 left.")
    assert set(score_coref([Example(doc, spacy.blank("en")(doc.text))]).values()) == {None}


def test_a_gold_mention_inside_a_token_is_a_miss_even_after_saving(marked):
    gold = marked("The [Anna]1s said that [she]1 left.")
    (gold,) = DocBin().from_bytes(DocBin(docs=[gold]).to_bytes()).get_docs(gold.vocab)
    assert [span.text for span in gold.spans["coref_clusters_1"]] == ["Annas", "she"]
    found = score_coref([Example(marked("The [Annas]1 said that [she]1 left."), gold)])
    assert (found["coref_muc_f"], found["coref_mentions_r"]) == (0, 0.5)


def test_the_reference_may_be_spaced_differently(marked):
    doc = marked("Well, [Anna]1 said [she]1 left.")
    gold = Doc(doc.vocab, words=[token.text for token in doc])
    gold.spans["coref_clusters_1"] = [gold[2:3], gold[4:5]]
    assert score_coref([Example(doc, gold)])["coref_conll_f"] == 1


def test_head_matching_forgives_boundaries_but_matches_each_mention_once(marked):
    gold = marked("[The old man from Leeds]1 said that [he]1 left.")
    doc = marked("[The [old man]1]1 from Leeds said that [he]1 left.")
    assert score_coref([Example(doc, gold)])["coref_muc_f"] == 0
    found = score_coref([Example(doc, gold)], match="head")
    assert (found["coref_muc_p"], found["coref_muc_r"]) == (0.5, 1)


@pytest.mark.parametrize(("coverage", "precision"), [("complete", 1 / 3), ("entities", 1 / 2)])
def test_chains_of_unannotated_types_are_not_judged(marked, coverage, precision):
    gold = marked("[Anna]1 saw a hat. [She]1 took it. It fit.", coverage=coverage)
    doc = marked("[Anna]1 saw [a hat]2. [She]1 took [it]2. [It]1 fit.")
    assert score_coref([Example(doc, gold)])["coref_muc_p"] == pytest.approx(precision)


def test_errors_by_kind_of_mention(marked):
    evaluation = Evaluation()
    evaluation.add(
        marked("[Anna]1 met [Tom]2. [She]1 liked [him]2, [the man]2 knew. [Tom]2 saw it."),
        marked("[Anna]1 met [Tom]1. [She]1 liked [him]2, the man knew. [Tom]2 saw [it]2."),
    )
    assert evaluation.outcomes == {
        ("name", "false_link"): 1,
        ("pronoun", "wrong_link"): 1,
        ("pronoun", "missed_link"): 1,
        ("common", "missed_mention"): 1,
        ("name", "right"): 1,
        ("pronoun", "spurious"): 1,
    }


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ("[Anna's sister, Mary,]1 said that [she]1 left.", (1, 1)),
        ("Anna's sister, [Mary]1, said that [she]1 left.", (1, 1)),
        ("[Anna's]1 sister, Mary, said that [she]1 left.", (0, 0)),
        ("[Anna's]1 sister, [Mary]1, said that [she]1 left.", (0.5, 1)),
    ],
)
def test_a_gap_name_counts_as_a_head_or_in_apposition(marked, predicted, expected):
    gold = marked(
        "[Anna]2's sister, [Mary]1, said that [she]1 left.", coverage="pairs", anaphor=(31, 34)
    )
    found = score_coref([Example(marked(predicted), gold)])
    assert (found["coref_gap_p"], found["coref_gap_r"]) == expected
    assert found["coref_gap_feminine_f"] == found["coref_gap_f"]
    assert found["coref_conll_f"] is None
