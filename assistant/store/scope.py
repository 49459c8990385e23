"""The part of the index that a question is limited to."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from assistant.store.searchable import scope_terms
from assistant.store.vectors import selector_of


def is_under(origin: str, names: Iterable[str]) -> bool:
    return f"{origin}/".startswith(tuple(f"{name.strip('/')}/" for name in names))


@dataclass(frozen=True)
class Scope:
    files: frozenset[str]
    terms: list[str]
    """Each part in scope has one of these among its keywords."""
    selector: Any

    @classmethod
    def of(cls, database: sqlite3.Connection, names: Sequence[str]) -> "Scope":
        """Each name is a source's, or a folder of one, such as "wiki/public"."""
        files = {
            file_id: name
            for file_id, name, origin in database.execute("SELECT id, name, origin FROM files")
            if is_under(origin, names)
        }
        rows = database.execute(
            "SELECT id FROM passages WHERE file_id IN (SELECT value FROM json_each(?))",
            (json.dumps(list(files)),),
        )
        terms = [scope_terms(name.strip("/"))[-1] for name in names or [""]]
        return cls(frozenset(files.values()), terms, selector_of([row[0] for row in rows]))
