"""Split a folder of training files: a third of some of them goes to OUTPUT/held, and
all the rest to OUTPUT/train. A model trained on the rest is what finish.py fits on."""

import argparse
import shutil
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

HELD = ("ontogum", "ontogum-second", "litbank", "everyday")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    for part in ("train", "held"):
        (args.output / part).mkdir(parents=True, exist_ok=True)
    for path in sorted(args.corpus.glob("*.spacy")):
        if path.stem not in HELD:
            shutil.copy(path, args.output / "train")
            continue
        docs = list(DocBin(store_user_data=True).from_disk(path).get_docs(Vocab()))
        for part, is_held in (("train", False), ("held", True)):
            chosen = [doc for n, doc in enumerate(docs) if (n % 3 == 0) == is_held]
            DocBin(docs=chosen, store_user_data=True).to_disk(args.output / part / path.name)


if __name__ == "__main__":
    main()
