"""The page: its head, and for each document the entity list and the text."""

import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from spacy.tokens import Doc

from ..annotations import register_extensions
from ..annotations.groups import spans_in
from ..annotations.links import LINKS_KEY
from ..annotations.statements import TRIPLES_KEY
from ..annotations.storage import MENTIONS_KEY, chain_keys
from ..errors import BayescorefError
from .text import COLOURS, Mark, marked_text, shown
from .triples import triples_section

_LONGEST_NAME = 80
_HELP = (
    "Point at a mention or tab to it to follow its chain. Click to hold it; "
    "← and → step through it; Esc lets go. "
    '<span class="key">Dashed</span> mentions are in doubt.'
)


class Html(str):
    """A whole page. A notebook shows it in a frame, which keeps its styles and script apart."""

    def _repr_html_(self) -> str:
        height = min(600, 260 + 32 * (self.count("<li ") + self.count("</tr>")))
        return (
            '<iframe title="Coreference chains" '
            'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            f'style="width:100%;height:{height}px;border:0;resize:vertical" '
            f'srcdoc="{escape(self)}"></iframe>'
        )


class _Entity(NamedTuple):
    name: str
    type: str
    kb_id: str
    mentions: list[tuple[int, int, float]]


def render(docs: Doc | Iterable[Doc], *, kb_url: str | None = None) -> Html:
    """A self-contained page that shows the chains of one or several resolved `Doc`s.

    `kb_url` is where knowledge-base links lead, with `{}` for the entity's key. By default a key
    is a Wikipedia title in the document's language, a Wikidata id, or a web address itself.
    """
    head, foot = page_frame(kb_url)
    articles = (
        article(doc, str(doc.user_data.get("id", "")), number, kb_url)
        for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs, 1)
    )
    return Html("".join([head, *articles, foot]))


def page_frame(kb_url: str | None) -> tuple[str, str]:
    """What stands before a page's articles, and what after them."""
    if kb_url is not None and not re.match(r"https?://.*\{\}", kb_url):
        raise BayescorefError(f"{kb_url!r} is no link pattern; write it as https://host/path/{{}}")
    style, script = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("viewer.css", "viewer.js")
    )
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>Coreference chains</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n"
    )
    foot = (
        f'</main>\n<footer><span id="help">{_HELP}</span><span id="status" role="status"></span>'
        f"</footer>\n<script>{script}</script>\n</body>\n</html>\n"
    )
    return head, foot


def _entities(doc: Doc) -> list[_Entity]:
    """The chains, then the linked mentions that are in none."""
    if not chain_keys(doc) and doc.spans.keys().isdisjoint([MENTIONS_KEY, LINKS_KEY, TRIPLES_KEY]):
        raise BayescorefError("this Doc is not resolved; run nlp.add_pipe('bayescoref') first")
    register_extensions()
    entities, links = [], spans_in(doc, LINKS_KEY)
    chained: set[int] = set()
    for chain in doc._.coref_chains:
        mentions = [(span.start_char, span.end_char, span._.coref_prob) for span in chain]
        entities.append(_Entity(chain.main.text, chain.entity_type, chain.kb_id, mentions))
        chained.update(span.root.i for span in chain if links)
    return entities + [
        _Entity(span.text, span.label_, span.kb_id_, [(span.start_char, span.end_char, 1.0)])
        for span in links
        if span.kb_id_ and span.root.i not in chained
    ]


def article(doc: Doc, title: str, number: int, kb_url: str | None) -> str:
    # Numbering by size gives a novel's main characters short numbers and colours of their own.
    numbered = list(enumerate(sorted(_entities(doc), key=lambda e: -len(e.mentions)), 1))
    marks = [
        Mark(start, end, chain, 1.0 if prob is None else prob)
        for chain, entity in numbered
        for start, end, prob in entity.mentions
    ]
    lang = escape(doc.lang_)
    items = "".join(
        _list_item(entity, chain, _link(entity.kb_id, kb_url, doc.lang_ or "en"))
        for chain, entity in numbered
    )
    heading = f"<h1>{escape(title)}</h1>" if title else ""
    search = '<input type="search" placeholder="Find an entity" aria-label="Find an entity">'
    count = {0: "No chains", 1: "1 entity"}.get(len(numbered), f"{len(numbered):,} entities")
    return (
        f'<article id="d{number}">{heading}\n<nav aria-label="Entities"><h2>{count}</h2>'
        f'{search if len(numbered) > 12 else ""}<ol lang="{lang}">\n{items}</ol></nav>\n'
        f'<div class="text" lang="{lang}">{marked_text(doc.text, marks)}</div>'
        f"{triples_section(doc, {(m.start, m.end): m.chain for m in marks})}</article>\n"
    )


def _list_item(entity: _Entity, chain: int, link: str) -> str:
    name = shown(entity.name, _LONGEST_NAME)
    # The script makes one entry a tab stop: a novel has thousands before its text.
    return (
        f'<li data-c="{chain}" class="c{chain % COLOURS}"><button tabindex="-1"><i>{chain}</i>'
        f"<bdi>{name}</bdi><small>{escape((entity.type or '').lower())} "
        f"×{len(entity.mentions):,}</small></button>{link}</li>\n"
    )


def _link(kb_id: str | None, kb_url: str | None, lang: str) -> str:
    if not kb_id:
        return ""
    if kb_url:
        url = kb_url.replace("{}", quote(kb_id, safe=""))
    elif re.match(r"https?://", kb_id):
        url = kb_id
    else:
        site = "www.wikidata.org" if re.fullmatch(r"Q\d+", kb_id) else f"{lang}.wikipedia.org"
        url = f"https://{site}/wiki/{quote(kb_id, safe='')}"
    return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(kb_id)}</a>'
