"""The English figures of docs/accuracy.md."""

import argparse
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
from gold import Gold
from spacy.language import Language
from spacy.tokens import Doc

from spacy_bayescoref import resolve_text
from spacy_bayescoref.formats import read_documents
from spacy_bayescoref.formats.tarballs import read_tarball
from spacy_bayescoref.model.factors import Factors
from spacy_bayescoref.model.inference import Links, Samples
from spacy_bayescoref.scoring.evaluation import Evaluation
from spacy_bayescoref.scoring.probabilities import calibration_error, judge_mentions

THRESHOLDS = (0.0, 0.5, 0.6, 0.75)
THIRD_PERSON = re.compile(r"s?he|hi[ms]|hers?|its?|the[ym]|theirs?")


def show(name: str, evaluation: Evaluation, baseline: Evaluation | None = None) -> None:
    summary = evaluation.summary(baseline=baseline)
    row = summary["scores"].get("conll") or summary["scores"]["gap"]
    value, interval = ("gain", "gain_interval") if baseline else ("f1", "interval")
    low, high = row[interval]
    bias = f", feminine over masculine {summary['gap_bias']:.2f}" if "gap_bias" in summary else ""
    print(f"{name}: {100 * row[value]:.1f} ({100 * low:.1f} to {100 * high:.1f}){bias}", flush=True)


def best_links(prior: Links, factors: Factors) -> Samples:
    """Each mention's best link under ψ, with no sampling and no F."""
    best = np.take_along_axis(prior.candidates, prior.weights.argmax(axis=1)[:, None], axis=1)
    return Samples(best.T.copy(), Links(best, np.ones(best.shape, np.float32)), factors)


def ontogum(gold: Gold, model: str) -> None:
    component = gold.nlp.create_pipe("bayescoref", config={"model": model})
    exact, by_head, greedy, parse_edges = (
        Evaluation(),
        Evaluation(match="head"),
        Evaluation(),
        Evaluation(),
    )
    for key, doc in zip(gold.keys, gold.docs, strict=True):
        table, resolver = component.mention_table(doc), component.resolver
        samples = component.sample(doc, table)
        component.set_annotations(
            [doc], [resolver.decode(table, best_links(samples.prior, samples.factors))]
        )
        greedy.add(key, doc)
        clustering = resolver.decode(table, samples)
        unmoved = np.column_stack([table.rows["start"], table.rows["end"]])
        component.set_annotations([doc], [replace(clustering, bounds=unmoved)])
        parse_edges.add(key, doc)
        component.set_annotations([doc], [clustering])
        exact.add(key, doc)
        by_head.add(key, doc)
    show("OntoGUM", exact)
    show("OntoGUM by head", by_head)
    show("Gain of sampling over the best links", exact, greedy)
    show("Gain of learned edges", exact, parse_edges)
    judged = [
        j for key, doc in zip(gold.keys, gold.docs, strict=True) for j in judge_mentions(key, doc)
    ]
    probs, is_right = np.array([(j.prob, j.is_right) for j in judged]).T
    print(
        f"Calibration error {calibration_error(probs, is_right):.3f}; at 0.9 or more: "
        f"{(probs >= 0.9).mean():.1%} of mentions, {is_right[probs >= 0.9].mean():.1%} right"
    )


def rewriting(name: str, gold: Gold) -> None:
    """Of the resolved Docs. LitBank cannot judge a pronoun and a phrase that it leaves unmarked."""
    cells = []
    for threshold in THRESHOLDS:
        verdicts, pronouns = [], 0
        for key, doc in zip(gold.keys, gold.docs, strict=True):
            replaced = {
                edit.start for edit in resolve_text(doc, min_prob=threshold, offsets=True)[1].edits
            }
            pronouns += sum(bool(THIRD_PERSON.fullmatch(token.lower_)) for token in doc)
            verdicts += [
                j.is_right if j.is_annotated or key.coverage == "complete" else np.nan
                for j in judge_mentions(key, doc)
                if len(j.mention) == 1 and j.mention.start_char in replaced
            ]
        cells.append(f"{threshold}: {np.nanmean(verdicts):.1%} of {len(verdicts) / pronouns:.0%}")
    print(f"{name}, precision of the share replaced, by min_prob: {'; '.join(cells)}")


def is_resolved(doc: Doc, line: str) -> bool:
    first, second = (
        (m.start() - 2 * n, m.end() - 2 * n - 2)
        for n, m in enumerate(list(re.finditer(r"\[.*?\]", line))[:2])
    )
    person, pronoun = (doc.char_span(*part, alignment_mode="expand") for part in (first, second))
    return any(mention.root == person.root for mention in pronoun.root._.coref_chain or ())


def winobias(nlp: Language, data: Path) -> None:
    """The share of pronouns that are resolved to the right occupation."""
    right, total = Counter(), Counter()
    for name, content in read_tarball(data / "en/winobias/winobias-dev.tar.xz", ".txt.dev").items():
        lines = [line.split(" ", 1)[1] for line in content.decode().splitlines()]
        for line, doc in zip(
            lines, nlp.pipe(re.sub(r"[][]", "", line) for line in lines), strict=True
        ):
            gender = "feminine" if re.search(r"\[(she|her)\]", line, re.I) else "masculine"
            for group in (name.split(".")[0], gender):
                right[group] += is_resolved(doc, line)
                total[group] += 1
    print(
        "WinoBias:",
        ", ".join(f"{group} {right[group] / total[group]:.1%}" for group in sorted(total)),
    )


def gicoref(nlp: Language, data: Path) -> None:
    evaluation = Evaluation()
    for key in read_documents([data / "en/gicoref/gicoref-dev.conll.gz"], gold=True):
        key.coverage = "entities"
        evaluation.add(key, nlp(key.text))
    show("GICoref", evaluation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("dev", type=Path, help="the folder dev that prepare_corpora.py wrote")
    parser.add_argument("--model", default="default")
    args = parser.parse_args()
    nlp = spacy.load("en_core_web_sm")
    gum, novels, gap = (
        Gold(args.dev / f"{name}.spacy", nlp) for name in ("ontogum", "litbank", "gap")
    )
    ontogum(gum, args.model)
    rewriting("OntoGUM", gum)
    if (second := args.dev / "ontogum-second.spacy").exists():
        show("OntoGUM, by the second pipeline", Gold(second, nlp).score(args.model))
    show("GAP", gap.score(args.model))
    show("LitBank, given mentions", novels.score(args.model, given=True))
    show("LitBank", novels.score(args.model))
    rewriting("LitBank", novels)
    nlp.add_pipe("bayescoref", config={"model": args.model})
    winobias(nlp, args.data)
    gicoref(nlp, args.data)


if __name__ == "__main__":
    main()
