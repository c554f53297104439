"""Each English model's CPU time, over that of en_core_web_sm on the same text in the same run."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from gold import read_docs
from spacy.tokens import Doc

from spacy_bayescoref import fit

MODELS = ["default", "rules", "unsupervised", "finite", "dp", "pronoun", "salience"]
SHORT = "Halden Freight ordered twelve lorries. The company said it would sell its depot."


def seconds(work: Callable, *arguments: object, **options: object) -> float:
    started = time.process_time()
    work(*arguments, **options)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, metavar="TEXTS.spacy")
    args = parser.parse_args()
    nlp = spacy.load("en_core_web_sm")
    corpus = read_docs([args.texts], nlp)
    words = sum(len(doc.text.split()) for doc in corpus)
    batches, parse_times = [], []
    for texts in ([SHORT] * 200, [doc.text for doc in corpus[:20]]):
        batches.append([])
        parse_times.append(seconds(batches[-1].extend, nlp.pipe(texts, batch_size=len(texts) // 5)))
    # One long text is charged what its parts took to parse.
    batches.append([Doc.from_docs(corpus[:100], exclude=["user_data"])])
    parse_times.append(parse_times[1] * len(batches[2][0]) / sum(map(len, batches[1])))
    sizes = " | ".join(f"{sum(map(len, docs)) // len(docs):,} tokens" for docs in batches)
    print(f"| Model | {sizes} | `fit`, seconds a million parsed words |\n| --- |{' ---: |' * 4}")
    for model in MODELS:
        component = nlp.create_pipe("bayescoref", config={"model": model})
        component(batches[0][0])
        ratios = [
            f"{seconds(list, component.pipe(docs)) / parse_time:.2f}"
            for docs, parse_time in zip(batches, parse_times, strict=True)
        ]
        fitting = ""
        if model != "rules":
            with TemporaryDirectory() as folder:
                fitting = f"{seconds(fit, corpus, nlp, folder, model=model) / words * 1e6:.0f}"
        print(f"| `{model}` | {' | '.join(ratios)} | {fitting} |")


if __name__ == "__main__":
    main()
