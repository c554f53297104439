"""The user's own names, with their gender, type and aliases."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..core.layout import Kind
from ..errors import BayescorefError
from ..model.attributes import STATES, TYPES
from ..model.table import MentionTable

# "they" is the state that the model writes as None.
_GENDERS = {"male": "male", "female": "female", "neuter": "neuter", "they": None}
_FIELDS = ("name", "gender", "type", "aliases")
_PROMINENCE = 40  # above that of any name that a language pack finds
_UNLIKELY = 1e-3


class Found(NamedTuple):
    span: Span
    entries: list[int]  # more than one, if they share this alias


def _key(text: str) -> str:
    return "".join(text.casefold().replace("’", "'").split())


class Gazetteer:
    def __init__(self) -> None:
        self.entries: list[dict[str, Any]] = []
        self._by_key: dict[str, list[int]] = {}
        self._keys: list[str] = []

    def add(self, entries: Iterable[Mapping[str, Any]]) -> None:
        for entry in [_checked(entry, number) for number, entry in enumerate(entries, 1)]:
            if entry not in (self.entries[n] for n in self._by_key.get(_key(entry["name"]), [])):
                for key in {_key(name) for name in (entry["name"], *entry["aliases"])}:
                    self._by_key.setdefault(key, []).append(len(self.entries))
                self.entries.append(entry)
        self._keys = sorted(self._by_key)

    def find(self, doc: Doc) -> Iterator[Found]:
        """The longest matches, from the left. Case and spacing do not matter, but that "will"
        and "rose" are not taken for Will and Rose where the tagger sees a plain word."""
        words = [_key(token.text) for token in doc] if self.entries else []
        start = 0
        while start < len(words):
            end = self._longest(words, start) if words[start] else start
            if end > start and (end - start > 1 or self._may_be_name(doc[start])):
                yield Found(doc[start:end], self._by_key["".join(words[start:end])])
            start = max(end, start + 1)

    def _longest(self, words: list[str], start: int) -> int:
        key, longest = "", start
        for end in range(start, len(words)):
            key += words[end]
            at = bisect_left(self._keys, key)
            if at == len(self._keys) or not self._keys[at].startswith(key):
                break
            if words[end] and self._keys[at] == key:
                longest = end + 1
        return longest

    def _may_be_name(self, token: Token) -> bool:
        if token.pos_ in ("PROPN", "X") or (not token.is_lower and not token.is_sent_start):
            return True
        is_bare = not any(child.dep_ in ("det", "poss") for child in token.children)
        is_argument = token.dep_ in ("nsubj", "nsubjpass", "dobj", "dative", "pobj", "poss", "conj")
        entries = (self.entries[n] for n in self._by_key[_key(token.text)])
        is_as_given = token.is_lower and any(
            token.text in (e["name"], *e["aliases"]) for e in entries
        )
        return is_as_given or (
            is_bare and is_argument and token.pos_ not in ("VERB", "AUX", "PRON")
        )

    def informed(self, table: MentionTable, named: list[tuple[int, Found]]) -> MentionTable:
        """The table, with what the entries say of these mentions."""
        rows, beliefs = table.rows.copy(), table.beliefs.copy()
        for m, (span, numbers) in named:
            entries = [self.entries[number] for number in numbers]
            odds = np.sqrt(beliefs[m]) * sum(map(_likelihood, entries))
            beliefs[m] = odds / odds.sum()
            is_full_name = _key(span.text) == _key(entries[0]["name"])
            rows["kind"][m], rows["indefinite"][m] = Kind.NAME, False
            rows["prominence"][m] = _PROMINENCE + is_full_name
        return replace(table, rows=rows, beliefs=beliefs)


def _likelihood(entry: Mapping[str, Any]) -> np.ndarray:
    return np.array(
        [
            (1 if entry["type"] in (None, kind) else _UNLIKELY)
            * (1 if _has_gender(entry["gender"], gender, number) else _UNLIKELY)
            for kind, gender, number, _ in STATES
        ],
        np.float32,
    )


def _has_gender(given: str | None, gender: str | None, number: str) -> bool:
    return given is None or (
        _GENDERS[given] == gender and (given == "neuter" or number == "singular")
    )


def _checked(entry: Mapping[str, Any], number: int) -> dict[str, Any]:
    def fault(text: str) -> BayescorefError:
        return BayescorefError(f"Entry {number} of the names ({str(entry)[:60]}) {text}.")

    if not isinstance(entry, Mapping):
        raise fault("is not a dict. Give a list such as [{'name': 'Kim Aro', 'gender': 'female'}]")
    fields = {str(key).strip().lower(): value for key, value in entry.items()}
    if unknown := set(fields).difference(_FIELDS):
        raise fault(f"has the field {min(unknown)!r}. The fields are {', '.join(_FIELDS)}")
    aliases = fields.get("aliases") or []
    aliases = re.split(r"[|;]", aliases) if isinstance(aliases, str) else list(aliases)
    name = fields.get("name")
    if not all(isinstance(text, str) for text in (name, *aliases)) or not str(name).strip():
        raise fault("needs a name, and aliases that are text")
    gender = str(fields.get("gender") or "").strip().lower() or None
    kind = str(fields.get("type") or "").strip().upper() or None
    if gender not in (None, *_GENDERS):
        raise fault(f"has an unknown gender. Use one of {', '.join(_GENDERS)}")
    if kind not in (None, *TYPES):
        raise fault(f"has an unknown type. Use one of {', '.join(TYPES)}")
    kept = [alias.strip() for alias in aliases if alias.strip()]
    return {"name": str(name).strip(), "gender": gender, "type": kind, "aliases": kept}
