"""Measure the Chinese model: its scores, and what EM and each of its terms add.

    python benchmarks/chinese.py DATA PARSED.spacy [PART ...]

PARSED.spacy comes from training/prepare_zh_texts.py. The development labels are model-labelled.
"""

import argparse
import gzip
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin

from spacy_bayescoref.formats import Document
from spacy_bayescoref.formats.docs import chain_offsets
from spacy_bayescoref.formats.jsonl import read_jsonl
from spacy_bayescoref.lang.zh import mention_table
from spacy_bayescoref.lang.zh.abbreviations import abbreviates
from spacy_bayescoref.model.archive import Archive
from spacy_bayescoref.model.chinese.nominal import NominalLearner
from spacy_bayescoref.model.families.chinese import Nominals
from spacy_bayescoref.model.table import MentionTable
from spacy_bayescoref.scoring import Evaluation
from spacy_bayescoref.scoring.nominal import chain_links, count_nominals, nominal_scores

PARTS = ("growth", "terms", "mmc", "probabilities", "abbreviations")


class Benchmark:
    def __init__(self, folder: Path, parsed: Path) -> None:
        self.folder, self.parsed = folder, parsed
        self.nlp = spacy.load("zh_core_web_sm")
        self.coref = self.nlp.create_pipe("bayescoref")
        self.nominal = self.nlp.create_pipe("bayescoref_zh_nominal")

    def lines(self, name: str) -> list[str]:
        with gzip.open(self.folder / f"{name}.gz", "rt", encoding="utf8") as file:
            return list(file)

    def labelled(self, name: str) -> list[tuple[Document, Doc]]:
        golds = list(read_jsonl(self.lines(f"{name}/dev.jsonl"), name))
        return list(zip(golds, self.nlp.pipe(gold.text for gold in golds), strict=True))

    @cached_property
    def dev(self) -> list[tuple[Document, Doc]]:
        return self.labelled("model_labelled")

    @cached_property
    def raw(self) -> list[tuple[int, MentionTable]]:
        docs = DocBin().from_disk(self.parsed).get_docs(self.nlp.vocab)
        tables = [(len(doc.text), mention_table(doc)) for doc in docs]
        random.Random(0).shuffle(tables)
        return tables

    def fit(self, title: str, count: int | None = None, without: Sequence[str] = ()) -> None:
        lengths, tables = zip(*self.raw[:count], strict=True)
        learner = NominalLearner(Archive({"family": "chinese", "lang": "zh"}), without=without)
        objectives: list[float] = []
        statistics = [learner.statistics(table) for table in tables]
        archive = learner.fit(statistics, lambda _, objective: objectives.append(objective))
        self.nominal.resolver = Nominals(archive)
        counts = [
            count_nominals(gold, doc, chain_links(chain_offsets(self.nominal(doc))))
            for gold, doc in self.dev
        ]
        precision, recall, f1 = (100 * x for x in nominal_scores(np.array(counts))["nominal"])
        print(
            f"{title:24}{sum(lengths):10,} characters  R {recall:.1f}  P {precision:.1f}  "
            f"F {f1:.1f}  objective {objectives[0]:.4f} to {objectives[-1]:.4f}, "
            f"least step {np.diff(objectives).min():+.1e}"
        )

    def growth(self) -> None:
        for count in (1, 10, 30, 100, 300, 1000, len(self.raw)):
            self.fit(f"{count} texts", count)

    def terms(self) -> None:
        for without in (["constraints"], ["context", "dummy"], ["head"]):
            self.fit(f"without {without[0]}", without=without)

    def mmc(self) -> None:
        scenes = self.labelled("mmc")
        for title in ("no speakers", "speakers given"):
            evaluations = [Evaluation(match=match) for match in ("last", "exact")]
            for (gold, doc), line in zip(scenes, self.lines("mmc/dev.jsonl"), strict=True):
                if title == "speakers given":
                    doc.spans["speakers"] = [
                        doc.char_span(start, end, speaker, alignment_mode="expand")
                        for start, end, speaker in json.loads(line)["utterances"]
                        if speaker and start < end
                    ]
                self.coref(doc)
                for evaluation in evaluations:
                    evaluation.add(gold, doc)
            scores = (f"{e.match} {100 * e.scores()['conll'].f1:.1f}" for e in evaluations)
            print(f"mmc, {title}: CoNLL F1", *scores)

    def probabilities(self) -> None:
        bands = defaultdict(list)
        for gold, doc in self.dev:
            entity = {end: n for n, chain in enumerate(gold.chains or ()) for _, end in chain}
            for chain in self.coref(doc)._.coref_chains:
                main = chain.main
                for mention in (mention for mention in chain if mention != main):
                    is_right = entity.get(mention.end_char, -1) == entity.get(main.end_char, -2)
                    prob = mention._.coref_prob
                    bands[(prob >= 0.6) + (prob >= 0.8)].append((prob, is_right))
        for band, title in enumerate(("below 0.6", "0.6 to 0.8", "0.8 and up")):
            mean, right = np.mean(bands[band], axis=0)
            print(f"coref_prob {title}: {len(bands[band])} mentions, {mean:.2f}, right {right:.2f}")

    def abbreviations(self) -> None:
        pairs = [line.split(":", 1) for line in self.lines("abbreviations/dev.txt")]
        found = [
            abbreviates(short, "".join(word.split("/")[0] for word in full.split()))
            for short, full in pairs
            if short != "n"
        ]
        print(f"abbreviations that the character rule allows: {sum(found)} of {len(found)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds zh/")
    parser.add_argument("parsed", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    benchmark = Benchmark(args.data / "zh", args.parsed)
    for part in args.parts or PARTS:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
