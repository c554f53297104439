"""Chen & Ng's model of a common NP n, its candidate c (or the dummy) and their context k:

    P(coref | n, c, k)  ∝  P(c | k) · P(coref | c, k) · P(head of n | coref, head of c)

The first term is 0 or 1. EM learns the other two from raw text.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ..archive import Archive
from ..attributes import IS_NUMBER
from ..em import Report, Smoothing, fit_lifts
from ..lifts import Choices, Options, cells
from ..table import MentionTable
from .candidates import Candidates
from .columns import kind_key
from .numbers import Class, Compared, Form, Match, Role, Slot, Syntax, Words, one_of

# The head table is sparse. It backs off to the candidate's kind, which a name's last characters
# give, then to its class, then to how the two heads are related.
TABLES = {
    "dummy": [["dummy"]],
    "context": [["distance"], ["verb"], ["subject"], ["closest"], ["topic"]],
    "head": [["head", "head_by_kind", "head_by_class", "relation"]],
}
_HEAD_TABLES: dict[str, str | int] = {
    "head": "head_key",
    "head_by_kind": Slot.KIND,
    "head_by_class": Slot.CLASS,
}
_SMOOTHING = dict.fromkeys(_HEAD_TABLES, Smoothing(30.0, 3))
_AREAS = np.array(
    [
        kind_key(name)
        for name in ("country", "city", "province", "county", "town", "village", "island")
    ],
    np.uint64,
)
_REGION, _COUNTRY = kind_key("region"), kind_key("country")
_POINTED_ODDS, _UNMARKED_ODDS = 6.0, 1.6
_LEAST_AGREEMENT = 0.25


class Relation:
    """Between the head of a common NP and its candidate, from the loosest to the closest."""

    NONE = 0
    CLASS = 1  # 蓝欣, 该机构
    KIND = 2  # 青禾科技, 企业
    ENDING = 3  # 西巴丹岛, 该岛
    DESCRIPTION = 4  # 护士王丽华, 这名护士
    HEAD = 5  # 一辆红色轿车, 轿车
    WORDS = 6  # 历史问题, 历史问题


def relations(c: Candidates) -> np.ndarray:
    relation = np.zeros(len(c.anaphors), np.uint8)
    kind, other_kind, other_class = c.own(Slot.KIND), c.other(Slot.KIND), c.other(Slot.CLASS)
    # Any area is a 地区, but few are countries.
    is_area = (other_kind[:, None] == _AREAS).any(axis=1)
    may_be_of_kind = (
        (kind == 0) | (kind == _REGION) & is_area | (other_kind == 0) & (kind != _COUNTRY)
    )
    may_be_of_kind |= kind == other_kind
    of_class = c.own(Slot.CLASS)
    is_nameable = one_of(of_class, Class.PERSON, Class.ORG, Class.PLACE) | (kind != 0)
    # A name of unknown class is a candidate only where it is prominent.
    is_prominent = (c.feature("other_role") == Role.SUBJECT) | (c.other(Slot.TOPIC) != 0)
    may_be_of_class = (of_class == other_class) | (other_class == 0) & is_prominent
    relation[is_nameable & may_be_of_class & may_be_of_kind] = Relation.CLASS
    relation[c.share(Slot.STANDS_FOR, Slot.KIND)] = Relation.KIND
    ends_it = c.share("head_key", Slot.ENDING) | c.share("head_key", Slot.SHORT_HEAD)
    relation[ends_it] = Relation.ENDING
    relation[c.share("head_key", Slot.DESCRIPTION)] = Relation.DESCRIPTION
    match = c.feature("match")
    relation[match >= Match.HEAD] = Relation.HEAD
    relation[(match >= Match.CORE) & (c.own("text_key") != c.own("head_key"))] = Relation.WORDS
    are_two = (c.feature("form") == Form.PAIR) & one_of(
        c.feature("other_form"), Form.PAIR, Form.COORDINATION
    )
    relation[are_two & (relation < Relation.HEAD)] = Relation.KIND
    return relation


def _agree(c: Candidates, relation: np.ndarray) -> np.ndarray:
    """In gender, number and class. A shared word outweighs a guess at the class."""
    is_plural = c.table.beliefs @ IS_NUMBER[:, 1] > 0.5
    is_same_word = (relation >= Relation.ENDING) & (
        is_plural[c.anaphors] == is_plural[c.antecedents]
    )
    return (c.agreement > _LEAST_AGREEMENT) | is_same_word & (c.feature("form") == Form.POINTED)


def _modifiers_fit(c: Candidates, points: np.ndarray) -> np.ndarray:
    """A later mention may say less than the first, but not something else."""
    modifier = c.feature("modifier")
    repeats = ~one_of(modifier, Compared.DIFFERENT, Compared.OWN_ONLY)
    for part in (Slot.FIRST_MODIFIER, Slot.LAST_MODIFIER, "tail_key"):
        repeats |= c.share("modifier_key", part)
    says_less = repeats & ~one_of(c.feature("tail"), Compared.DIFFERENT, Compared.OWN_ONLY)
    # A compound is narrow enough to be described anew: 外墙的古典大钟, 昔日的古典大钟.
    says_less |= (modifier == Compared.EQUAL) & (c.feature("tail") != Compared.NEITHER)
    return says_less | points & (repeats | (modifier == Compared.OWN_ONLY))


def _heads_fit(c: Candidates, relation: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Without a pointing word, only something named is called by another noun than before."""
    is_name, of_class = c.feature("other_form") == Form.NAME, c.own(Slot.CLASS)
    is_institution = (c.own(Slot.STANDS_FOR) != 0) & (of_class == Class.ORG)
    by_class = np.where(is_name, points | is_institution, points & (of_class == Class.PERSON))
    # An article goes on to call its subject 专辑 or 车站, however long ago it was named.
    is_topic = is_name & (c.other(Slot.TOPIC) != 0) & (c.own(Slot.KIND) != 0)
    is_topic &= points | one_of(of_class, Class.ORG, Class.THING)
    return (
        (relation >= Relation.DESCRIPTION)
        | c.share("head_key", Slot.SHORT_HEAD)
        | (relation >= Relation.KIND) & (points | is_name)
        | (relation == Relation.CLASS) & (by_class & (c.feature("sentences") <= 3) | is_topic)
    )


