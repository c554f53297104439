import codecs

import pytest

from spacy_bayescoref import BayescorefError, build_kb
from spacy_bayescoref.extraction.dates import calendar_date, document_date

LECTURE = (
    "President Barack Obama received the Serve America Act after Congress's vote. He signed the "
    "bill last Thursday. The president said it would greatly increase service opportunities for "
    "the American people."
)


def slots(doc):
    return [{name: slot.name for name, slot in frame.slots.items()} for frame in doc._.frames]


def test_the_whole_pipeline_links_the_signing_and_dates_it(make_nlp, examples, tmp_path):
    build_kb(examples / "entities.csv", tmp_path / "my.kb", jobs=1)
    nlp = make_nlp()
    nlp.add_pipe("bayescoref_linker", config={"kb": str(tmp_path / "my.kb")})
    config = {"templates": str(examples / "frames.yml"), "date": "2009-04-24"}
    nlp.add_pipe("bayescoref_triples", config=config)
    doc = nlp(LECTURE)
    linked = [(t.subject.kb_id, t.relation, t.object.kb_id) for t in doc._.triples if t.is_fact]
    assert ("Barack_Obama", "signed", "Serve_America_Act") in linked
    [frame] = doc._.frames
    assert frame.name == "signing" and frame.is_fact
    assert [slot.kb_id or slot.name for slot in frame.slots.values()] == [
        "Barack_Obama",
        "Serve_America_Act",
        "2009-04-23",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Barack Obama signed the bill yesterday.",
        "Yesterday, the bill was signed by Barack Obama.",
        "[Barack Obama]1 read [the bill]2. [He]1 signed [it]2 on Thursday.",
        "We read the bill that Barack Obama signed on April 23.",
        "Barack Obama, who signed the bill last Thursday, smiled.",
        "Barack Obama managed to sign the bill on 23 April 2009.",
        "Barack Obama read and ratified the bill yesterday.",
    ],
)
def test_every_wording_fills_the_same_frame(read, text):
    expected = {"signer": "Barack Obama", "bill": "the bill", "date": "2009-04-23"}
    assert slots(read(text, date="2009-04-24")) == [expected]


def test_prepositions_particles_and_patterns_fill_slots(read):
    deal = {"buyer": "Google", "bought": "Nokia"}
    assert slots(read("Nokia was taken over by Google.")) == [deal]
    assert slots(read("Google bought Nokia for $5 million.")) == [deal | {"price": "$5 million"}]
    assert slots(read("Google bought Nokia for its patents.")) == [deal]
    assert slots(doc := read("Google's takeover of Nokia surprised investors.")) == [deal]
    assert doc._.frames[0].is_fact
    for text in (
        "Google's planned takeover of Nokia is big.",
        "They blocked Google's takeover of Nokia.",
    ):
        assert [frame.is_fact for frame in read(text)._.frames] == [False]


def test_a_required_slot_and_its_words_select_frames(read, make_extractor, tmp_path):
    file = tmp_path / "frames.yml"
    file.write_text(
        "vote:\n  verbs: vote for\n  slots:\n    who: subject\n"
        "    what: {role: object, words: [bill, act], required: true}\n"
    )
    doc = read(
        "Anna voted for the bill. Tom voted for the mayor.", make_extractor(templates=str(file))
    )
    assert slots(doc) == [{"who": "Anna", "what": "the bill"}]


def test_without_the_documents_date_a_relative_date_stays_as_written(read):
    [frame] = read("Obama signed the bill last Thursday.")._.frames
    assert (frame.slots["date"].name, frame.slots["date"].date) == ("last Thursday", None)


def test_the_tense_tells_next_monday_from_the_last(read):
    doc = read("Obama signed the bill on Monday. Biden will sign it on Monday.", date="2009-04-24")
    assert [triple.time.date for triple in doc._.triples] == ["2009-04-20", "2009-04-27"]


