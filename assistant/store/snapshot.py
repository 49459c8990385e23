"""Reads the index. A snapshot sees one state of it, whatever a writer does meanwhile."""

import json
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from assistant.models.encoders import Vectors
from assistant.models.likeness import Contrast, Scale
from assistant.records import Passage, Trust
from assistant.store.contents import Contents, contents_of
from assistant.store.folder_names import files_with
from assistant.store.schema import (
    check_readable,
    connect,
    embedded_parts,
    format_of,
    missing,
    read_meta,
)
from assistant.store.scope import Scope, sources_among
from assistant.store.searchable import fingerprint, folder_term, from_record
from assistant.store.vectors import VectorIndex, sample_vectors
from assistant.text.tokens import terms_of

_MOST_SCORED = 15_000
_SCOPES_KEPT = 64
_PASSAGE = "record, link, date, file_id, entry"

Visible = Callable[[Passage], bool]
"""Whether a question may see a passage."""


@dataclass(frozen=True)
class Part:
    text: str
    terms: Counter[str]
    vector: Vectors


@dataclass(frozen=True)
class Stored:
    """A passage with all that ranking needs to know of it."""

    passage: Passage
    product: str
    title_terms: Counter[str]
    context_terms: frozenset[str]
    parts: list[Part]
    title_vector: Vectors
    stands_for: Passage | None = None
    """Where `passage` is this one under a question that a maintainer pointed at it."""


