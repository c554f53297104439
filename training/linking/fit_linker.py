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

from spacy_bayescoref import Store, build_kb
from spacy_bayescoref.linking import features, short_names
from spacy_bayescoref.linking.model import LinkModel
from spacy_bayescoref.linking.names import Source
from spacy_bayescoref.linking.tokens import PERSON, PLACE, Tokens
from spacy_bayescoref.model.archive import Archive

TRAINING_SETS = ("wiki-anchors/train", "gum/train")
ROUNDS = 2
PENALTY = 1.0
TABLE_PENALTY = 4.0  # for the features that have many weights
UNREACHED_WEIGHT = 0.1
CATALOGUE_PASSES = 2
TEXTS_IN_CATALOGUE = 8
# Editors link an entity once a page, and never the page itself. Neither habit should be learned.
NOT_NEGATIVE = {"coherence.same"} | {
    f"context.{name}"
    for name in ("wide", "near", "adjacent", "overlap", "name_near", "wide_behind")
}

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


def lessons(model: LinkModel, text: Text, answers: list[set[str]]) -> Iterator[tuple]:
    """The text as it is; then with the people's first names blanked, since editors link no
    bare surnames."""
    tokens = Tokens(text.doc)
    right = dict(zip(map(text.bounds, text.names), answers, strict=True))
    yield from readings(model, tokens, dict(right))
    if text.names and text.names[0].chain:
        return
    letters, surnames = list(tokens.text), {}
    for (start, end), ids in right.items():
        if 2 <= end - start <= 3 and all(tokens.labels[i] == PERSON for i in range(start, end)):
            low, high = tokens.offsets[[start, end - 1]]
            letters[low:high] = " " * (high - low)
            surnames[end - 1, end] = ids
    tokens.text = "".join(letters)
    if surnames:
        yield from readings(model, tokens, surnames)


def readings(
    model: LinkModel, tokens: Tokens, right: dict[tuple[int, int], set[str]]
) -> Iterator[tuple]:
    """For each section, one row for every (mention, query, entity) and every NIL."""
    links = model.link(tokens, list(right), trace=True)
    for span, name in zip(links.bounds, links.names, strict=True):
        if name.queries and not name.words and name.label == PLACE:
            right.pop(span, None)  # A nationality, which the linker reads by a rule of its own.
    for short, fuller, _ in links.short_names[0] if links.short_names else ():
        if links.names[fuller].label == PERSON:
            right.pop(links.bounds[short], None)  # The fuller name decides.
    for first, ranking in links.rankings:
        trace = ranking.trace
        hits_of: dict[int, list[int]] = {}
        for hit, candidate in enumerate(trace.candidate_of_hit.tolist()):
            hits_of.setdefault(candidate, []).append(hit)
        rows = [
            (pair, hit, mention, ranking.profiles[ranking.entity[pair]].id in right[span])
            for pair, mention in enumerate(ranking.mention.tolist())
            if (span := links.bounds[first + mention]) in right
            for hit in hits_of[trace.candidate_of_pair[pair]]
        ]
        if not rows:
            continue
        pair, hit, mention, is_right = np.array(rows).T
        mentions, group = np.unique(mention, return_inverse=True)
        names = trace.name_of_mention
        matrix = sparse.vstack(
            [
                design(trace.of_hits, features.SIZES, len(trace.candidate_of_hit))[hit]
                + design(trace.of_pairs, features.SIZES, len(ranking.mention))[pair],
                design(trace.of_nil, features.SIZES, names.max() + 1)[names[mentions]],
            ]
        )
        # A name that a text repeats is one lesson, not many.
        weight = np.bincount(names[mentions])[names[mentions]] ** -0.5
        is_nil = np.bincount(group, is_right) == 0
        # Nor is an entity that the store has, but that no query finds, a lesson on NIL.
        is_listed = [any(map(model.store.get, right[links.bounds[first + m]])) for m in mentions]
        weight[is_nil & is_listed] *= UNREACHED_WEIGHT
        yield matrix, np.r_[group, np.arange(len(mentions))], np.r_[is_right, is_nil], weight


