from spacy.tokens import Span

from spacy_bayescoref.formats import parse_markup
from spacy_bayescoref.formats.docs import covering_span

STORY = (
    "Maria Okafor runs a bakery in Leeds. She opened it in 2019 with her brother Daniel. "
    "He keeps the books, and she bakes the bread. The customers love them, and they queue early."
)


def summary(doc):
    """All that a user can read of the chains."""
    return [
        (
            (chain.main.start_char, chain.entity_type, chain.gender, chain.number),
            [(m.start_char, m.end_char, m._.coref_prob) for m in chain],
        )
        for chain in doc._.coref_chains
    ]


def texts(doc):
    return [[mention.text for mention in chain] for chain in doc._.coref_chains]


def check(nlp, markup):
    """Mentions with one number must share a chain, and those with different numbers must not."""
    text, wanted = parse_markup(markup)
    doc = nlp(text)
    found = {}
    for offsets in sorted(offsets for chain in wanted for offsets in chain):
        span = covering_span(doc, offsets)
        is_mention = any(
            m.start == span.start and m.end == span.end for m in doc.spans["coref_mentions"]
        )
        chain = (span if is_mention else span.root)._.coref_chain
        found.setdefault(chain or offsets, []).append(offsets)
    assert sorted(found.values()) == sorted(map(sorted, wanted)), doc._.coref_chains


def with_chains(parser, markup):
    """A parsed Doc with exactly the marked chains. The first mention that is no pronoun is main."""
    text, chains = parse_markup(markup)
    doc = parser(text)
    for number, chain in enumerate(chains, 1):
        spans = [covering_span(doc, offsets) for offsets in chain]
        main = next((span for span in spans if span.root.pos_ != "PRON"), spans[0])
        doc.spans[f"coref_clusters_{number}"] = [
            Span(
                doc, s.start, s.end, span_id="bayescoref/1 1.000 - singular" + " main" * (s is main)
            )
            for s in spans
        ]
    return doc
