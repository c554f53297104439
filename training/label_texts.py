"""Label parsed raw text with a teacher's link probabilities, for `spacy train` to distil."""

import argparse
from pathlib import Path

import spacy
from spacy.tokens import DocBin, SpanGroup
from tqdm import tqdm

from spacy_bayescoref.annotations.storage import MENTIONS_KEY
from spacy_bayescoref.files import replacing
from spacy_bayescoref.pipeline.supervision import soft_links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, metavar="TEXTS.spacy")
    parser.add_argument("output", type=Path, metavar="OUTPUT.spacy")
    parser.add_argument("--model", default="accurate")
    parser.add_argument("--every", type=int, default=1, help="take only every n-th document")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    teacher = nlp.add_pipe("bayescoref", config={"model": args.model})
    labelled = DocBin()
    for doc in tqdm(list(DocBin().from_disk(args.texts).get_docs(nlp.vocab))[:: args.every]):
        table = teacher.mention_table(doc)
        attrs = {
            "coverage": "soft",
            "links": soft_links(table, teacher.sample(doc, table).marginals),
        }
        doc.spans[MENTIONS_KEY] = SpanGroup(doc, name=MENTIONS_KEY, attrs=attrs)
        labelled.add(doc)
    with replacing(args.output) as scratch:
        labelled.to_disk(scratch)


if __name__ == "__main__":
    main()
