import gzip
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_bayescoref import BayescorefError, build_kb
from spacy_bayescoref.core.relatedness import coherence, context_fit
from spacy_bayescoref.linking import location
from spacy_bayescoref.linking.spacy_kb import kb_loader

ACT = "Edward_M._Kennedy_Serve_America_Act"
BILL = (
    "President Barack Obama received the Serve America Act after Congress's vote. He signed the "
    "bill last Thursday. The president said it would greatly increase service opportunities."
)


def links(doc):
    return {span.text: span.kb_id_ for span in doc.spans["entity_links"]}


def everything(doc):
    spans = doc.spans["entity_links"]
    return [(s.text, s.label_, s.kb_id_, s._.link_prob, s._.link_candidates) for s in spans]


@pytest.fixture(params=["alone", "joint"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Michael Jordan scored 40 points for the Bulls.", {"Michael Jordan": "Michael_Jordan"}),
        (
            "Michael Jordan gave a talk at the Big Data Bootcamp. The professor covered basic "
            "machine learning techniques.",
            {"Michael Jordan": "Michael_I._Jordan"},
        ),
        (
            "Michael Jordan hosted the Big Data Bootcamp last fall. As part of the workshop, "
            "Professor Jordan gave a talk.",
            {"Michael Jordan": "Michael_I._Jordan", "Jordan": "Michael_I._Jordan"},
        ),
        ("We flew to Jordan and stayed in Amman.", {"Jordan": "Jordan"}),
        ("Keisha Jordan opened a bakery. Jordan sells bread.", {"Keisha Jordan": "", "Jordan": ""}),
        ("FRANCOIS HOLLANDE was late.", {"FRANCOIS HOLLANDE": "François_Hollande"}),
        ("We heard Merkel's speech.", {"Merkel": "Angela_Merkel"}),
        ("He spoke to the USC.", {"USC": "United_States_Congress"}),
        ("i think halden freight is fine", {"halden freight": "Halden_Freight"}),
        ("The Bank of America is shut.", {"Bank of America": ""}),
    ],
)
def test_names(either, text, expected):
    assert expected.items() <= links(either(text)).items()


def test_a_common_noun_is_not_a_listed_name(either):
    assert links(either("We ate rice and watched the bulls.")) == {}


def test_the_company_is_america_online(joint):
    doc = joint("America Online announced on Monday that the company plans to update its service.")
    assert links(doc) == {"America Online": "AOL", "the company": "AOL", "its": "AOL"}
    assert [(chain.kb_id, chain.entity_type) for chain in doc._.coref_chains] == [("AOL", "ORG")]


def test_the_bill_is_the_serve_america_act(joint):
    doc = joint(BILL)
    assert {"the bill": ACT, "it": ACT, "He": "Barack_Obama"}.items() <= links(doc).items()
    assert [ent.kb_id_ for ent in doc.ents][:3] == ["Barack_Obama", ACT, "United_States_Congress"]
    name, pronoun = (
        next(s for s in doc.spans["entity_links"] if s.text == t)
        for t in ("Serve America Act", "it")
    )
    assert 0.3 < pronoun._.link_prob < name._.link_prob == doc.ents[1]._.link_prob
    assert name._.link_candidates == [(ACT, name._.link_prob)]
    assert doc[3:4]._.link_prob is None


def test_two_names_with_one_link_merge(joint, nlp):
    text = "America Online grew fast in the nineties. Many homes paid AOL every month."
    assert nlp(text)._.coref_chains == []
    assert [[m.text for m in c] for c in joint(text)._.coref_chains] == [["America Online", "AOL"]]


@pytest.mark.parametrize(("pronoun", "entity"), [("She", "f"), ("He", "m")])
def test_genders_pass_between_links_and_chains(make_linker, tmp_path, pronoun, entity):
    def linker(female, male):
        people = [
            {"id": "f", "name": female, "type": "person", "gender": "female"},
            {"id": "m", "name": male, "type": "person", "gender": "male"},
        ]
        return make_linker(build_kb(people, tmp_path / f"{female}.kb").path)

    doc = linker("Adaeze Okafor", "Tuomas Rinne")(f"Okafor met Rinne. {pronoun} was late.")
    assert links(doc)[pronoun] == entity
    doc = linker("Robin Okafor", "Robin Okafor")(f"Robin Okafor came. {pronoun} was late.")
    assert links(doc)["Robin Okafor"] == entity


def test_links_between_entities_choose_among_namesakes(make_linker, tmp_path):
    records = [{"id": f"mill{i}", "name": "Stone Mill", "links": [f"firm{i}"]} for i in (1, 2)]
    records += [{"id": "firm1", "name": "Arden Works"}, {"id": "firm2", "name": "Brill Paper"}]
    nlp = make_linker(build_kb(records, tmp_path / "mills.kb").path, coref=None)
    assert links(nlp("Stone Mill belongs to Arden Works."))["Stone Mill"] == "mill1"
    assert links(nlp("Stone Mill belongs to Brill Paper."))["Stone Mill"] == "mill2"


