"""What was asked, what people thought of it, and what maintainers decided of passages."""

import json
import sqlite3
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from pathlib import Path, PurePosixPath

from assistant.errors import InputError
from assistant.records import Answer, Intent, Passage, Status, Trust
from assistant.store.rulings import RELEASED, place_of
from assistant.store.searchable import Decisions, decision_key, from_record, to_record
from assistant.team import schema
from assistant.team.demand import IS_DEMAND, keep_tallies
from assistant.text.secrets import mask_secrets

FORMAT_VERSION = schema.FORMAT_VERSION
_KEPT_CHARS = 4000
_RATED_WITHIN = 7 * 86400
_IS_UNMET = (
    f"(status IN ('{Status.NOT_FOUND}', '{Status.UNCONFIRMED}') OR helpful = 0) AND {IS_DEMAND}"
)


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
    asked: float = 0
    apart: str = ""
    """Set where a maintainer split it off: it is then grouped only with those split off with it."""
    cited_file: str = ""


@dataclass(frozen=True)
class Decided:
    file: str
    key: str
    trust: str
    title: str
    action: str = ""
    """The decisions that were made together share it."""
    decided: float = 0
    passage: Passage | None = None


_ASKED = ", ".join(field.name for field in fields(Asked))


class Ledger:
    def __init__(self, folder: Path, keep_days: float) -> None:
        self.database, self._keep_days = schema.TeamDatabase(folder), keep_days

    def _open(self, write: bool = True) -> AbstractContextManager[sqlite3.Connection]:
        return self.database.transaction(write=write)

    def record(
        self,
        front_end: str,
        text: str,
        topic: str,
        answer: Answer,
        cited: Passage | None,
        product: str = "",
    ) -> str:
        """Returns the id under which feedback is given."""
        gave_up = answer.act is Intent.FAILED and answer.status is not Status.ANSWERED
        row = {
            "id": (answer_id := uuid.uuid4().hex),
            "asked": time.time(),
            "front_end": front_end,
            "text": mask_secrets(text)[-_KEPT_CHARS:],
            "topic": mask_secrets(topic)[-_KEPT_CHARS:],
            "status": answer.status.value,
            "answer": answer.text[:_KEPT_CHARS],
            "cited": cited.title if cited else "",
            "cited_key": decision_key(cited) if cited else "",
            "cited_file": cited.cited_file if cited else "",
            "act": answer.act.value,
            "product": product,
            "led": bool(answer.leads),
            "handed_over": gave_up or answer.act is Intent.WANTS_PERSON,
        }
        if self._keep_days:
            with self._open() as database:
                marks = ", ".join(f":{name}" for name in row)
                database.execute(f"INSERT INTO questions ({', '.join(row)}) VALUES ({marks})", row)
        return answer_id

    def reword(self, answer_id: str, text: str) -> None:
        """The written answer, in place of the quote that was recorded first."""
        self._set([answer_id], answer=text[:_KEPT_CHARS])

    def hand_over(self, answer_id: str) -> None:
        self._set([answer_id], handed_over=True)

    def _set(self, ids: Iterable[str], **values: object) -> None:
        update = f"UPDATE questions SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?"
        if self.database.exists:
            with self._open() as database:
                database.executemany(update, [(*values.values(), i) for i in ids])

    def expire(self) -> None:
        """Deletes the questions that are older than `keep_days`. Their counts stay."""
        if self.database.exists:
            with self._open() as database:
                oldest = time.time() - self._keep_days * 86400
                keep_tallies(database, oldest)
                database.execute("DELETE FROM questions WHERE asked < ?", (oldest,))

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
            # The same rating again, with no comment, leaves the one that was given.
            update = """UPDATE questions SET helpful = :helpful,
                comment = iif(:comment = '' AND helpful IS :helpful, comment, :comment) WHERE id = :id"""
            row = {
                "helpful": helpful,
                "comment": mask_secrets(comment)[:_KEPT_CHARS],
                "id": answer_id,
            }
            if not database.execute(update, row).rowcount:
                raise InputError(
                    "No kept answer has that id. Send the `answer_id` of a recent one."
                )

    def answers(self, ids: Sequence[str]) -> dict[str, str]:
        """By id, the text of those that are still kept."""
        with self._open(write=False) as database:
            marks = ", ".join("?" * len(ids))
            return dict(
                database.execute(f"SELECT id, answer FROM questions WHERE id IN ({marks})", ids)
            )

    def unmet(self, limit: int) -> list[Asked]:
        """The latest questions that were declined or thumbed down, and are still open."""
        return self._asked(f"NOT closed AND {_IS_UNMET} ORDER BY asked DESC LIMIT ?", limit)

    def dismissed(self, limit: int) -> list[list[Asked]]:
        """Grouped as they were dismissed, the latest first."""
        with self._open(write=False) as database:
            times = "SELECT DISTINCT dismissed FROM questions WHERE closed AND dismissed ORDER BY 1 DESC"
            rows = database.execute(f"{times} LIMIT ?", (limit,)).fetchall()
            return [self._asked("closed AND dismissed = ?", *row) for row in rows]

    def with_ids(self, ids: Iterable[str]) -> list[Asked]:
        return self._asked("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def _asked(self, condition: str, value: object) -> list[Asked]:
        with self._open(write=False) as database:
            rows = database.execute(f"SELECT {_ASKED} FROM questions WHERE {condition}", (value,))
            return [Asked(*row) for row in rows]

    def close(self, ids: Iterable[str], closed: bool = True) -> None:
        self._set(ids, closed=closed, dismissed=None)

    def dismiss(self, ids: Iterable[str]) -> None:
        self._set(ids, closed=True, dismissed=time.time())

    def split(self, ids: Iterable[str]) -> None:
        self._set(ids, apart=uuid.uuid4().hex)

    def times_asked(self) -> Counter[str]:
        """By title, how often an unconfirmed thread was all there was to offer."""
        with self._open(write=False) as database:
            query = f"SELECT cited FROM questions WHERE status = ? AND {IS_DEMAND}"
            return Counter(row[0] for row in database.execute(query, (Status.UNCONFIRMED,)))

    def notice(self, subject: str) -> None:
        """Something that the maintainers should see, such as a platform's spent quota."""
        with self._open() as database:
            database.execute("INSERT OR REPLACE INTO notices VALUES (?, ?)", (subject, time.time()))

    def notices(self) -> dict[str, float]:
        with self._open(write=False) as database:
            return dict(database.execute("SELECT subject, seen FROM notices"))

    def clear_notice(self, subject: str) -> None:
        if subject in self.notices():
            with self._open() as database:
                database.execute("DELETE FROM notices WHERE subject = ?", (subject,))

    def decide(
        self, passage: Passage, trust: Trust, action: str = "", spared: Collection[str] = ()
    ) -> None:
        key = decision_key(passage)
        # Without its folders: they change with the paths that are indexed.
        row = PurePosixPath(passage.file).name, key, trust, passage.title, time.time(), action
        known = to_record(passage, repeats_question=False), json.dumps(sorted(spared))
        with self.database.action() as database:
            database.execute("DELETE FROM decisions WHERE key = ? AND trust != ?", (key, trust))
            database.execute(
                "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, *known)
            )

    def learn(self, passage: Passage, spared: Collection[str]) -> None:
        """Gives a decision of format 1 its passage's text."""
        with self.database.action() as database:
            database.execute(
                "UPDATE decisions SET record = ?, spared = ? WHERE key = ? AND record IS NULL",
                (to_record(passage, False), json.dumps(sorted(spared)), decision_key(passage)),
            )

    def release(self, passage: Passage, keys: Iterable[str]) -> None:
        """It is to be served, whatever those decisions say, and one on this very text."""
        key, place = decision_key(passage), RELEASED + place_of(passage)
        with self.database.action() as database:
            database.execute("DELETE FROM decisions WHERE key = ?", (key,))
            database.executemany(
                "UPDATE decisions SET spared = json_insert(spared, '$[#]', ?, '$[#]', ?) WHERE key = ?",
                [(key, place, other) for other in keys],
            )

    def retired_titles(self) -> dict[tuple[str, str], str]:
        """By file name and key, of those whose text is not known."""
        unknown = (d for d in self.decided() if d.trust == Trust.REJECTED and not d.passage)
        return {(d.file, d.key): d.title for d in unknown}

    def move(self, heirs: Mapping[tuple[str, str], Sequence[Passage]]) -> None:
        """Passes each decision on to the passages that hold its text now."""
        for (file, key), passages in heirs.items():
            keys = {decision_key(passage): passage.title for passage in passages}
            with self.database.action() as database:
                # Where two decisions meet in one passage, a retirement wins.
                database.executemany(
                    """INSERT INTO decisions (file, key, trust, title, decided, action)
                    SELECT file, ?, trust, ?, decided, action FROM decisions WHERE file = ? AND key = ?
                    ON CONFLICT DO UPDATE SET trust = excluded.trust WHERE excluded.trust = ?""",
                    [(*heir, file, key, Trust.REJECTED) for heir in keys.items()],
                )
                if keys and key not in keys:
                    database.execute(
                        "DELETE FROM decisions WHERE file = ? AND key = ?", (file, key)
                    )

    def undo(self, key: str) -> None:
        """With all that was decided together with it."""
        with self.database.action() as database:
            actions = "SELECT action FROM decisions WHERE key = ? AND action != ''"
            together = database.execute(actions, (key,)).fetchall()
            database.executemany("DELETE FROM decisions WHERE action = ?", together)
            database.execute("DELETE FROM decisions WHERE key = ?", (key,))

    def decided(self) -> list[Decided]:
        with self._open(write=False) as database:
            rows = database.execute(
                "SELECT file, key, trust, title, action, decided, record FROM decisions "
                "ORDER BY decided DESC"
            )
            return [
                Decided(
                    file,
                    key,
                    trust,
                    title,
                    action or key,
                    at,
                    kept and from_record(kept, None, None),
                )
                for file, key, trust, title, action, at, kept in rows
            ]

    def decisions(self) -> Decisions:
        by_file: dict[str, dict[str, Trust]] = defaultdict(dict)
        for item in self.decided():
            by_file[item.file][item.key] = Trust(item.trust)
        return by_file
