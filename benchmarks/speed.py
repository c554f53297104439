"""Time every component and model through nlp(), nlp.pipe and the command line.

A step's figure is the CPU time that it adds, over that of the spaCy pipeline alone on the same text
in the same run: through nlp(), then through nlp.pipe. A command's figure is its whole run, start-up
included, over that of a program that only loads the pipeline and parses.
"""

import os

# NumPy reads these as it is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from gold import read_docs
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from spacy_bayescoref import build_graph, fit, resolve_corpus
from spacy_bayescoref.lang import PIPELINES
from spacy_bayescoref.model.families import shipped_models

MODELS = ["default", "accurate", "rules", "unsupervised", "finite", "dp", "pronoun", "salience"]
NEVER_FITTED = ("accurate", "rules")
TEMPLATES = Path(__file__).parents[1] / "examples" / "extraction" / "frames.yml"
PARSE_ONLY = "import spacy, sys; spacy.load(sys.argv[1])(open(sys.argv[2], encoding='utf8').read())"
LOAD = """
import resource, spacy, time
nlp = spacy.load("en_core_web_sm"); nlp("Ann left.")
size = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, started = size(), time.process_time()
nlp.add_pipe("bayescoref"); nlp("Ann said that she left.")._.coref_chains
print(f"Adding the component: {time.process_time() - started:.2f} s, {size() - before:.0f} MB")
"""

Inputs = dict[str, list[str]]
Table = dict[str, dict[str, str]]  # by row, then by column
Route = Callable[[Language | Pipe, list], list[Doc]]  # `called` or `piped`
Step = Callable[[Route, list[Doc]], object]


def english_inputs(folder: Path, parser: Language) -> Inputs:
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


def chinese_inputs(folder: Path) -> Inputs:
    def texts(name: str, count: int) -> list[str]:
        records = srsly.read_gzip_jsonl(folder / f"{name}.jsonl.gz")
        return [record["text"] for record in islice(records, count)]

    news = texts("ntrex/news_cn", 70)
    return {
        "sentence": [f"{s}。" for s in "".join(texts("xquad/passages", 30)).split("。") if s],
        "news article": news[:20],
        "Traditional passage": texts("drcd/passages", 30),
        "long document": ["\n".join(news[20:])],
    }


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable, *arguments: object) -> tuple[float, Any]:
    started = cpu_seconds()
    result = work(*arguments)
    return cpu_seconds() - started, result


def called(component: Language | Pipe, items: list) -> list[Doc]:
    return [component(item) for item in items]


def piped(component: Language | Pipe, items: list) -> list[Doc]:
    return list(component.pipe(items))


def ratios(
    parser: Language, steps: dict[str, Step], route: Route, batches: list[list[str]]
) -> dict[str, float]:
    """Each step works on what the steps before it have left."""
    parsing, spent = 0.0, defaultdict(float)
    for texts in batches:
        seconds, docs = timed(route, parser, texts)
        parsing += seconds
        for name, step in steps.items():
            spent[name] += timed(step, route, docs)[0]
    return {name: seconds / parsing for name, seconds in spent.items()}


def time_steps(parser: Language, steps: dict[str, Step], inputs: Inputs) -> Table:
    openings = [texts[0][:300] for texts in inputs.values()]
    ratios(parser, steps, piped, [openings])  # loads the lexicons, for either Chinese script
    table: Table = defaultdict(dict)
    for title, texts in inputs.items():
        # As in nlp(), each parse leaves the caches cold for the steps.
        singly = ratios(parser, steps, called, [[text] for text in texts])
        together = ratios(parser, steps, piped, [texts])
        for name in steps:
            table[name][title] = f"{singly[name]:.3f}, {together[name]:.3f}"
    return table


def time_commands(lang: str, commands: dict[str, list[str]], inputs: Inputs) -> Table:
    """On the first text of each input."""

    def seconds(*arguments: str | Path) -> float:
        run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
        return timed(run, [sys.executable, *arguments])[0]

    table: Table = defaultdict(dict)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "text.txt"
        for title, texts in inputs.items():
            path.write_text(texts[0], encoding="utf8")
            parsing = seconds("-c", PARSE_ONLY, PIPELINES[lang], path)
            for name, arguments in commands.items():
                spent = seconds("-m", "spacy_bayescoref", *arguments, "-q", "--lang", lang, path)
                table[name][title] = f"{spent / parsing:.2f}"
    return table


def print_table(title: str, table: Table) -> None:
    def print_row(cells: Iterable[str]) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    if not table:
        return
    columns = next(iter(table.values()))
    print()
    print_row([title, *columns])
    print_row(["---", *["---:"] * len(columns)])
    for name, cells in table.items():
        print_row([name, *cells.values()])


