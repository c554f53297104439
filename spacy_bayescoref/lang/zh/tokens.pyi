import numpy as np
from spacy.strings import StringStore

from .word import Word

ATTRIBUTES: list[int | str]

def text_of(tokens: np.ndarray, strings: StringStore) -> str: ...
def token_words(tokens: np.ndarray, original: str, text: str) -> list[Word]: ...