def plausible(c: Candidates, relation: np.ndarray) -> np.ndarray:
    """P(c | k), which is 0 or 1."""
    form, other_form, of_class = c.feature("form"), c.feature("other_form"), c.own(Slot.CLASS)
    points = one_of(form, Form.POINTED, Form.OWN_PLACE)
    allowed = _agree(c, relation) & _heads_fit(c, relation, points)
    allowed &= (other_form != Form.COORDINATION) | (form == Form.COORDINATION)
    are_two = one_of(other_form, Form.PAIR, Form.COORDINATION)
    allowed |= (form == Form.PAIR) & are_two
    allowed &= _modifiers_fit(c, points) & (form != Form.INDEFINITE) & (other_form <= Form.NAME)
    allowed &= c.stand_apart & (c.feature("syntax") != Syntax.COARGUMENT)
    allowed &= (form != Form.COUNTED) | (c.feature("match") == Match.TEXT)
    # A bare noun for an abstraction or an activity is generic: 发展, 文化.
    is_abstract = one_of(of_class, Class.ABSTRACT, Class.TIME, Class.EVENT)
    allowed &= ~(is_abstract & (c.own(Slot.KIND) == 0) & (form == Form.BARE))
    return _without_last_resorts(c, allowed, relation)


def _without_last_resorts(c: Candidates, allowed: np.ndarray, relation: np.ndarray) -> np.ndarray:
    other_form = c.feature("other_form")
    is_name, is_loose = other_form == Form.NAME, relation == Relation.CLASS
    is_topic = is_name & (c.other(Slot.TOPIC) != 0) & (c.own(Slot.CLASS) != Class.PERSON)
    allowed = allowed & (~is_loose | is_topic | ~c.any(allowed & ~is_loose))
    # 该银行 passes over 国有银行, which picks out no bank, for one that was named or introduced.
    is_vague = (c.other(Slot.CLASSIFIER) == 0) & (other_form >= Form.MODIFYING) & ~is_name
    is_vague &= (c.feature("form") <= Form.OWN_PLACE) & (relation < Relation.WORDS)
    return allowed & ~(is_vague & c.any(allowed & is_name & (~is_loose | is_topic)))


