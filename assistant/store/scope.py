"""The part of the index that a question is limited to."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    files: frozenset[str]
    passage_ids: list[int]
    file_ids: str
    """As a JSON list, for `json_each`."""

    @classmethod
    def of(cls, database: sqlite3.Connection, names: Sequence[str]) -> "Scope":
        """Each name is a source's, or a folder of one, such as "wiki/public"."""
        prefixes = tuple(f"{name.strip('/')}/" for name in names)
        files = {
            file_id: name
            for file_id, name, origin in database.execute("SELECT id, name, origin FROM files")
            if f"{origin}/".startswith(prefixes)
        }
        file_ids = json.dumps(list(files))
        rows = database.execute(
            "SELECT id FROM passages WHERE file_id IN (SELECT value FROM json_each(?))", (file_ids,)
        )
        return cls(frozenset(files.values()), [row[0] for row in rows], file_ids)
