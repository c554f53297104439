"""The figures of docs/extraction.md.

    python benchmarks/extraction.py carb DATA
    python benchmarks/extraction.py news wikinews.jsonl [--sample 100]

DATA holds openie/carb/dev.jsonl.gz. training/prepare_texts.py writes wikinews.jsonl.
"""

import argparse
import random
from itertools import islice
from pathlib import Path

import spacy
import srsly
from spacy.language import Language

from spacy_bayescoref.extraction.formats import DEFAULT_MIN_PROB
from spacy_bayescoref.extraction.scoring import Extraction, as_extraction, carb_scores

# The rules were written on the articles before these.
ARTICLES = 300, 350
OURS = ["bayescoref", "bayescoref_triples"]


def articles(path: Path) -> list[str]:
    return [record["text"] for record in islice(srsly.read_jsonl(path), *ARTICLES)]


def carb(nlp: Language, args: argparse.Namespace) -> None:
    records = list(srsly.read_gzip_jsonl(args.path / "openie" / "carb" / "dev.jsonl.gz"))
    gold = [
        [Extraction(t["args"][0], t["relation"], " ".join(t["args"][1:])) for t in record["tuples"]]
        for record in records
    ]
    triples = [doc._.triples for doc in nlp.pipe(record["text"] for record in records)]
    for name, only_facts in [("all triples", False), ("facts alone", True)]:
        found = [[as_extraction(t) for t in ts if t.is_fact or not only_facts] for ts in triples]
        p, r, f = (100 * score for score in carb_scores(zip(gold, found, strict=True)).values())
        print(f"{name}: {sum(map(len, found))}, P {p:.1f}, R {r:.1f}, F1 {f:.1f}")


def news(nlp: Language, args: argparse.Namespace) -> None:
    parsed = list(nlp.pipe(articles(args.path), disable=OURS))
    counts = []
    for name, components in [("without coreference", OURS[1:]), ("with coreference", OURS)]:
        docs = [doc.copy() for doc in parsed]
        for component in components:
            docs = list(map(nlp.get_pipe(component), docs))
        # Coreference also adds triples for "his" and "its"; leave those out of the comparison.
        triples = [t for doc in docs for t in doc._.triples]
        common = [t for t in triples if t.subject.span.root.tag_ != "PRP$"]
        counts.append(sum(triple.subject.is_name for triple in common))
        print(f"{name}: {counts[-1]} of {len(common)} triples have a named subject")
    print(f"gain: {counts[1] - counts[0]} ({counts[1] / counts[0] - 1:.0%})")
    exported = [
        t
        for t in triples
        if t.is_fact and t.prob >= DEFAULT_MIN_PROB and t.subject.is_name
        if not (t.object and t.object.is_open)
    ]
    print(f"{len(exported)} facts with a named subject are exported")
    for number, triple in enumerate(random.Random(0).sample(exported, args.sample), 1):
        sentence = triple.trigger.sent
        if triple.subject.span.text not in triple.subject.name:
            sentence = sentence.doc[max(0, sentence.start - 40) : sentence.end]
        print(f"{number}. {triple} {triple.prob} [{triple.subject.span}]")
        print("   ", *sentence.text.split())


def main() -> None:
    measures = {"carb": carb, "news": news}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("path", type=Path)
    parser.add_argument("--sample", type=int, default=0, help="print this many facts to label")
    args = parser.parse_args()
    nlp = spacy.load("en_core_web_sm")
    for component in OURS:
        nlp.add_pipe(component)
    measures[args.measure](nlp, args)


if __name__ == "__main__":
    main()
