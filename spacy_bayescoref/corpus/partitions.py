"""The work on one partition of the corpus step. A worker needs nothing but its arguments."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.bags import pool
from .affinity import between_stories, within_story
from .items import CONTEXT_WIDTH, ITEM, merged, name_term, terms
from .seating import indexed_pairs, seat
from .stories import heaviest_keys

_ROUNDS = 5
_INDEXED_TERMS = 3
_SAME_LINK = 20  # log odds
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Partition(NamedTuple):
    """Items can only be joined within a block: a story, or the names that share a word."""

    items: np.ndarray
    contexts: np.ndarray
    blocks: np.ndarray

    def take(self, rows: np.ndarray) -> "Partition":
        return Partition(*(column.take(rows, axis=0) for column in self))

    def joined(self, groups: np.ndarray) -> "Partition":
        items = merged(self.items, groups)
        blocks = np.zeros(len(items), np.uint64)
        blocks[groups] = self.blocks
        return Partition(
            items, pool(self.contexts, groups, len(items), self.contexts.shape[1]), blocks
        )


def concatenated(parts: list[Partition]) -> Partition:
    return Partition(*map(np.concatenate, zip(*parts, strict=True)))


def seat_in_rounds(
    part: Partition, keys: Callable[[Partition], np.ndarray], odds: Callable[..., np.ndarray]
) -> tuple[np.ndarray, Partition]:
    """Each item's entity, and the entities. A round seats the entities of the round before, with
    their pooled evidence: moving one chain at a time could never merge two large entities."""
    entity_of = np.arange(len(part.items))
    for _ in range(_ROUNDS):
        order = np.lexsort((part.items["id"], -part.items["mentions"].astype(np.int64)))
        part, entity_of = part.take(order), np.argsort(order)[entity_of]
        own = keys(part).astype(np.uint64)
        left, right = indexed_pairs((own + (part.blocks[:, None] + 1) * _MIX) * (own != 0))
        kb = part.items["kb"]
        is_linked = (kb[left] == kb[right]) & (kb[left] != 0)
        affinities = np.where(is_linked, _SAME_LINK, odds(part, left, right))
        groups = seat(len(order), left, right, affinities, part.items)
        if groups.max(initial=-1) + 1 == len(groups):
            break
        part, entity_of = part.joined(groups), groups[entity_of]
    return entity_of, part


def entity_ids(items: np.ndarray) -> np.ndarray:
    """An entity keeps the id that it had. One with a link has the same id wherever it turns up."""
    return np.select(
        [items["known"] != 0, items["kb"] != 0], [items["known"], items["kb"]], items["id"]
    )


class Joined(NamedTuple):
    """Some stories' entities. The arrays have a row for each item, in the order of documents."""

    ids: np.ndarray
    places: np.ndarray  # among the named entities; -1 for one with no name, whose id is final
    known: np.ndarray
    counts: list[int]  # of each document's items


def join_in_stories(
    stories: list[list[tuple[np.ndarray, np.ndarray]]],
) -> tuple[Joined, Partition]:
    """Takes the items and the context of each document of each story. Also gives the named
    entities, for the step across stories."""
    documents = [document for story in stories for document in story]
    items = np.frombuffer(b"".join(own.tobytes() for own, _ in documents), ITEM)
    counts = [len(own) for own, _ in documents]
    sizes = [sum(len(own) for own, _ in story) for story in stories]
    blocks = np.repeat(np.arange(len(stories), dtype=np.uint64), sizes)
    entity_of, entities = seat_in_rounds(
        Partition(items, terms(np.zeros((len(items), 0))), blocks),
        _keys_in_story,
        lambda p, left, right: within_story(p.items, left, right),
    )
    is_named = (entities.items["name_length"] > 0) | (entities.items["kb"] != 0)
    named = entities.take(np.flatnonzero(is_named))
    places = np.where(is_named, np.cumsum(is_named) - 1, -1)[entity_of]
    rows = np.flatnonzero(places >= 0)
    groups = places[rows]
    document_of = np.repeat(np.arange(len(documents)), counts)
    contexts = np.stack([context for _, context in documents])[document_of[rows]]
    # Namesakes share their name, so it is no part of their context.
    for own in (name_term(named.items), named.items["last_word"], named.items["first_word"]):
        contexts["weight"] *= contexts["key"] != own[groups, None]
    named = named._replace(contexts=pool(contexts, groups, len(named.items), CONTEXT_WIDTH))
    ids = entity_ids(entities.items)[entity_of]
    return Joined(ids, places, items["known"].copy(), counts), named


def _keys_in_story(part: Partition) -> np.ndarray:
    bags = [part.items[bag]["key"] for bag in ("heads", "words", "names")]
    return np.column_stack([*bags, part.items["initials"], part.items["kb"]])


def join_names(part: Partition) -> tuple[np.ndarray, Partition]:
    """Seat named entities of different stories."""

    def keys(p: Partition) -> np.ndarray:
        context = heaviest_keys(p.contexts, _INDEXED_TERMS)
        return np.column_stack([np.ones(len(context), np.uint32), p.items["names"]["key"], context])

    def odds(is_strict: bool, p: Partition, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return between_stories(p.items, p.contexts, left, right, is_strict)

    # Joins with evidence come first, lest a text too short to tell form a bridge between namesakes.
    first, part = seat_in_rounds(part, keys, partial(odds, True))
    second, part = seat_in_rounds(part, keys, partial(odds, False))
    return second[first], part
