"""`resolve_corpus`: the corpus step, on Docs in memory."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import register_extensions
from ..annotations.corpus import write_entities
from ..errors import BayescorefError
from ..pipeline.coref import last_coref
from .entities import Appearance, CorpusEntity, appearances, entity_id, tally
from .feedback import revise
from .hdp import join_entities
from .reading import Reading


def resolve_corpus(docs: Iterable[Doc], nlp: Language) -> list[CorpusEntity]:
    """Join the entities of Docs that `nlp` has resolved, and annotate the Docs in place.

    Every mention gets a `span._.corpus_entity`. Returns every entity: the named ones first, and
    then by how often they are mentioned. An entity's `documents` are each Doc's
    `user_data["id"]`, or else its place in `docs`.
    """
    docs = _checked(docs, nlp)
    register_extensions()
    summaries = [Reading(doc).summary() for doc in docs]
    verdicts = join_entities({summary.id: summary for summary in summaries})
    found = defaultdict(list)
    done: dict[int, list[Appearance]] = {}  # a Doc that is given twice is revised once
    for place, (doc, summary) in enumerate(zip(docs, summaries, strict=True)):
        if id(doc) not in done:
            done[id(doc)] = apply_verdicts(doc, verdicts[summary.id][summary.unit_of], nlp)
        for appearance in done[id(doc)]:
            found[appearance.entity].append((doc.user_data.get("id", place), appearance))
    return sorted(map(tally, found.values()), key=lambda e: (not e.named, -e.count, e.id))


def apply_verdicts(doc: Doc, verdicts: np.ndarray, nlp: Language) -> list[Appearance]:
    """Annotate a Doc with the verdict on each of its mentions."""
    reading = Reading(doc)
    entities = revise(reading, verdicts, last_coref(nlp))
    ids = map(entity_id, entities.tolist())
    write_entities(doc, ((m.start, m.end, e) for m, e in zip(reading.mentions, ids, strict=True)))
    return appearances(reading, entities)


def _checked(docs: Iterable[Doc], nlp: Language) -> list[Doc]:
    if not isinstance(nlp, Language) or isinstance(docs, Doc | str):
        raise BayescorefError(
            "Call resolve_corpus(docs, nlp), with a list of Docs and their pipeline."
        )
    docs = list(docs)
    for doc in docs:
        if not isinstance(doc, Doc):
            raise BayescorefError(
                f"resolve_corpus takes Docs, and was given a {type(doc).__name__}. "
                "Pass list(nlp.pipe(texts))."
            )
        if doc.lang_ != nlp.lang:
            raise BayescorefError(
                f"A Doc is in the language {doc.lang_!r}, and the pipeline in {nlp.lang!r}. "
                "Make or load the Docs with the pipeline's vocab."
            )
    return docs