def shortlist(c: Candidates, *, constraints: bool = True) -> np.ndarray:
    """The numbers of the pairs that `plausible` need look at. Most pairs have nothing in common."""
    form = c.feature("form")
    kept = form < Form.NAME
    if constraints:
        kept &= (form != Form.INDEFINITE) & (c.feature("other_form") <= Form.NAME)
        is_open = (form <= Form.PAIR) | (c.own(Slot.KIND) != 0) & (
            c.feature("other_form") == Form.NAME
        )
        kept &= is_open | (c.feature("words") != Words.UNSHARED) | c.share(Slot.ENDING, Slot.ENDING)
    return np.flatnonzero(kept)


def choices(c: Candidates, *, constraints: bool = True) -> tuple[Options, Choices]:
    """The options of every mention, from the shortlist. Only a common NP has any but the dummy."""
    relation = relations(c)
    kept = plausible(c, relation) if constraints else np.ones(len(relation), bool)
    options = Options.of(c.pairs, kept)
    is_link, spread = options.is_link, options.spread

    def other(name: str | int) -> np.ndarray:
        return c.column(name)[options.antecedents]

    form, head = c.column("form")[options.anaphors], c.column("head_key")[options.anaphors]
    context = {
        "distance": np.minimum(spread(c.feature("sentences")), 5),
        "verb": spread(c.feature("same_verb")),
        "subject": other("role") == Role.SUBJECT,
        "closest": np.minimum(spread(c.rank(kept)), 3),
        "topic": other(Slot.TOPIC),
    }
    tables = {name: cells([column], where=is_link) for name, column in context.items()}
    has_links = (np.bincount(options.anaphors) > 1)[options.anaphors]
    tables["dummy"] = cells([is_link], within=[form], where=has_links)
    tables["relation"] = cells([spread(relation)], within=[form == Form.POINTED], where=is_link)
    for name, given in _HEAD_TABLES.items():
        tables[name] = cells([head], given=[other(given)], where=is_link)
    # Before any text is seen, a name, a subject and the topic are the likelier antecedents.
    prior = (
        (1 + (other("form") == Form.NAME)) * (1 + context["subject"]) * (1 + 2 * context["topic"])
    )
    return options, Choices(is_link, np.where(is_link, prior, 1).astype(np.float32), tables)


def link_odds(c: Candidates, options: Options, psi: np.ndarray) -> np.ndarray:
    """Each option against its mention's dummy.

    EM cannot tell a noun that refers back from one that merely recurs, so it is too sure that a
    repeated rare noun has an antecedent. Those odds are capped; the shares of the candidates stay.
    """
    is_link = options.is_link
    odds = psi / psi[~is_link][options.anaphors]
    cap = np.where(c.column("form") <= Form.PAIR, _POINTED_ODDS, _UNMARKED_ODDS)
    totals = np.bincount(options.anaphors, odds * is_link)
    return odds * (cap / np.maximum(cap, totals))[options.anaphors]


class NominalLearner:
    least_mentions = 500

    def __init__(self, start: Archive, *, without: Collection[str] = ()) -> None:
        """`without` names parts to leave out: "constraints", or a key of TABLES."""
        terms = [term for part, terms in TABLES.items() if part not in without for term in terms]
        self.header: dict[str, Any] = start.header | {
            "terms": terms,
            "constraints": "constraints" not in without,
        }

    def statistics(self, table: MentionTable) -> Choices:
        candidates, constraints = Candidates(table), self.header["constraints"]
        kept = shortlist(candidates, constraints=constraints)
        return choices(candidates.only(kept), constraints=constraints)[1]

    def fit(self, statistics: Sequence[Choices], report: Report) -> Archive:
        lifts = fit_lifts(statistics, self.header["terms"], smoothing=_SMOOTHING, report=report)
        return Archive(self.header, lifts.arrays)
