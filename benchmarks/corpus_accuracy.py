"""Scores across documents (ECB+, MEANTIME), and what the corpus step does within documents."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path

import spacy
from corpus_data import ecb_plus, meantime
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from spacy_bayescoref import resolve_corpus
from spacy_bayescoref.formats.docs import chain_offsets, document_from_doc, without_chains
from spacy_bayescoref.scoring import count, paired_difference, scores


def resolver(parser: Language, **config: str) -> Language:
    nlp = spacy.blank("en", vocab=parser.vocab)
    nlp.add_pipe("bayescoref", config=config)
    return nlp


def grouped(docs: list[Doc], key: Callable[[Span], Hashable]) -> list[list[tuple]]:
    groups = defaultdict(list)
    for place, doc in enumerate(docs):
        for span in doc.spans["gold"]:
            groups[key(span)].append((place, span.start_char, span.end_char))
    return list(groups.values())


def across_documents(name: str, docs: list[Doc], nlp: Language) -> None:
    """Given mentions, all topics pooled, singletons kept."""
    resolve_corpus(nlp.pipe(docs), nlp)
    gold = grouped(docs, lambda span: span.label)
    for system, key in (
        ("head lemma", lambda span: span.root.lemma_.lower()),
        ("head lemma, past a preposition", lambda span: _nominal_head(span).lemma_.lower()),
        ("resolve_corpus", lambda span: span._.corpus_entity),
    ):
        found = scores([count(gold, grouped(docs, key))])
        figures = (f"{m} {100 * found[m].f1:.1f}" for m in ("conll", "muc", "b3", "ceafe"))
        print(f"{name}, {system}:", *figures)


def _nominal_head(span: Span):
    return span[1:].root if len(span) > 1 and span[0].pos_ == "ADP" else span.root


def within_documents(name: str, docs: list[Doc], gold: list[list], nlp: Language) -> None:
    """Singletons dropped. The interval is a paired bootstrap over documents."""

    def counts() -> list:
        pairs = zip(gold, map(chain_offsets, docs), strict=True)
        return [count(key, response, singletons=False) for key, response in pairs]

    docs = list(nlp.pipe(docs))
    before = counts()
    resolve_corpus(docs, nlp)
    gain, low, high = (100 * x for x in paired_difference(before, counts())["conll"])
    alone = 100 * scores(before)["conll"].f1
    print(f"{name}, within documents: {alone:.2f}, {gain:+.2f} ({low:+.2f} to {high:+.2f})")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the data folder, which holds en/")
    options.add_argument("ontogum", type=Path, help="OntoGUM dev, from `bayescoref convert`")
    options.add_argument("--split", choices=["train", "dev"], default="dev", help="of ECB+")
    args = options.parse_args()
    parser = spacy.load("en_core_web_sm")
    given = resolver(parser, mentions_key="gold")
    across_documents(f"ECB+ {args.split}", ecb_plus(args.data, parser, args.split), given)
    news = meantime(args.data, parser)
    gold = [[[m[1:] for m in chain] for chain in grouped([d], lambda s: s.label)] for d in news]
    within_documents("MEANTIME dev, given mentions", [doc.copy() for doc in news], gold, given)
    across_documents("MEANTIME dev", news, given)
    stored = list(DocBin().from_disk(args.ontogum).get_docs(parser.vocab))
    docs = [without_chains(doc, parser.vocab) for doc in stored]
    gold = [document_from_doc(doc).chains for doc in stored]
    within_documents("OntoGUM dev, raw text", docs, gold, resolver(parser))


if __name__ == "__main__":
    main()
