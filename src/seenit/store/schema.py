"""The catalogue's tables. docs/library.md explains them."""

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"seen")

# Users' text is held in BLOBs, because a file's name need not be valid Unicode. Larger encoders
# get more bits: a few huge components, which they tend to have, leave the rest few levels.
SCHEMA = """
CREATE TABLE refs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    name BLOB NOT NULL,
    id TEXT NOT NULL UNIQUE,
    sha256 TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    duration REAL NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    collection BLOB NOT NULL,
    label BLOB,
    added TEXT NOT NULL,
    preview_count INTEGER NOT NULL,
    ignored TEXT NOT NULL DEFAULT '[]',
    searchable BLOB NOT NULL
);
CREATE INDEX refs_by_collection ON refs (collection);

CREATE TABLE collections (
    name BLOB PRIMARY KEY,
    flag REAL,
    review REAL,
    evidence TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE previews (
    key INTEGER NOT NULL REFERENCES refs ON DELETE CASCADE,
    track INTEGER NOT NULL,
    earliest REAL NOT NULL,
    latest REAL NOT NULL,
    crc INTEGER NOT NULL,
    entries BLOB NOT NULL,
    jpegs BLOB NOT NULL
);
CREATE INDEX previews_by_time ON previews (key, track, latest, earliest);

CREATE TABLE encoders (
    encoder INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL UNIQUE,
    dimensions INTEGER,
    in_use INTEGER NOT NULL DEFAULT 0,
    bits INTEGER AS (CASE WHEN dimensions <= 256 THEN 6 ELSE 8 END)
);

CREATE TABLE segments (
    segment TEXT PRIMARY KEY,
    encoder INTEGER NOT NULL REFERENCES encoders,
    size INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    sha256 TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE descriptions (
    description INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL REFERENCES refs ON DELETE CASCADE,
    encoder INTEGER NOT NULL REFERENCES encoders,
    size INTEGER NOT NULL,
    segment TEXT REFERENCES segments ON DELETE SET NULL,
    UNIQUE (key, encoder)
);
CREATE INDEX descriptions_by_segment ON descriptions (segment, encoder, size);

CREATE TABLE descriptors (
    address INTEGER PRIMARY KEY,
    description INTEGER NOT NULL REFERENCES descriptions ON DELETE CASCADE,
    earliest REAL NOT NULL,
    latest REAL NOT NULL,
    crc INTEGER NOT NULL,
    records BLOB NOT NULL
);
CREATE INDEX descriptors_by_time ON descriptors (description, latest, earliest);
"""
