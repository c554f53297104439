"""Give a trained ranker its entity-factor weights and its calibration.

Both are fitted on documents that the ranker must not have seen. So they are fitted with TWIN, which
was trained in the same way but without the documents in HELD, and are then stored with MODEL.
"""

import argparse
from collections import defaultdict
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np
import spacy

from spacy_bayescoref.core.decoding import decode
from spacy_bayescoref.core.evidence import calibration_features
from spacy_bayescoref.formats.docs import document_from_doc
from spacy_bayescoref.model.calibration import fit_calibration
from spacy_bayescoref.model.factors import FactorWeights, entity_factors
from spacy_bayescoref.model.families import load_model
from spacy_bayescoref.model.inference import link_samples
from spacy_bayescoref.pipeline.corpus import ParsedCorpus
from spacy_bayescoref.pipeline.supervision import gold_entities
from spacy_bayescoref.scoring.metrics import count, scores
from spacy_bayescoref.scoring.probabilities import judge_mentions

START = FactorWeights(attributes=0.1, name=1.0, gender=4.0, binding=4.0)
# Labelled speakers are certain, so their weight is not fitted.
GRID = {
    "attributes": (0.05, 0.2, 0.4),
    "gender": (2.0, 6.0),
    "heads": (0.1,),
    "given_name": (1.5, 5.0),
    "name": (0.3, 2.5),
    "guessed_speaker": (0.0, 2.5),
    "modifier": (0.3, 0.7),
    "nesting": (1.5, 5.0),
    "binding": (2.0, 6.0),
}
LEAST_GAIN = 0.004  # less is within the noise of so few documents
SWEEPS = 48


def chains_of(entities: np.ndarray) -> list[list[int]]:
    chains = defaultdict(list)
    for mention, entity in enumerate(entities.tolist()):
        if entity >= 0:
            chains[entity].append(mention)
    return [chain for chain in chains.values() if len(chain) > 1]


def fit_factors(problems: list, link_bias: float) -> FactorWeights:
    """One round of coordinate ascent on CoNLL F1, with mentions matched by head."""

    @cache
    def score(weights: FactorWeights) -> float:
        counts = []
        for table, prior, gold in problems:
            samples = link_samples(prior, entity_factors(table, weights), sweeps=SWEEPS, seed=0)
            first, *_ = decode(*samples.marginals, samples.factors, link_bias)
            counts.append(count(chains_of(gold), chains_of(first), singletons=False))
        return scores(counts)["conll"].f1

    best = START
    for name, values in GRID.items():
        rival = max((replace(best, **{name: value}) for value in values), key=score)
        best = rival if score(rival) > score(best) + LEAST_GAIN else best
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "twin", "held", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--link-bias", type=float, default=1.0)
    parser.add_argument(
        "--litbank-step",
        type=int,
        default=10,
        help="calibrate on every n-th mention of LitBank, whose easy chains can outvote OntoGUM's",
    )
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
        if len(table) and key.coverage == "complete"
    ]
    fitted = {"factors": asdict(fit_factors(problems, args.link_bias)), "link_bias": args.link_bias}
    twin.resolver.archive.header |= fitted

    features, is_right = [], []
    for table, doc, key in zip(tables, docs, keys, strict=True):
        clustering = twin.resolver.decode(table, twin.sample(doc, table))
        twin.set_annotations([doc], [clustering])
        described = calibration_features(table, clustering)
        by_bounds = dict(zip(map(tuple, clustering.bounds.tolist()), described, strict=True))
        every = list(judge_mentions(key, doc))
        if key.coverage != "complete":
            every = [judged for judged in every if judged.is_annotated][:: args.litbank_step]
        for judged in every:
            features.append(by_bounds[judged.mention.start, judged.mention.end])
            is_right.append(judged.is_right)
    fitted["calibration"] = fit_calibration(np.array(features), np.array(is_right))
    print(fitted)
    archive = load_model(str(args.model), "en").to_archive()
    archive.header |= fitted
    archive.write(args.output)


if __name__ == "__main__":
    main()
