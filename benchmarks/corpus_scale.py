"""How long documents, the corpus step and workers scale. Each figure is a ratio from one run."""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin

from spacy_bayescoref.corpus.hdp import join_entities
from spacy_bayescoref.corpus.items import Summary
from spacy_bayescoref.corpus.reading import Reading
from spacy_bayescoref.formats.tarballs import read_tarball

COMMAND = [sys.executable, "-m", "spacy_bayescoref"]


def gigabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def long_doc(args: argparse.Namespace) -> None:
    """The component's time a word on one Doc of 100,000 words, and on its ten tenths."""
    nlp = spacy.blank("en")
    coref = nlp.add_pipe("bayescoref")
    pieces, words = [], 0
    for piece in DocBin().from_disk(args.texts / "novels.spacy").get_docs(nlp.vocab):
        pieces.append(piece)
        if (words := words + len(piece.text.split())) >= 100_000:
            break
    coref(pieces[0].copy())
    tenths = [[pieces[i] for i in part] for part in np.array_split(range(len(pieces)), 10)]
    short, whole = (
        [Doc.from_docs(part, exclude=["user_data"]) for part in parts]
        for parts in (tenths, [pieces])
    )

    def cost(docs: list[Doc]) -> float:
        copies = [doc.copy() for doc in docs]
        start = time.process_time()
        for doc in copies:
            coref(doc)
        return (time.process_time() - start) / words * 1e6

    costs = np.median([(cost(short), cost(whole)) for _ in range(15)], axis=0)
    print(f"10 x {words // 10:,} words: {costs[0]:.1f} us a word; 1 x {words:,}: {costs[1]:.1f}")
    print(f"ratio: {costs[1] / costs[0]:.2f}")


def novel(args: argparse.Namespace) -> None:
    """Middlemarch through the command line: its peak memory, and where each name's mentions go."""
    with TemporaryDirectory() as folder:
        text, chains = Path(folder, "novel.txt"), args.keep or Path(folder, "chains.jsonl")
        novels = read_tarball(args.data / "en" / "unlabelled" / "novels.tar.xz")
        text.write_bytes(next(novels[name] for name in novels if "middlemarch" in name))
        process = subprocess.Popen([*COMMAND, "resolve", text, "--quiet", "--output", chains])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit("the command failed")
        print(
            f"{len(text.read_bytes().split()):,} words, {usage.ru_utime + usage.ru_stime:.0f} CPU s"
        )
        print(f"peak memory: {gigabytes(usage):.2f} GB")
        found = json.loads(chains.read_bytes())["chains"]
    counts = [Counter(" ".join(m["text"].split()) for m in chain["mentions"]) for chain in found]
    totals = Counter(text for chain in counts for text in chain.elements())
    is_name = lambda text: text.istitle() and totals[text.lower()] < totals[text] / 20  # noqa: E731
    names = [text for text, _ in totals.most_common() if is_name(text) and len(text) > 1]
    for name in names[:30]:
        place = max(range(len(found)), key=lambda chain: counts[chain][name])
        share = counts[place][name] / totals[name]
        print(f"{name}: {share:.0%} of {totals[name]} in chain {place}, {found[place]['main']!r}")


class Synthetic(Mapping[int, Summary]):
    """Any number of summaries, made from real ones as they are asked for.

    Each copy of the real collection has stories of its own, as its rarer words and names are
    changed. The commonest stay, so that their entities grow with the corpus.
    """

    def __init__(self, real: list[Summary], count: int) -> None:
        self.real, self.count, self.seconds = real, count, 0.0
        keys, counts = np.unique(np.concatenate([s.terms["key"] for s in real]), return_counts=True)
        self.is_kept = np.zeros(2**20, bool)
        self.is_kept[keys[counts > len(real) / 40] % 2**20] = self.is_kept[0] = True

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[int]:
        return iter(range(1, self.count + 1))

    def __getitem__(self, number: int) -> Summary:
        start = time.process_time()
        copy, place = divmod(number, len(self.real))
        source, shift = self.real[place], np.uint32(copy * 7919)
        items, terms = source.items.take(np.arange(len(source.items))), source.terms.copy()
        bags = [items[name]["key"] for name in ("names", "name_words")]
        for keys in (terms["key"], items["first_word"], items["last_word"], items["given"], *bags):
            keys += shift * ~self.is_kept[keys % 2**20]
        items["id"] += np.uint64(copy)
        items["documents"]["key"][:, 0] = number
        self.seconds += time.process_time() - start
        return Summary(number, items, source.unit_of, terms)


def corpus_step(args: argparse.Namespace) -> None:
    """The corpus step on summaries of the openings of news articles."""
    nlp = spacy.blank("en")
    nlp.add_pipe("bayescoref")
    docs = DocBin().from_disk(args.texts / "wikinews.spacy").get_docs(nlp.vocab)
    real = [Reading(nlp(doc[: args.tokens].as_doc())).summary() for doc in docs]
    print(f"{np.mean([len(s.items) for s in real]):.0f} chains and singletons a document")
    costs = []
    for count in (args.documents // 10, args.documents):
        summaries, start = Synthetic(real, count), time.process_time()
        join_entities(summaries)
        costs.append((time.process_time() - start - summaries.seconds) / count)
        peak = gigabytes(resource.getrusage(resource.RUSAGE_SELF))
        print(f"{count:,} documents: {1000 * costs[-1]:.3f} ms each; peak {peak:.2f} GB")
    print(f"ratio: {costs[1] / costs[0]:.2f}; ten million: {costs[1] * 1e7 / 3600:.1f} CPU hours")


@contextmanager
def cluster() -> Iterator[str]:
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local:
        yield local.scheduler_address


def workers(args: argparse.Namespace) -> None:
    """Wall time of a whole command, start-up included. It needs two idle cores."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "texts.jsonl")
        lines = (args.texts / "wikinews.jsonl").read_bytes().splitlines(keepends=True)
        source.write_bytes(b"".join(lines[: args.documents]))

        def timed(name: str, *options: str) -> tuple[float, list[bytes]]:
            output, start = Path(folder, name), time.perf_counter()
            target = output if args.command == "corpus" else output / "documents.jsonl"
            subprocess.run(
                [*COMMAND, args.command, source, "-q", "-o", target, *options], check=True
            )
            return time.perf_counter() - start, [
                p.read_bytes() for p in sorted(output.glob("*.jsonl"))
            ]

        runs = {"one process": timed("one"), "--jobs 2": timed("two", "--jobs", "2")}
        with cluster() as address:
            runs["Dask, two workers"] = timed("dask", "--scheduler", address)
    alone, expected = runs["one process"]
    for name, (seconds, written) in runs.items():
        verdict = "identical" if written == expected else "DIFFERENT"
        print(f"{name}: {seconds:.1f} s, {alone / seconds:.2f}x, {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands, added = parser.add_subparsers(required=True), {}
    for run in (long_doc, novel, corpus_step, workers):
        added[run] = commands.add_parser(run.__name__.replace("_", "-"), help=run.__doc__)
        added[run].set_defaults(run=run)
        if run is not novel:
            added[run].add_argument("texts", type=Path, help="from training/prepare_texts.py")
    added[novel].add_argument("data", type=Path, help="the data folder, which holds en/")
    added[novel].add_argument("--keep", type=Path, help="a .jsonl file for the chains")
    added[corpus_step].add_argument("--documents", type=int, default=100_000)
    added[corpus_step].add_argument("--tokens", type=int, default=100, help="of each article")
    added[workers].add_argument("--documents", type=int, default=250)
    added[workers].add_argument("--command", choices=["resolve", "corpus"], default="resolve")
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
