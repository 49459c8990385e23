"""What people asked, in figures. Runs of `batch` and `eval` are not demand."""

import sqlite3
import time
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from assistant.team.schema import TeamDatabase

IS_DEMAND = "front_end NOT IN ('batch', 'eval')"
_IS_QUESTION = "act != 'wants_person'"
_COUNTS = {
    "asked": _IS_QUESTION,
    "answered": "status = 'answered'",
    "led": "led",
    "declined": f"{_IS_QUESTION} AND status != 'answered' AND NOT led",
    "liked": "helpful IS 1",
    "disliked": "helpful IS 0",
    "handed_over": "handed_over",
}
FIGURES = tuple(_COUNTS)
_DAY = "date(asked, 'unixepoch', 'localtime')"
_TALLIED = f"""SELECT {_DAY} AS day, front_end, product,
    {", ".join(f"sum({condition}) AS {name}" for name, condition in _COUNTS.items())}
    FROM questions WHERE {IS_DEMAND} AND questions.asked < :before GROUP BY 1, 2, 3"""
_COLUMNS = """id, datetime(asked, 'unixepoch', 'localtime') AS time, front_end, product,
    text AS question, status, led, handed_over, helpful, comment, answer, cited_file, cited"""
_MOST_CITED = 10

Counts = dict[str, int]
Row = dict[str, Any]


def keep_tallies(database: sqlite3.Connection, before: float) -> None:
    database.execute(f"INSERT INTO tallies {_TALLIED}", {"before": before})


@dataclass(frozen=True)
class Demand:
    """Of the last `days`, today included."""

    store: TeamDatabase
    days: int = 30

    @property
    def first_day(self) -> date:
        return date.today() - timedelta(self.days - 1)

    def counts_by(self, column: str) -> dict[str, Counts]:
        """`column` is day, front_end or product."""
        rows = self._rows(
            f"""SELECT {column} AS label, {", ".join(f"sum({name}) AS {name}" for name in FIGURES)}
            FROM ({_TALLIED} UNION ALL SELECT * FROM tallies) WHERE day >= :first
            GROUP BY 1 ORDER BY asked DESC, 1""",
            before=float("inf"),
        )
        found = {row.pop("label"): row for row in rows}
        if column != "day":
            return found
        days = (str(self.first_day + timedelta(n)) for n in range(self.days))
        return {day: found.get(day) or dict.fromkeys(FIGURES, 0) for day in days}

    def most_cited(self) -> list[Row]:
        return self._questions(
            "cited_file AS file, cited AS title, count(*) AS cited, sum(helpful IS 1) AS liked, "
            "sum(helpful IS 0) AS disliked",
            f"status = 'answered' GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT {_MOST_CITED}",
        )

    def topics(self, most: int) -> list[Row]:
        """Each wording once, the commonest first."""
        return self._questions(
            "topic, cited_key, count(*) AS times, sum(status = 'answered') AS answered",
            f"{_IS_QUESTION} AND topic != '' GROUP BY 1 ORDER BY 3 DESC, max(asked) DESC LIMIT :most",
            most=most,
        )

    def questions(self, find: str = "", most: int = -1, skip: int = 0) -> list[Row]:
        """The latest first, with each word of `find` in the question, the answer or the comment."""
        words = {f"word{n}": word for n, word in enumerate(find.split()[:20])}
        held = [
            f"instr(lower(text || ' ' || answer || ' ' || comment), lower(:{w}))" for w in words
        ]
        order = "ORDER BY asked DESC LIMIT :most OFFSET :skip"
        return self._questions(
            _COLUMNS, f"{' AND '.join(['1', *held])} {order}", most=most, skip=skip, **words
        )

    def rated(self) -> list[Row]:
        """Each topic's latest rating."""
        return self._questions(
            "id, topic, helpful, cited_key, max(asked)",
            "helpful NOT NULL AND status = 'answered' GROUP BY topic",
        )

    def _questions(self, columns: str, condition: str, **values: object) -> list[Row]:
        since = time.mktime(self.first_day.timetuple()) if self.first_day.year > 1970 else 0
        query = f"SELECT {columns} FROM questions WHERE {IS_DEMAND} AND asked >= :since AND"
        return self._rows(f"{query} {condition}", since=since, **values)

    def _rows(self, query: str, **values: object) -> list[Row]:
        with self.store.transaction(write=False) as database:
            cursor = database.execute(query, values | {"first": str(self.first_day)})
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]
