"""The `bayescoref` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..annotations import register_extensions
from ..annotations.groups import given_spans
from ..annotations.storage import write_chains
from ..batching import batches
from ..corpus.cast import Cast
from ..errors import BayescorefError
from ..knowledge.gazetteer import Gazetteer
from ..knowledge.settling import constrained, locate, named_mentions, paired_spans
from ..lang import language_pack, require_parse
from ..model.archive import Archive
from ..model.families import MODEL_FILE, ModelNotFoundError, load_model, restore
from ..model.families.encoder_ranker import EncoderRanker
from ..model.families.ranker import Ranker, frequent_keys
from ..model.inference import Clustering, Samples
from ..model.network import Widths
from ..model.resolver import Resolver
from ..model.table import MentionTable
from .supervision import all_mentions, link_targets
from .training import Lesson, doc_words, new_ranker, parsed_docs, teach

SCHEMES = ("ontonotes", "ace")
MOST_SWEEPS = 100_000
_BATCH_TOKENS = 2000  # an encoder is faster on several short texts at once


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
        self._resolver = resolver
        # Kept for as long as the corpus keeps its Docs: every epoch asks again.
        self._lessons: WeakKeyDictionary[Doc, Lesson] = WeakKeyDictionary()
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
        table = self._known_table(doc, self._given(doc))
        self._encode([doc], [table])
        return table

    def _given(self, doc: Doc) -> list[Span] | None:
        key = self.settings.mentions_key
        return None if key is None else given_spans(doc, key, self.name)

    def _known_table(self, doc: Doc, given: list[Span] | None) -> MentionTable:
        """The table, with all that the user, the model and the whole text know of its mentions."""
        names = list(self.gazetteer.find(doc))
        table = self._plain_table(doc, given, paired_spans(doc) + [name.span for name in names])
        cast = Cast(doc, table)
        table = self.resolver.prepare(cast.informed())
        if named := named_mentions(table, names):
            table = self.gazetteer.informed(table, named)
        return constrained(doc, table, named, cast, join_partners=self.settings.scheme == "ace")

    def _plain_table(self, doc: Doc, given: list[Span] | None, wanted: list[Span]) -> MentionTable:
        require_parse(doc)
        relatives = self.settings.scheme == "ace"
        table = self.pack.mention_table(doc, given, relatives=relatives)
        table.are_given = given is not None
        # What the user has named is a mention, even where the parse does not show one.
        missing = [span for span, m in zip(wanted, locate(table, wanted), strict=True) if m is None]
        if missing and given is None:
            self._encode([doc], [table])
            found = [doc[start:end] for start, end in self.resolver.bounds(table).tolist()]
            table = self.pack.mention_table(doc, found + missing, relatives=relatives)
        return table

    def _encode(self, docs: list[Doc], tables: list[MentionTable]) -> None:
        ranker, source = self.resolver, self.settings.encoder
        if isinstance(ranker, EncoderRanker) and not all(table.encoded for table in tables):
            passages = (ranker.passage(doc_words(doc), source) for doc in docs)
            ranker.read([(p, [table]) for p, table in zip(passages, tables, strict=True)], source)

    def sample(self, doc: Doc, table: MentionTable) -> Samples:
        self._encode([doc], [table])
        return self.resolver.sample(table, sweeps=self.settings.sweeps, seed=self.settings.seed)

    def predict(self, docs: Iterable[Doc]) -> list[Clustering]:
        clusterings = []
        for batch in batches(docs, len, _BATCH_TOKENS):
            tables = [self._known_table(doc, self._given(doc)) for doc in batch]
            self._encode(batch, tables)
            for doc, table in zip(batch, tables, strict=True):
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
        tables = (self._plain_table(doc, self._given(doc), []) for doc in docs)
        keys, vector_width = frequent_keys(tables, min(least_documents, 1 + len(docs) // 10))
        if from_scratch:
            widths = Widths(vector_width, embedding_width, hidden_width)
            self.resolver = new_ranker(self.lang, keys, widths, encoder)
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
        for example in examples:
            if example.reference not in self._lessons:
                self._lessons[example.reference] = self._lesson(example)
        lessons = [self._lessons[example.reference] for example in examples]
        losses[self.name] += teach(ranker, lessons, drop, self.settings.encoder)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def _lesson(self, example: Example) -> Lesson:
        doc, ranker, prefix = example.predicted, self._ranker, self.settings.spans_prefix
        tables = [self._known_table(doc, self._given(doc))]
        if self.settings.mentions_key is None and (marked := all_mentions(example, prefix)):
            tables.append(self._known_table(doc, marked))
        targets = [link_targets(table, example, prefix) for table in tables]
        if isinstance(ranker, EncoderRanker):
            return Lesson(tables, targets, ranker.passage(doc_words(doc), self.settings.encoder))
        return Lesson(tables, targets)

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


def last_coref(nlp: Language) -> CorefComponent | None:
    """The one whose chains a `Doc` ends up with."""
    pipes = (pipe for _, pipe in reversed(nlp.pipeline))
    return next((pipe for pipe in pipes if isinstance(pipe, CorefComponent)), None)