DATES = {
    "last Thursday": "2009-04-23", "Friday": "2009-04-24", "last Friday": "2009-04-17",
    "two days ago": "2009-04-22", "late Wednesday night": "2009-04-22", "last week": "2009-W16",
    "last year": "2008", "March": "2009-03", "last April": "2008-04", "last October": "2008-10",
    "next March": "2010-03", "May 3": "2008-05-03", "Sept. 11, 2001": "2001-09-11",
    "1961": "1961", "2008-02-01": "2008-02-01", "25/12/2008": "2008-12-25",
    "earlier this month": "2009-04", "the day before yesterday": "2009-04-22",
    **dict.fromkeys(
        ["the 1990s", "three years", "two days later", "01/02/2009", "since March", "5 pm", "21",
         "1990-1995", "the next day", "every Monday", "after the war", "Mondays", "the market"]
    ),
}  # fmt: skip


@pytest.mark.parametrize("text", DATES)
def test_a_date_is_as_exact_as_its_words_and_never_a_guess(text):
    assert calendar_date(text, "2009-04-24", False) == DATES[text]


@pytest.mark.parametrize(
    "text",
    [
        "2009-04-24",
        "2009-04-24T10:00:00Z",
        "24 April 2009",
        "4/24/2009",
        "2009/04/24",
        "24.04.2009",
    ],
)
def test_a_documents_date_as_people_write_it(text):
    assert document_date(text) == "2009-04-24"


GOOD = "sale:\n  verbs: [sell]\n  slots:\n    seller: subject\n"
NODE = "sale:\n  slots: {a: }\n  patterns:\n    - - {RIGHT_ID: a, RIGHT_ATTRS: {LEMMA: sale}}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "    goods: objet\n", "line 5: 'objet' is no role; did you mean 'object'"),
        (GOOD + "    goods:\n      role: object\n      type: CAR\n", "line 7: 'CAR' is no type"),
        (GOOD + "    seller: object\n", "line 5: 'seller' occurs twice"),
        (GOOD + "    goods: {type: THING}\n", "line 5: nothing fills the slot 'goods'"),
        (GOOD + "    goods: {role: object, required: 2}\n", "line 5: '2' is no value of required"),
        (GOOD.replace("verbs", "verb"), "line 2: 'verb' is no key .* did you mean 'verbs'"),
        (GOOD.replace("[sell]", "[sell"), "line 2: expected ',' or ']'"),
        (GOOD.replace("    seller", "\tseller"), "line 4: .* indent with spaces"),
        (GOOD + "other:\n  slots: {a: subject}\n", "line 5: nothing sets off the frame 'other'"),
        ("sale:\n  verbs: sell\n", "line 1: the frame 'sale' has no slots"),
        ("version: 2\n" + GOOD, "line 1: this release reads version 1"),
        ("- sale\n", "line 1: the file must be lines of"),
        ("# nothing\n", "declares no frame"),
        ("a: " + "[" * 5000, "line 1: nested more than 20 deep"),
        (NODE.replace("LEMMA", "LEMA"), "line 4: DependencyMatcher refuses"),
        (NODE + "      - {RIGHT_ID: b, RIGHT_ATTRS: {}}\n", "line 5: this node must have"),
        (
            NODE + "      - {LEFT_ID: c, REL_OP: '>', RIGHT_ID: b, RIGHT_ATTRS: {}}\n",
            "line 5: DependencyMatcher refuses",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_faulty_template_is_named_with_its_line(make_extractor, tmp_path, text, message):
    (tmp_path / "frames.yml").write_text(text)
    with pytest.raises(BayescorefError, match=f"frames.yml:? .*{message}"):
        make_extractor(templates=str(tmp_path / "frames.yml"))


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + GOOD.replace("\n", "\r\n").encode(),
        GOOD.encode("utf-16"),
        b'{"sale": {"Verbs": "Sell, auction", "SLOTS": {"seller": "Subject"}}}',
    ],
)
def test_templates_as_people_save_them(read, make_extractor, tmp_path, data):
    (tmp_path / "frames.yml").write_bytes(data)
    extractor = make_extractor(templates=str(tmp_path / "frames.yml"))
    assert slots(read("Anna sold the mill.", extractor)) == [{"seller": "Anna"}]
