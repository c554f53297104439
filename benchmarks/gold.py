"""Score a model on parsed gold documents."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_bayescoref.formats.docs import MENTIONS_KEY, document_from_doc, without_chains
from spacy_bayescoref.scoring.evaluation import Evaluation


def read_docs(paths: Iterable[Path], nlp: Language) -> list[Doc]:
    return [doc for path in paths for doc in DocBin().from_disk(path).get_docs(nlp.vocab)]


class Gold:
    def __init__(self, path: Path, nlp: Language) -> None:
        self.nlp, self.keys, self.docs = nlp, [], []
        for annotated in read_docs([path], nlp):
            doc = without_chains(annotated, nlp.vocab)
            doc.spans["given"] = [doc[m.start : m.end] for m in annotated.spans[MENTIONS_KEY]]
            self.keys.append(document_from_doc(annotated))
            self.docs.append(doc)

    def score(self, model: str | Path, *, given: bool = False, seed: int = 0) -> Evaluation:
        config = {"model": str(model), "mentions_key": "given" if given else None, "seed": seed}
        component, evaluation = self.nlp.create_pipe("bayescoref", config=config), Evaluation()
        for key, doc in zip(self.keys, self.docs, strict=True):
            evaluation.add(key, component(doc))
        return evaluation
