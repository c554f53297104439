"""Which names may be one: 北京大学 and 北大, 王丽华 and 王女士, 杰克·罗斯 and 罗斯."""

from collections import defaultdict
from functools import lru_cache

from ...core.layout import Role
from ...model.chinese.columns import Class, Form
from .abbreviations import abbreviates
from .lexicon import CACHED_WORDS, KINDS, LISTS, entry
from .phrases import Phrase
from .reading import Reading
from .tagging import FULL_NAME, TITLED_NAME

_COMPARED = 12  # the latest names that share a first character
_LEGAL_FORMS = sorted(LISTS["legal_form"], key=len, reverse=True)
_UNITS = ("球队", "俱乐部", "队", "市", "省", "县", "州", "镇", "村", "高原", "共和国")


@lru_cache(maxsize=CACHED_WORDS)
def stem(name: str) -> str:
    """The name less what it is as often written without: 青禾科技(有限公司), 上海(市)."""
    name = name.strip("《》〈〉").lower() or name
    for ending in (*_LEGAL_FORMS, *_UNITS):
        if name.endswith(ending) and len(name) >= len(ending) + 2:
            return name.removesuffix(ending)
    return name


def gender_lean(phrase: Phrase) -> int:
    """From -2, surely male, to 2, surely female."""
    for word in (phrase.description, "" if phrase.name else phrase.head):
        for ending in (word, word[-2:]):
            if ending in LISTS["female"] or word[:1] == "女":
                return 2
            if ending in LISTS["male"] or word[:1] == "男":
                return -2
    if not phrase.name or TITLED_NAME.fullmatch(phrase.name):
        return 0
    chinese = FULL_NAME.fullmatch(phrase.name)
    given = chinese[2] if chinese else phrase.name.split("·")[0][-2:]
    lean = sum((c in LISTS["female_name"]) - (c in LISTS["male_name"]) for c in given)
    return max(-1, min(1, lean))


class _Names:
    def __init__(self) -> None:
        self.by_stem: dict[str, Phrase] = {}
        self.by_part: dict[str, list[Phrase]] = defaultdict(list)
        self.by_letter: dict[str, list[Phrase]] = defaultdict(list)

    def find(self, phrase: Phrase, name: str) -> Phrase | None:
        same = self.by_stem.get(stem(name))
        if same and (same.name == name or not _differ(same, phrase)):
            return same
        titled = TITLED_NAME.fullmatch(name)
        for other in reversed(
            self.by_part.get(titled[1] or titled[3] if titled else name, [])[-_COMPARED:]
        ):
            if gender_lean(other) * gender_lean(phrase) > -2:
                return other
        if "·" in name:  # 罗斯 first, and 杰克·罗斯 later
            short = self.by_stem.get(name.rpartition("·")[2])
            return short if short and "·" not in short.name else None
        others = reversed(self.by_letter.get(name[0], [])[-_COMPARED:])
        matches = [other for other in others if _shortens(phrase, name, other)]
        # Of 北京师范大学 and 北京大学, 北大 is the one that it leaves less of.
        return min(matches, key=lambda other: len(other.name), default=None)

    def add(self, phrase: Phrase) -> None:
        name = phrase.name
        chinese = FULL_NAME.fullmatch(name)
        parts = name.split("·") if "·" in name else name.split() if " " in name else []
        if chinese and phrase.of_class == Class.PERSON and not TITLED_NAME.fullmatch(name):
            parts = [chinese[1], chinese[2]]
        for part in parts:
            self.by_part[part].append(phrase)
        if not parts:
            for letter in set(name[:6]):
                self.by_letter[letter].append(phrase)


def _differ(first: Phrase, second: Phrase) -> bool:
    """上海市 is not 上海队, and 吉林省 is not 吉林市."""
    if first.kind and second.kind:
        return first.kind.name != second.kind.name
    return (first.of_class == Class.PLACE) != (second.of_class == Class.PLACE) and (
        _is_known_place(first.name) or _is_known_place(second.name)
    )


def _is_known_place(name: str) -> bool:
    known = entry(name)
    return name in LISTS["country"] or bool(known and known.name_class == Class.PLACE)


def _shortens(phrase: Phrase, name: str, other: Phrase) -> bool:
    full = other.name
    if name.isascii() or full[0] in "《〈" or other.of_class == Class.PERSON and other.is_sure:
        return False
    if len(name) == 1:  # 访日, 中、塔双方
        return full[0] == name and other.of_class == Class.PLACE
    if full.endswith(name) and phrase.kind and name not in KINDS:
        return len(name) > 2 and not _differ(phrase, other)
    # 南大 and 武大 pass for a place and a person, until the school has been named.
    keeps_kind = other.of_class == Class.ORG and name[-1] in full[-2:] and name not in full
    if keeps_kind and name not in LISTS["country"] and abbreviates(name, full):
        return True
    if phrase.of_class == Class.PERSON and phrase.is_sure and not full.startswith(name):
        return False
    if _is_known_place(name):
        is_country = name in LISTS["country"] and full in LISTS["country"]
        return is_country and name not in full and abbreviates(name, full)
    if phrase.kind and other.kind and phrase.kind.name != other.kind.name and name in full:
        return False
    if other.of_class == Class.PLACE and name in full:
        return False
    return abbreviates(stem(name), full) and (full[0] == name[0] or other.of_class == Class.ORG)


def _may_be_abbreviation(phrase: Phrase) -> bool:
    """The tagger takes many an abbreviation, such as 环保局, for a common noun."""
    known = entry(phrase.head)
    return len(phrase.head) > 1 and phrase.head not in KINDS and not (known and known.is_listed)


def match_names(reading: Reading, phrases: list[Phrase]) -> None:
    """Give each name its `full`, and share out what is known of any of its mentions."""
    names = _Names()
    named = []
    for phrase in phrases:
        if phrase.form in (Form.BARE, Form.MODIFYING) and _may_be_abbreviation(phrase):
            phrase.full = names.find(phrase, phrase.head)
            if phrase.full or _is_naming(reading, phrase):
                phrase.form, phrase.name, phrase.is_sure = Form.NAME, phrase.head, False
        if phrase.form != Form.NAME:
            continue
        partner = phrase.partner if _is_naming(reading, phrase) else None
        full = phrase.full or (partner and partner.full) or names.find(phrase, phrase.name)
        phrase.full = full = full or phrase
        if partner and partner.form != Form.NAME:
            partner.full = full  # 她叫王芳
        if full is phrase:
            names.add(phrase)
        if not TITLED_NAME.fullmatch(phrase.name) or full is phrase:
            names.by_stem[stem(phrase.name)] = full
        if phrase.is_sure and not full.is_sure or not full.of_class:
            full.of_class, full.is_sure = phrase.of_class, phrase.is_sure
        if phrase.of_class == full.of_class:
            full.kind = full.kind or phrase.kind
            full.description = full.description or phrase.description
        named.append((phrase, full))
    for phrase, full in named:
        phrase.of_class, phrase.is_sure, phrase.kind = full.of_class, full.is_sure, full.kind
        phrase.description = phrase.description or full.description


def _is_naming(reading: Reading, phrase: Phrase) -> bool:
    is_called = phrase.role == Role.PREDICATE and reading.strings[phrase.verb] in LISTS["naming"]
    return is_called or phrase.role == Role.APPOSITIVE
