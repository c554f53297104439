"""Put a name in the place of an English pronoun, and keep the sentence grammatical."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from spacy.tokens import Span, Token

from .. import Edit
from .lexicon import PRONOUNS, WORD_CLASSES, Case, lexicon
from .phrases import conjuncts, core, is_name, is_pronoun

if TYPE_CHECKING:
    from .. import ChainOf

_THIRD_PERSON = {"he", "she", "it", "they", "ze"}
_SPEAKERS = {"I", "we", "you"}
_PLURALS = WORD_CLASSES["plural_person"]
_CONTRACTIONS = {"'re": "are", "'ve": "have", "'ll": "will", "'s": "is", "'d": "would"}
_SINGULAR_VERBS = {"are": "is", "were": "was", "have": "has", "do": "does", "go": "goes"}
_UNINFLECTED = {"ai", "be", "got"}  # "they ain't", "they be", "they got"
_DEEPEST = 3  # pronouns within replacements within replacements
_LONGEST_CORE = 15  # tokens; a longer phrase would bury the sentence


def rewrites(mentions: list[Span], chain_of: "ChainOf", *, nominals: bool) -> Iterator[Edit]:
    for mention in mentions:
        token = mention.root
        if len(mention) == 1 and is_pronoun(mention):
            paradigm, case = PRONOUNS[token.lower_]
            if paradigm not in _THIRD_PERSON or case == Case.reflexive:
                continue
        elif not (nominals and _is_definite(mention)):
            continue
        phrase = _phrase_for(mention, chain_of)
        if phrase is None or not (is_pronoun(mention) or is_name(phrase.root)):
            continue
        text = _wording(phrase, mention, chain_of)
        if text is None:
            continue
        replaced = mention if is_pronoun(mention) else core(mention)
        if _is_possessive(token) and not _is_recipient(token, chain_of):
            text = _possessive(text, phrase)
        if mention.text[0].isupper() and text.split()[0].islower():
            text = text[0].upper() + text[1:]
        yield Edit(replaced.start_char, replaced.end_char, text)
        if is_pronoun(mention):
            yield from _verb_edits(token, token.lower_ == "they" and not _is_plural(phrase))


def _is_definite(mention: Span) -> bool:
    determined = mention[0].lower_ in ("the", "this", "that", "these", "those")
    return determined and mention.root.tag_ in ("NN", "NNS") and not conjuncts(mention)


def _phrase_for(mention: Span, chain_of: "ChainOf") -> Span | None:
    chain = chain_of(mention)
    if chain is None or is_pronoun(main := chain.main):
        return None
    phrase = core(main)
    overlaps = phrase.start < mention.end and mention.start < phrase.end
    is_wordless = all(token.is_space or token.is_punct for token in phrase)
    return None if overlaps or is_wordless or len(phrase) > _LONGEST_CORE else phrase


def _wording(phrase: Span, place: Span, chain_of: "ChainOf", depth: int = 0) -> str | None:
    """The phrase as it reads in mid-sentence at `place`; None if it would mislead there."""
    words = []
    for token in phrase:
        word = token.text
        if token.i == phrase.start and _is_capital_by_position(token):
            word = word[0].lower() + word[1:]
        if token.tag_.startswith("PRP") and token.lower_ in PRONOUNS:
            paradigm, case = PRONOUNS[token.lower_]
            # "My sister" is someone else in another's mouth.
            is_moved = paradigm in _SPEAKERS and _may_change_speaker(phrase, place)
            if (paradigm in _THIRD_PERSON and case != Case.reflexive) or is_moved:
                inner = _phrase_for(token.doc[token.i : token.i + 1], chain_of)
                text = inner and depth < _DEEPEST and _wording(inner, place, chain_of, depth + 1)
                if inner and text:
                    word = _possessive(text, inner) if _is_possessive(token) else text
                elif is_moved:
                    return None
        words.append(word + token.whitespace_)
    return " ".join("".join(words).split())


def _may_change_speaker(phrase: Span, place: Span) -> bool:
    start, end = sorted((phrase.start, place.start))
    between = phrase.doc[start:end]
    return len(between) > 300 or re.search(r'["“”‘]|\n.{1,40}:', between.text) is not None


def _is_capital_by_position(token: Token) -> bool:
    is_capitalised = token.text[1:].islower() or token.text == "A"
    if not is_capitalised or (is_name(token) and token.lower_ != "the"):
        return False
    is_function_word = token.tag_ in ("DT", "PDT", "PRP$", "CD") or token.lower_ == "the"
    if not (is_function_word or token.tag_ == "NNS" or lexicon().is_plain_word(token.lower)):
        return False  # a name that the tagger missed
    if token.tag_.startswith("JJ") and token.ent_type_:  # "French farmers"
        return False
    return bool(token.is_sent_start) or not token.nbor(-1).is_alpha and token.nbor(-1).text != ","


def _is_possessive(token: Token) -> bool:
    if token.lower_ == "her":
        return token.dep_ == "poss" or (token.tag_ == "PRP$" and token.head.i > token.i)
    pronoun = PRONOUNS.get(token.lower_)
    return pronoun is not None and pronoun.case in (Case.possessive, Case.standalone)


def _is_recipient(token: Token, chain_of: "ChainOf") -> bool:
    """In "the delay gave her time", the parser sees a possessive and a verb with no recipient."""
    thing, doc = token.head, token.doc
    verb = thing.head
    if token.lower_ != "her" or verb.i != token.i - 1 or verb.lower_ not in WORD_CLASSES["giving"]:
        return False
    has_recipient = any(c.lower_ in ("to", "for", "away", "back") for c in verb.rights)
    own = chain_of(doc[token.i : token.i + 1])
    is_subject = any(c.dep_ == "nsubj" and c._.coref_chain == own for c in verb.lefts)
    can_stand_bare = thing.tag_ == "NNS" or thing.lower_ in WORD_CLASSES["mass"]
    return can_stand_bare and not has_recipient and not is_subject


def _is_plural(phrase: Span) -> bool:
    root = phrase.root
    if root.tag_ == "NNPS" and root.ent_type_ == "ORG" and phrase[0].lower_ != "the":
        return False  # "Corvane Systems"
    return root.tag_ not in ("NN", "NNP") or bool(conjuncts(phrase)) or root.lower_ in _PLURALS


def _possessive(text: str, phrase: Span) -> str:
    return text + ("'" if text[-1] == "s" and phrase[-1].tag_ in ("NNS", "NNPS") else "'s")


def _verb_edits(pronoun: Token, to_singular: bool) -> Iterator[Edit]:
    """Spell out a contraction, and make the verbs of "they" singular if its name is."""
    doc = pronoun.doc
    clitic = doc[pronoun.i + 1] if pronoun.i + 1 < len(doc) and not pronoun.whitespace_ else None
    if clitic is not None and (word := _spelled_out(clitic)):
        yield _replacing(clitic, " " + (_SINGULAR_VERBS.get(word, word) if to_singular else word))
    if not to_singular or not pronoun.dep_.startswith("nsubj"):
        return
    for verb in (pronoun.head, *pronoun.head.conjuncts):
        subjects = [child for child in verb.children if child.dep_.startswith("nsubj")]
        if verb.i < pronoun.head.i or subjects not in ([], [pronoun]):
            continue
        finite = next((child for child in verb.children if child.dep_.startswith("aux")), verb)
        if (
            verb != pronoun.head
            and finite == verb
            and "aux" in (c.dep_ for c in pronoun.head.lefts)
        ):
            continue  # "they will come and stay"
        if finite != clitic and (finite.tag_ == "VBP" or finite.lower_ in _SINGULAR_VERBS):
            yield from _singular_edits(finite)


def _singular_edits(verb: Token) -> Iterator[Edit]:
    word = _spelled_out(verb) or verb.lower_
    if word in _UNINFLECTED or not word[-1].isalpha():
        return
    text = _third_singular(word)
    text = text.upper() if verb.is_upper else text.capitalize() if verb.is_title else text
    is_attached = word != verb.lower_ and verb.i > 0 and not verb.nbor(-1).whitespace_
    yield _replacing(verb, " " * is_attached + text)


def _spelled_out(clitic: Token) -> str | None:
    short = clitic.lower_.replace("’", "'")
    word = _CONTRACTIONS.get(short if short[0] == "'" else f"'{short}")
    verb = clitic.head
    is_perfect = clitic.dep_ == "aux" and verb.tag_ in ("VBN", "VBD")
    following = clitic.doc[clitic.i + 1 : clitic.i + 2].text.lower()
    if is_perfect or following in ("been", "got") or (word == "would" and following == "better"):
        return {"is": "has", "would": "had"}.get(word or "", word)
    return word


def _third_singular(verb: str) -> str:
    if verb in _SINGULAR_VERBS:
        return _SINGULAR_VERBS[verb]
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search("(s|sh|ch|x|z|o)$", verb) else "s")


def _replacing(token: Token, text: str) -> Edit:
    return Edit(token.idx, token.idx + len(token), text)
