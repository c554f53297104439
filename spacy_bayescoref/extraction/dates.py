"""Calendar dates. dateparser reads them; this keeps from it what it would only guess at."""

import logging
import re
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from ..errors import BayescorefError
from .extras import library

_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?"
)
_YEAR = re.compile(r"(?<![\d:])[12]\d{3}(?![\d:]|'?s)")
_DEIXIS = r"yesterday|today|tomorrow|tonight|ago|last|next|this"
_ANCHORED = re.compile(rf"\b(?:{_WEEKDAY}|{_MONTH}|{_DEIXIS})\b")
# Spans of time, times reckoned from another event, and 01/02/2009, which has two readings.
_NO_DATE = re.compile(
    r"\b(?:since|until|till|between|from|for|over|within|through|by|every|each|and|or|to|later"
    r"|following|previous|past|that|the (?:last|next)|(?<!day )(?:before|after)|earlier$)\b"
    r"|\b(?:0?[1-9]|1[0-2])[/.-](?:0?[1-9]|1[0-2])[/.-]\d{2}|\d\s?[–-]\s?\d{1,4}(?![\d-])(?<!-\d\d-\d\d)"
)
_FILLER = re.compile(r"\b(?:early|late|earlier|during|throughout|local time|mid)\b-?|'s\b")
_FORMATS = {"year": "%Y", "month": "%Y-%m", "week": "%G-W%V"}


@cache
def can_read_dates() -> bool:
    """A collection that happens to have dates still gives its triples on the plain install."""
    try:
        library("dateparser", "turning times into calendar dates")
    except BayescorefError as error:
        logging.getLogger("spacy_bayescoref").warning("times stay as written: %s", error)
        return False
    return True


def document_date(value: Any) -> str:
    """The date that a user gave for a document, in ISO form; "" for none."""
    if value is None or value == "":
        return ""
    if isinstance(value, date):
        return value.isoformat()[:10]
    text = str(value).strip()
    try:
        return date.fromisoformat(re.split("[T ]", text)[0]).isoformat()
    except ValueError:
        found = calendar_date(text, "", False)
    if found is None or len(found) != len("2009-04-24"):
        raise BayescorefError(
            f"the date {text[:60]!r} is ambiguous or no day; write it as 2009-04-24"
        )
    return found


@lru_cache(maxsize=4096)
def calendar_date(text: str, written_on: str, is_ahead: bool) -> str | None:
    """The date that `text` names in a document of that day. `is_ahead` says that a bare
    "Thursday" or "in May" is the next one and not the last."""
    text = text.lower().replace("’", "'").replace("this past", "last")
    has_year = _YEAR.search(text) is not None
    if _NO_DATE.search(text) or not (has_year or written_on and _ANCHORED.search(text)):
        return None
    text = " ".join(_FILLER.sub("", text).split())
    base = datetime.fromisoformat(written_on or "2000-01-01")
    if re.match(_WEEKDAY, text) and not re.search(_MONTH, text):
        # In a paper of Friday, "on Friday" is that day.
        base += timedelta(days=-1 if is_ahead else 1)
    elif shifted := re.fullmatch(rf"(last|next|this) ({_MONTH})", text):
        text, is_ahead = shifted[2], shifted[1] == "next" or shifted[1] == "this" and is_ahead
        if base.strftime("%b").lower() == text[:3] and shifted[1] != "this":
            base += timedelta(days=31 if is_ahead else -31)
    settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future" if is_ahead else "past"}
    parser = library("dateparser.date", "reading dates").DateDataParser(["en"], settings=settings)
    try:
        found = parser.get_date_data(text)
    except (OverflowError, ValueError):
        return None
    if found.date_obj is None:
        return None
    return found.date_obj.strftime(_FORMATS.get(found.period, "%Y-%m-%d"))
