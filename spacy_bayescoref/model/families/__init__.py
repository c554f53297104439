"""The kinds of model. A module here has `load(archive) -> Resolver`, and an archive names it."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from ...errors import BayescorefError
from ..archive import SHIPPED, Archive, damaged
from ..resolver import Resolver

MODEL_FILE = "model.npz"


class ModelNotFoundError(BayescorefError):
    pass


def shipped_models(lang: str) -> list[str]:
    return sorted({path.stem for path in (SHIPPED / lang).glob("*.npz")} - {"lexicon"} | {"rules"})


def load_model(name: str, lang: str) -> Resolver:
    """A shipped model, a fitted model's folder, or the one model in a saved pipeline."""
    if name == "rules":
        return restore(Archive({"family": "rules", "lang": lang}), lang, name)
    path = (
        SHIPPED / lang / f"{name}.npz" if name in shipped_models(lang) else _find_file(name, lang)
    )
    archive = Archive.read(path)
    archive.header.pop("names", None)  # a saved pipeline's gazetteer is no part of its model
    return restore(archive, lang, path)


def restore(archive: Archive, lang: str, source: object) -> Resolver:
    family, own_lang = archive.header.get("family"), archive.header.get("lang")
    if family not in {module.name for module in iter_modules(__path__)}:
        raise BayescorefError(
            f"{source} holds no coreference model that this release knows. "
            "Check the path, or upgrade spacy-bayescoref."
        )
    if own_lang != lang:
        raise BayescorefError(
            f"The model in {source} is for the language {own_lang!r}, but the pipeline is for "
            f"{lang!r}. Load a pipeline of the model's language."
        )
    try:
        return import_module(f"{__name__}.{family}").load(archive)
    except BayescorefError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(source) from error


def _find_file(name: str, lang: str) -> Path:
    path = Path(name).expanduser()
    for file in (path, path / MODEL_FILE):
        if file.is_file():
            return file
    inside = sorted(path.glob(f"*/{MODEL_FILE}")) if name else []
    if len(inside) == 1:
        return inside[0]
    if inside:
        raise BayescorefError(f"{path} holds several models. Name one, such as {inside[0].parent}.")
    raise ModelNotFoundError(
        f"There is no model {name!r} for the language {lang!r}. Use one of "
        f"{', '.join(shipped_models(lang))}, or the folder of a trained or fitted model."
    )
