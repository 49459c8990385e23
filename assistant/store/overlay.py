"""What the team has done since the index was written, as small indexes in memory.

They are laid over it at each question, so an action needs no indexing and waits for none.
"""

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from assistant.errors import StoreError
from assistant.models.acts import ActReader
from assistant.models.encoders import Embedder
from assistant.reading.entries import Unreadable
from assistant.records import Basis, Passage, Trust
from assistant.settings import Source
from assistant.sources.files import SourceFile
from assistant.store.changes import Changes, ReadFile
from assistant.store.embedding import embedded
from assistant.store.rulings import Ruling, Rulings, same_file
from assistant.store.schema import FORMAT_VERSION, connect, format_of, in_memory, read_meta
from assistant.store.searchable import VectorText, decision_key
from assistant.store.snapshot import Generation, Snapshot
from assistant.store.writing import apply_changes

FOUND = "found:"
"""Starts the stamp of a page that was taken over from its file."""


@dataclass(frozen=True)
class Pointer:
    """A question that a maintainer says this passage answers."""

    id: str
    question: str
    passage: Passage


@dataclass(frozen=True)
class TeamState:
    revision: str = ""
    rulings: Sequence[Ruling] = ()
    pointers: Sequence[Pointer] = ()
    stamps: Mapping[str, str] = field(default_factory=dict)
    """By the origin of each answer and upload, a text that is new with each change."""
    content: Callable[[str], bytes | None] = lambda origin: None
    """None for a page that is not to be served."""


@dataclass(frozen=True)
class Layer:
    image: bytes
    kept: Generation


@dataclass(frozen=True)
class Overlay:
    revision: str
    rulings: Rulings
    hidden_files: frozenset[str]
    hidden_entries: frozenset[tuple[str, int]]
    """The index has these as they were, and `pages` as they are."""
    pages: Layer | None
    pointers: Layer | None
    """Each pointer's passage, under its question for a title."""
    targets: Mapping[Passage, Passage]


class Overlays:
    def __init__(
        self,
        folder: Path,
        state: Callable[[], TeamState],
        embedders: Sequence[Embedder],
        acts: ActReader,
    ) -> None:
        self._folder, self._state, self._acts = folder, state, acts
        self._embedders = {embedder.name: embedder for embedder in embedders}
        self._lock = threading.Lock()
        self._latest: tuple[str, Overlay] | None = None
        self._read: dict[tuple[str, str], list[Passage]] = {}
        self._vectors: dict[tuple[str, str], bytes] = {}

    def over(self, index: Snapshot, meta: Mapping[str, Any]) -> Overlay | None:
        with self._lock:
            state = self._state()
            if not (state.rulings or state.pointers or state.stamps):
                return None
            wanted = f"{index.generation} {state.revision} {meta.get('team')}"
            if self._latest is None or self._latest[0] != wanted:
                self._latest = wanted, self._build(index, state, meta.get("team"))
            return self._latest[1]

    def prepare(self, index: Snapshot, passages: list[Passage]) -> None:
        """Embeds a page before it is saved, so that no question has to wait for that."""
        self._vectors_of(index, [_file("", "", "", passages)])

    def _build(
        self, index: Snapshot, state: TeamState, indexed: Mapping[str, str] | None
    ) -> Overlay:
        stale = {
            origin: stamp
            for origin, stamp in state.stamps.items()
            if (not stamp.startswith(FOUND) if indexed is None else indexed.get(origin) != stamp)
        }
        self._read = {
            page: self._read.get(page) or self._passages(page[0], state) for page in stale.items()
        }
        fresh = {origin: passages for (origin, _), passages in self._read.items() if passages}
        rulings, hidden = Rulings(state.rulings), frozenset(index.names_of(stale))
        entries = {
            (passage.file, passage.entry): passage
            for ruling in state.rulings
            if ruling.trust.is_evidence or _reopens(ruling)
            for passage in _ruled(index, ruling)
            if passage.file not in hidden
        }
        chosen = [p for passage in entries.values() for p in index.entry_of(passage)]
        files = [
            *(_file(name, name, "", _laid(rulings, own)) for name, own in fresh.items()),
            *_by_file(index, _laid(rulings, chosen)),
        ]
        targets = {
            replace(target, title=pointer.question, question="", trail=()): target
            for pointer in state.pointers
            if (target := _target(index, pointer.passage, rulings, fresh.values(), hidden))
        }
        layers = self._layer(index, files), self._layer(index, _by_file(index, targets))
        return Overlay(state.revision, rulings, hidden, frozenset(entries), *layers, targets)

    def _passages(self, origin: str, state: TeamState) -> list[Passage]:
        if (content := state.content(origin)) is None:
            return []
        from assistant.passages import read_passages  # Most questions need none of the readers.
        from assistant.reading.origin import Origin

        try:
            return read_passages(Origin(origin, acts=self._acts), content)
        except Unreadable:
            return []

    def _layer(self, index: Snapshot, files: list[ReadFile]) -> Layer | None:
        if not files:
            return None
        with closing(in_memory(embedder=index.embedder, sources=[], updated="")) as database:
            rows = self._vectors_of(index, files).items()
            database.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
            apply_changes(database, Changes(files, set(), {}), [item.file for item in files])
            return Layer(database.serialize(), Generation(None))

    def _vectors_of(self, index: Snapshot, files: Sequence[ReadFile]) -> dict[str, bytes]:
        texts: dict[str, VectorText] = {
            text.key: text for file in files for own in file.vectors for text in own
        }
        found = {key: v for key in texts if (v := self._vectors.get((index.embedder, key)))}
        found |= index.cached_vectors(texts.keys() - found.keys())
        missing = [text for key, text in texts.items() if key not in found]
        new = embedded(missing, self._embedders[index.embedder])
        if new and not self._share(index.embedder, new):
            self._vectors |= {(index.embedder, key): vector for key, vector in new}
        return found | dict(new)

    def _share(self, embedder: str, rows: list[tuple[str, bytes]]) -> bool:
        """Leaves them in the index's cache for the next start and the next update, if it is free."""
        with suppress(StoreError), connect(self._folder) as database:
            database.execute("PRAGMA busy_timeout = 0")
            if format_of(database) == FORMAT_VERSION:
                database.execute("BEGIN IMMEDIATE")
                if read_meta(database).get("embedder") == embedder:
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                    database.execute("COMMIT")
                    return True
        return False


