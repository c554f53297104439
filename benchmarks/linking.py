"""The linker's accuracy on the development sets, against the most frequent sense.

python benchmarks/linking.py DATA work/wiki.kb [--only accuracy joint ingredients]
"""

import argparse
import gzip
import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc

from spacy_bayescoref import Store
from spacy_bayescoref.linking.model import LinkModel, default_weights
from spacy_bayescoref.linking.queries import NOTHING
from spacy_bayescoref.scoring import count, paired_difference, scores
from spacy_bayescoref.scoring.metrics import ratio_score

sys.path.insert(0, str(Path(__file__).parent.parent / "training" / "linking"))
from fit_linker import fit, training_texts
from linked_texts import Gold, Text, gum_documents, read_set, right_ids

SETS = ("wiki-fair/dev", "oke2016/dev", "gum/dev", "wiki-anchors/dev")
GUM_TYPES = {"person": "PERSON", "organization": "ORG", "place": "PLACE"} | {
    "time": "TIME",
    "event": "EVENT",
}


def measure(counts) -> dict:
    """From rows of (right, gold, predicted). The recall is the accuracy on listed entities."""
    right, gold, predicted = np.reshape(counts, (-1, 3)).sum(axis=0)
    return {"links": ratio_score(right, gold, right, predicted)}


def accuracy(counts) -> float:
    return 100 * measure(counts)["links"].recall


def f1(counts) -> float:
    return 100 * measure(counts)["links"].f1


class Bench:
    def __init__(self, data: Path, kb: Path, parsed: Path) -> None:
        self.data, self.parsed, self.store = data, parsed, Store(kb)
        self.nlp = spacy.blank("en")
        self.coref = self.nlp.add_pipe("bayescoref")
        self.linker = self.nlp.add_pipe("bayescoref_linker", config={"kb": str(kb)})
        self.texts = cache(lambda name: read_set(data, name, parsed, self.nlp.vocab))
        self.right = cache(lambda mention: right_ids(self.store, mention))

    def mentions(self, text: Text) -> list[Gold]:
        """GUM's are its linked names."""
        return [m for m in text.names if m.title or not m.chain]

    def run(self, text: Text, mentions: list[Gold] | None, *, joint: bool = True) -> Doc:
        doc = text.doc.copy()
        self.linker.mentions_key = None if mentions is None else "given"
        doc.spans["given"] = [doc[slice(*text.bounds(m))] for m in mentions or ()]
        return self.linker(self.coref(doc) if joint else doc)

    def tally(self, mentions: list[Gold], answers: list[str]) -> tuple[int, int, int]:
        right = sum(answer in self.right(m) for m, answer in zip(mentions, answers, strict=True))
        return right, sum(bool(self.right(m)) for m in mentions), sum(map(bool, answers))

    def given(self, name: str, *, joint: bool = True) -> tuple[list, list]:
        """Each text's counts for the linker's answers, and for its first candidates."""
        answered, first = [], []
        for text in self.texts(name):
            mentions = self.mentions(text)
            doc = self.run(text, mentions, joint=joint)
            judged = {(span.start, span.end): span for span in doc.spans["entity_links"]}
            spans = [judged[text.bounds(mention)] for mention in mentions]
            answered.append(self.tally(mentions, [span.kb_id_ for span in spans]))
            first.append(
                self.tally(mentions, [next(iter(dict(s._.link_candidates)), "") for s in spans])
            )
        return answered, first

    def most_frequent_senses(self) -> dict[str, str]:
        """For each exact string, the entity with most anchors; ties go to the earlier line."""
        best: dict[str, tuple[int, str]] = {}
        for path in sorted((self.data / "linking" / "kb").glob("*.jsonl.gz")):
            with gzip.open(path) as lines:
                for record in map(json.loads, lines):
                    title, anchors = record["title"], record.get("anchors", {})
                    for name in (
                        title,
                        *anchors,
                        *record.get("names", ()),
                        *record.get("redirects", ()),
                    ):
                        if anchors.get(name, 0) > best.get(name, (-1,))[0]:
                            best[name] = anchors.get(name, 0), title.replace(" ", "_")
        return {name: entity for name, (_, entity) in best.items()}

    def baseline(self, name: str, senses: dict[str, str]) -> list:
        def answer(text: Text, mention: Gold) -> str:
            words = text.text[mention.start : mention.end]
            if mention.chain:
                words = re.sub(r"^[Tt]he |['’]s$", "", words)
            return senses.get(words) or senses.get(mention.head_run, "")

        return [
            self.tally(self.mentions(text), [answer(text, m) for m in self.mentions(text)])
            for text in self.texts(name)
        ]

    def from_raw_text(self, text: Text, *, names_only: bool) -> tuple[int, int, int]:
        """Spans must be exact, but for a leading "the". Pronouns and common nouns that the linker
        adds through chains, and Wiki-Fair's optional mentions, count neither way."""
        doc = self.run(text, None)

        def core(start: int, end: int) -> tuple[int, int]:
            return start + 4 * (text.text[start : start + 4].lower() == "the "), end

        def counts(start: int, end: int) -> bool:
            is_name = not text.text[start:end].islower()
            return text.annotated[0] <= start < text.annotated[1] and (is_name or not names_only)

        gold = {core(*m[:2]): self.right(m) for m in text.mentions if counts(*core(*m[:2]))}
        optional = {core(*m[:2]) for m in text.optional}.difference(gold)
        found = {
            core(span.start_char, span.end_char): span.kb_id_
            for span in doc.spans["entity_links"]
            if span.kb_id and (span.root.pos_ not in ("PRON", "NOUN") or span.root.ent_type)
        }
        found = {at: entity for at, entity in found.items() if at not in optional and counts(*at)}
        right = sum(entity in gold.get(at, ()) for at, entity in found.items())
        return right, sum(map(bool, gold.values())), len(found)


