"""Bytes to text."""

import re

from ..errors import BayescorefError

LINE_END = re.compile(r"\r\n|\r|\n")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
_BINARY = re.compile(r"\A%PDF-|\A\{\\rtf|\x00")
# GB18030's quotes, dashes and accented letters are valid Windows-1252 too, as pairs that nobody
# writes. In English text they are all that sets the two apart, and chardet overlooks them.
_GB18030_PAIR = re.compile(rb"\xa1[\xa4\xaa-\xb1\xe3]|\xa8[C-E\xa1-\xba]")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, without a byte-order mark, and with its line ends as they are."""
    import chardet

    remedy = "save it as plain text in UTF-8, or give its --encoding"
    codec = (
        encoding
        or chardet.detect(
            data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False
        )["encoding"]
    )
    if not encoding and codec == "cp1252" and _GB18030_PAIR.search(data):
        codec = "gb18030"
    try:
        text = data.decode(codec) if codec else None
    except (LookupError, UnicodeError) as error:
        raise BayescorefError(f"{error}; {remedy}") from None
    if text is None or _BINARY.search(text):
        raise BayescorefError(f"a binary file; {remedy}")
    return text.removeprefix("\ufeff")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators inside their line."""
    return LINE_END.split(text)
