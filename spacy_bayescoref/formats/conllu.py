"""Reads CoNLL-U with CorefUD's `Entity` attribute."""

import re
from collections.abc import Iterator

from .brackets import BracketReader
from .decoding import split_lines
from .document import Document, LineError, Table, Word

NEWDOC = re.compile(r"#\s*newdoc\b(?:\s+id\s*=(.*))?")
GLOBAL_ENTITY = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
_WORD_ID = re.compile(r"(\d+)(?:([-.])(\d+))?")


def read_conllu(text: str, name: str) -> Iterator[Document]:
    lines = split_lines(text)
    begins = [index for index, line in enumerate(lines) if NEWDOC.match(line)]
    id_field = 0
    for count, (first, last) in enumerate(zip([0, *begins], [*begins, len(lines)], strict=True)):
        own_lines = lines[first:last]
        # One declaration may serve all the documents that follow it.
        for declaration in filter(None, map(GLOBAL_ENTITY.match, own_lines)):
            fields = declaration[1].split("-")
            id_field = next((i for i, field in enumerate(fields) if field in ("eid", "GRP")), 0)
        if count or any(line.strip() and not line.startswith("#") for line in own_lines):
            header = NEWDOC.match(own_lines[0])
            default_id = f"{name}:{count}" if len(begins) > 1 else name
            own_id = (header[1] or "").strip() if header else ""
            yield _read_document(own_lines, first, own_id or default_id, id_field)


def _read_document(lines: list[str], lines_before: int, doc_id: str, id_field: int) -> Document:
    pieces: list[str] = []
    words: list[Word] = []
    brackets = BracketReader(id_field)
    token, token_start, cursor, last_word, gap = "", 0, 0, 0, ""
    for index, line in enumerate(lines):
        if not line.strip():
            last_word, gap = 0, " " if pieces else ""
        if not line.strip() or line.startswith("#"):
            continue
        number = lines_before + index + 1
        columns = line.strip().split("\t")
        word_id = _WORD_ID.fullmatch(columns[0])
        if len(columns) != 10 or not word_id or not columns[1]:
            raise LineError(number, "CoNLL-U needs ten tab-separated columns, the first a number")
        form, misc = columns[1], columns[9].split("|")
        token_end = token_start + len(token)
        if word_id[2] == ".":
            start, end = token_end + len(gap), token_end
        else:
            if int(word_id[1]) > last_word:
                pieces += [gap, form]
                token, token_start, cursor = form, token_end + len(gap), 0
                last_word = int(word_id[3] or word_id[1])
                gap = "" if "SpaceAfter=No" in misc else " "
            if word_id[2]:
                continue
            if token.startswith(form, cursor):
                start, end = token_start + cursor, token_start + cursor + len(form)
                cursor += len(form)
            else:  # A fused word, such as "du" for "de le", stands for the whole token.
                start, end = token_start, token_start + len(token)
            words.append(Word(index, start, end))
        for attribute in misc:
            if attribute.startswith("Entity="):
                brackets.add(attribute.removeprefix("Entity="), start, end, number)
    return Document(doc_id, "".join(pieces), brackets.chains(), table=Table("conllu", lines, words))
