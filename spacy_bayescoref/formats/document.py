"""What every reader yields: a text, with chains as character offsets."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..errors import BayescorefError

if TYPE_CHECKING:
    from spacy.tokens import Doc

Offsets = tuple[int, int]


class Word(NamedTuple):
    """A word of a CoNLL or CoNLL-U file: its index in `Table.lines`, and its place in the text."""

    line: int
    start: int
    end: int


@dataclass
class Table:
    """The lines that a document was read from, so that results can be written on its own words."""

    format: str
    lines: list[str]
    words: list[Word]


@dataclass
class Document:
    """A text and what its file says about it."""

    id: str
    text: str
    # Singletons are chains of one. None means that the file has no annotation.
    chains: list[list[Offsets]] | None = None
    # "complete": every coreferent mention is annotated. "entities": only some types of entity
    # are, but those fully. "pairs": only `anaphor` and its candidate antecedents are.
    coverage: str = "complete"
    anaphor: Offsets | None = None
    table: Table | None = None
    # The Doc as it was stored in a DocBin.
    doc: "Doc | None" = field(default=None, compare=False)
    # "name", "common" or "pronoun", where the file gives it.
    kinds: dict[Offsets, str] = field(default_factory=dict)
    labels: str = ""  # who made the annotation, where the file says
    # When the text was written, as its record's "date" gives it, unchecked.
    date: str | None = None


class LineError(BayescorefError):
    """A fault in one line of a file. `read_documents` adds the file's name."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"line {number}: {cause}")
