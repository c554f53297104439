"""Training the component's ranker on annotated examples."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example

from ..errors import BayescorefError
from ..model.families.encoder_ranker import EncoderRanker, with_encoder
from ..model.families.ranker import Ranker, frequent_keys, untrained
from ..model.loss import Targets, ranker_loss
from ..model.table import MentionTable
from .supervision import link_targets

TableOf = Callable[[Doc], MentionTable]
_ENCODER_LAYERS = 9


def parsed_docs(examples: Iterable[Example]) -> list[Doc]:
    """Before the first epoch, a pipeline's own parser has not yet run on `predicted`."""
    pairs = ((example.predicted, example.reference) for example in examples)
    docs = (next((doc for doc in pair if doc.has_annotation("DEP")), None) for pair in pairs)
    return list({id(doc): doc for doc in docs if doc is not None}.values())


def feature_keys(docs: list[Doc], table_of: TableOf, least_documents: int) -> dict:
    return frequent_keys(map(table_of, docs), min(least_documents, 1 + len(docs) // 10))


def new_ranker(
    docs: list[Doc], table_of: TableOf, keys: dict, encoder: str | None, **widths: int
) -> Ranker:
    if not len(keys["keys"]):
        raise BayescorefError(
            "The training data has no parsed mentions for the ranker, which is for English. "
            "Make it with `bayescoref convert`."
        )
    doc = next(doc for doc in docs if len(table_of(doc)))
    table = table_of(doc)
    header: dict = {"family": "ranker", "lang": doc.lang_}
    if encoder is not None:
        table = with_encoder(table, doc_words(doc), encoder, _ENCODER_LAYERS)
        header |= {"family": "encoder_ranker"}
        header |= {"encoder": {"name": encoder, "layers": _ENCODER_LAYERS}}
    widths |= {"vector_width": table.vectors.shape[1]}
    archive = untrained(header, keys, pair_vector_width=table.pair_vectors.shape[1], **widths)
    return Ranker(archive) if encoder is None else EncoderRanker(archive)


def doc_words(doc: Doc) -> list[str]:
    return [token.text_with_ws for token in doc]


class Lessons:
    """Tables and targets, kept for as long as the corpus keeps its Docs: every epoch asks again."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Doc, tuple[MentionTable, Targets]] = WeakKeyDictionary()

    def teach(self, ranker: Ranker, example: Example, table_of: TableOf, prefix: str) -> float:
        """Add the example's gradient to the network, and return its loss."""
        if example.reference not in self._known:
            table = table_of(example.predicted)
            self._known[example.reference] = table, link_targets(table, example, prefix)
        table, targets = self._known[example.reference]
        if not len(table):
            return 0.0
        scores, backprop = ranker.network.begin_update(table)
        loss, gradient = ranker_loss(table, scores, targets)
        backprop(gradient)
        return loss
