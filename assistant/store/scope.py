"""The part of the index that a question is limited to."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from assistant.errors import InputError
from assistant.store.searchable import scope_terms
from assistant.store.vectors import selector_of
from assistant.text.markup import one_line


def is_under(origin: str, names: Iterable[str]) -> bool:
    return f"{origin}/".startswith(tuple(f"{name.strip('/')}/" for name in names))


def sources_among(sources: Sequence[str], files: Iterable[str], names: Sequence[str]) -> list[str]:
    """The citations of a lone source do not start with its name, so a folder of it will do."""
    origins, found = [*sources, *files], []
    for name in names:
        meant = [name, *(f"{source}/{name}" for source in sources)]
        known = [path for path in meant if any(is_under(origin, [path]) for origin in origins)]
        if not known:
            raise InputError(
                f"There is no source {one_line(name, 80)}. The index has: {', '.join(sources)}."
            )
        found += known[:1] if known[0] == name else known
    return found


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
