"""Makes the index mirror its sources, embedding only what is new."""

import hashlib
import shutil
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from assistant.errors import StoreError
from assistant.models.encoders import Embedder
from assistant.reading.entries import Unreadable
from assistant.reading.pages import READER_VERSION, read_passages
from assistant.records import Passage, Trust
from assistant.settings import Source
from assistant.store import searchable
from assistant.store.folder_names import learn_products
from assistant.store.schema import DATABASE, check_embedder, connect, read_meta, write_meta
from assistant.store.snapshot import Contents, contents_of
from assistant.store.sources import SourceFile, list_files
from assistant.store.vectors import VectorIndex
from assistant.text.tokens import keywords

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""

_EMBEDDED_PER_COMMIT = 32
_SPARE_VECTORS = 20_000


@dataclass(frozen=True)
class IndexReport:
    contents: Contents
    read: int
    unchanged: int
    removed: int
    embedded: int
    seconds: float


@dataclass(frozen=True)
class _Update:
    file: SourceFile
    digest: str
    passages: list[Passage] = field(default_factory=list)
    set_aside: str | None = None
    vectors: list[tuple[searchable.VectorText, ...]] = field(default_factory=list)
    """For each passage; empty for one that no search should find."""


def remembered_sources(folder: Path) -> tuple[Source, ...]:
    """The paths that the index was last told to mirror, if it was told any."""
    with suppress(StoreError), connect(folder) as database:
        return tuple(Source(**item) for item in read_meta(database).get("paths", []))
    return ()


