"""Fit the linker's weights on wiki-anchors train and the shippable part of GUM train.

python training/linking/fit_linker.py DATA work/wiki.kb spacy_bayescoref/weights/linker.npz
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from linked_texts import Text, read_set, right_ids
from scipy import optimize, sparse, special

from spacy_bayescoref.linking import Store, build_kb, features, short_names
from spacy_bayescoref.linking.model import LinkModel
from spacy_bayescoref.linking.tokens import Tokens
from spacy_bayescoref.model.archive import Archive

TRAINING_SETS = ("wiki-anchors/train", "gum/train")
ROUNDS = 2
PENALTY = 1.0
CATALOGUE_PENALTY = 2.0
TEXTS_IN_CATALOGUE = 8

Case = tuple[Store, Text, list[set[str]]]


def design(found: features.Features, sizes: dict[str, int], rows: int) -> sparse.csr_matrix:
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    columns = [np.broadcast_to(starts[name] + at, rows) for name, (at, _) in found.items()]
    values = [np.broadcast_to(value, rows).astype(float) for _, value in found.values()]
    at = np.tile(np.arange(rows), len(found)), np.concatenate(columns)
    return sparse.csr_matrix((np.concatenate(values), at), (rows, sum(sizes.values())))


def named(vector: np.ndarray, sizes: dict[str, int]) -> dict[str, list[float]]:
    parts = np.split(vector.round(3), np.cumsum(list(sizes.values()))[:-1])
    return {name: part.tolist() for name, part in zip(sizes, parts, strict=True)}


def readings(model: LinkModel, text: Text, answers: list[set[str]]) -> Iterator[tuple]:
    """For each section, one row for every (mention, query, entity) and every NIL."""
    bounds = [text.bounds(mention) for mention in text.names]
    right = dict(zip(bounds, answers, strict=True))
    links = model.link(Tokens(text.doc), bounds, trace=True)
    for first, ranking in links.rankings:
        trace = ranking.trace
        hits_of: dict[int, list[int]] = {}
        for hit, candidate in enumerate(trace["candidate_of_hit"].tolist()):
            hits_of.setdefault(candidate, []).append(hit)
        rows = [
            (pair, hit, mention, ranking.profiles[ranking.entity[pair]][0] in right[span])
            for pair, mention in enumerate(ranking.mention.tolist())
            if (span := links.bounds[first + mention]) in right
            for hit in hits_of[trace["candidate_of_pair"][pair]]
        ]
        if not rows:
            continue
        pair, hit, mention, is_right = np.array(rows).T
        mentions, group = np.unique(mention, return_inverse=True)
        names = trace["name_of_mention"]
        matrix = sparse.vstack(
            [
                design(trace["hits"], features.SIZES, len(trace["candidate_of_hit"]))[hit]
                + design(trace["pairs"], features.SIZES, len(ranking.mention))[pair],
                design(trace["nil"], features.SIZES, names.max() + 1)[names[mentions]],
            ]
        )
        # A name that a text repeats is one lesson, not many.
        weight = np.bincount(names[mentions])[names[mentions]] ** -0.5
        is_nil = np.bincount(group, is_right) == 0
        yield matrix, np.r_[group, np.arange(len(mentions))], np.r_[is_right, is_nil], weight


def fit_ranker(
    sections: list[tuple], centre: np.ndarray, penalty: float, free: np.ndarray
) -> np.ndarray:
    """Maximise Σ log P(right entity), summed over queries, with a Gaussian prior."""
    matrices, groups, rights, weights = zip(*sections, strict=True)
    firsts = np.cumsum([0, *map(len, weights)])
    group = np.concatenate([g + first for g, first in zip(groups, firsts, strict=False)])
    matrix, right, weight = sparse.vstack(matrices).tocsr(), np.hstack(rights), np.hstack(weights)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((matrix @ w).clip(-200, 200))
        every, good = np.bincount(group, odds), np.bincount(group, odds * right)
        slope = weight[group] * odds * (1 / every[group] - right / good[group])
        value = weight @ np.log(every / good) + penalty / 2 * ((w - centre) ** 2).sum()
        return value, (matrix.T @ slope + penalty * (w - centre)) * free

    options = {"maxiter": 250, "ftol": 1e-6}
    return optimize.minimize(loss, centre * free, jac=True, method="L-BFGS-B", options=options).x


def fit_short_names(model: LinkModel, texts: list[Text]) -> np.ndarray:
    """Logistic regression on whether GUM puts the short name and the fuller one in one chain."""
    matrices, labels = [], []
    for text in texts:
        chain = {text.bounds(mention): mention.chain for mention in text.names}
        links = model.link(Tokens(text.doc), list(chain))
        if links.short_names:
            pairs, found = links.short_names
            chains = np.array([chain.get(span, "") for span in links.bounds])[pairs[:, :2]]
            known = (chains != "").all(axis=1)
            matrices.append(design(found, short_names.SIZES, len(pairs))[known])
            labels.append((chains[:, 0] == chains[:, 1])[known])
    matrix, label = sparse.vstack(matrices), np.hstack(labels)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        logits = matrix @ w
        value = (np.logaddexp(0, logits) - label * logits).sum() + PENALTY / 2 * w @ w
        return value, matrix.T @ (special.expit(logits) - label) + PENALTY * w

    return optimize.minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x


def catalogues(model: LinkModel, cases: list[Case], folder: Path) -> Iterator[Case]:
    """Small stores such as a user writes: most of a few texts' entities and some namesakes, with
    descriptions, a few aliases at best, and no anchors."""
    chance = random.Random(0)
    cases = chance.sample(cases, len(cases))
    for first in range(0, len(cases), TEXTS_IN_CATALOGUE):
        group = cases[first : first + TEXTS_IN_CATALOGUE]
        meant = {entity for _, _, answers in group for ids in answers for entity in ids}
        namesakes = set()
        for _, text, answers in group:
            for mention, ids in zip(text.names, answers, strict=True):
                if ids:
                    others = model.store.lookup(text.text[mention.start : mention.end])
                    namesakes.update(entity for entity, _ in others[:4])
        kept = [
            e for e in sorted(meant | namesakes) if chance.random() < (0.8 if e in meant else 0.2)
        ]
        fields = ["id", "name", "description", "gloss", "kind"] + ["links"] * (
            chance.random() < 0.3
        )
        aliases, has_counts = chance.choice([0, 2, 4]), chance.random() < 0.4
        records = []
        for full in map(model.store.get, kept):
            anchors = full.get("anchors", {})
            record = {field: full.get(field) for field in fields}
            record["aliases"] = sorted(anchors, key=anchors.get, reverse=True)[:aliases]
            record["count"] = sum(anchors.values()) * has_counts
            records.append(record)
        store = build_kb(records, folder / f"{first}.kb", jobs=1)
        yield from ((store, text, answers) for _, text, answers in group)


def fit(store: Store, texts: list[Text], without: str = "", small: bool = True) -> dict:
    """`without` names an ingredient whose weights stay at zero."""
    sizes = features.SIZES
    free = np.repeat([not name.startswith(f"{without}.") for name in sizes], list(sizes.values()))
    # A first guess, by which the candidates of the first round are pruned.
    guess = {name: np.zeros(size) for name, size in sizes.items()}
    guess["prior.share"][:] = 0.5
    guess["query.source"] = -2.0 * (np.arange(sizes["query.source"]) % 4 == features.LOSSY)
    guess["query.source"][4 * 5 :] -= 2
    centre = np.hstack(list(guess.values())) * free
    weights = {
        "encyclopedia": named(centre, sizes),
        "catalogue": named(centre, sizes),
        "short_names": named(np.zeros(sum(short_names.SIZES.values())), short_names.SIZES),
    }
    cases = [(store, text, [right_ids(store, m) for m in text.names]) for text in texts]

    def sections(cases: list[Case]) -> list[tuple]:
        return [s for kb, *case in cases for s in readings(LinkModel(kb, weights), *case)]

    for _ in range(ROUNDS):
        vector = fit_ranker(sections(cases), centre, PENALTY, free)
        weights["encyclopedia"] = weights["catalogue"] = named(vector, sizes)
    model = LinkModel(store, weights)
    with_chains = [text for text in texts if text.mentions and text.mentions[0].chain]
    weights["short_names"] = named(fit_short_names(model, with_chains), short_names.SIZES)
    if small:
        with tempfile.TemporaryDirectory() as folder:
            small_cases = list(catalogues(model, cases, Path(folder)))
            vector = fit_ranker(sections(small_cases), vector, CATALOGUE_PENALTY, free)
        weights["catalogue"] = named(vector, sizes)
    return weights


def training_texts(data: Path, cache: Path) -> list[Text]:
    vocab = spacy.blank("en").vocab
    return [text for name in TRAINING_SETS for text in read_set(data, name, cache, vocab)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("data", "kb", "output"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--cache", type=Path, default=Path("work/linking"))
    args = parser.parse_args()
    weights = fit(Store(args.kb), training_texts(args.data, args.cache))
    Archive(weights).write(args.output)


if __name__ == "__main__":
    main()
