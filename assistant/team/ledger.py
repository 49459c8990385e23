"""data/team.sqlite. Unlike the index it cannot be made again, so nothing here ever rebuilds it."""

import sqlite3
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from assistant.errors import InputError
from assistant.records import Answer, Passage, Status, Trust
from assistant.store.searchable import Decisions, decision_key
from assistant.team.database import transaction
from assistant.text.secrets import mask_secrets

FORMAT_VERSION = 1
_KEPT_CHARS = 4000
_RATED_WITHIN = 7 * 86400
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS questions (
    id TEXT PRIMARY KEY, asked REAL NOT NULL, front_end TEXT NOT NULL, text TEXT NOT NULL,
    topic TEXT NOT NULL, status TEXT NOT NULL, answer TEXT NOT NULL, cited TEXT NOT NULL,
    cited_key TEXT NOT NULL, helpful INTEGER,
    comment TEXT NOT NULL DEFAULT '', closed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS questions_by_time ON questions (asked);
CREATE TABLE IF NOT EXISTS decisions (
    file TEXT NOT NULL, key TEXT NOT NULL, trust TEXT NOT NULL, title TEXT NOT NULL,
    decided REAL NOT NULL, PRIMARY KEY (file, key)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Asked:
    id: str
    front_end: str
    text: str
    topic: str
    status: str
    comment: str
    answer: str
    cited: str
    """The title of the passage that the answer cited first."""
    cited_key: str


@dataclass(frozen=True)
class Decided:
    file: str
    key: str
    trust: str
    title: str


class Ledger:
    def __init__(self, folder: Path, keep_days: float) -> None:
        self._path, self._keep_days = folder / "team.sqlite", keep_days

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with transaction(self._path, _SCHEMA, FORMAT_VERSION) as database:
            oldest = time.time() - self._keep_days * 86400
            database.execute("DELETE FROM questions WHERE asked < ?", (oldest,))
            yield database

    def record(
        self, front_end: str, text: str, topic: str, answer: Answer, cited: Passage | None
    ) -> str:
        """Returns the id under which feedback is given."""
        answer_id = uuid.uuid4().hex
        text, topic = (mask_secrets(part)[-_KEPT_CHARS:] for part in (text, topic))
        source = (cited.title, decision_key(cited)) if cited else ("", "")
        row = (
            answer_id,
            time.time(),
            front_end,
            text,
            topic,
            answer.status.value,
            answer.text[:_KEPT_CHARS],
            *source,
        )
        if self._keep_days:
            with self._open() as database:
                database.execute(
                    "INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, '', 0)", row
                )
        return answer_id

    def rate_latest(self, front_end: str, message: str, helpful: bool) -> None:
        """Takes "thanks" or "it did not work" for the answer to that message, unless it has a rating."""
        ending = mask_secrets(message)[-_KEPT_CHARS:]
        with self._open() as database:
            database.execute(
                """UPDATE questions SET helpful = ? WHERE helpful IS NULL AND status = ? AND id = (
                SELECT id FROM questions WHERE front_end = ? AND asked > ? AND substr(text, ?) = ?
                ORDER BY asked DESC LIMIT 1)""",
                (
                    helpful,
                    Status.ANSWERED,
                    front_end,
                    time.time() - _RATED_WITHIN,
                    -len(ending),
                    ending,
                ),
            )

    def rate(self, answer_id: str, helpful: bool, comment: str = "") -> None:
        with self._open() as database:
            update = "UPDATE questions SET helpful = ?, comment = ? WHERE id = ?"
            row = helpful, mask_secrets(comment)[:_KEPT_CHARS], answer_id
            if not database.execute(update, row).rowcount:
                raise InputError(
                    "No kept answer has that id. Send the `answer_id` of a recent one."
                )

    def answers(self, ids: Sequence[str]) -> dict[str, str]:
        """By id, the text of those that are still kept."""
        with self._open() as database:
            marks = ", ".join("?" * len(ids))
            return dict(
                database.execute(f"SELECT id, answer FROM questions WHERE id IN ({marks})", ids)
            )

    def unmet(self, limit: int) -> list[Asked]:
        """The latest questions that were declined or thumbed down, and are still open."""
        with self._open() as database:
            rows = database.execute(
                """SELECT id, front_end, text, topic, status, comment, answer, cited, cited_key FROM questions
                WHERE NOT closed AND (status IN (?, ?) OR helpful = 0) ORDER BY asked DESC LIMIT ?""",
                (Status.NOT_FOUND, Status.UNCONFIRMED, limit),
            )
            return [Asked(*row) for row in rows]

    def close(self, ids: Iterable[str], closed: bool = True) -> None:
        with self._open() as database:
            database.executemany(
                "UPDATE questions SET closed = ? WHERE id = ?", [(closed, i) for i in ids]
            )

    def times_asked(self) -> Counter[str]:
        """By title, how often an unconfirmed thread was all there was to offer."""
        with self._open() as database:
            rows = database.execute(
                "SELECT cited FROM questions WHERE status = ?", (Status.UNCONFIRMED,)
            )
            return Counter(row[0] for row in rows)

    def decide(self, passage: Passage, trust: Trust) -> None:
        # Without its folders: they change with the paths that are indexed.
        row = (
            PurePosixPath(passage.file).name,
            decision_key(passage),
            trust,
            passage.title,
            time.time(),
        )
        with self._open() as database:
            database.execute("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?)", row)

    def retired_titles(self) -> dict[tuple[str, str], str]:
        """By file name and key."""
        return {(d.file, d.key): d.title for d in self.decided() if d.trust == Trust.REJECTED}

    def move(self, heirs: Mapping[tuple[str, str], Sequence[Passage]]) -> Decisions:
        """Passes each decision on to the passages that hold its text now. Returns all decisions."""
        for (file, key), passages in heirs.items():
            keys = {decision_key(passage): passage.title for passage in passages}
            with self._open() as database:
                # Where two decisions meet in one passage, a retirement wins.
                database.executemany(
                    """INSERT INTO decisions SELECT file, ?, trust, ?, decided FROM decisions
                    WHERE file = ? AND key = ?
                    ON CONFLICT DO UPDATE SET trust = excluded.trust WHERE excluded.trust = ?""",
                    [(*heir, file, key, Trust.REJECTED) for heir in keys.items()],
                )
                if keys and key not in keys:
                    database.execute(
                        "DELETE FROM decisions WHERE file = ? AND key = ?", (file, key)
                    )
        return self.decisions()

    def undo(self, key: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM decisions WHERE key = ?", (key,))

    def decided(self) -> list[Decided]:
        if not self._path.exists():
            return []
        with self._open() as database:
            rows = database.execute(
                "SELECT file, key, trust, title FROM decisions ORDER BY decided DESC"
            )
            return [Decided(*row) for row in rows]

    def decisions(self) -> Decisions:
        by_file: dict[str, dict[str, Trust]] = defaultdict(dict)
        for item in self.decided():
            by_file[item.file][item.key] = Trust(item.trust)
        return by_file
