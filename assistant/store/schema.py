"""Opens the index's database and refuses one of another format. index/README.md describes it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from assistant.errors import StoreError

FORMAT_VERSION = 2
DATABASE = "index.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
    source TEXT NOT NULL, origin TEXT NOT NULL, product TEXT NOT NULL DEFAULT '', set_aside TEXT
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    entry INTEGER NOT NULL, trust TEXT NOT NULL, fingerprint TEXT NOT NULL, record TEXT NOT NULL,
    title_vector TEXT, gist_vector TEXT
);
CREATE INDEX passages_by_entry ON passages (file_id, entry);
CREATE INDEX passages_by_fingerprint ON passages (fingerprint);
CREATE TABLE parts (
    id INTEGER PRIMARY KEY, passage_id INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    text TEXT NOT NULL
);
CREATE INDEX parts_by_passage ON parts (passage_id);
CREATE VIRTUAL TABLE keywords USING fts5 (
    title, context, body, folders, tokenize = "ascii tokenchars '_.-+/'"
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (keywords, row);
CREATE TRIGGER forget_keywords AFTER DELETE ON parts BEGIN
    DELETE FROM keywords WHERE rowid = old.id;
END;
CREATE TABLE vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@contextmanager
def connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection on which each transaction is begun by hand. SQLite's errors get a cure."""
    path = folder / DATABASE
    if not create and not path.is_file():
        raise missing(folder)
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version == 0 and create:
                database.execute("PRAGMA journal_mode = WAL")  # Readers go on during a write.
                database.executescript(_SCHEMA)
            elif version == 0:
                raise missing(folder)
            elif version != FORMAT_VERSION:
                raise StoreError(
                    f"The index in {folder} has format {version}, and this release reads format "
                    f"{FORMAT_VERSION}. Upgrade support-assistant, or run `assistant index --rebuild`."
                )
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.OperationalError as error:
        raise StoreError(
            f"The index in {folder} cannot be used: {error}. Check the folder's free space and "
            "permissions; `assistant index --rebuild` starts afresh."
        ) from None
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"The index in {folder} is damaged: {error}. Run `assistant index --rebuild`."
        ) from None


def is_built(folder: Path) -> bool:
    """Whether an update has ever finished here. A damaged index raises instead."""
    path = folder / DATABASE
    if not path.is_file() or not path.stat().st_size:
        return False
    with connect(folder, create=True) as database:
        return "generation" in read_meta(database)


def missing(folder: Path) -> StoreError:
    return StoreError(f"There is no index in {folder}. Build it with `assistant index`.")


def read_meta(database: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in database.execute("SELECT * FROM meta")}


def write_meta(database: sqlite3.Connection, **values: Any) -> None:
    rows = [(key, json.dumps(value)) for key, value in values.items()]
    database.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", rows)


def check_embedder(meta: dict[str, Any], embedder: str, folder: Path) -> None:
    if meta.get("embedder", embedder) != embedder:
        raise StoreError(
            f"The index in {folder} was built with the embedder {meta['embedder']}, not "
            f"{embedder}. Set `embedder` back, or run `assistant index --rebuild`."
        )
