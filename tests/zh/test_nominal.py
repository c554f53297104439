import json
import pickle
from itertools import pairwise
from pathlib import Path

import pytest
import spacy

from spacy_bayescoref import BayescorefError
from spacy_bayescoref.cli import main
from spacy_bayescoref.formats import Document
from spacy_bayescoref.lang.zh import mention_table
from spacy_bayescoref.model.archive import Archive
from spacy_bayescoref.model.families.chinese import learner
from spacy_bayescoref.scoring.nominal import chain_links, count_nominals

LOSS = "蓝欣无线全年亏损1400万元。企业接近破产的边缘。"


def chains(doc):
    return [[mention.text for mention in chain] for chain in doc._.coref_chains]


@pytest.fixture(scope="module")
def nominal(chinese):
    return chinese.create_pipe("bayescoref_zh_nominal")


@pytest.fixture(scope="module")
def texts():
    lines = Path(__file__).with_name("sentences.txt").read_text("utf8").splitlines()
    marks = str.maketrans("", "", "[]123")
    return [line.translate(marks) for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize("text", [LOSS, LOSS.replace("1400", "１４００")])
def test_the_example_of_the_paper(chinese, nominal, text):
    doc = nominal(chinese(text))
    assert chains(doc) == [["蓝欣无线", "企业"]]
    assert "破产的边缘" in [mention.text for mention in doc.spans["coref_mentions"]]


def test_names_and_pronouns_are_left_alone(chinese, nominal):
    doc = nominal(chinese("王芳买了一台水泵。她觉得这台水泵很好。王芳很高兴。"))
    assert chains(doc) == [["一台水泵", "这台水泵"]]


def test_a_copy_gives_the_same_chains(chinese, nominal, tmp_path):
    nominal.to_disk(tmp_path)
    restored = chinese.create_pipe("bayescoref_zh_nominal", config={"model": str(tmp_path)})
    blank = spacy.blank("zh").add_pipe("bayescoref_zh_nominal")
    for copy in (restored, pickle.loads(pickle.dumps(blank))):
        assert chains(copy(chinese(LOSS + "他很着急。王芳来了，她很忙。"))) == [
            ["蓝欣无线", "企业"]
        ]


def test_another_language_or_model_is_refused():
    with pytest.raises(BayescorefError, match="zh_core_web_sm"):
        spacy.blank("en").add_pipe("bayescoref_zh_nominal")
    with pytest.raises(BayescorefError, match="no tables for Chinese common NPs"):
        spacy.blank("zh").add_pipe("bayescoref_zh_nominal", config={"model": "rules"})


def test_the_objective_of_em_never_falls(chinese, texts):
    fitter = learner(Archive({"family": "chinese", "lang": "zh"}))
    objectives = []
    statistics = [fitter.statistics(mention_table(doc)) for doc in chinese.pipe(texts)]
    fitter.fit(statistics, lambda _, objective: objectives.append(objective))
    assert objectives[0] < objectives[-1]
    assert all(later >= earlier - 1e-9 for earlier, later in pairwise(objectives))


def test_fit_makes_a_model_for_both_components(chinese, texts, tmp_path):
    source, folder = tmp_path / "texts.jsonl", tmp_path / "model"
    source.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    assert not main(["fit", "--lang", "zh", str(source), "--output", str(folder), "--quiet"])
    for name in ("bayescoref", "bayescoref_zh_nominal"):
        component = chinese.create_pipe(name, config={"model": str(folder)})
        assert component.to_bytes() != chinese.create_pipe(name).to_bytes()
        assert chains(component(chinese(LOSS))) == [["蓝欣无线", "企业"]]


def test_the_measure_counts_only_links_from_common_nps(chinese):
    kinds = {(0, 2): "name", (3, 5): "common", (6, 7): "pronoun", (8, 9): "common"}
    gold = Document("", LOSS, [list(kinds)], kinds=kinds)
    # 5 is right, 7 is a pronoun, 12 is no mention, and 9 is missed.
    links = chain_links([[(1, 2), (3, 5), (6, 7), (10, 12)]])
    assert count_nominals(gold, chinese(LOSS), links).tolist() == [1, 2, 1, 2]


def test_evaluate_gives_the_measure_beside_its_baseline(tmp_path, capsys):
    record = {
        "text": LOSS,
        "labels": "model-labelled",
        "clusters": [[[2, 4, "name"], [15, 17, "common"]]],
    }
    (tmp_path / "gold.jsonl").write_text(json.dumps(record))
    assert not main(["evaluate", str(tmp_path / "gold.jsonl"), "--match", "last", "--json"])
    summary = json.loads(capsys.readouterr().out)
    scores = {name: row["f1"] for name, row in summary["common_nps"]["simplified"].items()}
    assert scores == {"whole_chains": 1, "zh_nominal": 1, "same_head": 0}
    assert (summary["scores"]["conll"]["f1"], summary["labels"]) == (1, ["model-labelled"])


def test_the_scores_on_the_model_labelled_set(data, capsys):
    gold = data / "zh" / "model_labelled" / "dev.jsonl.gz"
    assert not main(["evaluate", str(gold), "--match", "last", "--json", "--samples", "0"])
    summary = json.loads(capsys.readouterr().out)
    scores = {name: row["f1"] for name, row in summary["common_nps"]["all"].items()}
    assert scores["zh_nominal"] >= max(0.42, scores["same_head"] + 0.1)
    assert summary["scores"]["conll"]["f1"] >= 0.55