def test_given_spans_are_kept_exactly(make_linker):
    nlp = make_linker(mentions_key="mine")
    doc = nlp.make_doc("The former president Barack Obama left Paris. He waved at NBC.")
    with pytest.raises(BayescorefError, match=r"doc.spans\['mine'\]"):
        nlp(doc.copy())
    doc.spans["mine"] = [doc[0:5], doc[8:9], doc[9:10]]
    assert links(nlp(doc)) == {doc[0:5].text: "Barack_Obama", "He": "Barack_Obama", "waved": ""}


@pytest.mark.parametrize("coref", [{"model": "rules"}, {"model": "dp"}, {"scheme": "ace"}])
def test_other_coreference_models(make_linker, coref):
    doc = make_linker(coref=coref)("Angela Merkel, the chancellor, spoke. Merkel then left.")
    assert links(doc)["Merkel"] == doc._.coref_chains[0].kb_id == "Angela_Merkel"


@pytest.fixture
def blank(example_kb):
    nlp = spacy.blank("en")
    nlp.add_pipe("bayescoref_linker", config={"kb": str(example_kb)})
    return nlp


def test_a_blank_pipeline_links_listed_names(blank):
    assert links(blank("Halden Freight wrote to NBC.")) == {
        "Halden Freight": "Halden_Freight",
        "NBC": "NBC",
    }


@pytest.mark.parametrize("with_coref", [False, True])
def test_chinese(tmp_path, with_coref):
    records = [
        {"id": "pku", "name": "北京大学", "description": "北京大学是中国的一所大学。"},
        {"id": "lx", "name": "蓝欣无线有限公司", "description": "一家生产手机的公司"},
        {"id": "player", "name": "李娜", "description": "中国网球运动员，获得法国网球公开赛冠军"},
        {"id": "singer", "name": "李娜", "description": "中国歌手，演唱歌曲《青藏高原》"},
    ]
    nlp = pytest.importorskip("zh_core_web_sm").load()
    if with_coref:
        nlp.add_pipe("bayescoref")
    nlp.add_pipe(
        "bayescoref_linker", config={"kb": build_kb(records, tmp_path / "zh.kb").path.as_posix()}
    )
    assert links(nlp("李娜赢得了网球公开赛的冠军。"))["李娜"] == "player"
    assert links(nlp("歌手李娜演唱了一首歌曲。"))["李娜"] == "singer"
    found = links(nlp("蓝欣无线与北京大学合作。北大很满意。"))
    assert found == {"蓝欣无线": "lx", "北京大学": "pku", "北大": "pku"}


def test_links_survive_storage_and_batching(joint):
    doc = joint(BILL)
    stored = next(
        DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    )
    batched = list(joint.pipe(["", "Paris is big.", BILL]))[-1]
    resumed = joint.get_pipe("bayescoref_linker")(doc.copy())
    for other in (stored, batched, resumed, pickle.loads(pickle.dumps(doc))):
        assert everything(other) == everything(doc)
    merged = Doc.from_docs([doc, doc])
    last = merged.spans["entity_links"][-1]
    assert last._.link_prob == pytest.approx(everything(doc)[-1][3], abs=1e-3)


def test_any_span_of_joined_docs_finds_its_link_also_after_retokenizing(blank):
    doc = blank("Barack Obama visited Paris.")
    joined = Doc.from_docs([doc] * 2)
    with joined.retokenize() as retokenizer:
        retokenizer.merge(joined[:2])
    assert joined[-2:-1]._.link_candidates == [("Paris", round(doc[3:4]._.link_prob, 3))]
    assert joined[1:2]._.link_prob is None


def test_tokens_may_be_merged_between_the_two_components(make_linker):
    nlp = make_linker()
    nlp.add_pipe("merge_entities", before="bayescoref_linker")
    found = links(nlp(BILL))
    assert found["Barack Obama"] == found["He"] == "Barack_Obama"
    assert found["the Serve America Act"] == "Edward_M._Kennedy_Serve_America_Act"


def test_workers_and_pickles(joint):
    expected = everything(joint(BILL))
    assert [everything(d) for d in joint.pipe([BILL] * 2, n_process=2, batch_size=1)] == [
        expected
    ] * 2
    assert everything(pickle.loads(pickle.dumps(joint))(BILL)) == expected


@pytest.mark.parametrize("is_small", [True, False])
def test_a_saved_pipeline_finds_its_store_after_a_move(example_kb, tmp_path, monkeypatch, is_small):
    monkeypatch.setattr(location, "MAX_COPIED_BYTES", 10**8 * is_small)
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")  # It inspects every component that is added, also while loading.
    nlp.initialize()
    nlp.add_pipe("bayescoref_linker", config={"kb": str(shutil.copy(example_kb, old / "my.kb"))})
    nlp.to_disk(old / "pipeline")
    old.rename(new)
    assert links(spacy.load(new / "pipeline")("See NBC.")) == {"NBC": "NBC"}
    (new / "my.kb").unlink()
    if is_small:
        assert links(spacy.load(new / "pipeline")("See NBC.")) == {"NBC": "NBC"}
    else:
        with pytest.raises(BayescorefError, match=r"is not at .*new.my\.kb or .*old.my\.kb"):
            spacy.load(new / "pipeline")
    other = build_kb([{"id": "mine", "name": "NBC"}], tmp_path / "other.kb")
    config = {"components.bayescoref_linker.kb": str(other.path)}
    assert links(spacy.load(new / "pipeline", config=config)("See NBC.")) == {"NBC": "mine"}


