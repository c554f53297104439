"""From the triples and frames of many documents to one graph."""

from collections import Counter
from collections.abc import Hashable, Iterable

from spacy.tokens import Doc

from ..errors import BayescorefError
from .formats import DEFAULT_MIN_PROB
from .graph import Edge, FilledFrame, Graph, Node
from .nodes import join_referents
from .summary import Row, Summary, summarize
from .words import WORDS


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
    return merge_summaries(
        [
            summarize(doc, str(doc.user_data.get("id", number)), min_prob, claims)
            for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs, 1)
        ]
    )


def merge_summaries(summaries: list[Summary]) -> Graph:
    joined = join_referents([summary.referents for summary in summaries])
    groups: dict[Hashable, list[tuple[Row, list[Node]]]] = {}
    frames: dict[Hashable, FilledFrame] = {}
    left_out: Counter[str] = Counter()
    for summary, nodes in zip(summaries, joined, strict=True):
        left_out.update(summary.left_out)
        for row in summary.rows:
            groups.setdefault(_identity(row, nodes), []).append((row, nodes))
        for name, places, status, evidence in summary.frames:
            slots = {slot: nodes[place] for slot, place in places.items()}
            new = FilledFrame(f"frame:{len(frames) + 1}", status, [], name, slots)
            frames.setdefault((name, status, *slots.items()), new).evidence.append(evidence)
    edges = [_edge(f"fact:{number}", rows) for number, rows in enumerate(groups.values(), 1)]
    used = [node for edge in edges for node in edge.nodes]
    used += [node for frame in frames.values() for node in frame.nodes]
    return Graph(list(dict.fromkeys(used)), edges, list(frames.values()), dict(left_out))


def _identity(row: Row, nodes: list[Node]) -> Hashable:
    """Equal for "Acme buys Borg", "Acme bought Borg" and "Borg was bought by Acme"."""
    words = tuple(word if isinstance(word, str) else nodes[word] for word in row.lemmas)
    subject, target = nodes[row.subject], None if row.object is None else nodes[row.object]
    if row.is_passive and target and words[-1] == "by":
        return target, words[:-1], subject, False, row.status
    return subject, words, target, row.is_passive, row.status


def _edge(name: str, rows: list[tuple[Row, list[Node]]]) -> Edge:
    """It takes its wording from the likeliest evidence, in the active voice if there is such."""
    best, nodes = max(rows, key=lambda pair: (not pair[0].is_passive, pair[0].evidence.prob))
    relation = " ".join(w if isinstance(w, str) else nodes[w].name for w in best.wording)
    if best.is_passive and relation.split()[-1] not in WORDS["preposition"]:
        relation = f"was {relation}"  # "Bo fired" would say the opposite.
    evidence = list(dict.fromkeys(row.evidence for row, _ in rows))
    target = None if best.object is None else nodes[best.object]
    return Edge(name, best.status, evidence, nodes[best.subject], relation, target)