def opened(layer: Layer) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.deserialize(layer.image)
    return database


def _reopens(ruling: Ruling) -> bool:
    """With its solution retired, a thread's other replies are open for review again."""
    return bool(ruling.passage and ruling.passage.question and ruling.passage.trust.is_evidence)


def _ruled(index: Snapshot, ruling: Ruling) -> list[Passage]:
    alike = (
        index.same_text_as(ruling.passage) if ruling.passage else index.in_files_named(ruling.file)
    )
    return [passage for passage in alike if decision_key(passage) == ruling.key]


def _laid(rulings: Rulings, passages: Sequence[Passage]) -> list[Passage]:
    """Where a maintainer chose a reply, one that counted only by its author's role no longer does."""
    chosen = {(p.file, p.entry) for p in passages if rulings.trust_of(p) is Trust.ACCEPTED}
    return [
        rulings.laid_over(
            replace(p, trust=Trust.UNCONFIRMED, basis=None)
            if (p.file, p.entry) in chosen and p.basis in (Basis.ROLE, Basis.DECISION)
            else p
        )
        for p in passages
    ]


def _target(
    index: Snapshot,
    former: Passage,
    rulings: Rulings,
    fresh: Iterable[list[Passage]],
    hidden: frozenset[str],
) -> Passage | None:
    """The same text wherever it is now; else what stands under its title."""
    indexed = [*index.same_text_as(former), *index.in_files_named(Path(former.file).name)]
    near = [*(p for p in indexed if p.file not in hidden), *(p for own in fresh for p in own)]
    same = (p for p in near if decision_key(p) == decision_key(former))
    heirs = (p for p in near if p.title == former.title and same_file(p.file, former.file))
    laid = map(rulings.laid_over, [*same] or heirs)
    return next((passage for passage in laid if passage.trust.is_evidence), None)


def _by_file(index: Snapshot, passages: Iterable[Passage]) -> list[ReadFile]:
    by_name = defaultdict(list)
    for passage in passages:
        by_name[passage.file].append(passage)
    return [_file(name, *index.origin_of(name), own) for name, own in by_name.items()]


def _file(name: str, origin: str, product: str, passages: list[Passage]) -> ReadFile:
    source = Source(path=Path(), product=product)
    return ReadFile(SourceFile(name, source.path, source, origin), "", passages)
