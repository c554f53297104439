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
from spacy_bayescoref.model.mixture import RUNGS
from spacy_bayescoref.model.mixture_learner import MixtureLearner
from spacy_bayescoref.scoring.bootstrap import paired_difference

SEEDS = range(3)
# Tokens of raw text, and how many random draws of that size are averaged.
SIZES = {0: 1, 2_500: 3, 10_000: 3, 40_000: 2, 160_000: 1, 640_000: 1}
LEAST_TOKENS = {"salience": 2_000, "unsupervised": 20_000}  # `fit` refuses fewer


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
    """For each size: MUC and CoNLL of `salience`, then CoNLL of `unsupervised`."""
    starts = {"salience": scratch / "salience.npz", "unsupervised": scratch / "unsupervised.npz"}
    MixtureLearner(RUNGS["salience"], "en").untrained().write(starts["salience"])
    untrained("en").write(starts["unsupervised"])

    def scored(model: str, tokens: int, draw: int) -> np.ndarray:
        path, given = starts[model], model == "salience"
        if 0 < tokens < LEAST_TOKENS[model]:
            return np.full(2, np.nan)
        if tokens:
            path = fit(drawn(texts, tokens, draw), gold.nlp, scratch, model=path).path
        return f1(gold, path, given, SEEDS if given else range(1))

    print_row("Tokens", "`salience`, given mentions: MUC", "CoNLL", "`unsupervised`, raw: CoNLL")
    print_row(*["---:"] * 4)
    curve = []
    for tokens, draws in SIZES.items():
        means = [np.mean([scored(m, tokens, k) for k in range(draws)], axis=0) for m in starts]
        curve.append([*means[0], means[1][1]])
        print_row(f"{tokens:,}", *("" if np.isnan(score) else score for score in curve[-1]))
    return np.array(curve)


def plot(scores: dict[str, np.ndarray], curve: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(10, 3), layout="constrained")
    panels = rungs, salience, unsupervised = figure.subplots(1, 3)
    rungs.plot(list(RUNGS), [scores[rung][0] for rung in RUNGS], "o-")
    rungs.set(title="The 2007 models", ylabel="MUC F1, given mentions")
    salience.sharey(rungs)
    sizes = [f"{tokens / 1000:g}" for tokens in SIZES]
    for axes, title, column in [(salience, "salience", 0), (unsupervised, "unsupervised", 2)]:
        known = np.flatnonzero(~np.isnan(curve[:, column]))
        axes.plot(known, curve[known, column], "o-")
        axes.set(title=title, xlabel="Thousands of tokens of raw text")
        axes.set_xticks(range(len(sizes)), sizes)
    unsupervised.set(ylabel="CoNLL F1, raw text")
    for axes in panels:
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
