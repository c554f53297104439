"""Time what speed.py leaves out: Chinese, the linker, triples, the corpus step and `fit`.

A figure is the CPU time that a step adds, over that of the spaCy pipeline alone on the same text in
the same run: one text at a time, then all at once. A command's figure is its whole run over that of
a program that only loads the pipeline and parses.
"""

# speed.py keeps NumPy to one thread, and so comes before it.
from speed import PARSE_ONLY, child_seconds, english_inputs  # isort: skip

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
from gold import read_docs
from spacy.language import Language
from spacy.tokens import Doc

from spacy_bayescoref import build_graph, fit, resolve_corpus
from spacy_bayescoref.lang import PIPELINES

TEMPLATES = Path(__file__).parents[1] / "examples" / "extraction" / "frames.yml"
FITTED = ["default", "unsupervised", "finite", "dp", "pronoun", "salience"]

Inputs = dict[str, list[str]]
Step = Callable[[list[Doc]], object]


def timed(work: Callable, *arguments: object) -> tuple[float, object]:
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result


def piped(component: Callable) -> Step:
    return lambda docs: list(component.pipe(docs)) if len(docs) > 1 else component(docs[0])


def ratios(parser: Language, steps: dict[str, Step], batches: list[list[str]]) -> dict[str, float]:
    """Each step works on what the steps before it have left."""
    parse_time, spent = 0.0, defaultdict(float)
    for texts in batches:
        seconds, docs = timed(list, parser.pipe(texts))
        parse_time += seconds
        for name, step in steps.items():
            spent[name] += timed(step, docs)[0]
    return {name: seconds / parse_time for name, seconds in spent.items()}


def print_table(title: str, columns: dict[str, dict[str, str]]) -> None:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    print("", row([title, *columns]), row(["---", *["---:"] * len(columns)]), sep="\n")
    for name in next(iter(columns.values())):
        print(row([name, *(column[name] for column in columns.values())]), flush=True)


def time_steps(parser: Language, steps: dict[str, Step], inputs: Inputs) -> None:
    ratios(parser, steps, [next(iter(inputs.values()))[:5]])  # loads the lexicons
    columns = {}
    for title, texts in inputs.items():
        runs = [ratios(parser, steps, [[text] for text in texts])]
        runs += [ratios(parser, steps, [texts])] if len(texts) > 1 else []
        columns[title] = {name: ", ".join(f"{run[name]:.3f}" for run in runs) for name in steps}
    print_table("Step", columns)


def time_commands(lang: str, commands: dict[str, list[str]], inputs: Inputs) -> None:
    columns = {}
    with TemporaryDirectory() as folder:
        path = Path(folder) / "text.txt"
        for title, texts in inputs.items():
            path.write_text(texts[0], encoding="utf8")
            parse_time = child_seconds("-c", PARSE_ONLY, PIPELINES[lang], str(path))
            columns[title] = {}
            for name, arguments in commands.items():
                seconds = child_seconds("-m", "spacy_bayescoref", *arguments, str(path))
                columns[title][f"`{name}`"] = f"{seconds / parse_time:.2f}"
    print_table("Command", columns)


def read_triples(docs: list[Doc]) -> list:
    triples = (triple for doc in docs for triple in doc._.triples)
    return [(t.subject.name, t.relation, t.object and t.object.name) for t in triples]


def english(args: argparse.Namespace) -> None:
    parser = spacy.load(PIPELINES["en"])
    inputs = english_inputs(args.texts, parser)
    inputs = {title: inputs[title] for title in ("sentence", "article", "novel")}
    nlp = spacy.blank("en", vocab=parser.vocab)
    framing = nlp.create_pipe("bayescoref_triples", config={"templates": str(TEMPLATES)})
    steps = {
        "`bayescoref`": piped(nlp.add_pipe("bayescoref")),
        "`bayescoref_linker`": piped(nlp.add_pipe("bayescoref_linker", config={"kb": args.kb})),
        "`bayescoref_triples`": piped(nlp.add_pipe("bayescoref_triples")),
        "The same with two templates": piped(framing),
        "Reading `doc._.triples` and every name": read_triples,
        "`resolve_corpus`": partial(resolve_corpus, nlp=nlp),
        "`build_graph`": build_graph,
    }
    time_steps(parser, steps, inputs)
    commands = {"resolve --kb": ["resolve", "--kb", args.kb], "corpus": ["corpus"]}
    time_commands("en", commands | {"extract": ["extract"]}, inputs)


def chinese(args: argparse.Namespace) -> None:
    def texts(name: str, count: int) -> list[str]:
        records = srsly.read_gzip_jsonl(args.data / "zh" / f"{name}.jsonl.gz")
        return [record["text"] for record in islice(records, count)]

    news = texts("ntrex/news_cn", 70)
    inputs = {
        "sentence": [f"{s}。" for s in "".join(texts("xquad/passages", 30)).split("。") if s],
        "news article": news[:20],
        "Traditional passage": texts("drcd/passages", 30),
        "long document": ["\n".join(news[20:])],
    }
    parser = spacy.load(PIPELINES["zh"])
    # The second finds the text's words in the caches that the first has filled.
    names = "bayescoref", "bayescoref_zh_nominal"
    time_steps(parser, {f"`{n}`, Chinese": piped(parser.create_pipe(n)) for n in names}, inputs)
    time_commands("zh", {"resolve --lang zh": ["resolve", "--lang", "zh"]}, inputs)


def fitting(args: argparse.Namespace) -> None:
    nlp = spacy.blank("en")
    docs = read_docs([args.texts / "onestopenglish.spacy"], nlp)
    words, column = sum(len(doc.text.split()) for doc in docs), {}
    with TemporaryDirectory() as folder:
        for model in FITTED:
            seconds, _ = timed(partial(fit, model=model), docs, nlp, folder)
            column[f"`{model}`"] = f"{seconds / words * 1e6:.0f}"
    print_table("Model", {"`fit`, seconds a million parsed words": column})


def main() -> None:
    parts = {part.__name__: part for part in (english, chinese, fitting)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the data folder, which holds zh/")
    arguments.add_argument("texts", type=Path, help="the folder that prepare_texts.py wrote")
    arguments.add_argument("kb", help="the knowledge base to link to")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = arguments.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
