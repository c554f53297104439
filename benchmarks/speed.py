"""Time every component and model through nlp(), nlp.pipe and the command line.

A figure is the CPU time that the component adds, reading its results included, over the time of
the spaCy pipeline alone on the same text in the same run. The command line's figure is its whole
run, start-up included, over that of a program that only loads the pipeline and parses.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"  # before NumPy reads it

import spacy  # noqa: E402
import srsly  # noqa: E402
from spacy.language import Language  # noqa: E402
from spacy.pipeline import Pipe  # noqa: E402
from spacy.tokens import Doc  # noqa: E402

MODELS = ["default", "accurate", "rules", "unsupervised", "finite", "dp", "pronoun", "salience"]
PARSE_ONLY = "import spacy, sys; spacy.load(sys.argv[1])(open(sys.argv[2], encoding='utf8').read())"
LOAD = """
import resource, spacy, time
nlp = spacy.load("en_core_web_sm"); nlp("Ann left.")
size = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, started = size(), time.process_time()
nlp.add_pipe("bayescoref"); nlp("Ann said that she left.")._.coref_chains
print(f"Adding the component: {time.process_time() - started:.2f} s, {size() - before:.0f} MB")
"""


def english_inputs(folder: Path, parser: Language) -> dict[str, list[str]]:
    def texts(name: str, start: int, count: int) -> list[str]:
        records = islice(srsly.read_jsonl(folder / f"{name}.jsonl"), start, start + count)
        return [record["text"] for record in records]

    articles = texts("onestopenglish", 100, 10)
    return {
        "sentence": [sentence.text for text in articles[:3] for sentence in parser(text).sents],
        "70 words": [" ".join(t.split()[n : n + 70]) for t in articles for n in range(0, 420, 70)],
        "article": articles,
        "novel": ["\n\n".join(texts("novels", 0, 14))],
    }


def read_results(doc: Doc) -> None:
    for chain in doc._.coref_chains:
        _ = chain.main, list(chain)


def ratios(parser: Language, component: Pipe, texts: list[str]) -> str:
    """Through nlp(), where each parse leaves the caches cold for the component, and in batches."""
    stages = [0.0, 0.0]
    for text in texts:
        started = time.process_time()
        doc = parser(text)
        parsed = time.process_time()
        read_results(component(doc))
        stages = [stages[0] + parsed - started, stages[1] + time.process_time() - parsed]
    started = time.process_time()
    docs = list(parser.pipe(texts))
    parsed = time.process_time()
    for doc in component.pipe(docs):
        read_results(doc)
    return f"{stages[1] / stages[0]:.3f}, {(time.process_time() - parsed) / (parsed - started):.3f}"


def child_seconds(*command: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return spent() - before


def command_line(text: str, model: str) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "text.txt"
        path.write_text(text, encoding="utf8")
        options = "--format", "jsonl", "--model", model
        ours = child_seconds("-m", "spacy_bayescoref", "resolve", str(path), *options)
        return f"{ours / child_seconds('-c', PARSE_ONLY, 'en_core_web_sm', str(path)):.2f}"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("texts", type=Path, help="the folder that prepare_texts.py wrote")
    arguments.add_argument("--models", nargs="+", default=MODELS)
    args = arguments.parse_args()
    subprocess.run([sys.executable, "-c", LOAD], check=True)
    parser = spacy.load("en_core_web_sm")
    inputs = english_inputs(args.texts, parser)
    print(
        f"| Model | {' | '.join(inputs)} | command line |\n| --- |{' ---: |' * (len(inputs) + 1)}"
    )
    for model in args.models:
        if model == "accurate" and not find_spec("torch"):
            print("| `accurate` | not timed: its extra is not installed |")
            continue
        component = parser.create_pipe("bayescoref", config={"model": model})
        component(parser("Ann said that she left."))
        cells = [ratios(parser, component, texts) for texts in inputs.values()]
        cells.append(
            ", ".join(command_line(inputs[name][0], model) for name in ("sentence", "novel"))
        )
        print(f"| `{model}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
