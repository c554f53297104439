import re
import shutil
from html import unescape

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from spacy.tokens import Span

from spacy_bayescoref import render
from spacy_bayescoref.errors import BayescorefError
from spacy_bayescoref.viewer.text import Mark, marked_text

STORY = "Anna Berg met Tom Ward. She said that her brother knew him, and he thanked her."
HOSTILE = '<script>document.title="run"</script> & <img src=x onerror="document.title=\'run\'">'


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        pytest.skip("put chromium on PATH to test the viewer in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page. It must raise no error and ask for nothing else."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
    )

    def show(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    page.close()
    assert faults == []


def with_chains(text, *chains, lang="en"):
    """A Doc with these chains of (first token, end token), as any component might write them."""
    doc = spacy.blank(lang)(text)
    for number, chain in enumerate(chains, 1):
        doc.spans[f"coref_clusters_{number}"] = [doc[start:end] for start, end in chain]
    return doc


def story():
    return with_chains(
        STORY, [(0, 2), (6, 7), (9, 10), (17, 18)], [(3, 5), (12, 13)], [(9, 11), (15, 16)]
    )


def lit(page):
    return page.locator(".m.on").all_text_contents()


def test_pointing_at_a_mention_lights_its_chain(show):
    page = show(render(story()))
    assert page.locator(".text").text_content() == STORY
    page.locator(".m .m").hover()
    assert lit(page) == ["Anna Berg", "She", "her", "her"]
    assert "mention 3 of 4" in page.locator("#status").text_content()
    page.locator("li", has_text="Tom Ward").hover()
    assert lit(page) == ["Tom Ward", "him"]
    page.locator("h2").hover()
    assert lit(page) == []


def test_the_keyboard_follows_a_chain(show):
    page = show(render(story()))
    for key, focus, chain in [
        ("Tab", "1Anna Berg", "Anna Berg"),
        ("ArrowDown", "2Tom Ward", "Tom Ward"),
        ("Enter", "Tom Ward", "Tom Ward"),
        ("ArrowRight", "him", "Tom Ward"),
        ("Tab", "he", "her brother"),
        ("ArrowLeft", "her brother", "her brother"),
    ]:
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.textContent").startswith(focus)
        assert lit(page)[0] == chain
    page.keyboard.press("Escape")
    assert lit(page) == []


def test_doubt_is_visible(show, nlp):
    doc = nlp(STORY + " The man met the other man. He told him that he had lost it.")
    probs = [m._.coref_prob for chain in doc._.coref_chains for m in chain]
    styles = show(render(doc)).eval_on_selector_all(
        ".m", "marks => marks.map(mark => getComputedStyle(mark).borderBottomStyle)"
    )
    assert 0 < styles.count("dashed") == sum(prob < 0.75 for prob in probs) < len(styles)


def test_markup_in_a_text_stays_text(show):
    doc = with_chains(HOSTILE + " it")
    doc.spans["coref_clusters_1"] = [doc[:-1], doc[-1:]]
    doc.spans["entity_links"] = []
    doc.user_data["id"] = HOSTILE
    page = show(render(doc))
    assert page.locator(".text").text_content() == doc.text
    assert page.locator("h1").text_content() == HOSTILE
    assert (page.title(), page.locator("img").count()) == ("Coreference chains", 0)


@pytest.mark.parametrize(
    ("kb_id", "kb_url", "address"),
    [
        ("Anna_Berg", None, "https://en.wikipedia.org/wiki/Anna_Berg"),
        ("Q42", None, "https://www.wikidata.org/wiki/Q42"),
        ('javascript:"', None, "https://en.wikipedia.org/wiki/javascript%3A%22"),
        ("a/1", "https://kb.example/{}", "https://kb.example/a%2F1"),
    ],
)
def test_links_to_the_knowledge_base(kb_id, kb_url, address):
    doc = with_chains(STORY)
    doc.spans["entity_links"] = [Span(doc, 0, 2, kb_id=kb_id), Span(doc, 3, 5)]
    assert re.findall(r'href="([^"]*)"', render(doc, kb_url=kb_url)) == [address]


def test_chinese_beside_english(show):
    chinese = with_chains("张三说他会来。", [(0, 2), (3, 4)], lang="zh")
    page = show(render([story(), chinese]))
    page.locator('.text[lang="zh"] .m').last.click()
    assert lit(page) == ["张三", "他"]


def test_a_long_text_can_be_searched_and_crossed(show):
    text = "".join(f"Clerk{n} left the room, and then went home for the day.\n" for n in range(600))
    page = show(
        render(
            with_chains(
                text,
                *([(14 * n, 14 * n + 1), (14 * (599 - n), 14 * (599 - n) + 1)] for n in range(300)),
            )
        )
    )
    assert page.locator(".text").text_content() == text
    page.locator("input").fill("clerk299")
    assert page.locator("li:not([hidden])").count() == 1
    page.locator("input").fill("clerk0")
    page.locator("li:not([hidden]) button").click()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Clerk599", exact=True)).to_be_in_viewport()


@pytest.mark.parametrize(("start", "wraps"), [("and", 4), ("Tom:", 0)])
def test_wrapped_paragraphs_flow_but_a_transcript_keeps_its_lines(start, wraps):
    text = f"{start} the road went on through the fields as far as the old mill\n" * 5
    assert marked_text(text, []).count('<span class="wrap">\n</span>') == wraps


def test_in_a_notebook_the_page_works_in_a_frame(show):
    frame = show(render(story())._repr_html_()).frame_locator("iframe")
    frame.locator(".m").first.hover()
    assert lit(frame) == ["Anna Berg", "She", "her", "her"]


def test_a_doc_that_was_not_resolved_is_refused():
    with pytest.raises(BayescorefError, match="add_pipe"):
        render(spacy.blank("en")("Anna left."))


@settings(max_examples=150)
@given(st.text(min_size=12), st.sets(st.tuples(st.integers(0, 6), st.integers(1, 6)), max_size=6))
def test_each_character_lies_in_exactly_its_mentions(text, spans):
    marks = [Mark(start, start + length, n, 1.0) for n, (start, length) in enumerate(spans)]
    found, stack = [], []
    for piece in re.split(r"(<[^>]*>)", marked_text(text, marks)):
        if piece.startswith("<span"):
            stack.append(int(re.search(r'data-c="(\d+)"', piece)[1]))
        elif piece == "</span>":
            stack.pop()
        elif not piece.startswith("<"):
            found += [(character, set(stack)) for character in unescape(piece)]
    assert found == [
        (character, {mark.chain for mark in marks if mark.start <= index < mark.end})
        for index, character in enumerate(text)
    ]
