"""What an index of a former format hands on to the one that replaces it: nothing may be lost."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Protocol

from assistant.models.acts import ActReader
from assistant.reading.entries import Unreadable
from assistant.records import Passage, Trust
from assistant.settings import Source
from assistant.sources.files import SourceFile
from assistant.store.changes import ReadFile
from assistant.store.scope import is_under
from assistant.store.searchable import Decisions, decision_key, from_record
from assistant.text.markup import plain
from assistant.text.tokens import name_key

Heirs = dict[tuple[str, str], list[Passage]]
"""By a decision's file name and key, the passages that hold its text now."""


class DecisionBook(Protocol):
    def retired_titles(self) -> dict[tuple[str, str], str]: ...

    def decisions(self) -> Decisions: ...

    def move(self, heirs: Heirs) -> None: ...


_STRETCH = 12


def heirs_of(
    old: sqlite3.Connection, files: Sequence[SourceFile], decisions: Decisions, acts: ActReader
) -> Heirs:
    """A decision names its passage by its text, and pages are cut otherwise than they were."""
    heirs: Heirs = {}
    for file in files:
        name = PurePosixPath(file.name).name
        decided = decisions.get(name, {})
        former = (
            [p for p in _stored(old, file.origin) if decision_key(p) in decided] if decided else []
        )
        if not former:
            continue
        with suppress(Unreadable, OSError):
            current = file.read(acts)[0].passages
            for passage in former:
                key = decision_key(passage)
                heirs.setdefault((name, key), []).extend(_heirs(passage, decided[key], current))
    return heirs


def heirs_by_title(
    database: sqlite3.Connection,
    files: Sequence[SourceFile],
    retired: Mapping[tuple[str, str], str],
    acts: ActReader,
) -> Heirs:
    """For files that are new to this index, where no former index tells what text was retired."""
    if not retired:
        return {}
    known = {row[0] for row in database.execute("SELECT name FROM files WHERE digest != ''")}
    names = {name for name, _ in retired}
    names &= {PurePosixPath(file.name).name for file in files if file.name not in known}
    current: dict[str, list[Passage]] = {name: [] for name in names}
    for file in files:
        with suppress(Unreadable, OSError):
            if (name := PurePosixPath(file.name).name) in current:
                current[name] += file.read(acts)[0].passages
    heirs: Heirs = {}
    for (name, key), title in retired.items():
        if name in current and key not in map(decision_key, current[name]):
            notes = [passage for passage in current[name] if not passage.question]
            named = [passage for passage in notes if passage.title == title]
            heirs[name, key] = named or [p for p in notes if p.trail[-1:] == (title,)]
    return heirs


def _heirs(former: Passage, trust: Trust, current: Sequence[Passage]) -> list[Passage]:
    if same := [p for p in current if decision_key(p) == decision_key(former)]:
        return same
    theirs, heirs = _stretches(former), []
    for passage in current:
        own = _stretches(passage)
        shared = len(own & theirs)
        # What holds retired text stays retired, but only the accepted text itself is accepted.
        enough = 0.9 * len(own) if trust.is_evidence else 0.5 * min(len(own), len(theirs))
        is_near = passage.lines[0] <= former.lines[1] and former.lines[0] <= passage.lines[1]
        if shared and shared >= enough and (is_near or passage.title == former.title):
            heirs.append(passage)
    return heirs


def _stretches(passage: Passage) -> set[str]:
    text = name_key(plain(passage.body))
    return {text[start : start + _STRETCH] for start in range(max(len(text) - _STRETCH, 0) + 1)}


def out_of_reach(old: sqlite3.Connection, unreachable: Mapping[str, str]) -> Iterator[ReadFile]:
    """The files that cannot be read again now keep their passages until they can."""
    rows = old.execute(
        "SELECT name, origin, product, is_product_set, link, date, set_aside, warning FROM files"
    )
    for name, origin, product, is_product_set, link, date, set_aside, warning in rows.fetchall():
        if is_under(origin, unreachable):
            source = Source(path=Path(origin), product=product if is_product_set else "")
            file = SourceFile(name, source.path, source, origin, link, date)
            yield ReadFile(file, "", _stored(old, origin), set_aside, warning)


def _stored(old: sqlite3.Connection, origin: str) -> list[Passage]:
    rows = old.execute(
        "SELECT record FROM passages p JOIN files f ON f.id = file_id WHERE origin = ? ORDER BY p.id",
        (origin,),
    )
    return [from_record(record, None, None) for (record,) in rows]
