"""Opens data/team.sqlite. Unlike the index it cannot be made again, so nothing ever rebuilds it."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from assistant.errors import StoreError
from assistant.files import write_whole

FORMAT_VERSION = 2
DATABASE, SPARE = "team.sqlite", "team-spare.sqlite"
_SPARED = {
    "revision": "*",
    "decisions": "*",
    "pointers": "*",
    "pages": "name, state, stamp, changed, digests, question, answer, wordings, gap, "
    "iif(answer = '', x'', content)",
}
_STEPS = (
    """
    CREATE TABLE questions (
        id TEXT PRIMARY KEY, asked REAL NOT NULL, front_end TEXT NOT NULL, text TEXT NOT NULL,
        topic TEXT NOT NULL, status TEXT NOT NULL, answer TEXT NOT NULL, cited TEXT NOT NULL,
        cited_key TEXT NOT NULL, helpful INTEGER,
        comment TEXT NOT NULL DEFAULT '', closed INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX questions_by_time ON questions (asked);
    CREATE TABLE decisions (
        file TEXT NOT NULL, key TEXT NOT NULL, trust TEXT NOT NULL, title TEXT NOT NULL,
        decided REAL NOT NULL, PRIMARY KEY (file, key)
    )""",
    """
    ALTER TABLE questions ADD cited_file TEXT NOT NULL DEFAULT '';
    ALTER TABLE questions ADD act TEXT NOT NULL DEFAULT 'question';
    ALTER TABLE questions ADD product TEXT NOT NULL DEFAULT '';
    ALTER TABLE questions ADD led INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE questions ADD handed_over INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE questions ADD apart TEXT NOT NULL DEFAULT '';
    ALTER TABLE questions ADD dismissed REAL;
    ALTER TABLE decisions ADD action TEXT NOT NULL DEFAULT '';
    ALTER TABLE decisions ADD record TEXT;
    ALTER TABLE decisions ADD spared TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE pages (
        name TEXT PRIMARY KEY, state TEXT NOT NULL, stamp TEXT NOT NULL, changed REAL NOT NULL,
        digests TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, wordings TEXT NOT NULL,
        gap TEXT NOT NULL, content BLOB NOT NULL
    );
    CREATE TABLE pointers (
        id TEXT PRIMARY KEY, question TEXT NOT NULL, record TEXT NOT NULL, gap TEXT NOT NULL,
        withdrawn INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE tallies (
        day TEXT NOT NULL, front_end TEXT NOT NULL, product TEXT NOT NULL, asked INTEGER NOT NULL,
        answered INTEGER NOT NULL, led INTEGER NOT NULL, declined INTEGER NOT NULL,
        liked INTEGER NOT NULL, disliked INTEGER NOT NULL, handed_over INTEGER NOT NULL
    );
    CREATE TABLE notices (subject TEXT PRIMARY KEY, seen REAL NOT NULL);
    CREATE TABLE revision AS SELECT '' AS token""",
)


class TeamDatabase:
    def __init__(self, folder: Path, name: str = DATABASE) -> None:
        self.path, self._spare = folder / name, folder / SPARE
        self._own = threading.local()

    @property
    def exists(self) -> bool:
        return self.path.exists() or self._spare.exists()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """Within another one of this thread, it joins that: all is kept, or nothing."""
        if joined := getattr(self._own, "database", None):
            yield joined
            return
        with _explained(self.path), closing(self._connected(write)) as database:
            self._own.database, self._own.is_action = database, False
            try:
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
                database.execute("COMMIT")
            finally:
                self._own.database = None
        if self._own.is_action:
            self.keep_spare()

    @contextmanager
    def action(self) -> Iterator[sqlite3.Connection]:
        """A transaction that changes what is served."""
        with self.transaction() as database:
            self._own.is_action = True
            database.execute("UPDATE revision SET token = ?", (uuid.uuid4().hex[:12],))
            yield database

    def keep_spare(self) -> None:
        """All but the questions and the uploads' bytes, so that a loss brings nothing retired back."""
        with suppress(StoreError), self.transaction() as database, closing(_empty()) as spare:
            spare.execute("DELETE FROM revision")
            for table, columns in _SPARED.items():
                for row in database.execute(f"SELECT {columns} FROM {table}"):
                    spare.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            write_whole(self._spare, spare.serialize())

    def _connected(self, write: bool) -> sqlite3.Connection:
        if not (write or self.exists):
            return _empty()
        if not self.path.exists():
            self._create()
        database = sqlite3.connect(self.path, isolation_level=None, timeout=30)
        try:
            database.execute("PRAGMA secure_delete = ON")
            return (
                database if _format(database, self.path) == FORMAT_VERSION else _upgraded(database)
            )
        except BaseException:
            database.close()
            raise

    def _create(self) -> None:
        """It appears whole, so an empty file always means a loss."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(".creating.lock")), closing(_empty()) as empty:
            if not self.path.exists():
                has_spare = self._spare.exists()
                write_whole(self.path, self._spare.read_bytes() if has_spare else empty.serialize())


def _empty() -> sqlite3.Connection:
    return _upgraded(sqlite3.connect(":memory:", isolation_level=None))


def checked(path: Path) -> int:
    """Its number of decisions, if it is whole. It is left as it is."""
    with _explained(path), closing(sqlite3.connect(path, timeout=30)) as database:
        _format(database, path)
        if (found := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(found.splitlines()[-1])
        return int(database.execute("SELECT count(*) FROM decisions").fetchone()[0])


def _format(database: sqlite3.Connection, path: Path) -> int:
    version = int(database.execute("PRAGMA user_version").fetchone()[0])
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} is from a later release. Upgrade support-assistant.")
    if version == 0:
        raise sqlite3.DatabaseError("it is empty")
    return version


def _upgraded(database: sqlite3.Connection) -> sqlite3.Connection:
    database.execute("BEGIN IMMEDIATE")
    version = database.execute("PRAGMA user_version").fetchone()[0]
    for statement in (part for step in _STEPS[version:] for part in step.split(";")):
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    database.execute("COMMIT")
    return database


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise StoreError(
            f"{path} cannot be used: {error}. Nothing was changed. "
            "Check its folder's space and permissions, and try again."
        ) from None
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"{path} is damaged: {error}. Run `assistant restore BACKUP`. With no backup, move it "
            "away: the questions are then lost, and the decisions and answers come from their spare copy."
        ) from None
