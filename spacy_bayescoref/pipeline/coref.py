"""The `bayescoref` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..annotations import register_extensions
from ..annotations.groups import given_spans
from ..annotations.storage import write_chains
from ..corpus.cast import Cast
from ..errors import BayescorefError
from ..knowledge.gazetteer import Gazetteer
from ..knowledge.settling import locate, named_mentions, paired_spans, settle
from ..lang import language_pack, require_parse
from ..model.archive import Archive
from ..model.families import MODEL_FILE, ModelNotFoundError, load_model, restore
from ..model.families.encoder_ranker import EncoderRanker
from ..model.families.ranker import Ranker
from ..model.inference import Clustering, Samples
from ..model.resolver import Constraints, Resolver
from ..model.table import MentionTable
from .training import Lessons, doc_words, feature_keys, new_ranker, parsed_docs

SCHEMES = ("ontonotes", "ace")
MOST_SWEEPS = 100_000


@dataclass(frozen=True)
class Settings:
    mentions_key: str | None
    spans_prefix: str
    scheme: str
    sweeps: int
    seed: int
    encoder: str | None = None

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
        self.gazetteer = Gazetteer()
        # Set by a linker, which takes each Doc's entry out again rather than compute it twice.
        self.handed_on: WeakKeyDictionary[Doc, tuple[MentionTable, Samples]] | None = None
        register_extensions()

    @property
    def resolver(self) -> Resolver:
        if isinstance(self._resolver, Exception):
            raise self._resolver
        return self._resolver

    @resolver.setter
    def resolver(self, resolver: Resolver) -> None:
        self._resolver, self._lessons = resolver, Lessons()
        self.model = resolver.network if isinstance(resolver, Ranker) else None

    def load(self, model: str, *, may_be_restored: bool) -> None:
        try:
            self.resolver = load_model(model, self.lang)
        except ModelNotFoundError as error:
            if not may_be_restored:
                raise
            self._resolver = error  # a saved pipeline is about to bring its own weights

    def add_names(self, entries: Iterable[Mapping[str, Any]]) -> None:
        """Add dicts with a `name` and, if known, `gender`, `type` and `aliases`."""
        self.gazetteer.add(entries)

    def mention_table(self, doc: Doc) -> MentionTable:
        table = self.resolver.prepare(Cast(doc, self._plain_table(doc)).informed())
        if names := list(self.gazetteer.find(doc)):
            table = self.gazetteer.informed(table, named_mentions(table, names))
        if isinstance(self.resolver, EncoderRanker):
            table = self.resolver.read(table, doc_words(doc), self.settings.encoder)
        return table

    def _plain_table(self, doc: Doc) -> MentionTable:
        require_parse(doc)
        key, relatives = self.settings.mentions_key, self.settings.scheme == "ace"
        if key is not None:
            given = given_spans(doc, key, self.name)
            return self.pack.mention_table(doc, given, relatives=relatives)
        table = self.pack.mention_table(doc, relatives=relatives)
        # What the user has named is a mention, even where the parse does not show one.
        wanted = paired_spans(doc) + [found.span for found in self.gazetteer.find(doc)]
        located = locate(table, wanted) if wanted else []
        if missing := [span for span, m in zip(wanted, located, strict=True) if m is None]:
            found = [doc[start:end] for start, end in self.resolver.bounds(table).tolist()]
            table = self.pack.mention_table(doc, found + missing, relatives=relatives)
        return table

    def constraints(self, doc: Doc, table: MentionTable) -> Constraints:
        names = list(self.gazetteer.find(doc))
        return settle(doc, table, names, join_partners=self.settings.scheme == "ace")

    def sample(self, doc: Doc, table: MentionTable, seed: int | None = None) -> Samples:
        seed = self.settings.seed if seed is None else seed
        constraints = self.constraints(doc, table)
        return self.resolver.sample(table, constraints, sweeps=self.settings.sweeps, seed=seed)

    def predict(self, docs: Iterable[Doc]) -> list[Clustering]:
        clusterings = []
        for doc in docs:
            table = self.mention_table(doc)
            samples = self.sample(doc, table)
            if self.handed_on is not None:
                self.handed_on[doc] = table, samples
            clusterings.append(self.resolver.decode(table, samples))
        return clusterings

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
        encoder: str | None = None,
    ) -> None:
        """Get ready to train: add the examples' features to the ranker, or start a new one."""
        validate_get_examples(get_examples, "CorefComponent.initialize")
        if not from_scratch and self.model is None:
            return
        docs = parsed_docs(get_examples())
        keys = feature_keys(docs, self._plain_table, least_documents)
        if from_scratch:
            widths = {"embedding_width": embedding_width, "hidden_width": hidden_width}
            self.resolver = new_ranker(docs, self._plain_table, keys, encoder, **widths)
        else:
            self.resolver = self._ranker.extended(keys)

    @property
    def _ranker(self) -> Ranker:
        if not isinstance(self.resolver, Ranker):
            raise BayescorefError(
                "This model does not learn from labels. Train model='default', or set "
                "from_scratch = true under [initialize.components.bayescoref]."
            )
        return self.resolver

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
        ranker, examples = self._ranker, list(examples)
        validate_examples(examples, "CorefComponent.update")
        ranker.network.attrs["dropout_rate"] = drop
        prefix = self.settings.spans_prefix
        for example in examples:
            losses[self.name] += self._lessons.teach(ranker, example, self.mention_table, prefix)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def use_params(self, params: dict) -> Any:
        yield from super().use_params(params) if self.model is not None else [None]

    def _archive(self) -> Archive:
        archive = self.resolver.to_archive()
        return Archive(archive.header | {"names": self.gazetteer.entries}, archive.arrays)

    def _restore(self, archive: Archive, source: object) -> "CorefComponent":
        names = archive.header.pop("names", [])
        self.resolver = restore(archive, self.lang, source)
        self.gazetteer = Gazetteer()
        self.gazetteer.add(names)
        return self

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return self._archive().to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> "CorefComponent":
        return self._restore(Archive.from_bytes(bytes_data), "the given bytes")

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        self._archive().write(Path(path) / MODEL_FILE)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "CorefComponent":
        file = Path(path) / MODEL_FILE
        return self._restore(Archive.read(file), file)

    def __reduce__(self) -> tuple:
        arguments = self.vocab, self.name, self.lang, self.settings, self.scorer
        return type(self), arguments, self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)
