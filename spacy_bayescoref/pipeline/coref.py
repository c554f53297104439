"""The `bayescoref` component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..annotations import register_extensions
from ..annotations.storage import write_chains
from ..errors import BayescorefError
from ..lang import language_pack, require_parse
from ..model.archive import Archive
from ..model.families import MODEL_FILE, ModelNotFoundError, load_model, restore
from ..model.families.ranker import Ranker, frequent_keys, untrained
from ..model.inference import Clustering, Samples
from ..model.loss import Targets, ranker_loss
from ..model.resolver import Constraints, Resolver
from ..model.table import MentionTable
from .supervision import link_targets

SCHEMES = ("ontonotes", "ace")
MOST_SWEEPS = 100_000


@dataclass(frozen=True)
class Settings:
    mentions_key: str | None
    spans_prefix: str
    scheme: str
    sweeps: int
    seed: int

    def __post_init__(self) -> None:
        if self.scheme not in SCHEMES:
            raise BayescorefError(f"There is no scheme {self.scheme!r}. Use one of {SCHEMES}.")
        if not 1 <= self.sweeps <= MOST_SWEEPS:
            raise BayescorefError(f"sweeps is {self.sweeps}. Set it between 1 and {MOST_SWEEPS}.")
        if not self.spans_prefix:
            raise BayescorefError("spans_prefix is empty. Give a name, such as 'coref_clusters'.")


class CorefComponent(TrainablePipe):
    """Doc → mention table → link prior and entity factors → samples → chains → Doc."""

    def __init__(
        self, vocab: Vocab, name: str, lang: str, settings: Settings, scorer: Callable | None
    ) -> None:
        super().__init__(vocab, None, name)
        self.lang, self.settings, self.scorer = lang, settings, scorer
        self.pack = language_pack(lang)
        self._resolver: Resolver | ModelNotFoundError = ModelNotFoundError("No model is loaded.")
        self._lessons: WeakKeyDictionary[Doc, tuple[MentionTable, Targets]] = WeakKeyDictionary()
        register_extensions()

    @property
    def resolver(self) -> Resolver:
        if isinstance(self._resolver, Exception):
            raise self._resolver
        return self._resolver

    @resolver.setter
    def resolver(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self.model = resolver.network if isinstance(resolver, Ranker) else None

    def load(self, model: str, *, may_be_restored: bool) -> None:
        try:
            self.resolver = load_model(model, self.lang)
        except ModelNotFoundError as error:
            if not may_be_restored:
                raise
            self._resolver = error  # a saved pipeline is about to bring its own weights

    def mention_table(self, doc: Doc) -> MentionTable:
        require_parse(doc)
        key = self.settings.mentions_key
        if key is not None and key not in doc.spans:
            raise BayescorefError(
                f"mentions_key is {key!r}, but the Doc has no doc.spans[{key!r}]. Set it before "
                "bayescoref runs (an empty list will do), or leave mentions_key out."
            )
        spans = None if key is None else doc.spans[key]
        table = self.pack.mention_table(doc, spans, relatives=self.settings.scheme == "ace")
        return self.resolver.prepare(table)

    def constraints(self, doc: Doc, table: MentionTable) -> Constraints:
        constraints = Constraints()
        if self.settings.scheme == "ace":
            partners = table.rows["partner"]
            described = np.flatnonzero(partners >= 0)
            constraints.links = np.column_stack([described, partners[described]])
        return constraints

    def sample(self, doc: Doc, table: MentionTable, seed: int | None = None) -> Samples:
        seed = self.settings.seed if seed is None else seed
        constraints = self.constraints(doc, table)
        return self.resolver.sample(table, constraints, sweeps=self.settings.sweeps, seed=seed)

    def predict(self, docs: Iterable[Doc]) -> list[Clustering]:
        tables = ((doc, self.mention_table(doc)) for doc in docs)
        return [self.resolver.decode(table, self.sample(doc, table)) for doc, table in tables]

    def set_annotations(self, docs: Iterable[Doc], scores: list[Clustering]) -> None:
        for doc, clustering in zip(docs, scores, strict=True):
            write_chains(doc, clustering, self.settings.spans_prefix)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, spans_prefix=self.settings.spans_prefix, **kwargs)

    @property
    def is_trainable(self) -> bool:
        return self.model is not None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        from_scratch: bool = False,
        least_documents: int = 3,
        embedding_width: int = 64,
        hidden_width: int = 128,
    ) -> None:
        """Get ready to train: add the examples' features to the ranker, or start a new one."""
        validate_get_examples(get_examples, "CorefComponent.initialize")
        docs = (
            eg.predicted if eg.predicted.has_annotation("DEP") else eg.reference
            for eg in get_examples()
        )
        tables = [self.mention_table(doc) for doc in docs if doc.has_annotation("DEP")]
        keys = frequent_keys(tables, min(least_documents, 1 + len(tables) // 10))
        if not from_scratch:
            if isinstance(self.resolver, Ranker):
                self.resolver = self.resolver.extended(keys)
        elif not len(keys["keys"]):
            raise BayescorefError(
                "The training data has no parsed mentions. Make it with `bayescoref convert`."
            )
        else:
            archive = untrained(
                {"family": "ranker", "lang": self.lang},
                keys,
                vector_width=tables[0].vectors.shape[1],
                pair_vector_width=tables[0].pair_vectors.shape[1],
                embedding_width=embedding_width,
                hidden_width=hidden_width,
            )
            self.resolver = Ranker(archive)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if self.model is None:
            raise BayescorefError(
                "This model does not learn from labels. Train model='default', or set "
                "from_scratch = true under [initialize.components.bayescoref]."
            )
        examples = list(examples)
        validate_examples(examples, "CorefComponent.update")
        self.model.attrs["dropout_rate"] = drop
        for example in examples:
            table, targets = self._lesson(example)
            if len(table):
                scores, backprop = self.model.begin_update(table)
                loss, gradient = ranker_loss(table, scores, targets)
                backprop(gradient)
                losses[self.name] += loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def _lesson(self, example: Example) -> tuple[MentionTable, Targets]:
        """Kept for as long as the corpus keeps its Docs, since every epoch asks again."""
        if example.reference not in self._lessons:
            table = self.mention_table(example.predicted)
            targets = link_targets(table, example, self.settings.spans_prefix)
            self._lessons[example.reference] = table, targets
        return self._lessons[example.reference]

    def use_params(self, params: dict) -> Any:
        yield from super().use_params(params) if self.model is not None else [None]

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return self.resolver.to_archive().to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> "CorefComponent":
        self.resolver = restore(Archive.from_bytes(bytes_data), self.lang, "the given bytes")
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        self.resolver.to_archive().write(Path(path) / MODEL_FILE)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "CorefComponent":
        file = Path(path) / MODEL_FILE
        self.resolver = restore(Archive.read(file), self.lang, file)
        return self

    def __reduce__(self) -> tuple:
        arguments = self.vocab, self.name, self.lang, self.settings, self.scorer
        return type(self), arguments, self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)