class Generation:
    """What is worth keeping between questions, for one state of the index."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._vectors: VectorIndex | None = None
        self._contrast: Contrast | None = None
        self._scopes: dict[tuple[str, ...], Scope] = {}

    def vectors(self, database: sqlite3.Connection) -> VectorIndex:
        with self._lock:
            self._vectors = self._vectors or (
                VectorIndex.open(self._folder, database)
                if self._folder
                else VectorIndex.of(database)
            )
            return self._vectors

    def contrast(self, database: sqlite3.Connection, scale: Scale) -> Contrast:
        with self._lock:
            self._contrast = self._contrast or Contrast.of(sample_vectors(database), scale)
            return self._contrast

    def scope(self, database: sqlite3.Connection, names: tuple[str, ...]) -> Scope:
        with self._lock:
            if names not in self._scopes:
                if len(self._scopes) >= _SCOPES_KEPT:  # Callers of the API choose them.
                    self._scopes.clear()
                self._scopes[names] = Scope.of(database, names)
            return self._scopes[names]


class Store:
    def __init__(self, folder: Path, embedder: str) -> None:
        self.folder = folder
        self._embedder = embedder
        # A question that is under way holds on to its own generation.
        self._generation = lru_cache(maxsize=1)(lambda name: Generation(folder))

    @contextmanager
    def snapshot(
        self, visible: Visible | None = None, sources: Sequence[str] | None = None
    ) -> Iterator["Snapshot"]:
        with connect(self.folder) as database:
            database.execute("BEGIN")
            meta = read_meta(database)
            if "generation" not in meta:
                raise missing(self.folder)
            check_readable(database, self._embedder, self.folder)
            yield Snapshot.of(self._generation(meta["generation"]), database, visible, sources)


class Snapshot:
    def __init__(
        self,
        kept: Generation,
        database: sqlite3.Connection,
        meta: dict[str, Any],
        visible: Visible | None,
        scope: Scope | None,
    ):
        self._kept = kept
        self._database = database
        self._may_show = visible
        self.meta, self.scope = meta, scope
        self.generation: str = meta["generation"]
        self.embedder: str = meta["embedder"]
        self.format = format_of(database)
        self.part_count: int = meta["parts"]
        self._frequencies: dict[str, int] = {}
        self._questions: dict[tuple[int, int], str] = {}

    @classmethod
    def of(
        cls,
        kept: Generation,
        database: sqlite3.Connection,
        visible: Visible | None,
        sources: Sequence[str] | None,
    ) -> "Snapshot":
        scope = None if sources is None else kept.scope(database, tuple(sources))
        return cls(kept, database, read_meta(database), visible, scope)

    def unlimited(self) -> "Snapshot":
        return Snapshot(self._kept, self._database, self.meta, None, None)

    def _visible(self, passage: Passage) -> bool:
        in_scope = self.scope is None or passage.file in self.scope.files
        return in_scope and (self._may_show is None or self._may_show(passage))

    def contents(self) -> Contents:
        return contents_of(self._database)

    def sources_named(self, names: Sequence[str]) -> list[str]:
        return sources_among([s["name"] for s in self.meta["sources"]], self.origins(), names)

    def origins(self) -> list[str]:
        return [row[0] for row in self._database.execute("SELECT origin FROM files")]

    def origin_of(self, file: str) -> tuple[str, str]:
        """With its product."""
        query = "SELECT origin, product FROM files WHERE name = ?"
        return self._database.execute(query, (file,)).fetchone() or (file, "")

    def names_of(self, origins: Iterable[str]) -> list[str]:
        query = "SELECT name FROM files WHERE origin IN (SELECT value FROM json_each(?))"
        return [row[0] for row in self._database.execute(query, (json.dumps(list(origins)),))]

    def cached_vectors(self, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._database.execute(query, (json.dumps(list(keys)),)))

    def products(self) -> list[str]:
        rows = self._database.execute(
            "SELECT DISTINCT product FROM files WHERE product != '' ORDER BY 1"
        )
        return [row[0] for row in rows]

    def frequency(self, term: str) -> int:
        """How many parts hold the term."""
        if term not in self._frequencies:
            row = self._database.execute(
                "SELECT parts FROM frequencies WHERE term = ?", (term,)
            ).fetchone()
            self._frequencies[term] = row[0] if row else 0
        return self._frequencies[term]

    def files_with(self, term: str) -> Iterator[tuple[str, str]]:
        """Each with its product."""
        found = files_with(self._database, term)
        return (file for file in found if self.scope is None or file[0] in self.scope.files)

    def file_has(self, file: str, term: str) -> bool:
        first, last = self._database.execute(
            """SELECT min(parts.id), max(parts.id) FROM files f JOIN passages p ON p.file_id = f.id
            JOIN parts ON passage_id = p.id WHERE f.name = ?""",
            (file,),
        ).fetchone()
        query = "SELECT 1 FROM keywords WHERE keywords MATCH ? AND rowid BETWEEN ? AND ?"
        return self._database.execute(query, (_any_of([term]), first, last)).fetchone() is not None

    def by_keywords(
        self, terms: Iterable[str], count: int, folders: Sequence[str] = ()
    ) -> list[int]:
        """Ids of the passages that BM25 ranks best; with `folders`, only among those."""
        clauses = [self._affordable(terms)]
        if not clauses[0]:
            return []
        clauses += [
            _any_of(map(folder_term, folders)),
            _any_of(self.scope.terms if self.scope else ()),
        ]
        rows = self._database.execute(
            """SELECT passage_id FROM parts JOIN (SELECT * FROM (
                SELECT rowid, bm25(keywords, 2, 1, 1, 0) AS score FROM keywords WHERE keywords MATCH ? LIMIT ?
            ) ORDER BY score LIMIT ?) found ON parts.id = found.rowid ORDER BY score""",
            (" AND ".join(f"({clause})" for clause in clauses if clause), _MOST_SCORED, count),
        )
        return list(dict.fromkeys(row[0] for row in rows))

    def _affordable(self, terms: Iterable[str]) -> str:
        """A query of the rarest terms: the common ones of a large corpus cost most and tell least.

        They still count when the candidates are scored.
        """
        known = sorted(
            (frequency, term) for term in set(terms) if (frequency := self.frequency(term))
        )
        costs = accumulate(frequency for frequency, _ in known)
        rare = [term for (_, term), cost in zip(known, costs, strict=True) if cost <= _MOST_SCORED]
        return _any_of(rare) or " AND ".join(_any_of([term]) for _, term in known[:2])

    def vector_search(self) -> Callable[[Vectors, int], list[int]]:
        """From a vector and a count to the nearest passages' ids. Another thread may call it."""
        return partial(
            self._kept.vectors(self._database).nearest, selector=self.scope and self.scope.selector
        )

    def contrast(self, scale: Scale) -> Contrast:
        return self._kept.contrast(self._database, scale)

    def load(self, ids: Sequence[int]) -> list[Stored]:
        chosen = (json.dumps(list(ids)),)
        parts: dict[int, list[Part]] = defaultdict(list)
        heads: dict[int, tuple[str, str]] = {}
        for passage_id, text, title, context, body, vector in self._database.execute(
            f"""SELECT passage_id, text, title, context, body, vectors.vector
            FROM {embedded_parts(self._database)} parts JOIN vectors ON key = parts.vector
            JOIN keywords ON keywords.rowid = parts.id
            WHERE passage_id IN (SELECT value FROM json_each(?)) ORDER BY parts.id""",
            chosen,
        ):
            parts[passage_id].append(Part(text, Counter(body.split()), _vector(vector)))
            heads[passage_id] = title, context
        rows = self._database.execute(
            f"""SELECT p.id, product, title.vector, {_PASSAGE} FROM passages p
            JOIN files f ON f.id = p.file_id JOIN vectors title ON title.key = p.title_vector
            WHERE p.id IN (SELECT value FROM json_each(?)) ORDER BY f.name, p.id""",
            chosen,
        )
        found = [
            Stored(
                passage=self._passage(*row),
                product=product,
                title_terms=Counter(heads[passage_id][0].split()),
                context_terms=frozenset(heads[passage_id][1].split()),
                parts=parts[passage_id],
                title_vector=_vector(title_vector),
            )
            for passage_id, product, title_vector, *row in rows
        ]
        return [stored for stored in found if self._visible(stored.passage)]

    def entry_of(self, passage: Passage) -> list[Passage]:
        """Every reply of the passage's thread, or every part of its section, in order."""
        return self.entry_at(passage.file, passage.entry)

    def entry_at(self, file: str, entry: int) -> list[Passage]:
        return self._passages("WHERE f.name = ? AND entry = ? ORDER BY p.id", file, entry)

    def passages_of(self, file: str, most: int = 1000) -> list[Passage]:
        return self._passages("WHERE f.name = ? ORDER BY p.id LIMIT ?", file, most)

    def in_files_named(self, name: str) -> list[Passage]:
        """In any folder."""
        files = "SELECT id FROM files WHERE substr('/' || name, ?) = ?"
        condition = f"WHERE p.file_id IN ({files}) ORDER BY f.name, p.id"
        return self._passages(condition, -len(name) - 1, f"/{name}")

    def subsections_of(self, passage: Passage) -> list[Passage]:
        following = self._passages(
            "WHERE f.name = ? AND entry > ? ORDER BY p.id LIMIT 5", passage.file, passage.entry
        )
        below = takewhile(lambda other: passage.title in other.trail, following)
        return [other for other in below if other.trust.is_evidence]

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

    def each_passage(self) -> Iterator[Passage]:
        return self._each("ORDER BY f.name, p.id")

    def open_replies(self) -> list[Passage]:
        """The unconfirmed replies of threads with no trusted one: only those have vectors."""
        return self._passages(
            "WHERE trust = ? AND title_vector NOT NULL ORDER BY f.name, p.id", Trust.UNCONFIRMED
        )

    def _passages(self, condition: str, *values: str | int) -> list[Passage]:
        return list(self._each(condition, *values))

    def _each(self, condition: str, *values: str | int) -> Iterator[Passage]:
        query = f"SELECT {_PASSAGE} FROM passages p JOIN files f ON f.id = p.file_id {condition}"
        found = (self._passage(*row) for row in self._database.execute(query, values))
        return filter(self._visible, found)

    def _passage(self, record: str, link: str | None, date: str | None, *entry: int) -> Passage:
        return from_record(record, link, date, lambda: self._question(*entry))

    def _question(self, file_id: int, entry: int) -> str:
        if (file_id, entry) not in self._questions:
            first = (
                "SELECT record FROM passages WHERE file_id = ? AND entry = ? ORDER BY id LIMIT 1"
            )
            (record,) = self._database.execute(first, (file_id, entry)).fetchone()
            self._questions[file_id, entry] = json.loads(record)["question"]
        return self._questions[file_id, entry]


def _vector(blob: bytes) -> Vectors:
    return np.frombuffer(blob, dtype=np.float32)


def _any_of(terms: Iterable[str]) -> str:
    """Each term is quoted, so nothing that a user types is read as FTS5 syntax."""
    return " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
