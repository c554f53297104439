"""Language packs. A pack turns a parsed `Doc` into a mention table, and knows how to rewrite."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from spacy.tokens import Doc, Span

from ..errors import BayescorefError
from ..model.table import MentionTable

if TYPE_CHECKING:
    from ..annotations.chain import Chain

    ChainOf = Callable[[Span], Chain | None]

PIPELINES = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}


class Edit(NamedTuple):
    """Replace these characters of the text."""

    start: int
    end: int
    text: str


class LanguagePack(Protocol):
    """What the module `lang.<code>` provides."""

    def mention_table(
        self, doc: Doc, spans: Iterable[Span] | None = None, *, relatives: bool = False
    ) -> MentionTable:
        """Of the given spans, or else of the mentions found, relative pronouns only if asked."""

    def rewrites(
        self, mentions: list[Span], chain_of: "ChainOf", *, nominals: bool
    ) -> Iterator[Edit]:
        """Edits that name the pronouns among `mentions`, and the definite NPs too if `nominals`.

        `chain_of` gives None for a mention that is too doubtful. Of edits that overlap, the
        earliest and longest holds.
        """

    def members(self, chain: "Chain") -> list[Span]:
        """The mentions that a plural chain is made of."""


def language_pack(lang: str) -> LanguagePack:
    if lang not in PIPELINES:
        raise BayescorefError(
            f"bayescoref has no model for the language {lang!r}. Load an English or a Chinese "
            f"pipeline: {' or '.join(PIPELINES.values())}."
        )
    return cast(LanguagePack, import_module(f"{__name__}.{lang}"))


def require_parse(doc: Doc) -> None:
    if len(doc) and not (doc.has_annotation("DEP") and doc.has_annotation("TAG")):
        raise BayescorefError(
            "bayescoref needs tags and a dependency parse, and this Doc lacks them. Load a "
            f"trained pipeline such as {PIPELINES[doc.lang_]}, keep its tagger and parser "
            "enabled, and add bayescoref after them."
        )


def given_bounds(spans: Iterable[Span]) -> list[tuple[int, int]]:
    """The distinct (start, end) of the user's mentions, in the order of a mention table.

    No span may be empty: `annotations.groups` lets none through.
    """
    bounds = {(span.start, span.end) for span in spans}
    return sorted(bounds, key=lambda pair: (pair[0], -pair[1]))
