"""Finding mentions. A noun phrase is a pattern of tags, which hold up where the parse does not."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...core.layout import Role
from ...model.chinese.columns import Class, Form
from .lexicon import (
    CACHED_WORDS,
    KINDS,
    LISTS,
    PEOPLE,
    PRONOUNS,
    TITLES,
    Kind,
    entry,
    kind_by_ending,
    noun,
)
from .reading import Reading
from .tagging import FULL_NAME, TITLED_NAME, pointed_noun

# A pronoun, or determiners and then a run of nouns.
_PHRASE = re.compile(r"p|([dq]{0,2}[co]{0,3}m?)((?:[jnr]|a(?=n)|(?<=r)o){0,11}[nr])")
_DETERMINERS = re.compile(r"[dq]{1,2}c?m?|c{1,3}m?")
_SET_FORMS = {
    word: Form[name.upper()] for name in ("own_place", "pair", "unique") for word in LISTS[name]
}
_CLASSIFIERS = LISTS["classifier"]
_NAMED_CLASSES = (Class.ORG, Class.PLACE, Class.EVENT)
_LONGEST_NAME = 5  # words


@dataclass(slots=True, eq=False)
class Phrase:
    """Positions count the words of a `Reading`."""

    start: int
    core: int  # where the name, or the run of nouns, starts
    end: int
    form: Form
    head: str
    of_class: Class = Class.UNKNOWN
    is_sure: bool = True  # of the class
    kind: Kind | None = None
    name: str = ""
    description: str = ""  # a name's title, or its predicate
    modifiers: tuple[str, ...] = ()  # within the run of nouns
    possessor: str = ""  # or whatever else comes before 的
    classifier: str = ""
    number: str = ""
    is_plural: bool | None = None
    is_inner: bool = False  # it modifies a noun directly
    parts: tuple["Phrase", ...] = ()  # of a coordination
    # Filled in by clauses.py and names.py.
    role: Role = Role.OTHER
    verb: int = -1
    clause: int = -1
    outer_clause: int = -1
    partner: "Phrase | None" = None
    is_addressed: bool = False
    full: "Phrase | None" = None  # the first mention of the name


def find_phrases(reading: Reading) -> list[Phrase]:
    """In the order of their ends."""
    phrases: list[Phrase] = []
    counted: set[tuple[str, str]] = set()  # each classifier and noun that have stood together
    for found in _PHRASE.finditer(reading.codes):
        start, end = found.span()
        if found[0] == "p":
            word = reading.strings[start]
            phrases.append(Phrase(start, start, end, PRONOUNS[word], word))
        else:
            core = found.start(2)
            end = _known_end(reading, counted, core, end) if found[0][0] == "d" else end
            phrases += read_run(reading, start, core, end)
            counted.add((phrases[-1].classifier, phrases[-1].head))
    return phrases


def _known_end(reading: Reading, counted: set[tuple[str, str]], core: int, end: int) -> int:
    """After 一架客机, the phrase in 那架客机安全着陆 ends with 客机."""
    classifier = reading.strings[core - 1][-1]
    ends = (at for at in range(end, core, -1) if (classifier, reading.strings[at - 1]) in counted)
    return next(ends, end)


def read_run(reading: Reading, start: int, core: int, end: int) -> list[Phrase]:
    """The mentions in a run of nouns: those that modify it, then the whole."""
    strings = reading.strings
    phrases = []
    at = core
    while at < end:
        name_end = _name_end(reading, at, end, is_determined=start < core)
        if name_end:
            phrases.append(_name(reading, at, name_end))
        at = name_end or at + 1
    if phrases and phrases[-1].end == end:
        whole = phrases.pop()
        before = strings[whole.core - 1] if whole.core > core else ""
        is_list = bool(phrases) and phrases[-1].end == whole.core
        if not (is_list and phrases[-1].of_class != Class.PLACE):
            whole.start = start
        if before and not is_list:
            add_description(whole, before)
    else:
        whole = _common(reading, start, core, end)
        if (
            end - core > 1
            and reading.codes[core] == "n"
            and not (phrases and phrases[0].core == core)
        ):
            phrases[:0] = _inner_noun(reading, whole)
    for phrase in phrases:
        phrase.is_inner = True
    return [*phrases, whole]


def add_description(name: Phrase, word: str) -> None:
    """Take what a title or a predicate says of a name or a noun."""
    found = noun(word)
    if word in LISTS["empty"] or found.of_class in (Class.TIME, Class.ABSTRACT, Class.UNKNOWN):
        return
    if found.of_class == name.of_class or not name.is_sure and found.is_sure:
        name.description, name.of_class, name.is_sure = word, found.of_class, True
        name.kind = name.kind or found.kind


def _name_end(reading: Reading, at: int, end: int, *, is_determined: bool) -> int:
    """The end of the name that starts at this word, or 0."""
    word, strings = reading.words[at], reading.strings
    is_name = word.code == "r"
    if at + 1 == end:
        return end * is_name
    if not is_determined and "有限" in (rest := "".join(strings[at + 1 : end])) and "公司" in rest:
        return next(last + 1 for last in range(at + 1, end) if "司" in strings[last])
    if not is_name and (is_determined or not _is_coined(word.text)):
        return 0
    of_class, is_sure, _ = _name_class(word.text, word.of_class if is_name else Class.UNKNOWN)
    if of_class == Class.PERSON and strings[at + 1] in TITLES:
        return at + 1 + (is_sure or strings[at + 1] not in LISTS["office"])
    best = at + 1 if is_name else 0
    if is_determined and of_class == Class.PLACE:
        return best
    is_bare_place = of_class == Class.PLACE or kind_by_ending(word.text) is not None
    for last in range(at + 1, min(end, at + _LONGEST_NAME)):
        string = strings[last]
        if reading.codes[last] == "r" or noun(string).of_class == Class.PERSON:
            break
        kind = noun(string).kind
        if kind and kind.of_class in _NAMED_CLASSES and kind.name != "government":
            is_legal = string in LISTS["legal_form"] and (last > at + 1 or of_class == Class.ORG)
            if kind.ends_names or is_legal or (not is_bare_place and best >= last - 1):
                best = last + 1
                continue
        if string in LISTS["trade"] and not is_bare_place and last == max(best, at + 1):
            best = last + 1
        elif best > at + 1:
            break
    return best


@lru_cache(maxsize=CACHED_WORDS)
def _is_coined(word: str) -> bool:
    if not 2 <= len(word) <= 4 or word in KINDS or word in PEOPLE or word in _SET_FORMS:
        return False
    known = entry(word)
    is_familiar = known is not None and (known.is_listed or known.sureness >= 70)
    return not (is_familiar or pointed_noun(word))


@lru_cache(maxsize=CACHED_WORDS)
def _name_class(name: str, tagged: Class) -> tuple[Class, bool, Kind | None]:
    if name in LISTS["country"]:
        return Class.PLACE, True, KINDS["国家"]
    if name[0] in "《〈":
        return Class.THING, True, None
    if "·" in name or TITLED_NAME.fullmatch(name):
        return Class.PERSON, True, None
    known, kind = entry(name), kind_by_ending(name)
    is_known = known is not None and known.name_class != 0 and known.sureness >= 75
    tagged = known.name_class if known and is_known else tagged
    may_be_person = FULL_NAME.fullmatch(name) is not None
    is_likelier_person = may_be_person and tagged <= Class.PERSON and name[-1] != "队"  # 李青山
    if kind and kind.of_class in _NAMED_CLASSES and len(name) > 2 and not is_likelier_person:
        return kind.of_class, True, kind
    if tagged == Class.UNKNOWN and may_be_person:
        return Class.PERSON, False, None
    return tagged, is_known or (tagged == Class.PERSON and may_be_person), None


def _name(reading: Reading, start: int, end: int) -> Phrase:
    first, last = reading.words[start], reading.words[end - 1]
    name, title = reading.text[first.start : last.end], ""
    if end - start == 1:
        name = name.strip('“”「」『』"‘’') or name
        of_class, is_sure, kind = _name_class(name, first.of_class)
    elif last.text in TITLES:
        name, title, of_class, is_sure, kind = first.text, last.text, Class.PERSON, True, None
    else:
        kind = noun(last.text).kind
        if kind is None or (last.text in LISTS["trade"] and kind.of_class != Class.ORG):
            kind = KINDS["公司"]
        of_class, is_sure = kind.of_class, True
    if titled := TITLED_NAME.fullmatch(name):
        title = titled[2] or title
    head = name if of_class == Class.PERSON else last.text
    return Phrase(start, start, end, Form.NAME, head, of_class, is_sure, kind, name, title)


def _common(reading: Reading, start: int, core: int, end: int) -> Phrase:
    word = reading.strings[end - 1]
    pointed = pointed_noun(word)
    head = pointed or word.removesuffix("们") or word
    form = Form.POINTED if pointed else Form.COMPOUND if end - core > 1 else Form.BARE
    phrase = Phrase(start, core, end, _SET_FORMS.get(word, form), head)
    if word[0] == "两" and word[1:] in KINDS:
        phrase.form = Form.PAIR
    if phrase.form == Form.OWN_PLACE:
        head = word[1:]
    phrase.of_class, phrase.is_sure, phrase.kind = noun(head)
    if head in LISTS["trade"] and phrase.of_class == Class.ORG:  # 股份 only ends names
        phrase.of_class, phrase.kind = Class.ABSTRACT, None
    if word[-1] == "们" or word in LISTS["plural_person"] or phrase.form == Form.PAIR:
        phrase.is_plural = True
    if phrase.form == Form.PAIR:
        phrase.of_class, phrase.is_sure, phrase.kind = noun(word[1:])[0], word[1] != "方", None
    if end - core > 1 and form == Form.COMPOUND:
        phrase.modifiers = tuple(reading.strings[core : end - 1])
    if start < core:
        determine(phrase, reading, start, core)
    elif reading.strings[core] == "本" and end - core == 2:
        phrase.form, phrase.modifiers = Form.POINTED, ()
    return phrase


def determine(phrase: Phrase, reading: Reading, start: int, end: int) -> None:
    """Set the form, number and classifier that these determiners give."""
    codes, text = reading.codes[start:end], "".join(reading.strings[start:end])
    if (text[-1] in _CLASSIFIERS or codes[-1] == "m") and text != "本":
        phrase.classifier = text[-1]
    number = text.lstrip("该此本这那上述").removesuffix(phrase.classifier)
    if phrase.form != Form.PAIR:
        is_many = phrase.classifier in LISTS["group_classifier"] or number not in ("", "一", "1")
        phrase.is_plural = is_many and "o" not in codes and text[0] not in "每某另"
    phrase.number = number
    if "o" in codes:
        phrase.modifiers, phrase.form = (text, *phrase.modifiers), Form.COMPOUND
    elif codes[0] == "d" or text == "本":
        phrase.form = Form.POINTED
    elif text == "全" and phrase.kind:
        phrase.form, phrase.is_plural = Form.OWN_PLACE, False
    elif text in ("两", "二", "俩"):
        phrase.form = Form.PAIR
    else:
        phrase.form = (
            Form.COUNTED if codes[0] == "c" and text[0] not in "一1几数多" else Form.INDEFINITE
        )
    if phrase.classifier in LISTS["person_classifier"] and not phrase.is_sure:
        phrase.of_class, phrase.is_sure = Class.PERSON, True


def _inner_noun(reading: Reading, whole: Phrase) -> list[Phrase]:
    """该公司 in 该公司员工, 两国 in 两国关系, 学校 in 学校门口."""
    word, determiner = (
        reading.strings[whole.core],
        "".join(reading.strings[whole.start : whole.core]),
    )
    found = noun(word)
    is_other = found.kind is not None and (whole.kind is None or whole.kind.name != found.kind.name)
    if determiner:
        is_other |= found.of_class == Class.PERSON != whole.of_class
        is_org = whole.classifier in ("家", "所") and found.of_class == Class.ORG != whole.of_class
        refers = is_other and (determiner in ("该", "该名", "本", "两", "全") or is_org)
    else:
        is_body = is_other and len(word) > 1 and found.of_class in (Class.ORG, Class.PLACE)
        refers = is_body or word in _SET_FORMS or bool(pointed_noun(word))
    if not refers:
        return []
    inner = _common(reading, whole.start, whole.core, whole.core + 1)
    if inner.form == Form.BARE:
        inner.form = Form.MODIFYING
    whole.form, whole.classifier, whole.is_plural = Form.COMPOUND, "", None
    return [inner]


def dangling_determiner(reading: Reading, start: int, end: int) -> tuple[int, int] | None:
    """The first determiner between these words that has a classifier and no noun of its own."""
    for found in _DETERMINERS.finditer(reading.codes, start, end):
        last = reading.strings[found.end() - 1]
        if last[-1] in _CLASSIFIERS and reading.codes[found.end()] not in "ne":
            return found.span()
    return None
