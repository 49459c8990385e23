"""data/bots.sqlite: each message is written here before it is acknowledged."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from assistant.frontends.bots.platform import Incoming, Part, Reply
from assistant.team.database import transaction

FORMAT_VERSION = 1
CONVERSATION_SECONDS = 1800
_KEYS_KEPT_SECONDS = 365 * 86400  # An edit delivers a message again, however old it is.
_KEPT_CHARS = 8000
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS messages (
    number INTEGER PRIMARY KEY AUTOINCREMENT, platform TEXT NOT NULL, key TEXT NOT NULL,
    room TEXT NOT NULL, person TEXT NOT NULL, conversation TEXT NOT NULL, received REAL NOT NULL,
    job TEXT, question TEXT, answer_id TEXT, about TEXT, saved TEXT, UNIQUE (platform, key)
);
CREATE INDEX IF NOT EXISTS messages_by_room ON messages (room, received);
CREATE INDEX IF NOT EXISTS messages_by_time ON messages (received);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Job(BaseModel):
    """A message, and how far its reply has got."""

    message: Incoming
    number: int = 0
    reply: Reply | None = None
    sent: list[tuple[str, Part]] = []
    in_doubt: bool = False
    """A part went out, and the platform's response was not seen."""
    failures: int = 0


@dataclass(frozen=True)
class Earlier:
    """A question that was answered, or else an answer that a maintainer saved."""

    number: int
    person: str
    conversation: str
    received: float
    question: str | None
    answer_id: str | None
    about: str | None
    saved: str | None


class Inbox:
    def __init__(self, folder: Path, platform: str, keep_days: float) -> None:
        self._path, self._platform = folder / "bots.sqlite", platform
        self._text_seconds = max(keep_days * 86400, CONVERSATION_SECONDS)
        with suppress(OSError):  # A waiting job holds the address that its reply goes to.
            folder.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with transaction(self._path, _SCHEMA, FORMAT_VERSION) as database:
            yield database

    def add(self, message: Incoming) -> Job | None:
        """None if the message has come before."""
        job = Job(message=message)
        place = message.key, message.room, message.person, message.conversation
        with self._open() as database:
            added = database.execute(
                """INSERT OR IGNORE INTO messages (platform, key, room, person, conversation,
                received, job) VALUES (?, ?, ?, ?, ?, ?, ?)""",
                (self._platform, *place, time.time(), job.model_dump_json()),
            )
        job.number = added.lastrowid or 0
        return job if added.rowcount else None

    def unfinished(self) -> list[Job]:
        with self._open() as database:
            rows = database.execute(
                "SELECT number, job FROM messages WHERE platform = ? AND job NOT NULL ORDER BY 1",
                (self._platform,),
            )
            return [
                Job.model_validate_json(job).model_copy(update={"number": n}) for n, job in rows
            ]

    def save(self, job: Job, **facts: str | None) -> None:
        """`facts` are fields of `Earlier`."""
        values = {name: text and text[-_KEPT_CHARS:] for name, text in facts.items()}
        self._set(job.number, values | {"job": job.model_dump_json()})

    def finish(self, job: Job) -> None:
        self._set(job.number, {"job": None})

    def unsave(self, earlier: Earlier) -> None:
        self._set(earlier.number, {"saved": None})

    def forget(self, job: Job) -> None:
        """For a message that got no reply: edited into a mention, it is new."""
        with self._open() as database:
            database.execute("DELETE FROM messages WHERE number = ?", (job.number,))

    def _set(self, number: int, values: dict[str, str | None]) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        with self._open() as database:
            database.execute(
                f"UPDATE messages SET {columns} WHERE number = ?", (*values.values(), number)
            )

    def earlier(self, job: Job) -> list[Earlier]:
        """What came before in the job's room, latest first."""
        now = time.time()
        with self._open() as database:
            database.execute("DELETE FROM messages WHERE received < ?", (now - _KEYS_KEPT_SECONDS,))
            database.execute(
                "UPDATE messages SET question = NULL WHERE received < ? AND question NOT NULL",
                (now - self._text_seconds,),
            )
            rows = database.execute(
                """SELECT number, person, conversation, received, question, answer_id, about, saved
                FROM messages WHERE platform = ? AND room = ? AND number < ?
                AND (question NOT NULL OR saved NOT NULL) ORDER BY received DESC LIMIT 500""",
                (self._platform, job.message.room, job.number),
            )
            return [Earlier(*row) for row in rows]
