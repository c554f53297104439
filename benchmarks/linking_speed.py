"""The linker's time as a multiple of en_core_web_sm's, and the store's as it grows.

python benchmarks/linking_speed.py DATA work/wiki.kb [--grow 10 work/large.kb]
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy

from spacy_bayescoref import Store

sys.path.insert(0, str(Path(__file__).parent.parent / "training" / "linking"))
from linked_texts import gum_documents

_BUILD = """
import resource, sys, time
from spacy_bayescoref import build_kb
store = build_kb(sys.argv[1], sys.argv[2], jobs=1)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
print(f"{len(store):,} entities: {time.process_time():.0f} CPU s, {peak:.0f} MB at the peak")
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def records(path: Path) -> Iterator[dict]:
    with gzip.open(path) as lines:
        yield from map(json.loads, lines)


def synthetic(folder: Path, times: int) -> Iterator[dict]:
    """Each copy has a graph of its own and new titles. A tenth of its entities keep their other
    names, without counts, so that real names become more ambiguous too."""
    for copy in range(times):
        for path in sorted(folder.glob("*.jsonl.gz")):
            for line, record in enumerate(records(path)):
                if copy:
                    mark = f"Zq{copy}"
                    others = [
                        *record.pop("anchors", ()),
                        *record.pop("redirects", ()),
                        *record.get("names", ()),
                    ]
                    record["names"] = (
                        others if line % 10 == copy % 10 else [f"{n} {mark}" for n in others]
                    )
                    record["title"] += f" {mark}"
                    record["links"] = [f"{title} {mark}" for title in record.get("links", ())]
                    for field in ("qid", "vital", "wiki_inlinks"):
                        record.pop(field, None)
                yield record


def build(source: Path, output: Path) -> None:
    subprocess.run([sys.executable, "-c", _BUILD, source, output], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("stores", type=Path, nargs="+", help="the first is built if it is missing")
    parser.add_argument("--grow", type=int, help="build the last store at this many times the size")
    args = parser.parse_args()
    source = args.data / "linking" / "kb"
    if not args.stores[0].exists():
        build(source, args.stores[0])
    if args.grow:
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
            file.writelines(json.dumps(record) + "\n" for record in synthetic(source, args.grow))
            file.flush()
            build(Path(file.name), args.stores[-1])
    for path in args.stores:
        print(f"{path} opens in {seconds(lambda path=path: Store(path).idf):.3f} s")

    parser_nlp = spacy.load("en_core_web_sm")
    corpora = {
        "GUM": [d.text for d in gum_documents(args.data, "gum", "dev")][::2],
        "Wiki-Fair": [r["text"] for r in records(args.data / "linking/wiki-fair/dev.jsonl.gz")][
            ::4
        ],
        "OKE sentences": [r["text"] for r in records(args.data / "linking/oke2016/dev.jsonl.gz")],
    }
    for name, texts in corpora.items():
        docs: list = []
        parsing = seconds(
            lambda docs=docs, texts=texts: docs.extend(parser_nlp.pipe(texts, batch_size=16))
        )
        for path in args.stores:
            ratios = []
            for is_joint in (False, True):
                nlp = spacy.blank("en", vocab=parser_nlp.vocab)
                copies = [doc.copy() for doc in docs]
                coref = nlp.add_pipe("bayescoref") if is_joint else None
                linker = nlp.add_pipe("bayescoref_linker", config={"kb": str(path)})
                nlp(copies[0].copy())
                copies = list(coref.pipe(copies)) if coref else copies
                ratios.append(
                    seconds(lambda linker=linker, copies=copies: list(linker.pipe(copies)))
                    / parsing
                )
            print(f"{name}, {path.name}: {ratios[0]:.3f} alone, {ratios[1]:.3f} joint")


if __name__ == "__main__":
    main()
