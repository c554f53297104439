"""A command's pipeline, in a form that can be sent to workers."""

import argparse
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from ..lang import PIPELINES
from .pipelines import load_resolver

if TYPE_CHECKING:
    from spacy.language import Language

_OPTIONS = ("lang", "pipeline", "model", "scheme", "seed", "kb", "reparse")


@dataclass(frozen=True)
class Recipe:
    """How to load a command's pipeline. Each worker does so once in a run."""

    options: dict[str, Any] = field(compare=False)
    extra_pipes: dict[str, dict] = field(compare=False)
    run: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, args: argparse.Namespace, extra_pipes: dict[str, dict] | None = None) -> "Recipe":
        """Paths become absolute, as a worker has its own working directory."""
        from spacy.util import is_package

        from ..model.families import shipped_models

        options = {name: getattr(args, name, None) for name in _OPTIONS}
        for option, is_name in (
            ("pipeline", is_package),
            ("model", lambda name: name in shipped_models(args.lang or "en")),
            ("kb", lambda _: False),
        ):
            value = options[option]
            if value and Path(value).exists() and not is_name(value):
                options[option] = str(Path(value).resolve())
        return cls(options, extra_pipes or {})

    @property
    def reuses_parse(self) -> bool:
        return not self.options["reparse"]

    def settings(self) -> dict[str, Any]:
        """The options that every document of a saved corpus must share, with their defaults."""
        lang = self.options["lang"] or "en"
        defaults = {"pipeline": PIPELINES[lang], "model": "default", "scheme": "ontonotes"}
        return {name: self.options[name] or defaults.get(name) for name in (*defaults, "kb")}

    def fingerprint(self) -> str:
        """What changes if the results might."""
        values = [
            *self.options.values(),
            *(v for c in self.extra_pipes.values() for v in c.values()),
        ]
        paths = [Path(v) for v in values if isinstance(v, str | Path) and Path(v).is_absolute()]
        files = [
            file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()
        ]
        times = [file.stat().st_mtime_ns for file in files]
        return repr((version("spacy-bayescoref"), self.options, self.extra_pipes, times))


@lru_cache(maxsize=2)
def load(recipe: Recipe) -> "Language":
    nlp = load_resolver(argparse.Namespace(**recipe.options))
    for factory, config in recipe.extra_pipes.items():
        if factory in nlp.pipe_names:
            nlp.remove_pipe(factory)
        nlp.add_pipe(factory, config=config)
    return nlp
