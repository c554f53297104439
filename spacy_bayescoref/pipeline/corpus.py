"""A training corpus that keeps the parse stored by `bayescoref convert`."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.corpus import walk_corpus

from ..annotations.storage import SPEAKERS_KEY
from ..errors import BayescorefError


class ParsedCorpus:
    """Like spaCy's own corpus, but the text is not parsed again in each epoch."""

    def __init__(self, paths: list[Path], repeats: dict[str, int], kept_spans: list[str]) -> None:
        self.paths, self.repeats = paths, repeats
        self.kept_spans = [SPEAKERS_KEY, *kept_spans]
        self._examples: list[Example] = []

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if not self._examples:
            if not self.paths:
                raise BayescorefError("No corpus is given. Pass --paths.train and --paths.dev.")
            for file in sorted(f for path in self.paths for f in walk_corpus(path, ".spacy")):
                docs = DocBin().from_disk(file).get_docs(nlp.vocab)
                examples = [Example(self._without_gold(doc), doc) for doc in docs if len(doc)]
                self._examples += examples * self.repeats.get(file.stem, 1)
        if not self._examples:
            raise BayescorefError(
                f"{self.paths[0]} has no documents. Make a .spacy file with `bayescoref convert`."
            )
        return iter(self._examples)

    def _without_gold(self, gold: Doc) -> Doc:
        doc = gold.copy()
        for key in set(doc.spans).difference(self.kept_spans):
            del doc.spans[key]
        return doc