def test_a_store_of_format_1_still_links(make_linker, tmp_path):
    packed = Path(__file__).with_name("format-1.kb.gz").read_bytes()
    (tmp_path / "old.kb").write_bytes(gzip.decompress(packed))
    doc = make_linker(tmp_path / "old.kb")("Michael Jordan teaches machine learning. Merkel left.")
    assert links(doc) == {"Michael Jordan": "Michael_I._Jordan", "Merkel": "Angela_Merkel"}


def test_a_bad_set_up_is_named(blank, tmp_path):
    with pytest.raises(BayescorefError, match="no knowledge base at .*gone.kb"):
        spacy.blank("en").add_pipe("bayescoref_linker", config={"kb": str(tmp_path / "gone.kb")})
    empty = spacy.blank("en")
    empty.add_pipe("bayescoref_linker")
    with pytest.raises(BayescorefError, match="needs a knowledge base"):
        empty("NBC")
    assert links(empty.from_bytes(blank.to_bytes())("See NBC.")) == {"NBC": "NBC"}
    blank.add_pipe("bayescoref")
    with pytest.raises(BayescorefError, match="add bayescoref first"):
        blank("NBC")


def test_the_scorer(blank):
    gold = blank.make_doc("NBC is in Paris.")
    gold.spans["entity_links"] = [Span(gold, 0, 1, kb_id="NBC"), Span(gold, 3, 4, kb_id="Texas")]
    assert blank.evaluate([Example(blank.make_doc(gold.text), gold)])["link_f"] == 0.5


def test_spacys_own_linker_uses_a_store(example_kb, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("entity_ruler")
    config = {"generate_empty_kb": {"@misc": "bayescoref.EmptyKB.v1"}, "incl_context": False}
    nlp.add_pipe("entity_linker", config=config).set_kb(kb_loader(example_kb))
    nlp.initialize()
    ruler.add_patterns([{"label": "PERSON", "pattern": "michael jordan"}])
    nlp.to_disk(tmp_path / "pipeline")
    for pipeline in (nlp, spacy.load(tmp_path / "pipeline")):
        assert pipeline("I saw michael jordan.").ents[0].kb_id_ == "Michael_Jordan"


WORDS = [
    "Michael",
    "Jordan",
    "the",
    "'s",
    ",",
    "(",
    ")",
    "NBC",
    "of",
    "he",
    "Dr.",
    "\n",
    "北京",
    "42",
]


@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_any_text_gives_a_chain_one_identity(joint, words):
    doc = joint(" ".join(words))
    for span in doc.spans["entity_links"]:
        assert 0 <= span._.link_prob <= 1 + 1e-6
        assert sum(p for _, p in span._.link_candidates) <= 1 + 1e-6
        assert not span.kb_id_ or span._.link_candidates[0][0] == span.kb_id_
    for chain in doc._.coref_chains:
        assert {mention.kb_id_ for mention in chain} == {chain.kb_id or ""}


def test_a_long_text_is_linked_in_sections(blank):
    doc = blank("Barack Obama visited Paris, and Obama spoke. " * 250)
    assert [s.kb_id_ for s in doc.spans["entity_links"]] == [
        "Barack_Obama",
        "Paris",
        "Barack_Obama",
    ] * 250


def test_the_kernels_against_sums_by_hand():
    def u32(*values):
        return np.array(values, np.uint32)

    ones, first = np.ones(16, np.float32), np.array([0])
    arguments = [u32(5, 1, 2, 7), ones, np.array([1]), np.array([2]), first, first]
    fit = context_fit(*arguments, u32(1, 5, 9, 0, 7), np.array([0, 5]), (9, 1, 0))
    assert fit[0] == pytest.approx([2 / 16**0.5, 1 / 12**0.5, 0, 1, 1, 1, 1])
    with pytest.raises(ValueError, match="Offsets"):
        context_fit(*arguments, u32(1), np.array([0, 5]), (9, 1, 0))
    # Entity 10 links to 20 and 30; entity 20 links to 30.
    graph = u32(10, 20), u32(20, 30, 30), ones[:3], np.array([0, 2, 3])
    ties = coherence(np.array([0, 1, 2]), np.array([0, 1]), np.float32([0.5, 0.25]), *graph)
    assert ties.tolist() == [[0, 0.25, 0.25], [0, 0.5, 0.5]]
    with pytest.raises(ValueError, match="out of range"):
        coherence(np.array([0, 1]), np.array([2]), ones[:1], *graph)
