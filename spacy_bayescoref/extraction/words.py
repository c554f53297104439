"""The word lists of words.cfg, and the classes of nouns."""

from configparser import ConfigParser
from functools import lru_cache
from importlib.resources import files

import numpy as np
from spacy.strings import get_string_id

from ..lang.en.lexicon import WORD_CLASSES, lexicon

_CLASSES = ("person", "organisation", "place", "time", "event", "thing", "animal")

_file = ConfigParser()
_file.read_string(files(__package__).joinpath("words.cfg").read_text(encoding="utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in _file["words"].items()}
WORDS["reporting"] |= WORD_CLASSES["speech"] - {"call", "return", "continue", "agree", "began"}


@lru_cache(maxsize=4096)
def noun_class(word: str) -> str | None:
    known = lexicon()
    [row] = known.index.find(np.array([get_string_id(word)], np.uint64))
    shares = known.facts[row, : len(_CLASSES)]
    return _CLASSES[shares.argmax()] if shares.any() else None
