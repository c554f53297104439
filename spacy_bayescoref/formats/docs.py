"""Between documents and spaCy's `Doc`s: gold annotation as span groups, and `DocBin` files."""

import zlib
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab

from ..annotations.corpus import ENTITIES_KEY
from ..annotations.storage import MENTIONS_KEY, SPANS_PREFIX, chain_keys, read_group
from ..errors import BayescorefError
from .document import Document, Offsets

_GOLD_VERSION = 1


def chain_offsets(doc: Doc, spans_prefix: str = SPANS_PREFIX) -> list[list[Offsets]]:
    """The chains in the span groups, singletons included, in text order."""

    def offsets(key: str) -> set[Offsets]:
        spans = (doc[stored.start : stored.end] for stored in read_group(doc, doc.spans[key]))
        return {(span.start_char, span.end_char) for span in spans}

    chains = [sorted(offsets(key)) for key in chain_keys(doc, spans_prefix)]
    singletons = offsets(MENTIONS_KEY).difference(*chains) if MENTIONS_KEY in doc.spans else set()
    return sorted([*filter(None, chains), *([mention] for mention in singletons)])


def covering_span(doc: Doc, offsets: Offsets) -> Span | None:
    """The tokens that these characters touch."""
    return doc.char_span(*offsets, alignment_mode="expand") or None


def gold_spans(doc: Doc, document: Document) -> list[tuple[Span, int]]:
    """The document's mentions on whole tokens, in text order, each with its chain's index."""
    found = [
        (span.end_char - span.start_char != offsets[1] - offsets[0], number, span)
        for number, chain in enumerate(document.chains or [])
        for offsets in chain
        if (span := covering_span(doc, offsets))
    ]
    # No span may be in two chains: of several claims to it, an exact one wins.
    owners: dict[tuple[int, int], tuple[Span, int]] = {}
    for _, number, span in sorted(found, key=lambda claim: claim[:2]):
        owners.setdefault((span.start, -span.end), (span, number))
    return [owners[bounds] for bounds in sorted(owners)]


def set_gold(doc: Doc, document: Document) -> Doc:
    """Write the document's chains on a `Doc` of its text.

    A mention that cuts a token is widened in the span groups, which serve training. The true
    offsets, which serve evaluation, are kept in the `attrs` of the group of mentions.
    """
    mentions: list[Span] = []
    groups: dict[int, list[Span]] = {}
    for span, chain in gold_spans(doc, document):
        mentions.append(span)
        groups.setdefault(chain, []).append(span)
    for key in chain_keys(doc):
        del doc.spans[key]
    for number, group in enumerate((group for group in groups.values() if len(group) > 1), 1):
        doc.spans[f"{SPANS_PREFIX}_{number}"] = group
    attrs = {
        "gold_version": _GOLD_VERSION,
        "coverage": document.coverage,
        "gold_chains": document.chains or [],
        "anaphor": document.anaphor,
    }
    doc.spans[MENTIONS_KEY] = SpanGroup(doc, name=MENTIONS_KEY, spans=mentions, attrs=attrs)
    doc.user_data["id"] = document.id
    return doc


def document_from_doc(doc: Doc, default_id: str = "", spans_prefix: str = SPANS_PREFIX) -> Document:
    """The text and chains of a `Doc`, whether `set_gold`, a pipeline or the user wrote them."""
    document = Document(str(doc.user_data.get("id", default_id)), doc.text, doc=doc)
    document.date = str(doc.user_data.get("date") or "") or None
    mentions = doc.spans.get(MENTIONS_KEY)
    attrs = {} if mentions is None else mentions.attrs
    if attrs.get("gold_version", 1) > _GOLD_VERSION:
        raise BayescorefError("written by a later release; upgrade spacy-bayescoref")
    document.coverage = attrs.get("coverage", "complete")
    if attrs.get("anaphor"):
        document.anaphor = (attrs["anaphor"][0], attrs["anaphor"][1])
    if "gold_chains" in attrs:
        document.chains = [[(start, end) for start, end in c] for c in attrs["gold_chains"]]
    elif mentions is not None or chain_keys(doc, spans_prefix):
        document.chains = chain_offsets(doc, spans_prefix)
    return document


def without_chains(doc: Doc, vocab: Vocab) -> Doc:
    """A copy of a stored `Doc` in a pipeline's vocabulary, with no trace of earlier chains."""
    copy = Doc(vocab).from_dict(doc.to_dict(exclude=["spans", "user_data"]))
    copy.user_data.update(doc.user_data)
    for key in sorted(doc.spans.keys() - {MENTIONS_KEY, ENTITIES_KEY, *chain_keys(doc)}):
        for span in doc.spans[key]:
            for string in (span.label_, span.kb_id_, span.id_):
                vocab.strings.add(string)
        copy.spans[key] = doc.spans[key].copy(copy)
    return copy


def storable(document: Document, doc: Doc) -> Doc:
    """What components leave in `user_data`, such as a transformer's states, is not stored."""
    own = {} if document.doc is None else document.doc.user_data
    date = {"date": document.date} if document.date else {}
    doc.user_data = {**date, **own, "id": document.id}
    return doc


def to_docbin(results: Iterable[tuple[Document, Doc]]) -> DocBin:
    return DocBin(store_user_data=True, docs=(storable(*result) for result in results))


def read_docbin(data: bytes, name: str) -> Iterator[Document]:
    try:
        docs = DocBin().from_bytes(data).get_docs(Vocab())
        for number, doc in enumerate(docs, 1):
            yield document_from_doc(doc, f"{name}:{number}")
    except BayescorefError:
        raise
    except (ValueError, LookupError, TypeError, zlib.error):
        raise BayescorefError("not a DocBin, or a damaged one; write it again") from None
