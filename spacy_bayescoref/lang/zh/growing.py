"""From runs of nouns to whole phrases: what comes before 的, and coordination."""

from ...model.chinese.columns import Class, Form
from .lexicon import LISTS, PEOPLE
from .phrases import Phrase, dangling_determiner, determine
from .reading import Reading

_LONGEST_MODIFIER = 16  # words
_MOST_PARTS = 6
_JOINERS = ("和", "与", "及", "以及", "跟", "、")


def grow(reading: Reading, phrases: list[Phrase]) -> list[Phrase]:
    """The same phrases with their modifiers, and the coordinations of them, by their ends."""
    codes = reading.codes
    ending_at: dict[int, Phrase] = {}
    for phrase in phrases:
        if phrase.form <= Form.NAME and not phrase.is_inner and phrase.start:
            before = ending_at.get(phrase.start)
            if codes[phrase.start - 1] == "e":
                _add_modifier(reading, phrase, ending_at)
            elif before and before.form > Form.NAME and _possesses(before, phrase, reading):
                before.is_inner = True
                _possess(phrase, before.start, before.head)
        ending_at[phrase.end] = phrase
    grown: list[Phrase] = []
    for phrase in phrases:
        grown.append(phrase)
        if (
            phrase.start > 1
            and not phrase.is_inner
            and reading.strings[phrase.start - 1] in _JOINERS
        ):
            grown += _coordination(reading, phrase, ending_at)
    return grown


def _possesses(pronoun: Phrase, phrase: Phrase, reading: Reading) -> bool:
    """其产品, 他妈妈; but not 给他礼物."""
    word = reading.strings[phrase.start]
    is_kin = word in LISTS["kin"] or word in PEOPLE
    is_undetermined = phrase.start == phrase.core
    if is_kin:
        return is_undetermined or phrase.form == Form.NAME
    return is_undetermined and pronoun.form == Form.ITS


def _possess(phrase: Phrase, start: int, possessor: str) -> None:
    phrase.start, phrase.possessor = start, possessor
    if phrase.form in (Form.BARE, Form.COMPOUND):
        phrase.form = Form.DESCRIBED


def _add_modifier(reading: Reading, phrase: Phrase, ending_at: dict[int, Phrase]) -> None:
    codes, particle = reading.codes, phrase.start - 1
    if particle == 0 or codes[particle - 1] in ",.(":
        return
    floor = particle - 1
    while floor > max(0, particle - _LONGEST_MODIFIER) and codes[floor - 1] not in ",.(":
        floor -= 1
    owner = ending_at.get(particle)
    start = owner.start if owner else _clause_start(reading, particle, floor, ending_at)
    is_undetermined = phrase.start == phrase.core
    _possess(phrase, start, owner.name or owner.head if owner else reading.strings[particle - 1])
    if not is_undetermined or phrase.form == Form.NAME:
        return
    if owner and _is_for(owner.classifier, phrase) and not _is_for(owner.classifier, owner):
        determine(phrase, reading, owner.start, owner.core)
        owner.start, owner.form, owner.classifier = owner.core, Form.BARE, ""
    elif found := dangling_determiner(reading, floor, particle):
        is_taken = any(
            at in ending_at and ending_at[at].start == found[0] and ending_at[at].form != Form.NAME
            for at in range(found[1] + 1, particle + 1)
        )
        if not is_taken:
            determine(phrase, reading, *found)
            phrase.start = min(start, found[0])
            if owner and owner.start == found[0]:
                owner.start = found[1]


def _is_for(classifier: str, phrase: Phrase) -> bool:
    return classifier in LISTS["person_classifier"] and phrase.of_class == Class.PERSON


def _clause_start(reading: Reading, particle: int, floor: int, ending_at: dict[int, Phrase]) -> int:
    """Where an adjective or a relative clause starts: 非常 漂亮 的, 他 昨天 在 北京 买 的."""
    codes, start = reading.codes, particle - 1
    has_verb = codes[start] in "vs"
    while start > floor:
        before = ending_at.get(start)
        if codes[start - 1] in "At" or codes[start] in "sml" and codes[start - 1] in "vcm":
            start -= 1
        elif before and codes[before.start - 1] == "P" and (has_verb or codes[start] == "l"):
            start = before.start - 1
        elif before and (has_verb and codes[before.start - 1] not in "vs" or codes[start] == "l"):
            return before.start
        else:
            break
    return start


def _coordination(reading: Reading, last: Phrase, ending_at: dict[int, Phrase]) -> list[Phrase]:
    """Of people or of names: other lists are seldom referred to, and their bounds are unsure."""
    if last.end < len(reading.strings) and reading.strings[last.end] in _JOINERS:
        return []
    parts = [last]
    while len(parts) < _MOST_PARTS and parts[0].start > 1:
        before = ending_at.get(parts[0].start - 1)
        if reading.strings[parts[0].start - 1] not in _JOINERS or before is None:
            break
        if not _are_alike(before, last):
            break
        parts.insert(0, before)
    if len(parts) == 1:
        return []
    of_class = last.of_class if last.form <= Form.NAME else Class.PERSON
    head = "和".join(sorted(part.name or part.head for part in parts))
    start = parts[0].start
    whole = Phrase(start, start, last.end, Form.COORDINATION, head, of_class, last.is_sure)
    whole.is_plural, whole.parts = True, tuple(parts)
    return [whole]


def _are_alike(first: Phrase, second: Phrase) -> bool:
    if first.form == second.form == Form.NAME:
        return True
    classes = {Class.PERSON if p.form > Form.NAME else p.of_class for p in (first, second)}
    is_counted = bool(first.classifier and second.classifier)
    return is_counted or (len(classes) == 1 and classes <= {Class.PERSON, Class.ORG, Class.ANIMAL})
