"""Compute the English lexicon: each word's vector, its classes as a noun, and its gender as a name.

    python training/build_lexicon.py DATA OUTPUT.npz

It needs en_core_web_lg, for its vectors, and PyYAML.
"""

import argparse
import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
import yaml
from spacy.strings import get_string_id

from spacy_bayescoref.formats.tarballs import read_tarball
from spacy_bayescoref.model.archive import Archive

WORD_COUNT = 32_000
VECTOR_WIDTH = 40
LEAST_BIRTHS = 300
CLASSES = ["person", "organisation", "place", "time", "event", "thing", "animal"]
WORDNET_CLASSES = {
    "person": "person",
    "group": "organisation",
    "location": "place",
    "object": "place",
    "time": "time",
    "event": "event",
    "act": "event",
    "process": "event",
    "animal": "animal",
}
# WordNet files these under artefacts.
PLACE_ROOTS = {
    "building",
    "facility",
    "room",
    "way",
    "housing",
    "establishment",
    "building complex",
}


def members(archive: Path, suffix: str | tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for name, content in read_tarball(archive, suffix).items():
        yield Path(name).stem, content.decode(errors="replace")


def wordnet_senses(archive: Path) -> dict[str, Counter]:
    """How many senses of each class a common noun has."""
    synsets = {}
    for name, text in members(archive, ".yaml"):
        for key, synset in yaml.load(text, yaml.CSafeLoader).items():
            synsets[key] = synset | {"file": name.removeprefix("noun.")}

    def is_place(synset: dict) -> bool:
        parents = (synsets[key] for key in synset.get("hypernym", []) if key in synsets)
        return synset["members"][0] in PLACE_ROOTS or any(map(is_place, parents))

    senses: dict[str, Counter] = defaultdict(Counter)
    for synset in synsets.values():
        name = WORDNET_CLASSES.get(synset["file"], "thing")
        if synset["file"] == "artifact" and is_place(synset):
            name = "place"
        if synset["file"] == "Tops":
            name = next((word for word in synset["members"] if word in CLASSES), "thing")
        for rank, word in enumerate(map(str, synset["members"])):
            if word.islower() and " " not in word:
                senses[word][name] += 1 / (1 + rank)  # a synset lists its usual word first
    for word in list(senses):
        for plural in (word + "s", word + "es", word[:-1] + "ies", word.replace("man", "men")):
            if plural != word and (plural[-3:] != "ies" or word[-1] in "ye"):
                senses[plural].update(senses[word])
    return senses


def births(archive: Path) -> tuple[Counter, Counter]:
    female, total = Counter(), Counter()
    for _, text in members(archive, ".txt"):
        for name, sex, count in (line.split(",") for line in text.splitlines()):
            total[name.lower()] += int(count)
            female[name.lower()] += int(count) * (sex == "F")
    return female, total


def spellings(data: Path) -> Counter:
    """How often each word stands in the unlabelled text and in Wikipedia's openings."""
    archives = sorted((data / "en/unlabelled").glob("*.tar.xz"))
    texts = [text for archive in archives for _, text in members(archive, (".txt", ".csv"))]
    with gzip.open(data / "linking/kb/kb-00.jsonl.gz", "rt", encoding="utf8") as lines:
        texts += [json.loads(line).get("description", "") for line in lines]
    return Counter(word for text in texts for word in re.findall(r"[A-Za-z]+", text))


def frequent_words(vocab, counts: Counter) -> dict[str, np.ndarray]:
    """Lower-cased words, with the vector of their commonest spelling."""
    words = {}
    for word, _ in counts.most_common():
        if len(words) < WORD_COUNT and vocab.has_vector(word):
            is_also_lower = 4 * counts[word.lower()] > counts[word] and vocab.has_vector(
                word.lower()
            )
            words.setdefault(
                word.lower(), vocab.get_vector(word.lower() if is_also_lower else word)
            )
    return words


def likeliest_classes(vectors: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """WordNet gives no sense frequencies, so weigh each sense by the word's vector."""
    known = shares.any(axis=1)
    inputs = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
    train, targets = inputs[known], shares[known]
    weights = np.zeros((inputs.shape[1], len(CLASSES)), np.float32)

    def softmax(scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    for _ in range(300):
        weights -= 0.5 * train.T @ (softmax(train @ weights) - targets) / len(train)
    odds = softmax(inputs @ weights) * (shares + 0.03)
    return odds / odds.sum(axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    senses = wordnet_senses(args.data / "en/lexicons/oewn-nouns.tar.xz")
    female, total = births(args.data / "en/lexicons/ssa-names.tar.xz")
    frequent = frequent_words(spacy.load("en_core_web_lg", enable=[]).vocab, spellings(args.data))

    full = np.array(list(frequent.values()))
    full /= np.linalg.norm(full, axis=1, keepdims=True)
    full -= full.mean(axis=0)
    variances, axes = np.linalg.eigh(full.T @ full / len(full))
    whitened = (full @ axes / np.sqrt(variances))[:, ::-1]

    rare_nouns = [
        word
        for word, found in senses.items()
        if set(found) & {"person", "animal", "place", "organisation"}
    ]
    names = [name for name, count in total.items() if count >= LEAST_BIRTHS]
    extra = [
        word for word in rare_nouns if word.isalpha() and word[-1] != "s" and word[-3:] != "men"
    ]
    words = list(dict.fromkeys([*frequent, *names, *extra]))
    shares = np.array([[senses.get(w, {}).get(c, 0) for c in CLASSES] for w in words], np.float32)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    is_noun = shares.any(axis=1)
    shares[: len(full)] = likeliest_classes(whitened[:, :150], shares[: len(full)])

    counts = np.array([total[word] for word in words])
    women = np.array([female[word] for word in words])
    arrays = {
        "keys": np.array([get_string_id(word) for word in words], np.uint64),
        # The first words have vectors, in steps of a quarter of a standard deviation.
        "vectors": np.clip(np.rint(whitened[:, :VECTOR_WIDTH] * 4), -31, 31).astype(np.int8),
        "classes": np.rint(shares * 31).astype(np.uint8),
        "is_noun": is_noun,
        "female_percent": np.rint(100 * (women + 1) / (counts + 2)).astype(np.uint8),
        "log_births": np.log2(1 + counts).astype(np.uint8),
    }
    Archive({"classes": CLASSES}, arrays).write(args.output)


if __name__ == "__main__":
    main()
