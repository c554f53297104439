"""Fit the English models that need no labels, on parsed DocBins. Any labels in them go unread."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin

from spacy_bayescoref.lang import language_pack
from spacy_bayescoref.model.archive import Archive
from spacy_bayescoref.model.families.unsupervised import LinkLearner, untrained
from spacy_bayescoref.model.learner import Learner
from spacy_bayescoref.model.mixture import RUNGS
from spacy_bayescoref.model.mixture_learner import MixtureLearner
from spacy_bayescoref.model.table import MentionTable
from spacy_bayescoref.model.words import Words

MODELS = ["unsupervised", *RUNGS]


def read_tables(paths: list[Path]) -> Iterator[MentionTable]:
    vocab, pack = spacy.blank("en").vocab, language_pack("en")
    for path in paths:
        for doc in DocBin().from_disk(path).get_docs(vocab):
            if len(table := pack.mention_table(doc)):
                # The ranker's input is most of a table's memory, and these models do not read it.
                yield MentionTable(table.rows, table.beliefs, np.empty(0), np.empty(0))


def fitted(learner: Learner, tables: list[MentionTable]) -> Archive:
    return learner.fit([learner.statistics(table) for table in tables], lambda *_: None)


def fit_model(name: str, tables: list[MentionTable]) -> Archive:
    if name in RUNGS:
        return fitted(MixtureLearner(RUNGS[name], "en"), tables)
    archive = fitted(LinkLearner(untrained("en")), tables)
    # What these texts say of words is not for other texts: their doctors are all men.
    return Archive(archive.header, archive.arrays | Words.NONE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, nargs="+", metavar="FILE.spacy")
    parser.add_argument("--output", type=Path, required=True, help="a folder for each NAME.npz")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    args = parser.parse_args()
    tables = list(read_tables(args.texts))
    print(f"{len(tables):,} documents, {sum(map(len, tables)):,} mentions")
    for name in args.models:
        started = time.process_time()
        fit_model(name, tables).write(args.output / f"{name}.npz")
        print(f"{name}: {time.process_time() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
