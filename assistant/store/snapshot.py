"""Reads the index. A snapshot sees one state of it, whatever a writer does meanwhile."""

import json
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from assistant.models.encoders import Vectors
from assistant.records import Passage, Trust
from assistant.store.folder_names import files_with
from assistant.store.schema import check_embedder, connect, missing, read_meta
from assistant.store.scope import Scope
from assistant.store.searchable import fingerprint, folder_term, from_record
from assistant.store.vectors import VectorIndex
from assistant.text.tokens import terms_of

Visible = Callable[[Passage], bool]
"""Whether a question may see a passage."""


@dataclass(frozen=True)
class Contents:
    files: int
    passages: dict[Trust, int]
    set_aside: dict[str, str]
    """The reason, by file name."""
    sources: list[str]
    embedder: str
    updated: str


@dataclass(frozen=True)
class Part:
    text: str
    terms: Counter[str]


@dataclass(frozen=True)
class Stored:
    """A passage with all that ranking needs to know of it."""

    passage: Passage
    product: str
    title_terms: Counter[str]
    context_terms: frozenset[str]
    parts: list[Part]
    title_vector: Vectors
    gist_vector: Vectors


def contents_of(database: sqlite3.Connection) -> Contents:
    meta = read_meta(database)
    counts = dict(
        database.execute("SELECT trust, count(*) FROM passages GROUP BY trust").fetchall()
    )
    set_aside = "SELECT name, set_aside FROM files WHERE set_aside NOT NULL ORDER BY name"
    return Contents(
        files=database.execute("SELECT count(*) FROM files WHERE set_aside IS NULL").fetchone()[0],
        passages={trust: counts.get(trust, 0) for trust in Trust},
        set_aside=dict(database.execute(set_aside).fetchall()),
        sources=[source["path"] for source in meta["sources"]],
        embedder=meta["embedder"],
        updated=meta["updated"],
    )


class Store:
    """Keeps the FAISS index in memory between questions, and notices when it is outdated."""

    def __init__(self, folder: Path, embedder: str) -> None:
        self.folder = folder
        self._embedder = embedder
        self._lock = threading.Lock()
        self._loaded: tuple[str, VectorIndex] | None = None

    @contextmanager
    def snapshot(
        self, visible: Visible | None = None, sources: Sequence[str] | None = None
    ) -> Iterator["Snapshot"]:
        with connect(self.folder) as database:
            database.execute("BEGIN")
            meta = read_meta(database)
            if "generation" not in meta:
                raise missing(self.folder)
            check_embedder(meta, self._embedder, self.folder)
            scope = None if sources is None else Scope.of(database, sources)
            yield Snapshot(self, database, meta, visible, scope)

    def vectors(self, database: sqlite3.Connection, generation: str) -> VectorIndex:
        with self._lock:
            if self._loaded is None or self._loaded[0] != generation:
                self._loaded = generation, VectorIndex.open(self.folder, database, generation)
            return self._loaded[1]


