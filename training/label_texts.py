"""Label parsed raw text with a teacher's links and edges, for `spacy train` to distil."""

import argparse
from pathlib import Path

import spacy
from spacy.tokens import DocBin, SpanGroup
from tqdm import tqdm

from spacy_bayescoref.annotations.storage import MENTIONS_KEY
from spacy_bayescoref.files import replacing
from spacy_bayescoref.pipeline.supervision import soft_labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, metavar="TEXTS.spacy")
    parser.add_argument("output", type=Path, metavar="OUTPUT.spacy")
    parser.add_argument("--model", default="accurate")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    teacher = nlp.add_pipe("bayescoref", config={"model": args.model})
    labelled = DocBin()
    for doc in tqdm(list(DocBin().from_disk(args.texts).get_docs(nlp.vocab))):
        table = teacher.mention_table(doc)
        marginals, bounds = teacher.sample(doc, table).marginals, teacher.resolver.bounds(table)
        attrs = soft_labels(table, marginals, bounds)
        doc.spans[MENTIONS_KEY] = SpanGroup(doc, name=MENTIONS_KEY, attrs=attrs)
        labelled.add(doc)
    with replacing(args.output) as scratch:
        labelled.to_disk(scratch)


if __name__ == "__main__":
    main()
