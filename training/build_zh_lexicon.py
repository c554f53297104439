"""Compute the Chinese lexicon: each word's frequency, usual tag and classes, and the table from
Traditional to Simplified characters.

    python training/build_zh_lexicon.py DATA PARSED.spacy OUTPUT.npz

PARSED.spacy comes from training/prepare_zh_texts.py.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import spacy
from prepare_zh_texts import simplified_characters, tab_rows
from spacy.tokens import DocBin

from spacy_bayescoref.lang.zh.lexicon import ENTITY_CLASSES, TAG_CODES, pack_text
from spacy_bayescoref.lang.zh.tagging import FULL_NAME
from spacy_bayescoref.model.archive import Archive
from spacy_bayescoref.model.chinese.columns import Class

LEAST_COUNT = 2
LEAST_NAMES = 3  # that a character must be found in
MOST_LONE_USES = 300  # of a character of given names: 在 and 说 follow names, and are none
HAN_WORD = re.compile("[一-鿿]{1,7}")
WORDNET_CLASSES = {
    "person": Class.PERSON,
    "group": Class.ORG,
    "location": Class.PLACE,
    "object": Class.PLACE,
    "time": Class.TIME,
    "event": Class.EVENT,
    "act": Class.EVENT,
    "animal": Class.ANIMAL,
    **dict.fromkeys(("artifact", "food", "plant", "body", "substance"), Class.THING),
}


def noun_senses(folder: Path) -> tuple[dict[str, Counter], set[str]]:
    """The classes of each noun's senses, and all the words of the wordnet."""
    classes = {
        synset: WORDNET_CLASSES.get(name.removeprefix("noun."), Class.ABSTRACT)
        for synset, name, *_ in tab_rows(folder / "noun_synsets.tsv.gz")
    }
    senses: dict[str, Counter] = defaultdict(Counter)
    words = set()
    for synset, _, lemma in tab_rows(folder / "wn-data-cmn.tab.gz"):
        word = lemma.split("+")[0]
        if HAN_WORD.fullmatch(word):
            words.add(word)
            if synset in classes:
                senses[word][classes[synset]] += 1
    return senses, words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds zh/")
    parser.add_argument("parsed", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    senses, listed = noun_senses(args.data / "zh" / "wordnet")
    codes: dict[str, Counter] = defaultdict(Counter)
    entities: dict[str, Counter] = defaultdict(Counter)
    foreign_names = set()
    for doc in DocBin().from_disk(args.parsed).get_docs(spacy.blank("xx").vocab):
        for token in doc:
            if HAN_WORD.fullmatch(token.text):
                codes[token.text][TAG_CODES.get(token.tag_, "x")] += 1
            elif "·" in token.text and token.tag_ == "NR":
                foreign_names.update(HAN_WORD.findall(token.text))
        for entity in doc.ents:
            if len(entity) == 1 and entity.label_ in ENTITY_CLASSES:
                entities[entity.text][ENTITY_CLASSES[entity.label_]] += 1

    frequent = {word for word, found in codes.items() if found.total() >= LEAST_COUNT}
    words = sorted(frequent | {word for word in listed if word in senses or word in codes})
    for word in words:
        if word in senses:
            codes[word]["n"] += 1

    def usual(counts: Counter, default: object) -> object:
        return counts.most_common(1)[0][0] if counts else default

    def is_rare(letter: str) -> bool:
        return codes[letter].total() <= MOST_LONE_USES

    totals = np.array([codes[word].total() for word in words])
    shares = np.array([[senses.get(word, Counter())[c] for c in Class] for word in words])
    letters = Counter(letter for name in foreign_names for letter in set(name))
    people = (word for word, found in entities.items() if usual(found, 0) == Class.PERSON)
    chinese = filter(None, (FULL_NAME.fullmatch(word) for word in people if len(word) == 3))
    given = Counter(letter for name in chinese for letter in name[2])
    characters = simplified_characters(args.data / "zh")
    arrays = {
        "words": pack_text("\n".join(words)),
        "codes": pack_text("".join(str(usual(codes[word], "n")) for word in words)),
        "counts": totals.astype(np.uint32),
        "sureness": np.array(
            [100 * max(codes[word].values()) // (codes[word].total() + 1) for word in words],
            np.uint8,
        ),
        "name_classes": np.array([usual(entities[word], 0) for word in words], np.uint8),
        "senses": np.minimum(shares, 255).astype(np.uint8),
        "listed": np.array([word in listed for word in words]),
        "transcribing": pack_text(
            "".join(sorted(c for c, count in letters.items() if count >= LEAST_NAMES))
        ),
        "naming": pack_text(
            "".join(sorted(c for c, count in given.items() if count >= LEAST_NAMES and is_rare(c)))
        ),
        "traditional": pack_text("".join(characters)),
        "simplified": pack_text("".join(characters.values())),
    }
    Archive({}, arrays).write(args.output)
    print(f"{len(words):,} words, {len(senses):,} of them with a class")


if __name__ == "__main__":
    main()
