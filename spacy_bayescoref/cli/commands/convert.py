"""Turn annotated files into a parsed DocBin, for spacy train.

examples:
  bayescoref convert train/ --output train.spacy
  bayescoref convert novels.conll --coverage entities --output novels.spacy
"""

import argparse
from pathlib import Path

from ...files import replacing
from ...formats import read_documents
from ...formats.document import COVERAGES
from .. import report
from ..pipelines import add_pipeline_options, load_pipeline, parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.spacy")
    parser.add_argument("--coverage", choices=COVERAGES)
    add_pipeline_options(parser)


def run(args: argparse.Namespace) -> None:
    from spacy.tokens import DocBin

    from ...formats.docs import set_gold

    docbin = DocBin(store_user_data=True)
    mentions = widened = 0
    for document, doc in parse(load_pipeline(args), read_documents(args.sources, gold=True)):
        document.coverage = args.coverage or document.coverage
        docbin.add(set_gold(doc, document))
        for chain in document.chains or []:
            mentions += len(chain)
            widened += sum(doc.char_span(*offsets) is None for offsets in chain)
    with replacing(args.output) as scratch:
        docbin.to_disk(scratch)
    report(
        f"wrote {args.output}: {len(docbin):,} documents, {mentions:,} mentions "
        f"({widened:,} widened to whole tokens)"
    )
