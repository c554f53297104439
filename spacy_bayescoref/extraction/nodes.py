"""Which arguments of a collection are one node."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from spacy.tokens import Span

from ..lang.en.lexicon import WORD_CLASSES
from ..lang.en.phrases import conjuncts
from .arguments import Argument, Time
from .dates import can_read_dates
from .graph import Node
from .words import WORDS

_LONGEST_ID = 60
_TITLES = WORD_CLASSES["title"] | WORDS["office"]
# XML cannot hold these, even as references.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def date_of(argument: Argument | None) -> str | None:
    """The calendar date of a time in a dated document."""
    is_dated = isinstance(argument, Time) and argument.written_on and can_read_dates()
    return argument.date if argument and is_dated else None


@dataclass(eq=False)
class Referent:
    """An entity as one document has it. It holds no `Span`, so the `Doc` can go."""

    name: str
    document: int
    kind: str
    entity: Hashable = None
    type: str | None = None
    kb_id: str | None = None
    aliases: list[str] = field(default_factory=list)
    node: Node = field(init=False)


class Referents:
    def __init__(self) -> None:
        self._found: dict[Hashable, Referent] = {}

    def add(self, argument: Argument, document: int, *, is_subject: bool = False) -> Referent:
        if not argument.refers:
            name = printable(date_of(argument) or argument.name)
            return self._found.setdefault(name, Referent(name, document, "value"))
        mention = argument.mention
        place = argument.span if mention is None else mention
        key = (
            document,
            place.root.i,
            place.end if mention is None and " and " in argument.name else 0,
        )
        if key not in self._found:
            self._found[key] = _referent(argument, mention, document)
        referent = self._found[key]
        if is_subject and referent.kind == "value":
            referent.kind = "entity"
        return referent

    def join(self) -> list[Node]:
        """Give each referent its node."""
        referents = list(self._found.values())
        links: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for referent in referents:
            if referent.kb_id and referent.entity is not None:
                links[referent.entity][referent.kb_id] += 1

        def identity(referent: Referent) -> Hashable:
            linked = links.get(referent.entity)
            if kb_id := referent.kb_id or linked and linked.most_common(1)[0][0]:
                return "kb", kb_id
            if referent.kind == "value":
                return "value", referent.name.casefold()
            return id(referent) if referent.entity is None else ("entity", referent.entity)

        groups: dict[Hashable, list[Referent]] = defaultdict(list)
        bearers: dict[Hashable, set[Hashable]] = defaultdict(set)
        loose = []
        for referent in referents:
            if referent.kind == "name" and referent.entity is None and not referent.kb_id:
                loose.append(referent)
                continue
            groups[key := identity(referent)].append(referent)
            for alias in referent.aliases:
                bearers[alias].add(key)
                bearers[alias, referent.document].add(key)
        # A name that is no mention, such as "Acme" in "Acme chief Ann Lee", goes by its spelling.
        for referent in loose:
            keys = bearers.get((referent.name, referent.document)) or bearers.get(referent.name)
            key = next(iter(keys)) if keys and len(keys) == 1 else ("name", referent.name)
            groups[key].append(referent)
        nodes = [_node(group) for group in groups.values()]
        _make_ids_distinct(nodes)
        return nodes


def _referent(argument: Argument, mention: Span | None, document: int) -> Referent:
    kind = argument.entity_type
    aliases = [_bare(printable(name), kind) for name in argument.aliases]
    aliases = [name for name in aliases if not _TITLES.issuperset(name.lower().split())]
    if conjuncts(argument.phrase):
        aliases = []  # "Ann and Bo" is no entity's name.
    name = aliases[0] if aliases else printable(argument.name)
    entity = None
    if mention is not None:
        joined = mention._.corpus_entity if Span.has_extension("corpus_entity") else None
        entity = (document, mention.start, mention.end) if joined is None else joined
    sort = "name" if aliases else "entity" if argument.chain or argument.kb_id else "value"
    return Referent(name, document, sort, entity, kind, argument.kb_id, aliases)


def _bare(name: str, entity_type: str | None) -> str:
    """Without "the" and, where a full name is left, without titles."""
    words = name.split()
    if words[0] in ("the", "The", "a", "A", "an", "An") and len(words) > 1 + (words[0] != "the"):
        del words[0]
    while entity_type == "PERSON" and len(words) > 2 and words[0].lower() in _TITLES:
        if words[2] == "of" or words[1] == "of":
            break
        del words[0]
    return " ".join(words)


def _node(group: list[Referent]) -> Node:
    named = [referent for referent in group if referent.kind == "name"]
    uses = Counter(referent.name for referent in named or group)
    # A full name before a surname or initials, then the commonest.
    name = max(uses, key=lambda name: (" " in name, uses[name])) if named else group[0].name
    kind = "name" if named else min(referent.kind for referent in group)
    node = Node(re.sub(r"\W+", "_", name).strip("_")[:_LONGEST_ID] or "_", name, kind)
    if kind == "value":
        node.id = f"value:{node.id}"
    else:
        types = Counter(referent.type for referent in group if referent.type)
        node.type = types.most_common(1)[0][0] if types else None
        node.kb_id = next((referent.kb_id for referent in group if referent.kb_id), None)
        node.id = printable(node.kb_id or node.id)
        node.aliases = sorted({alias for member in named for alias in member.aliases} - {name})
    for referent in group:
        referent.node = node
    return node


def _make_ids_distinct(nodes: list[Node]) -> None:
    """Keys of the knowledge base stay, and names come before descriptions."""
    taken: Counter[str] = Counter()
    for node in sorted(nodes, key=lambda node: (not node.kb_id, node.kind != "name")):
        stem = node.id
        while node.id in taken:
            taken[stem] += 1
            node.id = f"{stem}_{taken[stem]}"
        taken[node.id] = 1