def fit_ranker(sections: list[tuple], centre: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Maximise Σ log P(right entity), summed over queries, with a Gaussian prior."""
    matrices, groups, rights, weights = zip(*sections, strict=True)
    firsts = np.cumsum([0, *map(len, weights)])
    group = np.concatenate([g + first for g, first in zip(groups, firsts, strict=False)])
    matrix, right, weight = sparse.vstack(matrices).tocsr(), np.hstack(rights), np.hstack(weights)
    sizes = list(features.SIZES.values())
    penalty = np.repeat([TABLE_PENALTY if size > 16 else PENALTY for size in sizes], sizes)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((matrix @ w).clip(-200, 200))
        every, good = np.bincount(group, odds), np.bincount(group, odds * right)
        slope = weight[group] * odds * (1 / every[group] - right / good[group])
        value = weight @ np.log(every / good) + penalty @ (w - centre) ** 2 / 2
        return value, (matrix.T @ slope + penalty * (w - centre)) * free

    options = {"maxiter": 250, "ftol": 1e-6}
    bounds = optimize.Bounds(
        np.repeat([0 if n in NOT_NEGATIVE else -np.inf for n in features.SIZES], sizes)
    )
    return optimize.minimize(loss, centre * free, jac=True, bounds=bounds, options=options).x


def fit_short_names(model: LinkModel, texts: list[Text]) -> np.ndarray:
    """Logistic regression on whether GUM puts the short name and the fuller one in one chain."""
    matrices, labels, weights = [], [], []
    for text in texts:
        chain = {text.bounds(mention): mention.chain for mention in text.names}
        links = model.link(Tokens(text.doc), list(chain))
        if links.short_names:
            pairs, found = links.short_names
            chains = np.array([chain.get(span, "") for span in links.bounds])[pairs[:, :2]]
            known = (chains != "").all(axis=1)
            names = [links.names[short].words for short in pairs[known, 0]]
            matrices.append(design(found, short_names.SIZES, len(pairs))[known])
            labels.append((chains[:, 0] == chains[:, 1])[known])
            weights += [1 / names.count(name) for name in names]
    matrix, label, weight = sparse.vstack(matrices), np.hstack(labels), np.array(weights)
    # GUM has few such pairs. The prior says that a part of a person's name stands for it.
    guess = {name: np.zeros(size) for name, size in short_names.SIZES.items()}
    guess["short.part"].reshape(3, 2, 2)[short_names.END, 1] = 2.5
    guess["short.part"].reshape(3, 2, 2)[short_names.START, 1, 1] = 2.5
    # And that a part of any other name, if it is well known by itself, does not.
    guess["short.own_link"].reshape(3, 2)[[short_names.END, short_names.START], 0] = -4
    centre = np.hstack(list(guess.values()))

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        logits, slope = matrix @ w, PENALTY * (w - centre)
        value = weight @ (np.logaddexp(0, logits) - label * logits) + slope @ (w - centre) / 2
        return value, matrix.T @ (weight * (special.expit(logits) - label)) + slope

    return optimize.minimize(loss, centre, jac=True, method="L-BFGS-B").x


def catalogue(store: Store, cases: list[Case], chance: random.Random) -> Iterator[dict]:
    """A small store such as a user writes: most of a few texts' entities, some of the names that
    those texts call them by, a few namesakes, descriptions, and no anchors."""
    aliases: dict[str, set[str]] = {}
    namesakes = set()
    listing, has_counts = chance.choice([0, 0.5, 0.8]), chance.random() < 0.4
    for _, text, answers in cases:
        called = {
            (e, text.text[m.start : m.end])
            for m, ids in zip(text.names, answers, strict=True)
            for e in ids
        }
        for entity, name in sorted(called):
            senses = [sense for sense, _ in store.lookup(name)[:4]]
            is_listed = entity in senses[:1] and chance.random() < listing
            aliases.setdefault(entity, set()).update([name] * is_listed)
            namesakes.update(senses)
    fields = ["id", "name", "description", "gloss", "kind"] + ["links"] * (chance.random() < 0.3)
    for entity in sorted(namesakes.union(aliases)):
        if chance.random() < (0.85 if entity in aliases else 0.2):
            full = store[entity]
            count = sum(full.get("anchors", {}).values()) * has_counts
            record = {field: full.get(field) for field in fields}
            yield record | {"aliases": sorted(aliases.get(entity, ())), "count": count}


def catalogues(store: Store, cases: list[Case], folder: Path) -> Iterator[Case]:
    chance = random.Random(0)
    cases = [case for _ in range(CATALOGUE_PASSES) for case in chance.sample(cases, len(cases))]
    for first in range(0, len(cases), TEXTS_IN_CATALOGUE):
        group = cases[first : first + TEXTS_IN_CATALOGUE]
        small = build_kb(catalogue(store, group, chance), folder / f"{first}.kb", jobs=1)
        yield from ((small, text, answers) for _, text, answers in group)


def fit(store: Store, texts: list[Text], without: str = "", small: bool = True) -> dict:
    """`without` names an ingredient whose weights stay at zero."""
    sizes = features.SIZES
    free = np.repeat([not name.startswith(f"{without}.") for name in sizes], list(sizes.values()))
    # A first guess, by which the candidates of the first round are pruned.
    guess = {name: np.zeros(size) for name, size in sizes.items()}
    guess["prior.share"][:] = 0.5
    guess["query.source"] = -2.0 * (np.arange(sizes["query.source"]) % 4 == features.LOSSY)
    guess["query.source"][4 * Source.SURNAME :] -= 2
    centre = np.hstack(list(guess.values())) * free
    weights = {
        "encyclopedia": named(centre, sizes),
        "catalogue": named(centre, sizes),
        "short_names": named(np.zeros(sum(short_names.SIZES.values())), short_names.SIZES),
    }
    cases = [(store, text, [right_ids(store, m) for m in text.names]) for text in texts]

    def sections(cases: list[Case]) -> list[tuple]:
        return [s for kb, *case in cases for s in lessons(LinkModel(kb, weights), *case)]

    for _ in range(ROUNDS):
        vector = fit_ranker(sections(cases), centre, free)
        weights["encyclopedia"] = weights["catalogue"] = named(vector, sizes)
    model = LinkModel(store, weights)
    with_chains = [text for text in texts if text.mentions and text.mentions[0].chain]
    weights["short_names"] = named(fit_short_names(model, with_chains), short_names.SIZES)
    if small:
        with tempfile.TemporaryDirectory() as folder:
            small_cases = list(catalogues(store, cases, Path(folder)))
            vector = fit_ranker(sections(small_cases), vector, free)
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
