"""The `bayescoref_triples` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import register_extensions
from ..annotations.statements import FRAMES_KEY, TRIPLES_KEY, Statement, write_statements
from ..errors import BayescorefError
from ..extraction.arguments import Entities
from ..extraction.dates import document_date
from ..extraction.frames import FrameFinder
from ..extraction.rules import open_triples
from ..extraction.stance import Stances
from ..extraction.templates import read_templates, template_text
from ..extraction.tree import Tree
from ..files import replacing
from ..lang import require_parse

_FILE = "triples.json"
_VERSION = 1


class Prediction(NamedTuple):
    triples: list[Statement]
    frames: list[Statement]


class TriplesComponent(Pipe):
    """Doc → clauses → triples and frames → Doc. `doc.user_data["date"]` overrides `date`."""

    def __init__(self, vocab: Vocab, name: str, date: str | None, scorer: Callable | None) -> None:
        if vocab.lang != "en":
            raise BayescorefError("triples are extracted from English only; load en_core_web_sm")
        self.vocab, self.name, self.scorer = vocab, name, scorer
        self.date = document_date(date)
        self._templates: str | None = None
        self._finder: FrameFinder | None = None
        self._fault: BayescorefError | None = None
        register_extensions()

    def load(self, templates: str | Path, *, may_be_restored: bool) -> None:
        try:
            self._set_templates(template_text(Path(templates)), str(templates))
        except BayescorefError as error:
            if not may_be_restored:
                raise
            self._fault = error  # a saved pipeline is about to bring its own templates

    def _set_templates(self, text: str | None, source: str) -> None:
        self._finder = (
            None if text is None else FrameFinder(self.vocab, read_templates(text, source))
        )
        self._templates, self._fault = text, None

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        return [self._predict(doc) for doc in docs]

    def _predict(self, doc: Doc) -> Prediction:
        if self._fault:
            raise self._fault
        require_parse(doc)
        date = document_date(doc.user_data.get("date")) or self.date
        if not len(doc):
            return Prediction([], [])
        tree, entities = Tree(doc), Entities(doc)
        stances = Stances(tree)
        triples = list(open_triples(tree, stances, entities.is_resolved))
        frames = self._finder.find(doc, tree, stances, entities) if self._finder else []
        if date:
            triples, frames = ([s._replace(date=date) for s in kind] for kind in (triples, frames))
        return Prediction(triples, frames)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        for doc, (triples, frames) in zip(docs, predictions, strict=True):
            write_statements(doc, TRIPLES_KEY, triples)
            write_statements(doc, FRAMES_KEY, frames)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        if self._fault:
            raise self._fault
        return srsly.json_dumps({"version": _VERSION, "templates": self._templates}).encode()

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> "TriplesComponent":
        state: Any = srsly.json_loads(bytes_data)
        if state["version"] > _VERSION:
            raise BayescorefError("this pipeline is from a later release; upgrade spacy-bayescoref")
        self._set_templates(state["templates"], "the saved templates")
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        with replacing(Path(path) / _FILE) as scratch:
            scratch.write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "TriplesComponent":
        return self.from_bytes((Path(path) / _FILE).read_bytes())

    def __reduce__(self) -> tuple:
        return type(self), (self.vocab, self.name, self.date, self.scorer), self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)
