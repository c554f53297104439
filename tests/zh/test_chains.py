import re
from itertools import combinations
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_bayescoref import BayescorefError, resolve_text

LINES = Path(__file__).with_name("sentences.txt").read_text("utf8").splitlines()
SENTENCES = [line for line in LINES if line and not line.startswith("#")]
BOOKSHOP = "林雅婷在臺南開了一間書店。這間書店專賣舊書，她每天親自整理書架。"


def chains(doc):
    return [[mention.text for mention in chain] for chain in doc._.coref_chains]


def unmarked(line):
    first, *parts = re.split(r"\[(.*?)\](\d)", line)
    text, mentions = first, []
    for words, number, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        mentions.append((len(text), len(text + words), number))
        text += words + rest
    return text, mentions


def chain_at(doc, start, end):
    """The chain of the mention that ends on the same token and starts nearest."""
    wanted = doc.char_span(start, end, alignment_mode="expand")
    mentions = [m for m in doc.spans["coref_mentions"] if m.end == wanted.end]
    nearest = min(mentions, key=lambda m: abs(m.start - wanted.start), default=None)
    return None if nearest is None else nearest._.coref_chain


@pytest.mark.parametrize("line", SENTENCES, ids=range(len(SENTENCES)))
def test_marked_mentions_share_a_chain_and_others_do_not(resolve, line):
    text, mentions = unmarked(line)
    doc = resolve(text)
    found = [(chain_at(doc, start, end), number) for start, end, number in mentions]
    assert len(found) > 1
    for (chain, number), (other, other_number) in combinations(found, 2):
        assert (chain is not None and chain == other) == (number == other_number), chains(doc)


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        (BOOKSHOP, BOOKSHOP.replace("她", "林雅婷")),
        ("丈夫陈建国是司机，他每天开车。", "丈夫陈建国是司机，陈建国每天开车。"),
        ("青禾科技发布了新品，其股价随即上涨。", "青禾科技发布了新品，青禾科技的股价随即上涨。"),
        ("张伟来了。他的妹妹是医生，她很忙。", "张伟来了。张伟的妹妹是医生，张伟的妹妹很忙。"),
        ("王芳觉得自己考得不错。", "王芳觉得自己考得不错。"),
        ("张三打了他。", "张三打了他。"),
    ],
)
def test_pronouns_are_rewritten_in_the_script_of_the_text(resolve, text, resolved):
    assert resolve(text)._.coref_resolved == resolved


def test_common_nps_are_rewritten_only_on_request(resolve):
    doc = resolve("青禾科技有限公司昨天发布了年报。该公司的收入增长了。")
    assert doc._.coref_resolved == doc.text
    assert resolve_text(doc, nominals=True) == doc.text.replace("该公司", "青禾科技有限公司")


def test_a_chain_knows_its_entity(resolve):
    person, shop = resolve(BOOKSHOP)._.coref_chains
    assert (person.main.text, person.entity_type, person.gender) == ("林雅婷", "PERSON", "female")
    assert 0.5 < shop[1]._.coref_prob < person[1]._.coref_prob < 1
    (couple,) = resolve("王芳和李强去年结婚了。他们住在杭州。")._.coref_chains
    assert [member.text for member in couple.members] == ["王芳", "李强"]


def test_the_tokens_and_their_annotations_are_left_alone(chinese, resolve):
    attributes = ["ORTH", "NORM", "TAG", "HEAD", "DEP", "ENT_TYPE"]
    assert (resolve(BOOKSHOP).to_array(attributes) == chinese(BOOKSHOP).to_array(attributes)).all()


def test_lines_of_chat_name_their_speakers(resolve):
    doc = resolve("小王：我明天去北京，你去吗？\n小李：我不去。")
    assert chains(doc) == [["小王", "我"], ["你", "小李", "我"]]


