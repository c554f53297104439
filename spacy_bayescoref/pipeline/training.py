"""Training the component's ranker on annotated examples."""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ..errors import BayescorefError
from ..model.encoder.windows import Passage
from ..model.families.encoder_ranker import EncoderRanker, with_encoder
from ..model.families.ranker import Ranker, untrained
from ..model.loss import Targets, ranker_loss
from ..model.network import Widths
from ..model.table import MentionTable


class Lesson(NamedTuple):
    """One text: a table of the mentions found and, perhaps, one of those that the corpus gives."""

    tables: list[MentionTable]
    targets: list[Targets]
    passage: Passage | None = None


def parsed_docs(examples: Iterable[Example]) -> list[Doc]:
    """Before the first epoch, a pipeline's own parser has not yet run on `predicted`."""
    pairs = ((example.predicted, example.reference) for example in examples)
    docs = (next((doc for doc in pair if doc.has_annotation("DEP")), None) for pair in pairs)
    return list({id(doc): doc for doc in docs if doc is not None}.values())


def new_ranker(lang: str, keys: dict, widths: Widths, encoder: str | None) -> Ranker:
    if not len(keys["keys"]):
        raise BayescorefError(
            "The training data has no parsed mentions for the ranker, which is for English. "
            "Make it with `bayescoref convert`."
        )
    archive = untrained(lang, keys, widths)
    return Ranker(archive) if encoder is None else EncoderRanker(with_encoder(archive, encoder))


def doc_words(doc: Doc) -> list[str]:
    return [token.text_with_ws for token in doc]


def teach(ranker: Ranker, lessons: list[Lesson], dropout: float, encoder: str | None) -> float:
    """Add the lessons' gradient to the ranker, and return their loss."""
    lessons = [lesson for lesson in lessons if all(map(len, lesson.tables))]
    ranker.network.attrs["dropout_rate"] = dropout
    # A lesson may stand twice in a batch, and each time has its own dropout.
    tables = [[copy(table) for table in lesson.tables] for lesson in lessons]
    texts = [(one.passage, own) for one, own in zip(lessons, tables, strict=True) if one.passage]
    backprop_encoder = None
    if isinstance(ranker, EncoderRanker) and texts:
        backprop_encoder = ranker.read(texts, encoder, dropout)
    total, d_encoded = 0.0, []
    for lesson, own in zip(lessons, tables, strict=True):
        for table, targets in zip(own, lesson.targets, strict=True):
            scores, backprop = ranker.network.begin_update(table)
            loss, gradient = ranker_loss(table, scores, targets)
            d_encoded.append(backprop(gradient))
            total += loss
    if backprop_encoder:
        backprop_encoder(d_encoded)
    return total
