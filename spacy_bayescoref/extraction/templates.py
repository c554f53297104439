"""Reads a file of templates, and names the line of each fault in it."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from spacy.matcher import DependencyMatcher
from spacy.schemas import validate_token_pattern
from spacy.vocab import Vocab

from ..errors import BayescorefError
from ..formats.decoding import decode
from ..model.attributes import TYPES
from .extras import library
from .words import WORDS

MOST_BYTES = 1_000_000
DEEPEST = 20
VERSION = 1
ROLES = ("subject", "object", "recipient", "predicate", "clause", "time", "place")
NER_LABELS = (
    "DATE", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL", "GPE", "LOC", "FAC", "NORP",
    "LAW", "PRODUCT", "WORK_OF_ART", "LANGUAGE",
)  # fmt: skip
_NODE_KEYS = ("RIGHT_ID", "RIGHT_ATTRS", "LEFT_ID", "REL_OP")


@dataclass(frozen=True)
class Slot:
    name: str
    roles: tuple[str, ...]
    types: frozenset[str]
    words: frozenset[str]
    is_required: bool

    @property
    def is_date(self) -> bool:
        return "DATE" in self.types or self.roles == ("time",)


@dataclass(frozen=True)
class Template:
    """`verbs` are tuples such as ("sign",) and ("take", "over")."""

    name: str
    verbs: list[tuple[str, ...]]
    patterns: list[list[dict[str, Any]]]
    slots: list[Slot]


def template_text(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise BayescorefError(f"larger than {MOST_BYTES:,} bytes; shorten it")
        return decode(data).replace("\xa0", " ")  # as pasted from a web page
    except OSError as error:
        raise BayescorefError(f"{path}: {error.strerror}; check the templates' path") from None
    except BayescorefError as error:
        raise BayescorefError(f"{path}: {error}") from None


def read_templates(text: str, source: str) -> list[Template]:
    return _Reader(text, source).templates()


class _Reader:
    """Walks YAML's nodes, which know their lines. No tag in the file can build an object."""

    def __init__(self, text: str, source: str) -> None:
        self.yaml, self.text, self.source = library("yaml", "reading templates"), text, source

    def fail(self, at: Any, cause: str) -> NoReturn:
        line = getattr(at, "start_mark", at).line + 1
        raise BayescorefError(f"{self.source}: line {line}: {cause}")

    def root(self) -> Any:
        yaml = self.yaml
        try:
            depth = 0
            for event in yaml.parse(self.text, yaml.SafeLoader):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > DEEPEST:
                    self.fail(event, f"nested more than {DEEPEST} deep; close the brackets")
                if isinstance(event, yaml.AliasEvent):
                    self.fail(event, f"*{event.anchor} is a YAML alias; write the value out")
            root = yaml.compose(self.text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            self.fail(mark, f"{error.problem}; check the brackets, and indent with spaces")
        except yaml.reader.ReaderError as error:
            line = self.text.count("\n", 0, error.position) + 1
            raise BayescorefError(
                f"{self.source}: line {line}: a control character; remove it"
            ) from None
        if root is None or not root.value:
            raise BayescorefError(f"{self.source} declares no frame; add one, with verbs and slots")
        return root

    def mapping(self, node: Any, what: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
        if node.id != "mapping":
            self.fail(node, f"{what} must be lines of 'name: value'; check the colons and indents")
        found: dict[str, Any] = {}
        for key, value in node.value:
            name = self.word(key, f"a name in {what}")
            name = self.choice(key, name, keys, f"key of {what}") if keys else name
            if name in found:
                self.fail(key, f"{name!r} occurs twice in {what}; rename or remove one")
            # A faulty block is found by the line of its name.
            if value.id == "mapping":
                value.start_mark = key.start_mark
            found[name] = value
        return found

    def word(self, node: Any, what: str) -> str:
        if node.id != "scalar" or not node.value.strip():
            self.fail(node, f"{what} must be a word; write one")
        return " ".join(node.value.split())

    def words(self, node: Any, what: str, choices: tuple[str, ...] = ()) -> list[str]:
        """From a list, or from words with commas between them."""
        if node is None:
            return []
        found = []
        for item in node.value if node.id == "sequence" else [node]:
            for word in filter(None, re.split(r" ?, ?", self.word(item, f"a {what}"))):
                found.append(self.choice(item, word, choices, what) if choices else word.lower())
        return found

    def choice(self, node: Any, word: str, choices: tuple[str, ...], what: str) -> str:
        by_lower = {choice.lower(): choice for choice in choices}
        if word.lower() in by_lower:
            return by_lower[word.lower()]
        close = get_close_matches(word.lower(), by_lower, 1, 0.7)
        shown = [choice for choice in choices if choice not in WORDS["preposition"]]
        listed = ", ".join(shown) + (", or a preposition" if len(shown) < len(choices) else "")
        remedy = f"did you mean {by_lower[close[0]]!r}?" if close else f"use one of {listed}"
        return self.fail(node, f"{word!r} is no {what}; {remedy}")

    def templates(self) -> list[Template]:
        frames = self.mapping(root := self.root(), "the file")
        if "version" in frames and frames["version"].id == "scalar":
            version = frames.pop("version")
            if version.value != str(VERSION):
                self.fail(version, f"this release reads version {VERSION}; upgrade, or correct it")
        if not frames:
            self.fail(root, "the file declares no frame; add one, with verbs and slots")
        return [self.template(name, node) for name, node in frames.items()]

    def template(self, name: str, node: Any) -> Template:
        fields = self.mapping(node, f"the frame {name!r}", ("verbs", "patterns", "slots"))
        verbs = [tuple(verb.split()) for verb in self.words(fields.get("verbs"), "verb")]
        listed = fields.get("patterns")
        if listed is not None and listed.id != "sequence":
            self.fail(listed, "patterns must be a list; start each pattern with '- '")
        patterns = [self.pattern(pattern) for pattern in listed.value] if listed else []
        if not verbs and not patterns:
            self.fail(node, f"nothing sets off the frame {name!r}; give it verbs or patterns")
        if "slots" not in fields or not fields["slots"].value:
            self.fail(node, f"the frame {name!r} has no slots; add some")
        named = {part["RIGHT_ID"] for pattern in patterns for part in pattern}
        slots = self.mapping(fields["slots"], f"the slots of {name!r}")
        return Template(name, verbs, patterns, [self.slot(*item, named) for item in slots.items()])

    def slot(self, name: str, node: Any, named: set[str]) -> Slot:
        if node.id == "mapping":
            fields = self.mapping(node, f"the slot {name!r}", ("role", "type", "words", "required"))
        else:
            fields = {"role": node} if node.value else {}
        roles = self.words(fields.get("role"), "role", (*ROLES, *sorted(WORDS["preposition"])))
        types = self.words(fields.get("type"), "type", (*TYPES, *NER_LABELS))
        if not roles and name not in named:
            self.fail(node, f"nothing fills the slot {name!r}; give it a role, or a pattern's node")
        truth = ("true", "false", "yes", "no")
        is_required = self.words(fields.get("required"), "value of required", truth)
        words = frozenset(self.words(fields.get("words"), "word"))
        slot = Slot(name, tuple(roles), frozenset(types), words, is_required in (["true"], ["yes"]))
        if slot.is_date:
            library("dateparser", f"the date slot {name!r}")
        return slot

    def pattern(self, node: Any) -> list[dict[str, Any]]:
        if node.id != "sequence" or not node.value:
            self.fail(node, "a pattern must be a list of DependencyMatcher nodes; write '- - {'")
        pattern: list[dict[str, Any]] = []
        for item in node.value:
            fields = self.mapping(item, "a pattern's node", _NODE_KEYS)
            wanted = _NODE_KEYS if pattern else _NODE_KEYS[:2]
            if set(fields) != set(wanted):
                self.fail(item, f"this node must have just {', '.join(wanted)}; correct it")
            part: dict[str, Any] = {
                key: self.word(value, key) for key, value in fields.items() if key != "RIGHT_ATTRS"
            }
            try:
                part["RIGHT_ATTRS"] = self.yaml.SafeLoader("").construct_document(
                    fields["RIGHT_ATTRS"]
                )
                if faults := validate_token_pattern([part["RIGHT_ATTRS"]]):
                    raise ValueError(faults[0])
                pattern.append(part)
                DependencyMatcher(Vocab()).add("check", [pattern])
            except (ValueError, TypeError, KeyError, re.error, self.yaml.YAMLError) as error:
                cause = " ".join(str(error).split())[:200]
                self.fail(item, f"DependencyMatcher refuses this node ({cause}); correct it")
        return pattern
