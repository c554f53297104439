"""Fit a model to raw text: documents → statistics → EM → a model's folder."""

import random
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from .errors import BayescorefError
from .files import require_writable
from .formats import Document
from .lang import language_pack, require_parse
from .model import families
from .model.archive import Archive
from .model.em import Report
from .model.learner import Learner
from .parsing import parse
from .pipeline.coref import last_coref

# About four million words. The tables have long stopped changing by then, and memory stays bounded.
MOST_MENTIONS = 1_200_000
_LEARNING_FAMILY = {"ranker": "adapted"}


class Summary(NamedTuple):
    """What fitting keeps of one document."""

    mentions: int
    statistics: Any


class FitResult(NamedTuple):
    path: Path  # give this as `model=`
    documents: int  # that had a mention
    mentions: int
    used_mentions: int  # fewer than `mentions` only past MOST_MENTIONS
    log_likelihoods: list[float]  # after each iteration, up to a constant


def fit(
    texts: Iterable[str | Doc],
    nlp: Language,
    output: str | Path,
    *,
    model: str | Path | None = None,
    report: Report | None = None,
) -> FitResult:
    """Fit `model` to the texts, or adapt it if it was trained on labels, and save it in `output`.

    `nlp` parses the strings, and any `Doc` that has no parse. `model` is by default the one in
    `nlp`, or else "default". `report` is called with each iteration's number and log-likelihood.
    """
    if isinstance(texts, (str, bytes, Doc, Path)):
        raise BayescorefError("fit takes many texts. Pass a list of strings or Docs, as in [text].")
    folder, learner = model_folder(output), learner_for(starting_model(nlp, model))
    summaries = (summarise(learner, doc) for doc in _parsed(texts, nlp))
    return fit_summaries(summaries, learner, folder, report)


def _parsed(texts: Iterable[str | Doc], nlp: Language) -> Iterator[Doc]:
    for is_parsed, run in groupby(texts, lambda t: isinstance(t, Doc) and t.has_annotation("DEP")):
        for doc in run if is_parsed else (doc for _, doc in parse(nlp, map(_document, run))):
            assert isinstance(doc, Doc)
            if doc.lang_ != nlp.lang:
                raise BayescorefError(
                    f"A Doc is in the language {doc.lang_!r}, and the pipeline in {nlp.lang!r}. "
                    "Make or load the Docs with the pipeline's vocab."
                )
            yield doc


def _document(text: object) -> Document:
    if not isinstance(text, (str, Doc)):
        raise BayescorefError(f"fit takes strings or Docs, and was given a {type(text).__name__}.")
    return Document("a text", str(text))


def model_folder(output: str | Path) -> Path:
    """Check the folder before the work, so that a bad path fails at once."""
    folder = Path(output).expanduser()
    if not str(output).strip("-") or folder.exists() and not folder.is_dir():
        raise BayescorefError(f"The output {str(output)!r} is not a folder. Name a folder.")
    if (folder / "config.cfg").exists():
        raise BayescorefError(
            f"{folder} holds a spaCy pipeline. Give the model a folder of its own."
        )
    require_writable(folder)
    return folder


def starting_model(nlp: Language, model: str | Path | None) -> Archive:
    language_pack(nlp.lang or "")
    if model is None and (component := last_coref(nlp)):
        return component.resolver.to_archive()
    return families.load_model(str(model or "default"), nlp.lang or "").to_archive()


def learner_for(start: Archive) -> Learner:
    family = start.header["family"]
    module = import_module(f"{families.__name__}.{_LEARNING_FAMILY.get(family, family)}")
    if not hasattr(module, "learner"):
        raise BayescorefError(
            "This model cannot learn from raw text: 'rules' has no weights, and a model with an "
            "encoder, such as 'accurate', learns only from labels. Fit 'default' instead."
        )
    return module.learner(start)


def summarise(learner: Learner, doc: Doc) -> Summary:
    """The map step. It depends on no other document, so any process may run it."""
    require_parse(doc)
    table = language_pack(doc.lang_).mention_table(doc)
    return Summary(len(table), learner.statistics(table) if len(table) else None)


def fit_summaries(
    summaries: Iterable[Summary], learner: Learner, folder: Path, report: Report | None = None
) -> FitResult:
    """Nothing is written until the fit is done, and then the model's one file is replaced whole."""
    kept, documents, mentions = _even_sample(summary for summary in summaries if summary.mentions)
    if not mentions:
        raise BayescorefError(
            "The texts have no mentions, so nothing was written. Check that they are prose in the "
            "pipeline's language."
        )
    if mentions < learner.least_mentions:
        raise BayescorefError(
            f"Too little text: {mentions:,} mentions, and this model needs "
            f"{learner.least_mentions:,} (about {4 * learner.least_mentions:,} words). Nothing was "
            "written. Give more text, or use a shipped model as it is."
        )
    log_likelihoods = []

    def record(iteration: int, log_likelihood: float) -> None:
        log_likelihoods.append(log_likelihood)
        if report is not None:
            report(iteration, log_likelihood)

    learner.fit([summary.statistics for summary in kept], record).write(
        folder / families.MODEL_FILE
    )
    used = sum(summary.mentions for summary in kept)
    return FitResult(folder, documents, mentions, used, log_likelihoods)


def _even_sample(summaries: Iterable[Summary]) -> tuple[list[Summary], int, int]:
    """All the summaries or, past MOST_MENTIONS, a random share of them; and the two totals."""
    kept: list[tuple[float, Summary]] = []
    lots, share = random.Random(0), 1.0
    documents = mentions = held = 0
    for summary in summaries:
        documents, mentions = documents + 1, mentions + summary.mentions
        if (lot := lots.random()) <= share:
            kept.append((lot, summary))
            held += summary.mentions
        while held > MOST_MENTIONS and len(kept) > 1:
            share = sorted(lot for lot, _ in kept)[len(kept) * 9 // 10 - 1]
            kept = [entry for entry in kept if entry[0] <= share]
            held = sum(summary.mentions for _, summary in kept)
    return [summary for _, summary in kept], documents, mentions