class Snapshot:
    def __init__(
        self,
        store: Store,
        database: sqlite3.Connection,
        meta: dict[str, Any],
        visible: Visible | None,
        scope: Scope | None,
    ):
        self._store = store
        self._database = database
        self._may_show = visible
        self.scope = scope
        self.generation: str = meta["generation"]
        self.part_count: int = meta["parts"]
        self._frequencies: dict[str, int] = {}

    def _visible(self, passage: Passage) -> bool:
        in_scope = self.scope is None or passage.file in self.scope.files
        return in_scope and (self._may_show is None or self._may_show(passage))

    def contents(self) -> Contents:
        return contents_of(self._database)

    def source_names(self) -> list[str]:
        origins = self._database.execute("SELECT origin FROM files")
        return sorted({row[0].partition("/")[0] for row in origins})

    def products(self) -> dict[str, str]:
        """By file name, the product learnt for it, or an empty string."""
        return dict(
            self._database.execute(
                "SELECT name, product FROM files WHERE set_aside IS NULL"
            ).fetchall()
        )

    def frequency(self, term: str) -> int:
        """How many parts hold the term."""
        if term not in self._frequencies:
            row = self._database.execute(
                "SELECT doc FROM vocabulary WHERE term = ?", (term,)
            ).fetchone()
            self._frequencies[term] = row[0] if row else 0
        return self._frequencies[term]

    def files_with(self, term: str) -> set[str]:
        files = files_with(self._database, term)
        return files if self.scope is None else files & self.scope.files

    def by_keywords(
        self, terms: Iterable[str], count: int, folders: Sequence[str] = ()
    ) -> list[int]:
        """Ids of the passages that BM25 ranks best; with `folders`, only among those."""
        query = _any_of(terms)
        if not query:
            return []
        if folders:
            query = f"({query}) AND ({_any_of(map(folder_term, folders))})"
        # The plus keeps SQLite from running the match anew for each part in scope.
        in_scope = """AND +rowid IN (SELECT parts.id FROM passages p JOIN parts ON passage_id = p.id
            WHERE file_id IN (SELECT value FROM json_each(:files)))"""
        rows = self._database.execute(
            f"""SELECT passage_id FROM parts JOIN (SELECT rowid, bm25(keywords, 2, 1, 1, 0) AS score
            FROM keywords WHERE keywords MATCH :query {in_scope if self.scope else ""}
            ORDER BY score LIMIT :count) found ON parts.id = found.rowid ORDER BY score""",
            {"query": query, "count": count, "files": self.scope and self.scope.file_ids},
        )
        return list(dict.fromkeys(row[0] for row in rows))

    def by_vector(self, vector: Vectors, count: int) -> list[int]:
        among = self.scope.passage_ids if self.scope else None
        return self._store.vectors(self._database, self.generation).nearest(vector, count, among)

    def load(self, ids: Sequence[int]) -> list[Stored]:
        chosen = (json.dumps(list(ids)),)
        parts: dict[int, list[Part]] = defaultdict(list)
        heads: dict[int, tuple[str, str]] = {}
        for passage_id, text, title, context, body in self._database.execute(
            """SELECT passage_id, text, title, context, body FROM parts
            JOIN keywords ON keywords.rowid = parts.id
            WHERE passage_id IN (SELECT value FROM json_each(?)) ORDER BY parts.id""",
            chosen,
        ):
            parts[passage_id].append(Part(text, Counter(body.split())))
            heads[passage_id] = title, context
        rows = self._database.execute(
            """SELECT p.id, record, product, title.vector, gist.vector FROM passages p
            JOIN files f ON f.id = p.file_id JOIN vectors title ON title.key = p.title_vector
            JOIN vectors gist ON gist.key = p.gist_vector
            WHERE p.id IN (SELECT value FROM json_each(?)) ORDER BY f.name, p.id""",
            chosen,
        )
        found = [
            Stored(
                passage=from_record(record),
                product=product,
                title_terms=Counter(heads[passage_id][0].split()),
                context_terms=frozenset(heads[passage_id][1].split()),
                parts=parts[passage_id],
                title_vector=np.frombuffer(title_vector, dtype=np.float32),
                gist_vector=np.frombuffer(gist_vector, dtype=np.float32),
            )
            for passage_id, record, product, title_vector, gist_vector in rows
        ]
        return [stored for stored in found if self._visible(stored.passage)]

    def entry_of(self, passage: Passage) -> list[Passage]:
        """Every reply of the passage's thread, or every part of its section, in order."""
        return self._passages(
            "WHERE f.name = ? AND entry = ? ORDER BY p.id", passage.file, passage.entry
        )

    def subsections_of(self, passage: Passage) -> list[Passage]:
        following = self._passages(
            "WHERE f.name = ? AND entry > ? ORDER BY p.id LIMIT 5", passage.file, passage.entry
        )
        return list(takewhile(lambda other: passage.title in other.trail, following))

    def same_text_as(self, passage: Passage) -> list[Passage]:
        return self._passages(
            "WHERE fingerprint = ? ORDER BY f.name, p.id LIMIT 50", fingerprint(passage)
        )

    def sample(self, count: int) -> list[Passage]:
        """A trusted passage from each of some files."""
        return self._passages(
            "WHERE p.id IN (SELECT max(id) FROM passages WHERE trust IN (?, ?) GROUP BY file_id) "
            "ORDER BY trust, p.id LIMIT ?",
            Trust.ACCEPTED,
            Trust.DOCUMENTED,
            count,
        )

    def knows(self, word: str) -> bool:
        return any(self.frequency(term) for term in terms_of(word)[:1])

    def all_passages(self) -> list[Passage]:
        return self._passages("ORDER BY f.name, p.id")

    def _passages(self, condition: str, *values: str | int) -> list[Passage]:
        query = f"SELECT record FROM passages p JOIN files f ON f.id = p.file_id {condition}"
        found = (from_record(row[0]) for row in self._database.execute(query, values))
        return list(filter(self._visible, found))


def _any_of(terms: Iterable[str]) -> str:
    """Each term is quoted, so nothing that a user types is read as FTS5 syntax."""
    return " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