def update_index(
    folder: Path,
    sources: Sequence[Source],
    embedder: Embedder,
    *,
    remember: bool = True,
    rebuild: bool = False,
    decisions: searchable.Decisions | None = None,
    team: Path | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> IndexReport:
    started = time.perf_counter()
    files = list_files(sources, folder, team)
    with (
        _only_writer(folder),
        _destination(folder, rebuild) as target,
        connect(target, create=True) as database,
    ):
        check_embedder(read_meta(database), embedder.name, folder)
        known = dict(database.execute("SELECT name, digest FROM files").fetchall())
        updates = _read_changed(files, known, decisions or {}, progress)
        removed = known.keys() - {file.name for file in files}
        embedded = _embed_new(database, updates, embedder, progress)

        # One transaction, so that a reader sees all of an update or none of it.
        database.execute("BEGIN IMMEDIATE")
        if updates or removed or "generation" not in read_meta(database):
            _apply(database, updates, removed)
        paths = [source.model_dump(mode="json") for source in sources]
        write_meta(database, embedder=embedder.name, sources=paths, paths=paths if remember else [])
        database.execute("COMMIT")
        if updates or removed:
            VectorIndex.build(database).save(folder, read_meta(database)["generation"])
        contents = contents_of(database)
    unchanged = len(files) - len(updates)
    return IndexReport(
        contents, len(updates), unchanged, len(removed), embedded, time.perf_counter() - started
    )


@contextmanager
def _only_writer(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "writer.lock", timeout=0):
            yield
    except Timeout:
        raise StoreError(
            f"Another process is updating the index in {folder}. Wait for it to end."
        ) from None
    except OSError as error:
        raise StoreError(
            f"Cannot write the index in {folder}: {error.strerror}. Free some space, or pass "
            "--index a folder that you can write to."
        ) from None


@contextmanager
def _destination(folder: Path, rebuild: bool) -> Iterator[Path]:
    """A rebuild is made beside the old index, which answers until the new one is whole."""
    if not rebuild:
        yield folder
        return
    draft = folder / "rebuild"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    yield draft
    for journal in ("-wal", "-shm"):
        (folder / (DATABASE + journal)).unlink(missing_ok=True)
    (draft / DATABASE).replace(folder / DATABASE)
    shutil.rmtree(draft)


def _read_changed(
    files: list[SourceFile],
    known: dict[str, str],
    decisions: searchable.Decisions,
    progress: Progress,
) -> list[_Update]:
    updates = []
    for done, file in enumerate(files, 1):
        digest = ""
        try:
            data = file.read()
            options = f"{READER_VERSION} {file.source.model_dump_json(exclude={'path'})}"
            decided = decisions.get(PurePosixPath(file.name).name, {})
            options += "".join(f" {key}={trust}" for key, trust in sorted(decided.items()))
            digest = hashlib.sha256(options.encode() + data).hexdigest()
            if known.get(file.name) != digest:
                updates.append(_read(file, data, digest, decided))
        except Unreadable as reason:
            if known.get(file.name) != (digest or str(reason)):
                updates.append(_Update(file, digest or str(reason), set_aside=str(reason)))
        progress("Reading", done, len(files))
    return updates


def _read(file: SourceFile, data: bytes, digest: str, decided: Mapping[str, Trust]) -> _Update:
    passages = [
        replace(passage, trust=decided.get(searchable.decision_key(passage), passage.trust))
        for passage in read_passages(file.name, data)
    ]
    if file.source.trust_replies:
        settled = {passage.entry for passage in passages if passage.trust.is_evidence}
        passages = [
            replace(p, trust=Trust.DOCUMENTED)
            if p.trust is Trust.UNCONFIRMED and p.entry not in settled
            else p
            for p in passages
        ]
    wanted = zip(passages, searchable.findable(passages), strict=True)
    return _Update(
        file, digest, passages, None, [searchable.vector_texts(p) if ok else () for p, ok in wanted]
    )


def _embed_new(
    database: sqlite3.Connection, updates: list[_Update], embedder: Embedder, progress: Progress
) -> int:
    """Commits as it goes, so that an interrupted run's work is kept."""
    wanted = {text.key: text for update in updates for texts in update.vectors for text in texts}
    is_cached = "SELECT 1 FROM vectors WHERE key = ?"
    new = [
        text for key, text in wanted.items() if not database.execute(is_cached, (key,)).fetchone()
    ]
    for start in range(0, len(new), _EMBEDDED_PER_COMMIT):
        batch = new[start : start + _EMBEDDED_PER_COMMIT]
        rows = [
            (item.key, embedder.embed([item.text], item.max_tokens)[0].tobytes()) for item in batch
        ]
        database.execute("BEGIN IMMEDIATE")
        write_meta(database, embedder=embedder.name)
        database.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
        database.execute("COMMIT")
        progress("Embedding", start + len(batch), len(new))
    return len(new)


def _apply(database: sqlite3.Connection, updates: list[_Update], removed: set[str]) -> None:
    outdated = removed | {update.file.name for update in updates}
    database.executemany("DELETE FROM files WHERE name = ?", [(name,) for name in outdated])
    for update in updates:
        _insert(database, update)
    learnt = [(product, name) for name, product in learn_products(database).items()]
    database.executemany("UPDATE files SET product = ? WHERE name = ?", learnt)
    _trim_cache(database)
    parts = database.execute("SELECT count(*) FROM parts").fetchone()[0]
    write_meta(
        database,
        generation=uuid.uuid4().hex[:12],
        parts=parts,
        updated=time.strftime("%Y-%m-%d %H:%M"),
    )


def _insert(database: sqlite3.Connection, update: _Update) -> None:
    file_id = database.execute(
        "INSERT INTO files (name, digest, source, origin, set_aside) VALUES (?, ?, ?, ?, ?)",
        (
            update.file.name,
            update.digest,
            update.file.source.name,
            update.file.origin,
            update.set_aside,
        ),
    ).lastrowid
    folders = " ".join(map(searchable.folder_term, PurePosixPath(update.file.name).parts[:-1]))
    for passage, texts in zip(update.passages, update.vectors, strict=True):
        keys = tuple(text.key for text in texts) or (None, None)
        record = searchable.to_record(passage)
        passage_id = database.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (file_id, passage.entry, passage.trust, searchable.fingerprint(passage), record, *keys),
        ).lastrowid
        title, context = (
            " ".join(keywords(passage.title)),
            " ".join(searchable.context_terms(passage)),
        )
        for part in searchable.parts_of(passage) if texts else []:
            part_id = database.execute(
                "INSERT INTO parts VALUES (NULL, ?, ?)", (passage_id, part)
            ).lastrowid
            database.execute(
                "INSERT INTO keywords (rowid, title, context, body, folders) VALUES (?, ?, ?, ?, ?)",
                (part_id, title, context, " ".join(keywords(part)), folders),
            )


def _trim_cache(database: sqlite3.Connection) -> None:
    """Unused vectors are kept for content that comes back, but only so many of them."""
    cached, passages = database.execute(
        "SELECT (SELECT count(*) FROM vectors), count(*) FROM passages"
    ).fetchone()
    if cached > 2 * passages + _SPARE_VECTORS:
        database.execute(
            """DELETE FROM vectors WHERE key NOT IN (
            SELECT title_vector FROM passages WHERE title_vector NOT NULL
            UNION SELECT gist_vector FROM passages WHERE gist_vector NOT NULL)"""
        )
