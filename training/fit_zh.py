"""Fit the Chinese model by EM, with no labels.

    python training/fit_zh.py PARSED.spacy OUTPUT.npz

PARSED.spacy comes from training/prepare_zh_texts.py.
"""

import argparse
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from spacy_bayescoref.lang.zh import mention_table
from spacy_bayescoref.model.archive import Archive
from spacy_bayescoref.model.families.chinese import learner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsed", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    docs = DocBin().from_disk(args.parsed).get_docs(spacy.blank("zh").vocab)
    fitter = learner(Archive({"family": "chinese", "lang": "zh"}))
    statistics = [fitter.statistics(mention_table(doc)) for doc in docs]
    archive = fitter.fit(statistics, lambda number, value: print(f"{number:3} {value:.5f}"))
    archive.write(args.output)


if __name__ == "__main__":
    main()
