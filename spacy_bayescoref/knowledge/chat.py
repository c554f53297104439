"""Lists of chat messages, as one `Doc` whose speakers are known."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.groups import spans_in
from ..annotations.rewriting import resolve_text
from ..annotations.storage import SPEAKERS_KEY
from ..errors import BayescorefError

Message = Mapping[str, Any]


def resolve_messages(messages: Sequence[Message], nlp: Language) -> Doc:
    """Resolve a conversation. `doc.spans["speakers"]` has a span for each message that has text,
    labelled with its `name`, or else its `role`."""
    if not any("doc._.coref_chains" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise BayescorefError('The pipeline resolves nothing. Call nlp.add_pipe("bayescoref").')
    if isinstance(messages, str | Mapping):
        raise BayescorefError("Give a list of messages, each a dict with 'role' and 'content'.")
    turns = [_turn(message, number) for number, message in enumerate(messages, 1)]
    turns = [(speaker, text.strip()) for speaker, text in turns if text.strip()]
    doc = nlp.make_doc("\n".join(text for _, text in turns))
    spans, start = [], 0
    for speaker, text in turns:
        span = doc.char_span(start, start + len(text), speaker, alignment_mode="expand")
        assert span is not None
        span[0].is_sent_start = True  # the parser keeps to this
        spans.append(span)
        start += len(text) + 1
    doc.spans[SPEAKERS_KEY] = spans
    return nlp(doc)


def rewrite_last_turn(
    messages: Sequence[Message],
    nlp: Language,
    *,
    nominals: bool = False,
    min_prob: float | None = None,
) -> str:
    """The last message, rewritten against the earlier ones so that it stands alone."""
    doc = resolve_messages(messages, nlp)
    if not messages:
        raise BayescorefError("There is no message to rewrite. Give at least one.")
    text = _turn(messages[-1], len(messages))[1]
    if not text.strip():
        return text
    last = spans_in(doc, SPEAKERS_KEY)[-1]
    resolved = resolve_text(last, nominals=nominals, min_prob=min_prob)
    return text.replace(text.strip(), resolved, 1)


def _turn(message: Message, number: int) -> tuple[str, str]:
    if isinstance(message, Mapping) and "content" in message:
        speaker, content = message.get("name") or message.get("role"), message["content"] or ""
        if isinstance(content, list):  # parts, of which some are pictures or tool calls
            parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
            content = "\n".join(part for part in parts if isinstance(part, str))
        if isinstance(speaker, str) and speaker.strip() and isinstance(content, str):
            return speaker, content
    raise BayescorefError(
        f"Message {number} lacks a role or a content that is text. "
        "Give dicts such as {'role': 'user', 'content': 'Hello'}."
    )
