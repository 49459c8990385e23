"""Opens the index's database and refuses one of another format. index/README.md describes it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from assistant.errors import StoreError
from assistant.settings import DEFAULT_EMBEDDER, FORMER_EMBEDDER

FORMAT_VERSION = 4
DATABASE = "index.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
    origin TEXT NOT NULL, product TEXT NOT NULL, is_product_set INTEGER NOT NULL, link TEXT,
    date TEXT, set_aside TEXT, warning TEXT, kind TEXT
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    entry INTEGER NOT NULL, trust TEXT NOT NULL, fingerprint TEXT NOT NULL,
    title_vector TEXT, record TEXT NOT NULL
);
CREATE INDEX passages_by_trust ON passages (trust);
CREATE INDEX passages_with_vectors ON passages (id) WHERE title_vector NOT NULL;
CREATE INDEX passages_by_entry ON passages (file_id, entry);
CREATE INDEX passages_by_fingerprint ON passages (fingerprint);
CREATE TABLE parts (
    id INTEGER PRIMARY KEY, passage_id INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    text TEXT NOT NULL, vector TEXT NOT NULL
);
CREATE INDEX parts_by_passage ON parts (passage_id);
CREATE VIRTUAL TABLE keywords USING fts5 (
    title, context, body, folders, tokenize = "ascii tokenchars '_.-+/'"
);
CREATE TABLE frequencies (term TEXT PRIMARY KEY, parts INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER forget_keywords AFTER DELETE ON parts BEGIN
    DELETE FROM keywords WHERE rowid = old.id;
END;
CREATE TABLE vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Format 2 has one vector for all the parts of a passage. Through these, both read alike.
_EMBEDDED_PARTS = {
    2: "SELECT parts.*, gist_vector AS vector FROM parts JOIN passages p ON p.id = passage_id",
    3: "SELECT * FROM parts",
    4: "SELECT * FROM parts",
}


@contextmanager
def connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection on which each transaction is begun by hand. SQLite's errors get a cure."""
    path = folder / DATABASE
    if not create and not path.is_file():
        raise missing(folder)
    try:
        with closing(_opened(path, create)) as database:
            version = format_of(database)
            if version == 0 and create:
                database.execute("PRAGMA journal_mode = WAL")  # Readers go on during a write.
                database.executescript(_SCHEMA)
            elif version == 0:
                raise missing(folder)
            elif version not in _EMBEDDED_PARTS:
                raise StoreError(
                    f"The index in {folder} has format {version}, and this release reads format "
                    f"{FORMAT_VERSION}. Upgrade support-assistant, or run `assistant index --rebuild`."
                )
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.OperationalError as error:
        cure = "Check the folder's free space and permissions, and try again"
        if error.sqlite_errorname == "SQLITE_ERROR":
            cure = "Run `assistant index --rebuild`"
        kept = " It holds what it held, and the next run goes on from here." if create else ""
        raise StoreError(
            f"The index in {folder} cannot be {'written' if create else 'read'}: {error}. {cure}.{kept}"
        ) from None
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"The index in {folder} is damaged: {error}. Run `assistant index --rebuild`."
        ) from None


def in_memory(**meta: Any) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(_SCHEMA)
    write_meta(database, **meta)
    return database


def format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def embedded_parts(database: sqlite3.Connection) -> str:
    """A table of `id`, `passage_id`, `text` and `vector`, as the open transaction has them."""
    return f"({_EMBEDDED_PARTS[format_of(database)]})"


def format_in(folder: Path) -> int:
    with suppress(StoreError), connect(folder) as database:
        return format_of(database)
    return FORMAT_VERSION


def is_outdated(folder: Path) -> bool:
    """Whether it is of a former format, which answers until an update replaces it."""
    return format_in(folder) < FORMAT_VERSION


def _opened(path: Path, is_writer: bool) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, timeout=30)
    try:
        database.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()
    except sqlite3.OperationalError:
        database.close()
        # On a full or read-only disk, even a reader cannot make the journal's files.
        journal = path.with_name(f"{path.name}-wal")
        if is_writer or (journal.exists() and journal.stat().st_size):
            raise
        return sqlite3.connect(
            f"{path.absolute().as_uri()}?immutable=1", isolation_level=None, uri=True
        )
    return database


def is_built(folder: Path) -> bool:
    """Whether an update has ever finished here. A damaged index raises instead."""
    path = folder / DATABASE
    if not path.is_file() or not path.stat().st_size:
        return False
    with suppress(_Missing), connect(folder) as database:
        return "generation" in read_meta(database)
    return False


class _Missing(StoreError):
    pass


def missing(folder: Path) -> StoreError:
    return _Missing(f"There is no index in {folder}. Build it with `assistant index`.")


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


def check_readable(database: sqlite3.Connection, embedder: str, folder: Path) -> None:
    """Whoever left `embedder` alone has an index of the former default, and it still serves."""
    meta = read_meta(database)
    are_defaults = (meta.get("embedder"), embedder) == (FORMER_EMBEDDER, DEFAULT_EMBEDDER)
    if not (are_defaults and format_of(database) == 2):
        check_embedder(meta, embedder, folder)
