"""From the triples and frames of many documents to one graph."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.statements import TRIPLES_KEY
from ..errors import BayescorefError
from .arguments import Argument
from .formats import DEFAULT_MIN_PROB
from .graph import FACT, Edge, Evidence, FilledFrame, Graph, Node
from .nodes import Referent, Referents, date_of, printable
from .results import Claim, Frame, Triple, read_frames, read_triples
from .words import WORDS

_LONGEST_SENTENCE = 1000
_IMPLIED_LEMMAS = {"is": "be", "are": "be", "has": "have"}


class _Row(NamedTuple):
    """A triple. `lemmas` is its relation with the tense left out."""

    subject: Referent
    wording: list[str | Referent]
    lemmas: list[str | Referent]
    object: Referent | None
    is_passive: bool
    status: str
    evidence: Evidence


def build_graph(
    docs: Iterable[Doc], *, min_prob: float = DEFAULT_MIN_PROB, claims: bool = False
) -> Graph:
    """The graph of `Doc`s that `bayescoref_triples` has read.

    Entities are joined across documents by their links, and by `resolve_corpus` if that has run.
    A document is named by `doc.user_data["id"]`, or else by its number.

    min_prob: leave out a statement whose probability is lower.
    claims: also take what is negated or not asserted, marked by its `status`.
    """
    if not 0 <= min_prob <= 1:
        raise BayescorefError(f"min_prob is {min_prob}; give a probability between 0 and 1")
    collector = _Collector(min_prob, claims)
    for doc in [docs] if isinstance(docs, Doc) else docs:
        collector.add(doc)
    return collector.graph()


class _Collector:
    def __init__(self, min_prob: float, claims: bool) -> None:
        self.min_prob, self.claims = min_prob, claims
        self.referents, self.count = Referents(), 0
        self.rows: list[_Row] = []
        self.frames: list[tuple[str, dict[str, Referent], str, Evidence]] = []
        self.left_out: Counter[str] = Counter()

    def add(self, doc: Doc) -> None:
        if TRIPLES_KEY not in doc.spans:
            raise BayescorefError("a Doc has no triples; run nlp.add_pipe('bayescoref_triples')")
        self.count += 1
        self._name, self._text = printable(str(doc.user_data.get("id", self.count))), doc.text
        for triple in filter(self._admits, read_triples(doc)):
            if triple.subject.is_open or triple.object and triple.object.is_open:
                self.left_out["with an unresolved pronoun"] += 1
            else:
                self.rows.append(self._row(triple))
        for frame in filter(self._admits, read_frames(doc)):
            slots = {name: self._slot(argument) for name, argument in frame.slots.items()}
            self.frames.append((frame.name, slots, _status(frame), self._evidence(frame)))

    def _admits(self, claim: Claim) -> bool:
        if not (claim.is_fact or self.claims):
            self.left_out["negated or not asserted"] += 1
        elif claim.prob < self.min_prob:
            self.left_out[f"less probable than {self.min_prob:g}"] += 1
        else:
            return True
        return False

    def _slot(self, argument: Argument) -> Referent:
        return self.referents.add(argument, self.count, is_subject=argument.is_open)

    def _row(self, triple: Triple) -> _Row:
        wording: list[str | Referent] = []
        lemmas: list[str | Referent] = []
        for piece in triple.wording:
            if isinstance(piece, Argument):
                wording.append(self.referents.add(piece, self.count))
                lemmas.append(wording[-1])
            elif isinstance(piece, Span):
                is_verb = len(piece) == 1 and piece[0].tag_.startswith("VB")
                wording.append(printable(piece.text.lower() if is_verb else piece.text))
                lemmas.append((is_verb and piece.lemma_ or piece.text).casefold())
            else:
                wording.append(piece)
                lemmas.append(_IMPLIED_LEMMAS.get(piece, piece))
        return _Row(
            self.referents.add(triple.subject, self.count, is_subject=True),
            wording,
            lemmas,
            self.referents.add(triple.object, self.count) if triple.object else None,
            triple.construction == "passive",
            _status(triple),
            self._evidence(triple),
        )

    def _evidence(self, claim: Triple | Frame) -> Evidence:
        span, sentence = claim.span, claim.trigger.sent
        start, end = (
            min(sentence.start_char, span.start_char),
            max(sentence.end_char, span.end_char),
        )
        start = max(start, claim.trigger.start_char - _LONGEST_SENTENCE)
        end = min(end, claim.trigger.end_char + _LONGEST_SENTENCE)
        text = printable(self._text[start:end])
        evidence = Evidence(self._name, span.start_char, span.end_char, text, claim.prob)
        if isinstance(claim, Frame):
            return evidence
        time, place = claim.time, claim.place
        return evidence._replace(
            time=printable(time.name) if time else None,
            date=date_of(time),
            place=printable(place.name) if place else None,
        )

    def graph(self) -> Graph:
        nodes = self.referents.join()
        groups: dict[Hashable, list[_Row]] = {}
        for row in self.rows:
            groups.setdefault(_identity(row), []).append(row)
        edges = [_edge(f"fact:{n}", rows) for n, rows in enumerate(groups.values(), 1)]
        frames: dict[Hashable, FilledFrame] = {}
        for name, referents, status, evidence in self.frames:
            slots = {slot: referent.node for slot, referent in referents.items()}
            new = FilledFrame(f"frame:{len(frames) + 1}", status, [], name, slots)
            frames.setdefault((name, status, *slots.items()), new).evidence.append(evidence)
        used = {node for edge in edges for node in (edge.subject, edge.object)}
        used.update(node for frame in frames.values() for node in frame.slots.values())
        nodes = [node for node in nodes if node in used]
        return Graph(nodes, edges, list(frames.values()), dict(self.left_out), self.count)


def _status(claim: Claim) -> str:
    return " ".join(filter(None, [claim.negated and "negated" or None, claim.modality])) or FACT


def _identity(row: _Row) -> Hashable:
    """Equal for "Acme buys Borg", "Acme bought Borg" and "Borg was bought by Acme"."""
    words = [word if isinstance(word, str) else word.node for word in row.lemmas]
    subject: Node = row.subject.node
    if row.is_passive and row.object and words[-1] == "by":
        return row.object.node, tuple(words[:-1]), subject, False, row.status
    return subject, tuple(words), row.object and row.object.node, row.is_passive, row.status


def _edge(name: str, rows: list[_Row]) -> Edge:
    """It takes its wording from the likeliest evidence, in the active voice if there is such."""
    best = max(rows, key=lambda row: (not row.is_passive, row.evidence.prob))
    relation = " ".join(w if isinstance(w, str) else w.node.name for w in best.wording)
    if best.is_passive and relation.split()[-1] not in WORDS["preposition"]:
        relation = f"was {relation}"  # "Bo fired" would say the opposite.
    evidence = list(dict.fromkeys(row.evidence for row in rows))
    target = best.object.node if best.object else None
    return Edge(name, best.status, evidence, best.subject.node, relation, target)