def running(component: Pipe) -> Step:
    return lambda route, docs: route(component, docs)


def resolving(component: Pipe) -> Step:
    """The component, and the reading of its chains."""
    return lambda route, docs: [
        (chain.main, list(chain)) for doc in route(component, docs) for chain in doc._.coref_chains
    ]


def read_triples(docs: list[Doc]) -> list:
    triples = (triple for doc in docs for triple in doc._.triples)
    return [(t.subject.name, t.relation, t.object and t.object.name) for t in triples]


def time_models(parser: Language, models: list[str], inputs: Inputs) -> None:
    table, commands = {}, {}
    for model in (model for model in models if model in shipped_models(parser.lang)):
        if model == "accurate" and not find_spec("torch"):
            print("`accurate` is not timed: its extra is not installed")
            continue
        component = parser.create_pipe("bayescoref", config={"model": model})
        table |= time_steps(parser, {f"`{model}`": resolving(component)}, inputs)
        commands[f"`resolve --model {model}`"] = ["resolve", "--format", "jsonl", "--model", model]
    print_table(f"Model, after `{PIPELINES[parser.lang]}`", table)
    print_table("Command", time_commands(parser.lang, commands, inputs) if commands else {})


def english(args: argparse.Namespace) -> None:
    """What adding the component costs, and each English model."""
    # A child starts with its parent's peak memory, so this comes before any pipeline is loaded.
    subprocess.run([sys.executable, "-c", LOAD], check=True)
    parser = spacy.load(PIPELINES["en"])
    time_models(parser, args.models, english_inputs(args.texts, parser))


def chinese(args: argparse.Namespace) -> None:
    """Each Chinese model, then the component for common NPs. Only the first run on a text finds
    none of its words in the lexicon's caches."""
    parser, inputs = spacy.load(PIPELINES["zh"]), chinese_inputs(args.data / "zh")
    time_models(parser, args.models, inputs)
    steps = {"`bayescoref_zh_nominal`": resolving(parser.create_pipe("bayescoref_zh_nominal"))}
    print_table("Step", time_steps(parser, steps, inputs))


def downstream(args: argparse.Namespace) -> None:
    """The linker, triples, the corpus step and the graph, after `default`."""
    parser = spacy.load(PIPELINES["en"])
    inputs = english_inputs(args.texts, parser)
    del inputs["70 words"]
    nlp = spacy.blank("en", vocab=parser.vocab)
    framing = nlp.create_pipe("bayescoref_triples", config={"templates": str(TEMPLATES)})
    steps: dict[str, Step] = {
        "`bayescoref`": running(nlp.add_pipe("bayescoref")),
        "`bayescoref_linker`": running(nlp.add_pipe("bayescoref_linker", config={"kb": args.kb})),
        "`bayescoref_triples`": running(nlp.add_pipe("bayescoref_triples")),
        "The same with two templates": running(framing),
        "Reading `doc._.triples` and every name": lambda _, docs: read_triples(docs),
        "`resolve_corpus`": lambda _, docs: resolve_corpus(docs, nlp),
        "`build_graph`": lambda _, docs: build_graph(docs),
    }
    print_table("Step", time_steps(parser, steps, inputs))
    commands = {
        "`resolve --kb`": ["resolve", "--kb", args.kb],
        "`corpus`": ["corpus"],
        "`extract`": ["extract"],
    }
    print_table("Command", time_commands("en", commands, inputs))


def fitting(args: argparse.Namespace) -> None:
    """`fit`, for each English model that learns from raw text."""
    nlp = spacy.blank("en")
    docs = read_docs([args.texts / "onestopenglish.spacy"], nlp)
    millions, table = sum(len(doc.text.split()) for doc in docs) / 1e6, {}
    with TemporaryDirectory() as folder:
        for model in (model for model in args.models if model not in NEVER_FITTED):
            seconds, _ = timed(partial(fit, model=model), docs, nlp, folder)
            table[f"`{model}`"] = {"Seconds a million parsed words": f"{seconds / millions:.0f}"}
    print_table("`fit`", table)


def main() -> None:
    parts = {part.__name__: part for part in (english, chinese, downstream, fitting)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the data folder, which holds zh/")
    arguments.add_argument("texts", type=Path, help="the folder that prepare_texts.py wrote")
    arguments.add_argument("kb", help="the knowledge base to link to")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    args = arguments.parse_args()
    for name, part in parts.items():
        if name in args.parts:
            part(args)


if __name__ == "__main__":
    main()
