"""Opens an SQLite file under data/ that may start afresh, as the bots' inbox may."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from assistant.errors import StoreError


@contextmanager
def transaction(path: Path, schema: str, format_version: int) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > format_version:
                raise StoreError(f"{path} is from a later release. Upgrade support-assistant.")
            if version == 0:
                database.executescript(schema)
            database.execute("PRAGMA secure_delete = ON")
            with database:
                yield database
    except (sqlite3.Error, OSError) as error:
        raise StoreError(
            f"{path} cannot be used: {error}. Check its folder's space and permissions, "
            "or restore it from a backup."
        ) from None
