"""The `bayescoref_linker` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations import register_extensions
from ..annotations.groups import given_spans
from ..annotations.links import Judgement, write_links
from ..annotations.storage import MENTIONS_KEY, has_fresh_groups, write_chains
from ..errors import BayescorefError
from ..lang import given_bounds
from ..linking.joint import Joint
from ..linking.judging import judge_alone, judge_chains
from ..linking.location import find_store, save_location
from ..linking.model import LinkModel, default_weights
from ..linking.spacy_kb import StoredKnowledgeBase
from ..linking.store import Store
from ..linking.tokens import Tokens
from ..model.archive import Archive
from ..model.inference import Clustering, Samples, link_samples
from ..model.table import MentionTable
from .coref import CorefComponent

_FILE = "linker.npz"


class NewChains(NamedTuple):
    clustering: Clustering
    spans_prefix: str
    kb_ids: list[str]


class Prediction(NamedTuple):
    judgement: Judgement
    chains: NewChains | None = None


def _sampled(coref: CorefComponent, doc: Doc) -> tuple[MentionTable, Samples]:
    table = coref.mention_table(doc)
    return table, coref.sample(doc, table)


class Linker(Pipe):
    """Doc → names → candidates → links; after `bayescoref`, also chains that know the links."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        kb: str | Path | None,
        mentions_key: str | None = None,
        seed: int = 0,
        scorer: Callable | None = None,
        may_be_restored: bool = False,
    ) -> None:
        self.nlp, self.vocab, self.name = nlp, nlp.vocab, name
        self.mentions_key, self.seed, self.scorer = mentions_key, seed, scorer
        self.configured_kb = None if kb is None else str(kb)
        self.weights = default_weights()
        self._model: LinkModel | None = None
        # A saved pipeline is about to say where its store is now.
        if not may_be_restored:
            self._model = self._configured_model()
        self._attach_to_coref()
        register_extensions()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        register_extensions()

    def __reduce__(self) -> tuple:
        return Linker.__new__, (type(self),), self.__dict__

    @property
    def link_model(self) -> LinkModel:
        # Not `model`: spaCy reads that of every component, before a saved one is restored.
        if self._model is None:
            self._model = self._configured_model()
        return self._model

    @link_model.setter
    def link_model(self, model: LinkModel) -> None:
        self._model = model

    def _configured_model(self) -> LinkModel:
        if self.configured_kb is None:
            raise BayescorefError(
                "bayescoref_linker needs a knowledge base: make one with 'bayescoref kb "
                "build', and add the component with config={'kb': PATH}"
            )
        return LinkModel(Store(self.configured_kb), self.weights)

    @property
    def store(self) -> Store:
        return self.link_model.store

    @property
    def kb(self) -> StoredKnowledgeBase:
        return StoredKnowledgeBase(self.vocab, self.store)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        coref = self._attach_to_coref()
        return [self._predict(doc, coref if MENTIONS_KEY in doc.spans else None) for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        for doc, (judgement, chains) in zip(docs, predictions, strict=True):
            if chains:
                write_chains(doc, *chains)
            write_links(doc, judgement)

    def _attach_to_coref(self) -> CorefComponent | None:
        """The last coreference component, told to keep its samples for this one."""
        found, is_passed = None, False
        for name, component in self.nlp.pipeline:
            is_passed |= component is self
            if isinstance(component, CorefComponent):
                if is_passed:
                    raise BayescorefError(
                        f"{self.name} comes before {name}, whose chains would get no links; "
                        f"add {name} first"
                    )
                found = component
        if found and found.handed_on is None:
            found.handed_on = WeakKeyDictionary()
        return found

    def _given(self, doc: Doc) -> list[tuple[int, int]] | None:
        key = self.mentions_key
        return None if key is None else given_bounds(given_spans(doc, key, self.name))

    def _predict(self, doc: Doc, coref: CorefComponent | None) -> Prediction:
        given = self._given(doc)
        handed_on = coref.handed_on.pop(doc, None) if coref and coref.handed_on else None
        if not len(doc):
            return Prediction(Judgement([], [], []))
        tokens = Tokens(doc)
        linked = self.link_model.link(tokens, given)
        if coref is None or not linked.facts:
            return Prediction(judge_alone(tokens, linked))
        table, samples = handed_on if handed_on and has_fresh_groups(doc) else _sampled(coref, doc)
        joint = Joint(tokens, linked, table)
        # The mixture models have no link prior, so their chains stay as they are.
        if samples.prior is not None:
            factors = joint.informed_factors(samples.factors)
            prior = joint.informed_prior(samples.prior)
            settings = coref.settings
            samples = link_samples(
                prior, factors, sweeps=settings.sweeps, seed=settings.seed + self.seed
            )
        clustering = coref.resolver.decode(table, samples)
        judgement, kb_ids = judge_chains(joint, clustering, add_chained=given is None)
        return Prediction(judgement, NewChains(clustering, coref.settings.spans_prefix, kb_ids))

    def _archive(self, folder: Path | None) -> Archive:
        places = save_location(self.store, folder)
        return Archive({"weights": self.weights, "kb": places, "configured_kb": self.configured_kb})

    def _restore(self, archive: Archive, folder: Path | None) -> "Linker":
        self.weights = archive.header["weights"]
        # A `kb` other than the saved one is the user's choice, made at loading.
        is_chosen = self.configured_kb not in (None, archive.header["configured_kb"])
        places = [str(self.configured_kb)] if is_chosen else archive.header["kb"]
        self._model = LinkModel(find_store(places, None if is_chosen else folder), self.weights)
        return self

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return self._archive(None).to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> "Linker":
        return self._restore(Archive.from_bytes(bytes_data), None)

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        self._archive(Path(path)).write(Path(path) / _FILE)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "Linker":
        return self._restore(Archive.read(Path(path) / _FILE), Path(path))
