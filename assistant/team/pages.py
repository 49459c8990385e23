"""The answers, uploads and pointers that maintainers add, as rows of the team's store."""

import hashlib
import json
import time
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import PurePosixPath

from assistant.errors import InputError
from assistant.records import Passage
from assistant.settings import Settings
from assistant.store.searchable import from_record, to_record
from assistant.team.answer_page import AnswerPage
from assistant.team.schema import TeamDatabase
from assistant.text.tokens import name_key

UPLOADS = "uploads"


class State(StrEnum):
    SERVED = "served"
    CONTESTED = "contested"
    """A second answer to a gap. It waits for a maintainer to choose."""
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Page:
    name: str
    """Its path under corpus/team."""
    state: State
    stamp: str
    changed: float
    digests: tuple[str, ...]
    """Of each version that its file may still have, the latest last."""
    written: AnswerPage | None
    """None for an upload."""
    gap: tuple[str, ...]
    """The questions that it closed."""

    def rivals(self, other: "Page") -> bool:
        if not (self.written and other.written) or self.name == other.name:
            return False
        return not self._claims.isdisjoint(other._claims)

    @cached_property
    def _claims(self) -> set[tuple[PurePosixPath, str]]:
        """A limited room has a folder of its own, and its own answers."""
        question = name_key(self.written.question) if self.written else ""
        return {(_folder(self.name), claim) for claim in (question, *self.gap)}


@dataclass(frozen=True)
class Pointed:
    id: str
    question: str
    passage: Passage
    gap: tuple[str, ...]
    is_withdrawn: bool


def conflicts_among(pages: Sequence[Page]) -> list[list[Page]]:
    standing = [page for page in pages if page.state is not State.WITHDRAWN]
    groups: list[list[Page]] = []
    for page in reversed(standing):
        if (group := next((g for g in groups if any(map(page.rivals, g))), None)) is None:
            groups.append(group := [])
        group.append(page)
    return [group for group in groups if group[1:] or group[0].state is State.CONTESTED]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _folder(name: str) -> PurePosixPath:
    return PurePosixPath(name).parent


class Pages:
    def __init__(self, database: TeamDatabase, settings: Settings) -> None:
        self.database, self.settings = database, settings

    def all(self) -> list[Page]:
        """The latest first, withdrawn ones too."""
        return self._where("1")

    def named(self, name: str) -> Page | None:
        return next(iter(self._where("name = ?", name)), None)

    def _where(self, condition: str, *values: str) -> list[Page]:
        with self.database.transaction(write=False) as database:
            rows = database.execute(
                "SELECT name, state, stamp, changed, digests, question, answer, wordings, gap "
                f"FROM pages WHERE {condition} ORDER BY changed DESC",
                values,
            )
            return [
                Page(
                    name,
                    State(state),
                    stamp,
                    changed,
                    _listed(digests),
                    AnswerPage(question, answer, _listed(wordings)) if answer else None,
                    _listed(gap),
                )
                for name, state, stamp, changed, digests, question, answer, wordings, gap in rows
            ]

    def content(self, name: str) -> bytes:
        with self.database.transaction(write=False) as database:
            query = "SELECT content FROM pages WHERE name = ?"
            return bytes(database.execute(query, (name,)).fetchone()[0])

    def put(
        self,
        name: str,
        content: bytes,
        written: AnswerPage | None = None,
        *,
        gap: Sequence[str] = (),
        state: State = State.SERVED,
        stamp: str = "",
    ) -> Page:
        with self.database.action() as database:
            former, text = self.named(name), written or AnswerPage("", "")
            digests = [*(former.digests if former else ()), digest_of(content)]
            closed = sorted({*gap, *(former.gap if former else ())})
            database.execute(
                "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(name, state, stamp + uuid.uuid4().hex[:12], time.time(), json.dumps(digests)),
                    *(text.question, text.answer, json.dumps(text.wordings), json.dumps(closed)),
                    content,
                ),
            )
            return self.required(name)

    def forget_versions(self, page: Page) -> None:
        with self.database.transaction() as database:
            latest = json.dumps(page.digests[-1:])
            database.execute("UPDATE pages SET digests = ? WHERE name = ?", (latest, page.name))

    def required(self, name: str) -> Page:
        if page := self.named(name):
            return page
        raise InputError("There is no such answer or upload. Reload the tab.")

    def add_answer(self, written: AnswerPage, folder: str = "", gap: Sequence[str] = ()) -> Page:
        """Saving the same twice makes one answer. Another one to the same gap has to wait."""
        with self.database.action():
            pages, content = self.all(), written.content
            twins = (
                page.name
                for page in pages
                if page.written
                and (page.written.question, page.written.answer)
                == (written.question, written.answer)
                and _folder(page.name) == PurePosixPath(folder)
            )
            names = (
                str(
                    PurePosixPath(
                        folder,
                        f"{time.strftime('%Y-%m-%d')}-{digest_of(content + b' ' * n)[:8]}.md",
                    )
                )
                for n in range(len(pages) + 1)
            )
            taken = {page.name for page in pages}
            name = next(twins, None) or next(name for name in names if name not in taken)
            return self._placed(self.put(name, content, written, gap=gap))

    def _placed(self, page: Page) -> Page:
        if any(page.rivals(other) for other in self._where("state = ?", State.SERVED)):
            return self.set_state(page.name, State.CONTESTED)
        return page

    def restore(self, name: str) -> Page:
        with self.database.action():
            return self._placed(self.set_state(name, State.SERVED))

    def withdraw(self, name: str) -> Page:
        """An answer that waited for it takes its place."""
        with self.database.action():
            page = self.set_state(name, State.WITHDRAWN)
            for waiting in filter(page.rivals, self._where("state = ?", State.CONTESTED)):
                self.restore(waiting.name)
            return page

    def settle(self, name: str) -> None:
        """Serves this answer, and withdraws its rivals."""
        with self.database.action():
            page = self.set_state(name, State.SERVED)
            for rival in filter(page.rivals, self._where("state != ?", State.WITHDRAWN)):
                self.set_state(rival.name, State.WITHDRAWN)

    def set_state(self, name: str, state: State) -> Page:
        with self.database.action() as database:
            is_kept = state is not State.WITHDRAWN or self.required(name).written is not None
            database.execute(
                "UPDATE pages SET state = ?, stamp = ?, changed = ?, content = iif(?, content, x'') "
                "WHERE name = ?",
                (state, uuid.uuid4().hex[:12], time.time(), is_kept, name),
            )
            return self.required(name)

    def point(self, question: str, passage: Passage, gap: Iterable[str]) -> None:
        """A question has one page: pointing it at another replaces the first."""
        row = (
            f"page-{digest_of(name_key(question).encode())[:8]}",
            question,
            to_record(passage, False),
        )
        with self.database.action() as database:
            database.execute(
                "INSERT OR REPLACE INTO pointers VALUES (?, ?, ?, ?, 0)", (*row, json.dumps([*gap]))
            )

    def unpoint(self, pointer_id: str) -> None:
        with self.database.action() as database:
            database.execute("UPDATE pointers SET withdrawn = 1 WHERE id = ?", (pointer_id,))

    def pointers(self) -> list[Pointed]:
        with self.database.transaction(write=False) as database:
            return [
                Pointed(name, question, from_record(record, None, None), _listed(gap), bool(gone))
                for name, question, record, gap, gone in database.execute("SELECT * FROM pointers")
            ]


def _listed(column: str) -> tuple[str, ...]:
    return tuple(json.loads(column))
