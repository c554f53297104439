"""The entry points. spaCy imports this file for every pipeline, so the real imports wait."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "bayescoref",
    default_config={
        "model": "default",
        "mentions_key": None,
        "spans_prefix": "coref_clusters",
        "scheme": "ontonotes",
        "sweeps": 24,
        "seed": 0,
        "encoder": None,
        "scorer": {"@scorers": "bayescoref.coref_scorer.v1"},
    },
    requires=["token.tag", "token.dep", "token.head"],
    assigns=[
        "doc.spans",
        "doc._.coref_chains",
        "doc._.coref_resolved",
        "span._.coref_chain",
        "span._.coref_prob",
        "token._.coref_chain",
    ],
    default_score_weights={
        "coref_conll_f": 1.0,
        "coref_muc_f": 0.0,
        "coref_b3_f": 0.0,
        "coref_ceafe_f": 0.0,
    },
)
def make_coref(
    nlp: Language,
    name: str,
    model: str,
    mentions_key: str | None,
    spans_prefix: str,
    scheme: str,
    sweeps: int,
    seed: int,
    encoder: str | None,
    scorer: Callable | None,
) -> Any:
    from .pipeline.coref import CorefComponent, Settings

    settings = Settings(mentions_key, spans_prefix, scheme, sweeps, seed, encoder)
    component = CorefComponent(nlp.vocab, name, nlp.lang or "", settings, scorer)
    component.load(model, may_be_restored=_is_from_config(nlp))
    return component


@Language.factory(
    "bayescoref_zh_nominal",
    default_config={
        "model": "default",
        "mentions_key": None,
        "spans_prefix": "coref_clusters",
        "scorer": {"@scorers": "bayescoref.coref_scorer.v1"},
    },
    requires=["token.tag", "token.dep", "token.head"],
    assigns=["doc.spans", "doc._.coref_chains", "span._.coref_chain", "span._.coref_prob"],
    default_score_weights={"coref_conll_f": 1.0},
)
def make_zh_nominal(
    nlp: Language,
    name: str,
    model: str,
    mentions_key: str | None,
    spans_prefix: str,
    scorer: Callable | None,
) -> Any:
    from .pipeline.coref import Settings
    from .pipeline.zh_nominal import NominalComponent

    settings = Settings(mentions_key, spans_prefix, "ontonotes", sweeps=24, seed=0)
    component = NominalComponent(nlp.vocab, name, nlp.lang or "", settings, scorer)
    component.load(model, may_be_restored=_is_from_config(nlp))
    return component


def _is_from_config(nlp: Language) -> bool:
    """True under `spacy.load`, false under `add_pipe`. spaCy tells a factory neither, and sets
    `nlp.config` only after the components are built, so only the call stack can."""
    frames = (frame for frame, _ in traceback.walk_stack(None))
    return any(f.f_code.co_name == "from_config" and f.f_locals.get("nlp") is nlp for f in frames)


@registry.scorers("bayescoref.coref_scorer.v1")
def make_coref_scorer() -> Callable:
    from .scoring import score_coref

    return score_coref


@registry.readers("bayescoref.ParsedCorpus.v1")
def make_corpus(
    path: Path | None,
    soft: Path | None = None,
    repeats: dict[str, int] | None = None,
    kept_spans: list[str] | None = None,
) -> Callable:
    from .pipeline.corpus import ParsedCorpus

    return ParsedCorpus([Path(p) for p in (path, soft) if p], repeats or {}, kept_spans or [])


@Language.factory(
    "bayescoref_linker",
    default_config={
        "kb": None,
        "mentions_key": None,
        "seed": 0,
        "scorer": {"@scorers": "bayescoref.link_scorer.v1"},
    },
    requires=["token.pos", "doc.ents"],
    assigns=["doc.spans", "token.ent_kb_id", "span._.link_prob", "span._.link_candidates"],
    default_score_weights={"link_f": 1.0, "link_p": 0.0, "link_r": 0.0},
)
def make_linker(
    nlp: Language,
    name: str,
    kb: str | Path | None,
    mentions_key: str | None,
    seed: int,
    scorer: Callable | None,
) -> Any:
    from .pipeline.linker import Linker

    return Linker(
        nlp,
        name,
        kb=kb,
        mentions_key=mentions_key,
        seed=seed,
        scorer=scorer,
        may_be_restored=kb is None or _is_from_config(nlp),
    )


@registry.scorers("bayescoref.link_scorer.v1")
def make_link_scorer() -> Callable:
    from .linking.scorer import score_links

    return score_links


@registry.misc("bayescoref.KBFromFile.v1")
def make_kb_loader(path: str | Path) -> Callable:
    from .linking.spacy_kb import kb_loader

    return kb_loader(path)


@registry.misc("bayescoref.EmptyKB.v1")
def make_empty_kb() -> Callable:
    from .linking.spacy_kb import empty_kb

    return empty_kb


@Language.factory(
    "bayescoref_triples",
    default_config={
        "templates": None,
        "date": None,
        "scorer": {"@scorers": "bayescoref.triples_scorer.v1"},
    },
    requires=["token.tag", "token.dep", "token.head", "token.lemma", "doc.ents"],
    assigns=["doc.spans", "doc._.triples", "doc._.frames"],
    default_score_weights={"triples_f": 1.0, "triples_p": 0.0, "triples_r": 0.0},
)
def make_triples(
    nlp: Language,
    name: str,
    templates: str | Path | None,
    date: str | None,
    scorer: Callable | None,
) -> Any:
    from .pipeline.triples import TriplesComponent

    component = TriplesComponent(nlp.vocab, name, date, scorer)
    if templates is not None:
        component.load(templates, may_be_restored=_is_from_config(nlp))
    return component


@registry.scorers("bayescoref.triples_scorer.v1")
def make_triples_scorer() -> Callable:
    from .extraction.scoring import score_triples

    return score_triples