def test_given_speakers_decide_who_is_meant(chinese):
    doc = chinese("我想请你吃饭。我今天没空，你先去吧。")
    turn = next(token.i for token in doc if token.text == "。") + 1
    doc.spans["speakers"] = [
        spacy.tokens.Span(doc, 0, turn, "甲"),
        spacy.tokens.Span(doc, turn, len(doc), "乙"),
    ]
    assert chains(chinese.create_pipe("bayescoref")(doc)) == [["我", "你"], ["你", "我"]]


def test_the_ace_scheme_joins_predicates_and_asides(chinese):
    component = chinese.create_pipe("bayescoref", config={"scheme": "ace"})
    doc = component(chinese("微软（Microsoft）是一家公司。它很大。"))
    assert chains(doc) == [["微软", "Microsoft", "一家公司", "它"]]


def test_the_rules_work_in_chinese(chinese):
    component = chinese.create_pipe("bayescoref", config={"model": "rules"})
    doc = component(chinese("王丽华买了一台水泵。她觉得这台水泵很好。"))
    assert chains(doc) == [["王丽华", "她"], ["一台水泵", "这台水泵"]]


def test_given_mentions_are_kept_exactly(chinese):
    doc = chinese("丈夫陈建国是司机，他每天开车。")
    doc.spans["given"] = [doc.char_span(2, 5), doc.char_span(9, 10)]
    chinese.create_pipe("bayescoref", config={"mentions_key": "given"})(doc)
    assert chains(doc) == [["陈建国", "他"]]
    assert len(doc.spans["coref_mentions"]) == 2


@pytest.mark.parametrize("text", ["", " \n", "It rained all day.", "１２３", "的", "《》（）"])
def test_text_with_no_chinese_mention_gives_no_chain(resolve, text):
    doc = resolve(text)
    assert (chains(doc), doc._.coref_resolved) == ([], text)


@pytest.mark.parametrize("name", ["bayescoref", "bayescoref_zh_nominal"])
def test_a_pipeline_that_splits_characters_is_told_what_to_load(chinese, name):
    blank = spacy.blank("zh")
    blank.add_pipe(name)
    text = "青禾科技有限公司昨天发布了年报。"
    with pytest.raises(BayescorefError, match="zh_core_web_sm"):
        blank(text)
    tagged = chinese(Doc(chinese.vocab, list(text), [False] * len(text)))
    with pytest.raises(BayescorefError, match="split into characters.*zh_core_web_sm"):
        blank(tagged)


WORDS = "他 其 自己 我 你 的 是 说 和 、 ， 。 ： “ ” （ ） 《 》 ·"
WORDS += " 该 這間 一 家 两 公司 書店 北京大学 北大 王 先生 们 IBM 3"
TAGS = "NN NR PN DT CD M VV DEG PU P AD JJ OD LC AS"
TOKENS = st.tuples(
    st.sampled_from([*WORDS.split(), " ", "\n"]),
    st.sampled_from(TAGS.split()),
    st.sampled_from(["O", "O", "B-PERSON", "B-ORG"]),
)


def any_doc(vocab, tokens):
    words, tags, entities = map(list, zip(("我们", "PN", "O"), *tokens, strict=True))
    count = len(words)
    return Doc(
        vocab, words, [False] * count, tags=tags, ents=entities, heads=[0] * count,
        deps=["ROOT"] + ["dep"] * (count - 1),
    )  # fmt: skip


@pytest.fixture(scope="module", params=[None, "given"])
def component(chinese, request):
    return chinese.create_pipe("bayescoref", config={"mentions_key": request.param})


@given(st.lists(TOKENS, max_size=40), st.lists(st.tuples(st.integers(0, 40), st.integers(1, 4))))
def test_any_tokens_and_spans_give_chains_that_share_no_mention(component, tokens, spans):
    doc = any_doc(component.vocab, tokens)
    doc.spans["given"] = [doc[at : at + size] for at, size in spans if at < len(doc)]
    found = component(doc)._.coref_chains
    bounds = [(mention.start, mention.end) for chain in found for mention in chain]
    assert len(bounds) == len(set(bounds))
    assert resolve_text(doc, nominals=True, min_prob=0) == doc.text or found
    assert all(len(chain.members) != 1 for chain in found)
