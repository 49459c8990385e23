"""What an index holds, in counts."""

import sqlite3
from dataclasses import dataclass, field

from assistant.records import PageKind, Trust
from assistant.store.schema import format_of, read_meta


@dataclass(frozen=True)
class Contents:
    files: int
    passages: dict[Trust, int]
    set_aside: dict[str, str]
    """The reason, by file name."""
    sources: list[str]
    """Their paths or git addresses."""
    embedder: str
    updated: str
    source_names: list[str]
    partly_read: dict[str, str]
    """What was left out, by file name."""
    pages: dict[PageKind, int] = field(default_factory=dict)
    """How the files were read. Empty for an index of a former format."""
    unclear: list[str] = field(default_factory=list)


def contents_of(database: sqlite3.Connection) -> Contents:
    meta = read_meta(database)
    counts = dict(
        database.execute("SELECT trust, count(*) FROM passages GROUP BY trust").fetchall()
    )
    set_aside = "SELECT name, set_aside FROM files WHERE set_aside NOT NULL ORDER BY name"
    has_kinds = format_of(database) > 3
    kinds = "SELECT kind, count(*) FROM files GROUP BY kind"
    unclear = "SELECT name FROM files WHERE kind = 'unclear' ORDER BY name"
    pages = dict(database.execute(kinds).fetchall()) if has_kinds else {}
    return Contents(
        files=database.execute("SELECT count(*) FROM files WHERE set_aside IS NULL").fetchone()[0],
        passages={trust: counts.get(trust, 0) for trust in Trust},
        set_aside=dict(database.execute(set_aside).fetchall()),
        sources=[source["git"] or source["path"] for source in meta["sources"]],
        embedder=meta["embedder"],
        updated=meta["updated"],
        source_names=[source["name"] for source in meta["sources"]],
        partly_read=dict(
            database.execute("SELECT name, warning FROM files WHERE warning NOT NULL ORDER BY 1")
        ),
        pages={kind: pages.get(kind, 0) for kind in PageKind if has_kinds},
        unclear=[row[0] for row in database.execute(unclear)] if has_kinds else [],
    )
