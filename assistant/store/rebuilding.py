"""A rebuild is made beside the old index, which answers until the new one is whole."""

import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from assistant.errors import InputError, StoreError
from assistant.store.schema import DATABASE, connect, is_outdated, read_meta
from assistant.store.scope import is_under

_DRAFT = "rebuild"


def draft_in(folder: Path, embedder: str) -> Path:
    """An interrupted rebuild goes on, if its work still fits."""
    draft = folder / _DRAFT
    try:
        with connect(draft) as database:
            fits = read_meta(database).get("embedder") == embedder and not is_outdated(draft)
    except StoreError:
        fits = False
    if not fits:
        shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(exist_ok=True)
    return draft


def check_nothing_is_lost(folder: Path, unreachable: Mapping[str, str]) -> None:
    origins = []
    with suppress(StoreError), connect(folder) as database:
        origins = [row[0] for row in database.execute("SELECT origin FROM files")]
    for name, cause in unreachable.items():
        if any(is_under(origin, [name]) for origin in origins):
            raise InputError(
                f"A rebuild would lose the passages of {name}: {cause}. "
                f"Restore it, or run `assistant remove {name}`."
            )


def put_in_place(folder: Path) -> None:
    draft, live = folder / _DRAFT / DATABASE, folder / DATABASE
    try:
        # A copy is one transaction. Swapping the file would pull it from under a reader.
        with (
            closing(sqlite3.connect(draft)) as new,
            closing(sqlite3.connect(live, timeout=30)) as old,
        ):
            new.backup(old)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")):
            raise StoreError(
                f"The new index cannot be put into {folder}: {error}. Free some space, and try again."
            ) from None
        for journal in ("-wal", "-shm"):  # The old one is damaged, so nobody is reading it.
            live.with_name(DATABASE + journal).unlink(missing_ok=True)
        draft.replace(live)
    shutil.rmtree(draft.parent)
