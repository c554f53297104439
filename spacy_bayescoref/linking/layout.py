"""What a store holds. Any change here needs a new VERSION, and a reader for the old one."""

import struct

import numpy as np

VERSION = 1
APPLICATION_ID = 0x42434B42
HEADER_BYTES = 72

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE meta (key TEXT PRIMARY KEY, value);
CREATE TABLE entities (row INTEGER PRIMARY KEY, record TEXT);
CREATE TABLE handles (handle TEXT PRIMARY KEY, row INTEGER) WITHOUT ROWID;
CREATE TABLE aliases (key TEXT PRIMARY KEY, senses BLOB) WITHOUT ROWID;
CREATE TABLE profiles (row INTEGER PRIMARY KEY, id TEXT, terms BLOB, classes BLOB);
CREATE TABLE graph (row INTEGER PRIMARY KEY, neighbours BLOB);
"""

# Up to this size a store is a catalogue: a name that it lists is likely to be meant.
SMALL_STORE = 20_000

KINDS = (None, "person", "organization", "place", "event", "work")
GENDERS = (None, "male", "female")
GENRES = (None, "language", "people", "team", "title", "name")
# A sense's flags. The top three bits are its genre.
DESCRIBED, QUALIFIED, DOUBTFUL, CONCEPT, IN_WIKIDATA, GENRE = 1, 2, 4, 8, 16, 32

# One entity that a name can mean. It repeats what is known of the entity, so that
# candidates are ranked and pruned before any of them is fetched.
SENSE = np.dtype(
    [
        ("counts", "<f4", 3),  # of this name for this entity, by letter case
        ("sources", "<u2"),  # bits of names.Source
        ("cases", "<u2"),  # bits: the letter cases in which the name is known
        ("row", "<u4"),
        ("total", "<f4"),  # of all the entity's names
        ("inlinks", "<f4"),
        ("vital", "u1"),
        ("kind", "u1"),
        ("gender", "u1"),
        ("flags", "u1"),
    ]
)
SENSE_OF_NAME = struct.Struct("<3f2H")
SENSE_OF_ENTITY = struct.Struct("<I2f4B")
TERM = np.dtype("<u4")
NEIGHBOUR = np.dtype([("row", "<u4"), ("weight", "<f4")])


def is_store(header: bytes) -> bool:
    return header.startswith(b"SQLite format 3") and header[68:72] == APPLICATION_ID.to_bytes(
        4, "big"
    )
