"""Turn the public corpora into parsed DocBins: OUT/{train,dev}/{ontogum,litbank,gap}.spacy.

The training files hold only documents whose licence allows commercial use. The project's own
model-labelled texts join them, a file for each folder of training/en. With --second-pipeline,
OntoGUM is also parsed by that, as ontogum-second.spacy: a ranker should suit more than one parser.
"""

import argparse
import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_bayescoref.cli import main as bayescoref
from spacy_bayescoref.formats.tarballs import read_tarball

MODEL_LABELLED = Path(__file__).parent / "en"
OWN_COVERAGE = {"everyday": "complete", "genres": "complete", "openings": "entities"}
GAP_FILES = {"train": "gap-development.tsv.gz", "dev": "gap-validation.tsv.gz"}


def unpack(archive: Path, suffix: str, folder: Path) -> list[Path]:
    """Copy the archive's files of one kind into the folder, without their directories."""
    files = read_tarball(archive, suffix)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return sorted(folder / name for name in files)


def commercial_documents(english: Path) -> set[str]:
    with (english / "gum" / "doc_licences.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["doc"] for row in rows if row["commercial_ok"] == "yes"}


def prepare(english: Path, output: Path, split: str, pipelines: list[str], scratch: Path) -> None:
    ontogum = unpack(english / "ontogum" / f"ontogum-{split}.tar.xz", ".conllu", scratch)
    if split == "train":
        allowed = commercial_documents(english)
        ontogum = [path for path in ontogum if path.stem in allowed]
    litbank = unpack(english / "litbank" / f"litbank-{split}.tar.xz", ".conll", scratch)
    corpora = [
        ("ontogum", ontogum, "complete"),
        ("litbank", litbank, "entities"),
        ("gap", [english / "gap" / GAP_FILES[split]], "pairs"),
    ]
    if split == "train":
        corpora += [(name, [MODEL_LABELLED / name], kind) for name, kind in OWN_COVERAGE.items()]
    parsed = [(*corpus, pipelines[0]) for corpus in corpora]
    parsed += [("ontogum-second", ontogum, "complete", second) for second in pipelines[1:]]
    for name, sources, coverage, pipeline in parsed:
        target = output / split / f"{name}.spacy"
        options = ["--output", str(target), "--pipeline", pipeline, "--coverage", coverage]
        if status := bayescoref(["convert", *map(str, sources), *options]):
            sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds en/")
    parser.add_argument("output", type=Path)
    parser.add_argument("--pipeline", default="en_core_web_sm")
    parser.add_argument("--second-pipeline")
    args = parser.parse_args()
    pipelines = [name for name in (args.pipeline, args.second_pipeline) if name]
    if not (args.data / "en" / "ontogum").is_dir():
        parser.error(f"{args.data} has no en/ontogum; docs/data.md lists the corpora to put there")
    for split in ("dev", "train"):
        with TemporaryDirectory() as scratch:
            prepare(args.data / "en", args.output, split, pipelines, Path(scratch))


if __name__ == "__main__":
    main()
