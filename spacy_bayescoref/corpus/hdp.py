"""The corpus step: from documents' summaries to the entity of each of their chains.

Documents fall into stories. The chains of a story are seated first, and the named entities that
result are then seated across stories. Both are done in partitions, which workers take up apart.
Partitions follow from the documents' content alone, so neither their order nor the number of
workers changes the result.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ..batching import batches
from ..workers import Workers
from .items import Summary, is_type, merged, type_shares, voted_gender
from .partitions import Partition, concatenated, entity_ids, join_in_stories, join_names
from .stories import Rarity, find_stories

PARTITION_DOCUMENTS = 200
PARTITION_NAMES = 10_000
_SURE_TYPE = 0.6
_LEAST_VOTES = 0.8

# What the corpus tells a document of each of its units. A type or a gender of 0 is not known;
# the others are 1 more than an index into TYPES, and an index into GENDERS. `is_shared` says that
# other documents name the entity too.
VERDICT = np.dtype([("entity", "<u8"), ("type", "u1"), ("gender", "u1"), ("is_shared", "?")])


def join_entities(
    summaries: Mapping[int, Summary], workers: Workers | None = None
) -> dict[int, np.ndarray]:
    """The VERDICT on each item of each summary. Summaries are read as they are needed."""
    workers, ids = workers or Workers(), sorted(summaries)
    if not ids:
        return {}
    rarity = Rarity(summaries[i].terms for i in ids)
    contexts = np.stack([rarity.context(summaries[i].terms) for i in ids])
    partitions = list(_story_partitions(find_stories(contexts)))
    tasks = (
        [[(summaries[ids[d]].items, contexts[d]) for d in story] for story in partition]
        for partition in partitions
    )
    parts, named = [], []
    for part, own_named in workers.map(join_in_stories, tasks):
        parts.append(part)
        named.append(own_named)
    offsets = np.cumsum([0, *(len(own.items) for own in named)])
    on_names = _verdicts_on_names(named, workers)
    verdicts: dict[int, np.ndarray] = {}
    for partition, part, offset in zip(partitions, parts, offsets, strict=False):
        own = np.zeros(len(part.ids), VERDICT)
        own["entity"] = part.ids
        own[part.places >= 0] = on_names[offset + part.places[part.places >= 0]]
        own["entity"] = np.where(part.known != 0, part.known, own["entity"])
        documents = (ids[d] for story in partition for d in story)
        verdicts.update(zip(documents, np.split(own, np.cumsum(part.counts)[:-1]), strict=True))
    return verdicts


def _verdicts_on_names(parts: list[Partition], workers: Workers) -> np.ndarray:
    """Empties `parts`: the named entities are most of this process's memory."""
    named = concatenated(parts)
    parts.clear()
    entity_of = np.arange(len(named.items))
    for block in (
        lambda items: items["kb"],
        lambda items: items["last_word"],
        lambda items: items["first_word"] * ~is_type(items, "PERSON"),
        lambda items: items["initials"],
    ):
        groups, named = _across_stories(named, block(named.items), workers)
        entity_of = groups[entity_of]
    # What is known of an entity depends on its id alone, whichever run gave it that.
    ids, groups = np.unique(entity_ids(named.items), return_inverse=True)
    items = merged(named.items, groups)
    shares, is_shared = type_shares(items), items["documents"]["key"][:, 1] != 0
    verdicts = np.zeros(len(items), VERDICT)
    verdicts["entity"], verdicts["is_shared"] = ids, is_shared
    verdicts["type"] = (shares.argmax(axis=1) + 1) * (shares.max(axis=1) > _SURE_TYPE) * is_shared
    verdicts["gender"] = voted_gender(items["genders"], _LEAST_VOTES) * is_shared
    return verdicts[groups[entity_of]]


def _across_stories(
    named: Partition, blocks: np.ndarray, workers: Workers
) -> tuple[np.ndarray, Partition]:
    """Seat the entities that share a block. Those with the block 0, or one of their own, stay."""
    named = named._replace(blocks=blocks.astype(np.uint64))
    _, block_of, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
    is_shared = (blocks != 0) & (sizes[block_of] > 1)
    alone, shared = np.flatnonzero(~is_shared), np.flatnonzero(is_shared)
    shared = shared[np.argsort(block_of[shared], kind="stable")]
    starts = np.flatnonzero(np.diff(block_of[shared], prepend=-1))
    cuts = starts[np.flatnonzero(np.diff(starts // PARTITION_NAMES)) + 1]
    partitions = np.split(shared, cuts) if len(shared) else []
    entity_of = np.zeros(len(blocks), np.int64)
    entity_of[alone] = np.arange(len(alone))
    parts, count = [named.take(alone)], len(alone)
    results = workers.map(join_names, map(named.take, partitions))
    for rows, (groups, part) in zip(partitions, results, strict=True):
        entity_of[rows] = count + groups
        parts.append(part)
        count += len(part.items)
    return entity_of, concatenated(parts)


def _story_partitions(story_of: np.ndarray) -> Iterator[list[list[int]]]:
    order = np.argsort(story_of, kind="stable")
    stories = np.split(order, np.flatnonzero(np.diff(story_of[order])) + 1)
    return batches((story.tolist() for story in stories), len, PARTITION_DOCUMENTS)
