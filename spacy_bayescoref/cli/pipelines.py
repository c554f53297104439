"""The options that choose a pipeline, and its loading."""

import argparse
from typing import TYPE_CHECKING, Any

from ..errors import BayescorefError
from ..lang import PIPELINES

if TYPE_CHECKING:
    from spacy.language import Language


def add_pipeline_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lang", choices=PIPELINES, help="the language (default: by the first text)"
    )
    parser.add_argument(
        "--pipeline",
        metavar="NAME",
        help="a spaCy pipeline's name or folder (default: en_core_web_sm or zh_core_web_sm)",
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME", help="a coreference model's name or folder")
    parser.add_argument(
        "--scheme",
        choices=["ontonotes", "ace"],
        help="ace also joins relative pronouns, appositions and predicates (default: ontonotes)",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the sampler's seed (default: 0)")
    parser.add_argument("--kb", metavar="PATH", help="link entities to this knowledge base")


def load_pipeline(args: argparse.Namespace) -> "Language":
    """The pipeline that `add_pipeline_options` describes, as it was saved."""
    import spacy

    name = args.pipeline or PIPELINES[args.lang or "en"]
    try:
        nlp = spacy.load(name)
    except OSError:
        raise BayescorefError(
            f"{name} is neither an installed spaCy pipeline nor a pipeline's folder; "
            f"check the name, or run 'python -m spacy download {name}'"
        ) from None
    except (ImportError, ValueError) as error:
        raise BayescorefError(f"the pipeline {name} does not load: {error}") from None
    if args.lang and nlp.lang != args.lang:
        raise BayescorefError(f"{name} is for {nlp.lang!r}, not {args.lang!r}; leave out --lang")
    return nlp


def coref_name(nlp: "Language") -> str | None:
    """The name that the `bayescoref` component has in this pipeline."""
    return next((n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory == "bayescoref"), None)


def load_resolver(args: argparse.Namespace, **config: Any) -> "Language":
    """The pipeline with `bayescoref`, set by `add_model_options` and `config`.

    A pipeline that has the component already, such as one from `spacy train`, keeps its weights
    and its names.
    """
    nlp = load_pipeline(args)
    chosen = {"model": args.model, "scheme": args.scheme, "seed": args.seed, **config}
    chosen = {key: value for key, value in chosen.items() if value is not None}
    name = coref_name(nlp)
    if name is None:
        nlp.add_pipe("bayescoref", config=chosen)
    elif chosen:
        saved: Any = nlp.get_pipe(name)
        settings = {k: v for k, v in nlp.get_pipe_config(name).items() if k != "factory"}
        settings["model"] = "rules"  # a stand-in: the folder that the weights came from may be gone
        component: Any = nlp.replace_pipe(name, "bayescoref", config=settings | chosen)
        if "model" not in chosen:
            component.resolver = saved.resolver
        component.add_names(saved.gazetteer.entries)
    if args.kb:
        if "bayescoref_linker" in nlp.pipe_names:
            nlp.remove_pipe("bayescoref_linker")
        nlp.add_pipe("bayescoref_linker", config={"kb": args.kb})
    return nlp
