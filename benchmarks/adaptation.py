"""What adapting `default` to a domain's raw text gains on that domain's development set."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import spacy
from gold import Gold, read_docs
from spacy.language import Language

from spacy_bayescoref import fit
from spacy_bayescoref.files import replacing
from spacy_bayescoref.formats import Document, read_documents
from spacy_bayescoref.formats.docs import set_gold, to_docbin
from spacy_bayescoref.formats.tarballs import read_tarball
from spacy_bayescoref.parsing import parse
from spacy_bayescoref.scoring.bootstrap import paired_difference


def craft_chains(knowtator: bytes) -> list[list[tuple[int, int]]]:
    """A discontinuous mention is taken from its first character to its last."""
    root, bounds = ElementTree.fromstring(knowtator), {}
    for annotation in root.iter("annotation"):
        edges = [int(s.get(side)) for s in annotation.iter("span") for side in ("start", "end")]
        if edges:
            bounds[annotation.get("id")] = min(edges), max(edges)
    vertices = {v.get("id"): bounds.get(v.get("annotation")) for v in root.iter("vertex")}
    chains, taken = defaultdict(list), {None}
    for triple in root.iter("triple"):
        mention = vertices[triple.get("object")]
        if triple.get("property") == "Coreferring strings" and mention not in taken:
            chains[triple.get("subject")].append(mention)
            taken.add(mention)
    return [sorted(chain) for chain in chains.values()]


def read_craft(archive: Path) -> Iterator[Document]:
    files = read_tarball(archive)
    for stem in sorted(name[:-4] for name in files if name.endswith(".xml")):
        yield Document(stem, files[f"{stem}.txt"].decode(), craft_chains(files[f"{stem}.xml"]))


def parsed(documents: Iterator[Document], nlp: Language, path: Path) -> Path:
    if not path.exists():
        with replacing(path) as scratch:
            to_docbin((d, set_gold(doc, d)) for d, doc in parse(nlp, documents)).to_disk(scratch)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds en/")
    parser.add_argument("work", type=Path, help="where parses are kept for the next run")
    args = parser.parse_args()
    nlp, english = spacy.load("en_core_web_sm"), args.data / "en"
    tales = read_documents([english / "fantasycoref" / "dev.english.v4_gold_conll.gz"], gold=True)
    fantasy = parsed(tales, nlp, args.work / "fantasycoref-dev.spacy")
    craft, craft_train = (
        parsed(read_craft(english / "craft" / f"{name}.tar.xz"), nlp, args.work / f"{name}.spacy")
        for name in ("craft-dev", "craft-train")
    )
    print(
        "| Scored on | Adapted on the text of | Mentions | Before | After | Gain | 95% interval |"
    )
    print("| --- | --- | ---: | ---: | ---: | ---: | --- |")
    for target, texts in [(fantasy, fantasy), (craft, craft), (craft, craft_train)]:
        gold = Gold(target, nlp)
        result = fit(read_docs([texts], nlp), nlp, args.work / texts.stem)
        before, after = gold.score("default"), gold.score(result.path)
        gain, low, high = (100 * x for x in paired_difference(before.counts, after.counts)["conll"])
        old, new = (100 * evaluation.scores()["conll"].f1 for evaluation in (before, after))
        print(
            f"| {target.stem} | {texts.stem} | {result.mentions:,} | {old:.2f} | {new:.2f} "
            f"| {gain:+.2f} | {low:+.2f} to {high:+.2f} |"
        )


if __name__ == "__main__":
    main()
