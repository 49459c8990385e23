"""Writes an update's rows, inside the caller's transaction."""

import sqlite3
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from assistant.sources.files import SourceFile
from assistant.store import searchable
from assistant.store.changes import Changes, ReadFile
from assistant.store.folder_names import learn_products
from assistant.store.schema import read_meta, write_meta
from assistant.text.tokens import keywords

_SPARE_VECTORS = 20_000
_GENERATIONS_KEPT = 20


def apply_changes(
    database: sqlite3.Connection, changes: Changes, files: Sequence[SourceFile]
) -> None:
    meta = read_meta(database)
    if changes.read or changes.removed or "generation" not in meta:
        frequencies: Counter[str] = Counter()
        for name in changes.removed | {item.file.name for item in changes.read}:
            _delete(database, name, frequencies)
        for item in changes.read:
            _insert(database, item, frequencies)
        _count_terms(database, frequencies)
        database.executemany(
            "UPDATE files SET product = ? WHERE name = ? AND NOT is_product_set",
            [(product, name) for name, product in learn_products(database).items()],
        )
        _trim_cache(database)
        earlier = [meta["generation"], *meta["ancestors"]] if "generation" in meta else []
        write_meta(
            database,
            generation=uuid.uuid4().hex[:12],
            ancestors=earlier[:_GENERATIONS_KEPT],
            parts=database.execute("SELECT count(*) FROM parts").fetchone()[0],
            updated=time.strftime("%Y-%m-%d %H:%M"),
        )
    # A new commit moves every link of its repository, though few of its files change.
    database.executemany(
        """UPDATE files SET link = :link, date = :date
        WHERE name = :name AND (link IS NOT :link OR date IS NOT :date)""",
        ({"name": file.name, "link": file.link, "date": file.date} for file in files),
    )


def _delete(database: sqlite3.Connection, name: str, frequencies: Counter[str]) -> None:
    for columns in database.execute(
        """SELECT title, context, body FROM files f JOIN passages p ON p.file_id = f.id
        JOIN parts ON passage_id = p.id CROSS JOIN keywords ON keywords.rowid = parts.id WHERE f.name = ?""",
        (name,),
    ):
        frequencies.subtract(set(" ".join(columns).split()))
    database.execute("DELETE FROM files WHERE name = ?", (name,))


def _insert(database: sqlite3.Connection, item: ReadFile, frequencies: Counter[str]) -> None:
    file, product = item.file, item.file.source.product
    file_id = database.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, ?)",
        (
            file.name,
            item.digest,
            file.origin,
            product,
            bool(product),
            item.set_aside,
            item.warning,
            item.kind,
        ),
    ).lastrowid
    names = dict.fromkeys(filter(None, [*PurePosixPath(file.name).parts[:-1], product]))
    folders = " ".join([*map(searchable.folder_term, names), *searchable.scope_terms(file.origin)])
    entry = None
    for passage, parts, texts in zip(item.passages, item.parts, item.vectors, strict=True):
        record = searchable.to_record(passage, bool(passage.question) and passage.entry == entry)
        entry = passage.entry
        title_key = texts[0].key if texts else None
        row = passage.entry, passage.trust, searchable.fingerprint(passage), title_key
        passage_id = database.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (file_id, *row, record),
        ).lastrowid
        if not texts:
            continue
        title, context = keywords(passage.title), searchable.context_terms(passage)
        for part, text in zip(parts, texts[1:], strict=True):
            body = keywords(part)
            frequencies.update({*title, *context, *body})
            part_id = database.execute(
                "INSERT INTO parts VALUES (NULL, ?, ?, ?)", (passage_id, part, text.key)
            ).lastrowid
            database.execute(
                "INSERT INTO keywords (rowid, title, context, body, folders) VALUES (?, ?, ?, ?, ?)",
                (part_id, " ".join(title), " ".join(context), " ".join(body), folders),
            )


def _count_terms(database: sqlite3.Connection, changes: Counter[str]) -> None:
    """FTS5 can count a term too, but only by walking through all of its uses."""
    database.executemany(
        "INSERT INTO frequencies VALUES (?, ?) ON CONFLICT (term) DO UPDATE SET parts = parts + excluded.parts",
        sorted(change for change in changes.items() if change[1]),
    )
    fewer = [(term,) for term, change in changes.items() if change < 0]
    database.executemany("DELETE FROM frequencies WHERE term = ? AND parts = 0", fewer)


def _trim_cache(database: sqlite3.Connection) -> None:
    """Unused vectors are kept for content that comes back, but only so many of them."""
    cached, used = database.execute(
        "SELECT (SELECT count(*) FROM vectors), (SELECT count(*) FROM passages) + count(*) FROM parts"
    ).fetchone()
    if cached > used + _SPARE_VECTORS:
        database.execute(
            """DELETE FROM vectors WHERE key NOT IN (
            SELECT title_vector FROM passages WHERE title_vector NOT NULL
            UNION SELECT vector FROM parts)"""
        )
