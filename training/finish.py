"""Give a trained ranker its entity-factor weights and its calibration.

Both are fitted on documents that the ranker must not have seen. So they are fitted with TWIN, which
was trained in the same way but without the documents in HELD, and are then stored with MODEL.
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import spacy

from spacy_bayescoref.core.evidence import calibration_features
from spacy_bayescoref.formats.docs import document_from_doc
from spacy_bayescoref.model.calibration import fit_calibration
from spacy_bayescoref.model.factors import FactorWeights, entity_factors
from spacy_bayescoref.model.families import load_model
from spacy_bayescoref.model.inference import link_samples
from spacy_bayescoref.pipeline.corpus import ParsedCorpus
from spacy_bayescoref.pipeline.supervision import gold_entities
from spacy_bayescoref.scoring.probabilities import judge_mentions

# Labelled speakers are certain, so their weight is not fitted.
GRID = {
    "attributes": (0.1, 0.2, 0.35, 0.5),
    "gender": (1.5, 3.0, 6.0),
    "heads": (0.0, 0.1, 0.2),
    "given_name": (1.5, 3.0, 5.0),
    "name": (0.0, 1.0, 2.0),
    "guessed_speaker": (0.0, 1.0, 2.5),
    "modifier": (0.0, 0.3, 0.7),
    "nesting": (1.5, 3.0, 5.0),
    "binding": (1.5, 3.0, 5.0),
}
SWEEPS = 16


def expected_b_cubed(entities: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """B³ counts over the samples, without singletons: [recall, gold size, precision, size]."""
    sweeps, count = entities.shape
    found = (entities + count * np.arange(sweeps)[:, None]).ravel()
    gold = np.tile(gold, sweeps)
    sizes, is_gold = np.bincount(found)[found], gold >= 0
    _, cell, shared = np.unique(found * (count + 1) + gold, return_inverse=True, return_counts=True)
    overlap = shared[cell] * is_gold * (sizes > 1)
    gold_sizes = np.bincount(gold + 1)[gold + 1] / sweeps
    return np.array(
        [(overlap / gold_sizes).sum(), is_gold.sum(), (overlap / sizes).sum(), (sizes > 1).sum()]
    )


def fit_factors(problems: list) -> FactorWeights:
    """One round of coordinate ascent on the samples' mean B³, which is smooth enough to climb."""

    def score(weights: FactorWeights) -> float:
        counts = sum(
            expected_b_cubed(
                link_samples(prior, entity_factors(table, weights), sweeps=SWEEPS, seed=0).entities,
                gold,
            )
            for table, prior, gold in problems
        )
        return 2 / (counts[1] / counts[0] + counts[3] / counts[2])

    best = FactorWeights()
    for name, values in GRID.items():
        best = max((replace(best, **{name: value}) for value in values), key=score)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "twin", "held", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--link-bias", type=float, default=1.0)
    args = parser.parse_args()
    nlp = spacy.blank("en")
    twin = nlp.add_pipe("bayescoref", config={"model": str(args.twin)})
    examples = list(ParsedCorpus([args.held], {}, [])(nlp))
    keys = [document_from_doc(example.reference) for example in examples]
    docs = [example.predicted for example in examples]
    tables = [twin.mention_table(doc) for doc in docs]
    problems = [
        (table, twin.resolver.link_prior(table), gold_entities(table, doc, key.chains)[0])
        for table, doc, key in zip(tables, docs, keys, strict=True)
        if len(table)
    ]
    fitted = {"factors": asdict(fit_factors(problems)), "link_bias": args.link_bias}
    twin.resolver.archive.header |= fitted

    features, is_right = [], []
    for table, doc, key in zip(tables, docs, keys, strict=True):
        clustering = twin.resolver.decode(table, twin.sample(doc, table))
        twin.set_annotations([doc], [clustering])
        described = calibration_features(table, clustering)
        by_bounds = dict(zip(map(tuple, clustering.bounds.tolist()), described, strict=True))
        for judged in judge_mentions(key, doc):
            features.append(by_bounds[judged.mention.start, judged.mention.end])
            is_right.append(judged.is_right)
    fitted["calibration"] = fit_calibration(np.array(features), np.array(is_right))
    print(fitted)
    archive = load_model(str(args.model), "en").to_archive()
    archive.header |= fitted
    archive.write(args.output)


if __name__ == "__main__":
    main()
