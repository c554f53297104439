"""Turn annotated files into a parsed DocBin, for spacy train.

examples:
  bayescoref convert train/ --output train.spacy
  bayescoref convert novels.conll --coverage entities --output novels.spacy
  echo '[Anna]1 said that [she]1 would come.' | bayescoref convert - --output tiny.spacy
"""

import argparse
from collections.abc import Iterator

from ...parsing import Result, parse
from .. import report
from ..inputs import Inputs, add_input_options
from ..outputs import Output
from ..pipelines import add_pipeline_options, load_pipeline
from ..progress import with_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser, gold=True)
    parser.add_argument("-o", "--output", required=True, metavar="FILE.spacy", help="the DocBin")
    add_pipeline_options(parser)


def run(args: argparse.Namespace) -> None:
    inputs = Inputs(args, gold=True)
    Output(args.output, inputs.files).write(_convert(args, inputs))


def _convert(args: argparse.Namespace, inputs: Inputs) -> Iterator[bytes]:
    documents = with_progress(inputs.started(), quiet=args.quiet)
    from ...formats.docs import set_gold, to_docbin

    mentions = widened = 0

    def annotated() -> Iterator[Result]:
        nonlocal mentions, widened
        for document, doc in parse(load_pipeline(args), documents):
            for chain in document.chains or []:
                mentions += len(chain)
                widened += sum(doc.char_span(*offsets) is None for offsets in chain)
            yield document, set_gold(doc, document)

    docbin = to_docbin(annotated())
    yield docbin.to_bytes()
    if not args.quiet:
        report(
            f"{args.output}: {len(docbin):,} documents, {mentions:,} mentions "
            f"({widened:,} widened to whole tokens)"
        )
