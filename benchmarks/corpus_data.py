"""ECB+ and MEANTIME as Docs with their gold mentions in doc.spans["gold"]."""

import json
from collections import defaultdict
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_bayescoref.formats.tarballs import read_tarball

# A document's words by (sentence, token), and its mentions as (sentence, tokens, entity).
Words = dict[tuple[int, int], str]
Mentions = list[tuple[int, list[int], str]]

MEANTIME_SENTENCES = 6  # later ones are only partly annotated


def _text(archive: Path, ending: str) -> str:
    (content,) = read_tarball(archive, ending).values()
    return content.decode()


def _docs(nlp: Language, words: dict[str, Words], mentions: dict[str, Mentions]) -> list[Doc]:
    """Each gold span's label is its entity. A discontinuous mention covers its parts."""
    docs = []
    for name, tokens in words.items():
        place = {key: i for i, key in enumerate(tokens)}
        doc = Doc(nlp.vocab, list(tokens.values()), sent_starts=[t == 0 for _, t in tokens])
        entities = {
            (place[sentence, min(numbers)], place[sentence, max(numbers)] + 1): entity
            for sentence, numbers, entity in mentions[name]
            if (sentence, min(numbers)) in place
        }
        doc.spans["gold"] = [Span(doc, *bounds, entity) for bounds, entity in entities.items()]
        docs.append(doc)
    return list(nlp.pipe(docs))


def ecb_plus(data: Path, nlp: Language, split: str = "dev") -> list[Doc]:
    archive = data / "en" / "ecbplus" / f"ecbplus-{split}.tar.xz"
    words: dict[str, Words] = defaultdict(dict)
    for line in filter(str.strip, _text(archive, "_corpus.txt").splitlines()):
        name, sentence, token, word, *_ = line.split("\t")
        words[name][int(sentence), int(token)] = word or " "
    mentions: dict[str, Mentions] = defaultdict(list)
    for m in json.loads(_text(archive, "_Entity_gold_mentions.json")):
        mentions[m["doc_id"]].append((m["sent_id"], m["tokens_number"], m["coref_chain"]))
    return _docs(nlp, words, mentions)


def meantime(data: Path, nlp: Language) -> list[Doc]:
    archive = data / "en" / "meantime" / "meantime-dev.tar.xz"
    words: dict[str, Words] = defaultdict(dict)
    for line in _text(archive, "meantime.conll").splitlines():
        if line.strip() and not line.startswith("#"):
            name, sentence, token, word, *_ = line.split("\t")
            if int(sentence) < MEANTIME_SENTENCES:
                words[name][int(sentence), int(token)] = word or " "
    mentions: dict[str, Mentions] = defaultdict(list)
    for m in json.loads(_text(archive, "entities_mentions.json")):
        entity = m["coref_chain"].rpartition("_")[2]
        mentions[m["conll_doc_key"]].append((m["sent_id"], m["tokens_number"], entity))
    return _docs(nlp, words, mentions)
