"""Haghighi & Klein's two findings, on our corpora: each rung helps, and more raw text helps."""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from gold import Gold, read_docs
from matplotlib.figure import Figure
from spacy.tokens import Doc

from spacy_bayescoref import fit
from spacy_bayescoref.model.families.unsupervised import untrained
from spacy_bayescoref.scoring.bootstrap import paired_difference

RUNGS = ["finite", "dp", "pronoun", "salience"]
SEEDS = range(3)
# Tokens of raw text, and how many random draws of that size are averaged.
SIZES = {2_500: 5, 10_000: 5, 40_000: 3, 160_000: 2, 640_000: 1}


def f1(gold: Gold, model: str | Path, given: bool, seeds: range = SEEDS) -> np.ndarray:
    """MUC and CoNLL F1, as means over the sampler's seeds."""
    runs = [gold.score(model, given=given, seed=seed).scores() for seed in seeds]
    return 100 * np.mean([[run["muc"].f1, run["conll"].f1] for run in runs], axis=0)


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells), "|")


def ladder(gold: Gold) -> dict[str, np.ndarray]:
    print_row("Model", "Given mentions: MUC", "CoNLL", "Raw text: MUC", "CoNLL")
    print_row("---", *["---:"] * 4)
    scores = {}
    for model in [*RUNGS, "rules", "unsupervised"]:
        scores[model] = f1(gold, model, given=True)
        print_row(f"`{model}`", *scores[model], *f1(gold, model, given=False))
    counts = (gold.score(model).counts for model in ("rules", "unsupervised"))
    gain, low, high = (100 * x for x in paired_difference(*counts)["conll"])
    print(f"\nunsupervised over rules, raw text: {gain:+.1f} (95%: {low:+.1f} to {high:+.1f})\n")
    return scores


def drawn(texts: list[Doc], tokens: int, seed: int) -> list[Doc]:
    shuffled = random.Random(seed).sample(texts, len(texts))
    return shuffled[: 1 + np.searchsorted(np.cumsum([len(doc) for doc in shuffled]), tokens)]


def learning_curve(gold: Gold, texts: list[Doc], scratch: Path) -> np.ndarray:
    """For each size, the scores of `salience` with given mentions."""
    start = scratch / "untrained.npz"
    untrained("en").write(start)
    print_row("Tokens", "`salience`, given mentions: MUC", "CoNLL", "`unsupervised`, raw: CoNLL")
    print_row(*["---:"] * 4)
    print_row(0, "", "", f1(gold, start, given=False)[1])
    curve = []
    for tokens, draws in SIZES.items():
        salience, unsupervised = [], []
        for draw in range(draws):
            part = drawn(texts, tokens, draw)
            path = fit(part, gold.nlp, scratch, model="salience").path
            salience.append(f1(gold, path, given=True))
            if tokens > 20_000:  # with less, `fit` refuses
                path = fit(part, gold.nlp, scratch, model=start).path
                unsupervised.append(f1(gold, path, given=False, seeds=range(1))[1])
        curve.append(np.mean(salience, axis=0))
        print_row(f"{tokens:,}", *curve[-1], np.mean(unsupervised) if unsupervised else "")
    return np.array(curve)


def plot(scores: dict[str, np.ndarray], curve: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(8, 3), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    left.plot(RUNGS, [scores[rung][0] for rung in RUNGS], "o-")
    left.set(title="By model", ylabel="MUC F1, given mentions")
    right.semilogx(list(SIZES), curve[:, 0], "o-")
    right.set(title="salience, by the amount of raw text", xlabel="Tokens")
    for axes in (left, right):
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, metavar="GOLD.spacy")
    parser.add_argument("texts", type=Path, nargs="*", metavar="TEXTS.spacy", help="for the curve")
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    args = parser.parse_args()
    gold = Gold(args.gold, spacy.blank("en"))
    scores = ladder(gold)
    if args.texts:
        with TemporaryDirectory() as scratch:
            curve = learning_curve(gold, read_docs(args.texts, gold.nlp), Path(scratch))
        if args.plot:
            plot(scores, curve, args.plot)


if __name__ == "__main__":
    main()
