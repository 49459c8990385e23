"""Makes the index mirror its sources, embedding only what is new."""

import logging
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from assistant.errors import IndexBusyError, InputError, StoreError
from assistant.models.acts import ActReader, default_reader
from assistant.models.encoders import Embedder
from assistant.records import Progress
from assistant.settings import Source
from assistant.sources import remote
from assistant.sources.listing import Listing, list_files, named
from assistant.store import rebuilding, remembering, upgrading
from assistant.store.changes import Changes, find_changes
from assistant.store.contents import Contents, contents_of
from assistant.store.embedding import embedded
from assistant.store.schema import (
    check_embedder,
    check_readable,
    connect,
    is_outdated,
    read_meta,
    write_meta,
)
from assistant.store.searchable import Decisions
from assistant.store.vectors import VectorIndex
from assistant.store.writing import apply_changes

log = logging.getLogger(__name__)

_EMBEDDED_PER_COMMIT = 256


@dataclass(frozen=True)
class IndexReport:
    contents: Contents
    read: int
    unchanged: int
    removed: int
    embedded: int
    seconds: float
    unreachable: dict[str, str] = field(default_factory=dict)
    """By source or folder, why it was left as it was."""


@dataclass(frozen=True)
class Update:
    """What to mirror, and how."""

    sources: Sequence[Source]
    remember: bool = True
    """The sources were named for this index, and stand until others are."""
    rebuild: bool = False
    fetch: bool = False
    decisions: Decisions = field(default_factory=dict)
    team: Path | None = None
    skipped: Collection[Path] = ()
    book: upgrading.DecisionBook | None = None
    acts: ActReader = field(default_factory=default_reader)
    stamps: Mapping[str, str] = field(default_factory=dict)
    """Of the team's pages, as their files are now."""

    @property
    def remembered(self) -> list[dict[str, Any]]:
        own = [s for s in self.sources if s.path != self.team or len(self.sources) == 1]
        return [source.model_dump(mode="json") for source in own] if self.remember else []


def remembered_sources(folder: Path) -> tuple[Source, ...]:
    """The paths that the index was last told to mirror, if it was told any."""
    paths = _last_meta(folder).get("paths")
    return tuple(Source(**item) for item in (remembering.kept(folder) if paths is None else paths))


def indexed_sources(folder: Path) -> list[str]:
    return [source["path"] for source in _last_meta(folder).get("sources", [])]


def _last_meta(folder: Path) -> dict[str, Any]:
    with suppress(StoreError), connect(folder) as database:
        return read_meta(database)
    return {}


def update_index(
    folder: Path, update: Update, embedder: Embedder, progress: Progress
) -> IndexReport:
    started = time.perf_counter()
    with _only_writer(folder):
        unfetched, identities = _fetch(update, progress), _last_meta(folder).get("identities")
        is_upgrade = is_outdated(folder)
        if is_upgrade and not update.rebuild:
            with connect(folder) as old:
                check_readable(old, embedder.name, folder)
            log.info("The index moves to a new format, once. It goes on answering meanwhile.")
        is_anew = update.rebuild or is_upgrade
        target = rebuilding.draft_in(folder, embedder.name) if is_anew else folder
        with connect(target, create=True) as database:
            check_embedder(read_meta(database), embedder.name, folder)
            skipped = [*update.skipped, folder.resolve()]
            listing = list_files(update.sources, skipped, update.team, identities)
            if update.rebuild:
                rebuilding.check_nothing_is_lost(folder, listing.unreachable)
            with connect(folder) if is_upgrade else nullcontext() as old:
                changes = _changes(database, old, listing, update, progress)
            count = _embed_new(database, changes, embedder, progress)
            # One transaction, so that a reader sees all of an update or none of it.
            database.execute("BEGIN IMMEDIATE")
            apply_changes(database, changes, listing.files)
            _remember(database, update, embedder=embedder.name, identities=listing.identities)
            database.execute("COMMIT")
        remembering.keep(folder, update.remembered)
        if is_anew:
            rebuilding.put_in_place(folder)
        with connect(folder) as database:
            VectorIndex.bring_up_to_date(folder, database)
            contents = contents_of(database)
    unreachable = changes.unreachable | unfetched
    for name, cause in unreachable.items():
        log.warning("Warning: %s was left as it is in the index: %s.", name, cause.rstrip("."))
    read, seconds = len(changes.read), time.perf_counter() - started
    unchanged = max(len(listing.files) - read, 0)
    return IndexReport(contents, read, unchanged, len(changes.removed), count, seconds, unreachable)


@contextmanager
def _only_writer(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "writer.lock", timeout=0):
            yield
    except Timeout:
        raise IndexBusyError(
            f"Another process is updating the index in {folder}. Wait for it to end, and try again."
        ) from None
    except OSError as error:
        raise StoreError(
            f"Cannot write the index in {folder}: {error.strerror}. Free some space, or pass "
            "--index a folder that you can write to."
        ) from None


def _fetch(update: Update, progress: Progress) -> dict[str, str]:
    """Returns why each fetch failed. One that was never fetched is fetched in any case."""
    due = [s for s in update.sources if s.remote and (update.fetch or not remote.is_fetched(s))]
    failures = {}
    for done, source in enumerate(due):
        progress("Fetching", done, len(due))
        try:
            remote.fetch(source, progress)
        except InputError as error:
            failures[source.name] = str(error)
        progress("Fetching", done + 1, len(due))
    return failures


def _changes(
    database: sqlite3.Connection,
    old: sqlite3.Connection | None,
    listing: Listing,
    update: Update,
    progress: Progress,
) -> Changes:
    """`old` is an index of the former format, which `database` is to replace."""
    files, acts = listing.files, update.acts
    if update.book and old:
        update.book.move(upgrading.heirs_of(old, files, update.book.decisions(), acts))
    elif update.book:
        update.book.move(
            upgrading.heirs_by_title(database, files, update.book.retired_titles(), acts)
        )
    changes = find_changes(database, listing, update.decisions, acts, progress, earlier=old)
    changes.read += upgrading.out_of_reach(old, changes.unreachable) if old else ()
    return changes


def _embed_new(
    database: sqlite3.Connection, changes: Changes, embedder: Embedder, progress: Progress
) -> int:
    """Commits as it goes, so that an interrupted run's work is kept."""
    wanted = {text.key: text for file in changes.read for texts in file.vectors for text in texts}
    is_cached = "SELECT 1 FROM vectors WHERE key = ?"
    new = [
        text for key, text in wanted.items() if not database.execute(is_cached, (key,)).fetchone()
    ]
    # Like lengths batch well.
    new.sort(key=lambda item: (item.max_tokens, len(item.text.encode())))
    for start in range(0, len(new), _EMBEDDED_PER_COMMIT):
        batch = new[start : start + _EMBEDDED_PER_COMMIT]
        rows = embedded(batch, embedder)
        database.execute("BEGIN IMMEDIATE")
        write_meta(database, embedder=embedder.name)
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        database.execute("COMMIT")
        progress("Embedding", start + len(batch), len(new))
    return len(new)


def _remember(database: sqlite3.Connection, update: Update, **facts: object) -> None:
    places = [{"name": s.name, "path": str(s.path), "git": s.remote} for s in named(update.sources)]
    write_meta(database, sources=places, paths=update.remembered, team=update.stamps, **facts)
