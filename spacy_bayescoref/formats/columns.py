"""Writes CoNLL-2012 and CorefUD.

A document that came in the same format keeps its own lines, with only the coreference replaced,
because the official scorers need the same words on both sides. Any other gets the parse's words.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from .brackets import bracket_cells
from .conll import split_columns
from .conllu import GLOBAL_ENTITY, NEWDOC
from .document import Document, Table, Word

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_ENTITY_TYPES = {
    "PERSON": "person", "ORG": "organization", "PLACE": "place", "TIME": "time", "EVENT": "event"
}  # fmt: skip
_COREFERENCE_ATTRIBUTES = ("Entity=", "Bridge=", "SplitAnte=")


def conll_lines(document: Document, doc: "Doc") -> list[str]:
    table = document.table
    if table is None or table.format != "conll":
        table = _conll_table(document.id, doc)
    mentions = [(first, last, str(chain), "") for chain, _, first, last, _ in _align(doc, table)]
    lines = table.lines.copy()
    for word, cell in zip(table.words, bracket_cells(mentions, len(table.words)), strict=True):
        lines[word.line] = "\t".join([*split_columns(lines[word.line])[:-1], "|".join(cell) or "-"])
    return _without_empty_end(lines)


def conllu_lines(document: Document, doc: "Doc", number: int) -> list[str]:
    """`number` is the document's place in the file: ids must be unique in the whole of it."""
    table = document.table
    if table is None or table.format != "conllu":
        table = _conllu_table(doc, number)
    if not table.words:
        return []
    mentions = [
        (first, last, f"d{number}.e{chain}", f"-{_ENTITY_TYPES.get(kind, 'other')}-{head + 1}")
        for chain, kind, first, last, head in _align(doc, table)
    ]
    cells = bracket_cells(mentions, len(table.words))
    brackets = {word.line: "".join(cell) for word, cell in zip(table.words, cells, strict=True)}
    lines = [
        f"# newdoc id = {' '.join(document.id.split())}",
        "# global.Entity = eid-etype-head-other",
    ]
    for index, line in enumerate(table.lines):
        if line.strip() and not line.startswith("#"):
            *columns, misc = line.strip().split("\t")
            kept = [a for a in misc.split("|") if not a.startswith(_COREFERENCE_ATTRIBUTES)]
            entity = [f"Entity={brackets[index]}"] if brackets.get(index) else []
            line = "\t".join([*columns, "|".join(a for a in entity + kept if a != "_") or "_"])
        if not (NEWDOC.match(line) or GLOBAL_ENTITY.match(line)):
            lines.append(line)
    return [*_without_empty_end(lines), ""]


def _align(doc: "Doc", table: Table) -> Iterator[tuple[int, str, int, int, int]]:
    """Each mention's chain, type, first and last word, and the place of its head within it."""
    starts, ends = [word.start for word in table.words], [word.end for word in table.words]
    breaks = list(accumulate(not line.strip() for line in table.lines))
    sentences = [breaks[word.line] for word in table.words]
    seen = set()
    for number, chain in enumerate(doc._.coref_chains, 1):
        for span in chain:
            first, last = (
                bisect_right(ends, span.start_char),
                bisect_left(starts, span.end_char) - 1,
            )
            if first > last:
                continue
            head = min(max(first, bisect_right(ends, span.root.idx)), last)
            # Neither format lets a mention leave its sentence, which may not be the parser's.
            first = max(first, bisect_left(sentences, sentences[head]))
            last = min(last, bisect_right(sentences, sentences[head]) - 1)
            if (first, last) not in seen:
                seen.add((first, last))
                yield number, chain.entity_type, first, last, head - first


def _sentences(doc: "Doc") -> Iterator[list["Token"]]:
    for sentence in doc.sents:
        if tokens := [token for token in sentence if not token.is_space]:
            yield tokens


def _add_word(table: Table, token: "Token", columns: list[object]) -> None:
    table.words.append(Word(len(table.lines), token.idx, token.idx + len(token)))
    table.lines.append("\t".join("_".join(str(column).split()) or "_" for column in columns))


def _conll_table(doc_id: str, doc: "Doc") -> Table:
    name = "_".join(doc_id.split()).lstrip("#")
    table = Table("conll", [f"#begin document ({name}); part 000"], [])
    for tokens in _sentences(doc):
        for index, token in enumerate(tokens):
            _add_word(table, token, [name, 0, index, token.text, token.tag_, *"*----*-"])
        table.lines.append("")
    table.lines.append("#end document")
    return table


def _conllu_table(doc: "Doc", number: int) -> Table:
    table = Table("conllu", [], [])
    text = doc.text
    for count, tokens in enumerate(_sentences(doc), 1):
        sentence = " ".join(text[tokens[0].idx : tokens[-1].idx + len(tokens[-1])].split())
        table.lines += [f"# sent_id = d{number}-{count}", f"# text = {sentence}"]
        ids = {token.i: index for index, token in enumerate(tokens, 1)}
        # Whitespace has no line here, so a word that hangs from it moves up.
        heads = [next((ids[a.i] for a in token.ancestors if a.i in ids), 0) for token in tokens]
        root = heads.index(0) + 1
        for index, (token, head) in enumerate(zip(tokens, heads, strict=True), 1):
            after = text[token.idx + len(token) : token.idx + len(token) + 1]
            arc = [0, "root"] if index == root else [head or root, token.dep_]
            misc = "SpaceAfter=No" if after.strip() else ""
            word = [index, token.text, token.lemma_, token.pos_, token.tag_, token.morph]
            _add_word(table, token, [*word, *arc, "", misc])
        table.lines.append("")
    return table


def _without_empty_end(lines: list[str]) -> list[str]:
    while lines and not lines[-1].strip():
        lines.pop()
    return lines
