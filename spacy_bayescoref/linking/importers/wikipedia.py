"""Entities, anchors and redirects from a MediaWiki XML dump."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any
from xml.parsers import expat

from ...errors import BayescorefError
from ..records import title_to_id
from .batch import Batch, Task, fault, in_batches

OPENING_LENGTH = 500
MAX_ANCHOR_LENGTH = 100

_DISAMBIGUATION_TEMPLATE = re.compile(
    r"(.* )?disambig(uation)?( cleanup)?|dab|disamb|(geo|hn|number|road|school)dis(-cleanup)?"
    r"|surname|given name|set index( article)?|sia|(ship|mountain) ?index|消歧[义義]页?"
)
_DISAMBIGUATION_TITLE = re.compile(r"\((disambiguation|消歧[义義])\)$")
# Files, categories and other wikis. An article's title has a space after its colon.
_NOT_AN_ARTICLE = re.compile(r"^:?[\w -]+:\S|^(?i:file|image|category):")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]")
_QUOTE_MARKUP = re.compile(r"'{2,}|__[A-Z]+__")


@dataclass
class _Page:
    line: int
    title: str = ""
    ns: str = "0"
    text: str = ""
    redirect: str = ""


def wikipedia_tasks(lines: Iterable[str], source: str) -> Iterator[Task]:
    if not find_spec("mwparserfromhell"):
        raise BayescorefError(
            f"{source}: reading a Wikipedia dump needs mwparserfromhell; "
            "run: pip install 'spacy-bayescoref[kb]'"
        )
    articles = (page for page in _pages(lines, source) if page.ns == "0")
    for batch in in_batches(articles, lambda page: len(page.text)):
        yield partial(_parse_pages, batch, source)


def _pages(lines: Iterable[str], source: str) -> Iterator[_Page]:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    pages: list[_Page] = []
    characters: list[str] = []
    page = _Page(0)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal page
        characters.clear()
        if tag == "page":
            page = _Page(parser.CurrentLineNumber)
        elif tag == "redirect":
            page.redirect = attributes.get("title", "#")

    def end(tag: str) -> None:
        if tag in ("title", "ns", "text"):
            setattr(page, tag, "".join(characters))
        elif tag == "page":
            pages.append(page)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters.append
    cause = "not valid XML"
    try:
        for chunk in in_batches(lines, len):
            parser.Parse("".join(chunk))
            yield from pages
            pages.clear()
        cause = "the dump is truncated"
        parser.Parse("", True)
        yield from pages
    except expat.ExpatError as error:
        message = f"{cause} ({expat.ErrorString(error.code)}); download it again"
        raise fault(source, error.lineno, message) from None


def _page_id(target: str) -> str:
    title = " ".join(html.unescape(target).partition("#")[0].replace("_", " ").split())
    return title_to_id(title[:1].upper() + title[1:])


def _parse_pages(pages: list[_Page], source: str) -> Batch:
    import mwparserfromhell

    batch = Batch()
    anchors: Counter[tuple[str, str]] = Counter()
    for page in pages:
        if page.redirect:
            batch.redirects.append((title_to_id(page.title), _page_id(page.redirect)))
            continue
        text = re.sub(r"\[\[([^][|]+)(?:\|([^][]*))?\]\]([a-z]+)", _with_trail, page.text)
        code = mwparserfromhell.parse(text, skip_style_tags=True)
        if _is_disambiguation(page, code):
            continue
        links = list(_links(code))
        anchors.update(links)
        opening = _opening(code)
        record = {
            "title": page.title,
            "description": opening[:OPENING_LENGTH],
            "links": [target for target, _ in links],
        }
        batch.add(record | _person(page.text, opening), source, page.line)
    batch.anchors = [(target, text, count) for (target, text), count in anchors.items()]
    return batch


def _with_trail(link: re.Match[str]) -> str:
    """[[bus]]es is shown as one word."""
    return f"[[{link[1]}|{link[2] or link[1]}{link[3]}]]"


def _is_disambiguation(page: _Page, code: Any) -> bool:
    names = (str(t.name).strip().lower() for t in code.ifilter_templates(recursive=False))
    return bool(
        _DISAMBIGUATION_TITLE.search(page.title)
        or "__DISAMBIG__" in page.text
        or any(map(_DISAMBIGUATION_TEMPLATE.fullmatch, names))
    )


def _plain(text: str) -> str:
    return " ".join(_QUOTE_MARKUP.sub("", text).split())


def _links(code: Any) -> Iterator[tuple[str, str]]:
    for link in code.ifilter_wikilinks():
        title = str(link.title).strip()
        target = _page_id(title)
        if target and len(target) < 256 and not _NOT_AN_ARTICLE.match(title):
            text = _plain((link.text or link.title).strip_code())
            if 0 < len(text) <= MAX_ANCHOR_LENGTH:
                yield target, text


def _opening(code: Any) -> str:
    """The prose before the first heading, without notes, pictures, tables and asides."""
    from mwparserfromhell import nodes
    from mwparserfromhell.wikicode import Wikicode

    prose = []
    for node in code.nodes:
        if isinstance(node, nodes.Heading):
            break
        is_note = isinstance(node, nodes.Tag) and str(node.tag).lower() in ("ref", "table")
        is_file = isinstance(node, nodes.Wikilink) and _NOT_AN_ARTICLE.match(str(node.title))
        if not is_note and not is_file:
            prose.append(node)
    return _plain(_ASIDE.sub("", _ASIDE.sub("", Wikicode(prose).strip_code())))


def _person(wikitext: str, opening: str) -> dict[str, str]:
    """A page about a person has a year of birth or death; its pronouns suggest a gender."""
    if not re.search(r"\[\[Category:(Living people|[^]|]* (births|deaths))[]|]", wikitext):
        return {}
    male = len(re.findall(r"\b(?:[Hh]e|[Hh]is)\b", opening))
    female = len(re.findall(r"\b(?:[Ss]he|[Hh]er)\b", opening))
    gender = "male" if male > 2 * female else "female" if female > 2 * male else ""
    return {"kind": "person", "gender": gender}
