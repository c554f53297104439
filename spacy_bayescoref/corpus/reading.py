"""From a resolved Doc to its summary."""

from collections import Counter, defaultdict
from hashlib import blake2b

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..annotations.storage import MENTIONS_KEY, read_chains, read_mentions
from ..core.bags import components, pool
from ..core.layout import Kind, Role
from ..errors import BayescorefError
from ..knowledge.pairs import DIFFERENT_KEY, stored_pairs
from ..knowledge.settling import locate
from ..lang import language_pack, require_parse
from ..model.attributes import IS_GENDER, IS_TYPE, STATE_PRIOR, TYPES
from .items import ITEM, Summary, name_term, terms
from .names import Name, Words, short_key, word_key

_MOST_TERMS = 160
_NAME_COUNT = 4  # a name says as much of a document as a word that it uses this often
_RIVAL_REACH = 12  # mentions
_PERSON, _TIME = TYPES.index("PERSON"), TYPES.index("TIME")


class Reading:
    """A Doc's mentions, grouped into units: its chains and singletons, with what describes them.

    `chain_of` and `unit_of` have a row for each of `mentions`, as has `table`.
    """

    def __init__(self, doc: Doc) -> None:
        if MENTIONS_KEY not in doc.spans:
            raise BayescorefError(
                "A Doc has not been resolved. Run it through a pipeline that has bayescoref first."
            )
        require_parse(doc)
        self.doc, self.words = doc, Words(doc)
        chains = read_chains(doc)
        stored = {(m.start, -m.end): m for group in (read_mentions(doc), *chains) for m in group}
        place = {bounds: at for at, bounds in enumerate(sorted(stored))}
        self.mentions = [stored[bounds] for bounds in place]
        spans = [doc[m.start : m.end] for m in self.mentions]
        self.table = language_pack(doc.lang_).mention_table(doc, spans)
        self.chain_of = np.arange(len(place))  # as its first mention
        for chain in chains:
            places = [place[m.start, -m.end] for m in chain]
            self.chain_of[places] = min(places)
        rows = self.table.rows
        self.is_pronoun = rows["kind"] == int(Kind.PRONOUN)
        self.types = self.table.beliefs @ IS_TYPE
        shares = (self.table.beliefs @ IS_GENDER)[:, 1:3]
        is_clear = (shares > 0.85 * shares.sum(axis=1, keepdims=True)) & (shares > 0.6)
        self.genders = is_clear @ [1, 2]  # into GENDERS, by each mention alone
        self.names = self._names()
        self.is_named = np.zeros(len(rows), bool)
        self.is_named[list(self.names)] = True
        self.unit_of = self._units()
        self.count = int(self.unit_of.max(initial=-1)) + 1

    def _names(self) -> dict[int, Name]:
        rows, found = self.table.rows, {}
        # "Tuesday" and "March" are not the same in two stories.
        has_name = (rows["name_key"] != 0) & (self.types.argmax(axis=1) != _TIME)
        fields = rows[["start", "end", "head", "core_key"]]
        for m in np.flatnonzero(has_name & (rows["coordinated"] == 0)).tolist():
            start, end, head, core = fields[m].item()
            if name := self.words.name(start, end, head, core, self.types[m, _PERSON] > 0.5):
                found[m] = name
        return found

    def _units(self) -> np.ndarray:
        """An appositive, a predicate or a title that is in no chain goes with what it describes."""
        rows = self.table.rows
        described = rows["partner"].astype(np.int64)
        is_person = self.types[:, _PERSON] > 0.5
        named_at = {rows["head"][m]: m for m in self.names}
        for m in np.flatnonzero((rows["role"] == int(Role.MODIFIER)) & is_person & ~self.is_named):
            described[m] = named_at.get(self.words.head[rows["head"][m]], -1)
        sizes = np.bincount(self.chain_of, minlength=len(rows))[self.chain_of]
        agree = (self.types * self.types[described]).sum(axis=1) > 0.2
        is_free = (np.minimum(sizes, sizes[described]) == 1) & ~(
            self.is_named & self.is_named[described]
        )
        joined = np.flatnonzero((described >= 0) & is_free & (agree | self.is_pronoun))
        left = np.concatenate([np.arange(len(rows)), joined])
        right = np.concatenate([self.chain_of, described[joined]])
        return np.unique(components(len(rows), left, right), return_inverse=True)[1]

    def summary(self) -> Summary:
        spaced = " ".join(self.doc.text.split())  # line ends must not change an id
        text = blake2b(spaced.encode(errors="replace"), digest_size=16).hexdigest()
        firsts = np.unique(self.unit_of, return_index=True)[1].tolist()
        items = np.zeros(self.count, ITEM)
        items["id"] = [get_string_id(f"{text} {self.mentions[m][:2]}") for m in firsts]
        annotation = [(m.start, m.end, m.kb_id) for m in self.mentions], self.unit_of.tolist()
        doc_id = get_string_id(f"{text} {annotation}")
        items["chains"], items["mentions"] = 1, np.bincount(self.unit_of)
        items["documents"][:, 0] = (short_key(doc_id) or 1, 1.0)
        self._add_names(items)
        self._add_words(items)
        self._add_attributes(items)
        self._keep_apart(items)
        return Summary(doc_id, items, self.unit_of.astype(np.int32), self._terms(items))

    def kb_ids(self) -> dict[int, str]:
        """Each linked unit's commonest link."""
        links: dict[int, Counter[int]] = defaultdict(Counter)
        for unit, mention in zip(self.unit_of.tolist(), self.mentions, strict=True):
            if mention.kb_id:
                links[unit][mention.kb_id] += 1
        strings = self.doc.vocab.strings
        return {unit: strings[counts.most_common(1)[0][0]] for unit, counts in links.items()}

    def _add_names(self, items: np.ndarray) -> None:
        for unit, kb_id in self.kb_ids().items():
            items["kb"][unit] = get_string_id(kb_id)
        named: dict[int, list[int]] = defaultdict(list)
        for m in self.names:
            named[int(self.unit_of[m])].append(m)
        for unit, mentions in named.items():
            counts = Counter(self.names[m].words for m in mentions)
            # A rare long name is more often a slip of the parser than the full form.
            words = max(counts, key=lambda w: (min(len(w), 2), counts[w], len(w), w))
            fullest = [m for m in mentions if self.names[m].words == words]
            item = items[unit]
            item["first_word"], item["last_word"] = (
                word_key(words[0]),
                word_key(self.names[fullest[0]].head),
            )
            item["name_length"] = min(len(set(words)), len(item["name_words"]))
            item["initials"] = word_key(self.names[fullest[0]].initials)
            item["qualifier"] = word_key(max(self.names[m].qualifier for m in mentions))
            if len(words) > 1 and self.types[fullest, _PERSON].mean() > 0.5:
                item["given"] = word_key(words[0])
            wholes = {word_key("".join(w)): n for w, n in counts.items()}
            for bag, keys in (
                ("names", wholes),
                ("name_words", dict.fromkeys(map(word_key, words), 1)),
            ):
                kept = sorted(sorted(keys, key=keys.__getitem__, reverse=True)[: len(item[bag])])
                item[bag][: len(kept)] = [(key, keys[key]) for key in kept]

    def _keep_apart(self, items: np.ndarray) -> None:
        """Mentions that the user has said to differ get qualifiers that differ."""
        for pair in stored_pairs(self.doc, DIFFERENT_KEY):
            units = [self.unit_of[m] for m in locate(self.table, pair) if m is not None]
            qualifiers = items["qualifier"][units]
            if len(units) == 2 and (qualifiers[0] == qualifiers[1] or not qualifiers.all()):
                items["qualifier"][units] = short_key(items["id"][units])

    def _add_words(self, items: np.ndarray) -> None:
        rows = self.table.rows
        # "My order" in one document is not "my order" in another.
        own = np.flatnonzero((rows["person"] < 3) & (rows["role"] == int(Role.POSSESSOR)))
        is_open = ~self.is_pronoun & ~np.isin(rows["start"], rows["start"][own])
        titles = np.zeros(len(rows), np.uint64)
        for m in np.flatnonzero(self.is_named & (self.types[:, _PERSON] > 0.5)).tolist():
            titles[m] = self.words.title(rows["head"][m], self.names[m])
        asides = rows["alias_key"] * (rows["alias_key"] != rows["name_key"])
        heads = terms(
            short_key(np.column_stack([rows["head_key"], asides, titles])), is_open[:, None]
        )
        words = terms(short_key(rows["words"]), (is_open | self.is_named)[:, None])
        for bag, found in (("heads", heads), ("words", words)):
            items[bag] = pool(found, self.unit_of, self.count, items[bag].shape[1])
        # "Five days" are not "eight days".
        is_counted = is_open & (items["name_length"][self.unit_of] == 0)
        for m in np.flatnonzero(is_counted)[::-1].tolist():
            if number := self.words.number(*rows[["start", "end", "head"]][m].item()):
                items["qualifier"][self.unit_of[m]] = word_key(number)

    def _add_attributes(self, items: np.ndarray) -> None:
        """A "he" or "she" counts less if another name nearby could have taken it."""
        beliefs = self.table.beliefs
        votes = self.genders[:, None] == [1, 2]
        sureness = np.ones(len(beliefs), np.float32)
        pronouns = np.flatnonzero(self.is_pronoun & votes.any(axis=1))
        before = np.maximum(pronouns[:, None] - np.arange(1, _RIVAL_REACH + 1), 0)
        agrees = np.einsum("ps,pks->pk", beliefs[pronouns] / STATE_PRIOR, beliefs[before]) > 0.5
        is_rival = (
            agrees & self.is_named[before] & (self.unit_of[before] != self.unit_of[pronouns, None])
        )
        sureness[pronouns] = np.where(is_rival.any(axis=1), 0.45, 1)
        np.maximum.at(items["genders"], self.unit_of, votes * sureness[:, None])
        # The recogniser often takes a surname for a company, and then "she" knows better.
        weights = np.where(self.is_pronoun, 0.01, np.where(self.is_named, 1.0, 0.5))
        weights[pronouns] = sureness[pronouns]
        weights /= np.bincount(self.unit_of, weights)[self.unit_of]
        np.add.at(items["beliefs"], self.unit_of, beliefs * weights[:, None].astype(np.float32))

    def _terms(self, items: np.ndarray) -> np.ndarray:
        """A name is one term, lest two documents be alike for one long name that they share."""
        is_kept = self.words.is_content.copy()
        rows = self.table.rows
        for m, name in self.names.items():
            for i in range(rows["start"][m], rows["end"][m]):
                is_kept[i] &= self.words.folded(i) not in name.words
        named = items[items["name_length"] > 0]
        keys = np.concatenate([short_key(self.words.lower[is_kept]), name_term(named)])
        counts = np.concatenate([np.ones(is_kept.sum()), _NAME_COUNT - 1 + named["mentions"]])
        [bag] = pool(terms(keys, counts)[None], np.zeros(1, np.int64), 1, _MOST_TERMS)
        return bag[bag["key"] != 0]
