"""A `Doc` as a row of words. They are its tokens, in Simplified characters, cut again where the
text is Traditional, and joined where several make one name."""

import re
from bisect import bisect_left

from spacy.tokens import Doc

from ...errors import BayescorefError
from .. import PIPELINES
from .joining import with_names
from .lexicon import entry, lexicon
from .segmenting import cut_again
from .tagging import in_context
from .tokens import ATTRIBUTES, text_of, token_words

_HAN_RUN = re.compile("[㐀-鿿·]+")
_PLAINLY_WORDS = 4


class Reading:
    def __init__(self, doc: Doc) -> None:
        tokens = doc.to_array(ATTRIBUTES).reshape(-1, len(ATTRIBUTES))
        original = text_of(tokens, doc.vocab.strings)
        self.text = text = original.translate(lexicon().plain)
        self.token_starts: list[int] = tokens[:, 0].tolist()
        self.token_ends: list[int] = (tokens[:, 0] + tokens[:, 1]).tolist()
        spans = zip(self.token_starts, self.token_ends, strict=True)
        if not any(end - start > 1 and _HAN_RUN.match(text, start) for start, end in spans):
            _refuse_characters(text)
        words = token_words(tokens, original, text)
        if lexicon().traditional.search(original):
            words = cut_again(words, original, text)
        words = with_names(words, text)
        self.words = words
        self.strings = [word.text for word in words]
        # The stop lets a rule look one word past either end.
        self.codes = in_context("".join([word.code for word in words]) + ".", self.strings)

    def tokens(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that cover these characters."""
        return bisect_left(self.token_ends, start + 1), bisect_left(self.token_starts, end)


def _refuse_characters(text: str) -> None:
    """No token is a Chinese word. That is a fault if the text plainly has some."""
    pairs = (
        entry(run[at : at + 2]) for run in _HAN_RUN.findall(text) for at in range(len(run) - 1)
    )
    if sum(1 for pair in pairs if pair and pair.is_listed) >= _PLAINLY_WORDS:
        raise BayescorefError(
            "This Doc is split into characters, and bayescoref needs words. Load "
            f"{PIPELINES['zh']}, and keep its tokenizer."
        )
