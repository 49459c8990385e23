"""Compares the sources with the index, and reads the files that differ."""

import hashlib
import logging
import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from assistant.models.acts import ActReader
from assistant.reading import READER_VERSION
from assistant.reading.entries import Unreadable
from assistant.records import PageKind, Passage, Progress, Trust
from assistant.sources.files import SourceFile
from assistant.sources.listing import Listing
from assistant.store import searchable
from assistant.store.scope import is_under

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadFile:
    file: SourceFile
    digest: str
    passages: list[Passage] = field(default_factory=list)
    set_aside: str | None = None
    warning: str | None = None
    kind: PageKind | None = None
    has_maintainer: bool | None = None
    """Known only of GitHub's threads."""

    @cached_property
    def parts(self) -> list[list[str]]:
        return searchable.parts_of_each(self.passages)

    @cached_property
    def vectors(self) -> list[tuple[searchable.VectorText, ...]]:
        return list(map(searchable.vector_texts, self.passages, self.parts))


@dataclass
class Changes:
    read: list[ReadFile]
    removed: set[str]
    unreachable: dict[str, str]


def find_changes(
    database: sqlite3.Connection,
    listing: Listing,
    decisions: searchable.Decisions,
    acts: ActReader,
    progress: Progress,
    earlier: sqlite3.Connection | None = None,
) -> Changes:
    """`earlier` is the index that this one is to replace."""
    rows = database.execute("SELECT name, digest, origin, set_aside FROM files").fetchall()
    known = {name: digest for name, digest, *_ in rows}
    readable = (earlier or database).execute("SELECT origin FROM files WHERE set_aside IS NULL")
    served = {row[0] for row in readable}
    changes = Changes([], set(), dict(listing.unreachable))
    listed = set()
    for done, file in enumerate(listing.files, 1):
        digest, decided = "", decisions.get(PurePosixPath(file.name).name, {})
        try:
            digest = _digest(file, decided)
            if known.get(file.name) != digest:
                changes.read.append(_read(file, digest, decided, acts))
        except (Unreadable, OSError) as error:
            is_passing = isinstance(error, OSError)
            reason = (
                f"cannot be read ({error.strerror})" if isinstance(error, OSError) else str(error)
            )
            if is_passing and file.origin in served:
                changes.unreachable[file.origin] = f"it {reason}"
                continue
            digest = reason if is_passing or not digest else digest
            if known.get(file.name) != digest:
                changes.read.append(ReadFile(file, digest, set_aside=reason))
        finally:
            progress("Reading", done, len(listing.files))
        listed.add(file.name)
    _tell_of_missing_maintainers(changes.read, listing.files)
    changes.removed = {
        name
        for name, _, origin, _ in rows
        if name not in listed and not is_under(origin, changes.unreachable)
    }
    return changes


def _digest(file: SourceFile, decided: Mapping[str, Trust]) -> str:
    """Differs whenever the file would be stored differently."""
    source = file.source
    options = (
        READER_VERSION,
        file.origin,
        source.product,
        source.trust,
        source.maintainers,
        source.url,
        source.kind,
        file.site is not None,
        file.published,
        file.address,
    )
    given = sorted((key, trust.value) for key, trust in decided.items())
    return hashlib.sha256(f"{options!r} {given!r} {file.digest()}".encode()).hexdigest()


def _read(file: SourceFile, digest: str, decided: Mapping[str, Trust], acts: ActReader) -> ReadFile:
    found, warning = file.read(acts, searchable.decided_by(decided))
    # Read without the act model, it is read again next time.
    digest = "" if acts.has_failed else digest
    return ReadFile(file, digest, found.passages, None, warning, found.kind, found.has_maintainer)


def _tell_of_missing_maintainers(read: list[ReadFile], listed: list[SourceFile]) -> None:
    """Of a source that was read whole: a few changed threads tell nothing."""
    unread = Counter(file.source.name for file in listed)
    unread.subtract(item.file.source.name for item in read)
    marks = {(item.file.source.name, item.has_maintainer) for item in read}
    for name, left in unread.items():
        if not left and (name, False) in marks and (name, True) not in marks:
            log.warning(
                "Warning: no post in %s is a maintainer's. GitHub shows a member whose membership is "
                "private as an outsider: name them with `assistant add … --maintainer LOGIN`.",
                name,
            )