def report_accuracy(bench: Bench) -> None:
    senses = bench.most_frequent_senses()
    print("set: baseline, linker, first candidate, linker alone | F1 of baseline, linker")
    for name in SETS:
        baseline, (answered, first) = bench.baseline(name, senses), bench.given(name)
        columns = baseline, answered, first, bench.given(name, joint=False)[0]
        print(
            f"{name}:",
            *(f"{accuracy(c):.1f}" for c in columns),
            f"| {f1(baseline):.1f} {f1(answered):.1f}",
        )
    for names_only in (False, True):
        counts = [bench.from_raw_text(t, names_only=names_only) for t in bench.texts(SETS[0])]
        values = (f"{100 * value:.1f}" for value in measure(counts)["links"])
        print("Wiki-Fair from raw text, P R F1" + ", names only" * names_only + ":", *values)


def report_joint(bench: Bench) -> None:
    """Separate means `bayescoref` alone, and the linker alone."""
    gold = {d.id: d for d in gum_documents(bench.data, "ontogum", "dev")}
    results = defaultdict(lambda: ([], []))
    for text in bench.texts("gum/dev"):
        docs = bench.coref(text.doc.copy()), bench.run(text, None)
        assert gold[text.id].text == text.text
        gold_types = {text.bounds(m): m for m in text.mentions}
        for side, doc in enumerate(docs):
            typed = [
                (s.label_, gold_types.get((s.start, s.end))) for s in doc.spans["coref_mentions"]
            ]
            for name, least in (("types", False), ("types of names", True)):
                marks = [
                    label == GUM_TYPES.get(m.type, "THING")
                    for label, m in typed
                    if m and m.is_name >= least
                ]
                results[name][side].append((sum(marks), len(marks), len(marks)))
            results["coreference"][side].append(
                count(gold[text.id].chains, _chains(doc), singletons=False)
            )
        every = [m for m in text.mentions if m.title]
        for name, mentions in (("links of names", bench.mentions(text)), ("links of all", every)):
            for side in (0, 1):
                doc = bench.run(text, mentions, joint=bool(side))
                ids = {(span.start, span.end): span.kb_id_ for span in doc.spans["entity_links"]}
                answers = [ids[text.bounds(mention)] for mention in mentions]
                results[name][side].append(bench.tally(mentions, answers))
    for name, (separate, joint) in results.items():
        how, key = (scores, "conll") if name == "coreference" else (measure, "links")
        before, after = (100 * how(counts)[key].f1 for counts in (separate, joint))
        gain, low, high = (100 * v for v in paired_difference(separate, joint, measure=how)[key])
        interval = f"{gain:+.1f} ({low:+.1f} to {high:+.1f})"
        print(f"{name}: {before:.1f} separate, {after:.1f} joint, {interval}")


def _chains(doc: Doc) -> list[list[tuple[int, int]]]:
    return [[(span.start_char, span.end_char) for span in chain] for chain in doc._.coref_chains]


class _WholeQueries(LinkModel):
    """No latent query: a mention is looked up whole, and follows no fuller name."""

    def read(self, tokens, span):
        name, core = super().read(tokens, span)
        return name._replace(
            queries=tuple(q for q in name.queries if q[1] == NOTHING), words=()
        ), core


def report_ingredients(bench: Bench) -> None:
    """Accuracy and F1 on each set with one ingredient left out, and the weights fitted again."""
    texts, weights = training_texts(bench.data, bench.parsed), default_weights()

    def row(name: str, model: LinkModel, *, joint: bool = True, column: int = 0) -> None:
        bench.linker.link_model = model
        counts = [bench.given(name, joint=joint)[column] for name in SETS]
        print(f"{name}:", *(f"{accuracy(c):.1f}/{f1(c):.1f}" for c in counts), flush=True)

    full = LinkModel(bench.store, weights)
    row("all", full)
    row("no joint inference", full, joint=False)
    row("no NIL", full, column=1)
    row("no latent query", _WholeQueries(bench.store, weights))
    for ingredient in ("prior", "context", "coherence"):
        refitted = fit(bench.store, texts, without=ingredient, small=False)
        row(f"no {ingredient}", LinkModel(bench.store, refitted))
    bench.linker.link_model = full


def main() -> None:
    reports = {
        "accuracy": report_accuracy,
        "joint": report_joint,
        "ingredients": report_ingredients,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("kb", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("work/linking"))
    parser.add_argument("--only", nargs="+", choices=reports, default=list(reports))
    args = parser.parse_args()
    bench = Bench(args.data, args.kb, args.cache)
    for name in args.only:
        reports[name](bench)


if __name__ == "__main__":
    main()
