"""Makes a thread of each question in a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from assistant.reading.entries import Excerpt, Mark, Post, Reading, Thread, Unreadable
from assistant.reading.exports.fields import address, clean, day
from assistant.reading.origin import Origin
from assistant.reading.tables.columns import (
    NAME_THE_COLUMNS,
    Table,
    find_table,
    roles_of,
    unread_columns,
    without_header,
)
from assistant.reading.tables.dates import days_of
from assistant.reading.tables.delimited import DELIMITERS, TOO_MANY_CELLS, rows_in, whole_rows
from assistant.reading.tables.statuses import is_status, mark_of
from assistant.reading.threads.questions import threads_of_chat
from assistant.reading.times import seconds_at
from assistant.text.markup import one_line, plain

_NO_ANSWER = re.compile(
    r"\W*|待补充|暂无|待定|无|已(?:解决|修复|完成)"
    r"|(?i:n/?a|#n/a|null|none|nan|tbd|todo|fixed|done|(?:un)?resolved|duplicate|won't (?:do|fix))"
)
_OPENING_CHARS = 50_000


@dataclass(frozen=True)
class Record:
    first_line: int
    last_line: int
    cells: dict[str, str]
    """By role. A role that the table has is there even if its cell is empty."""
    statuses: dict[str, str]
    """By name, the other columns: any of them may say whether the answer holds."""


def record_of(first: int, last: int, header: tuple[str, ...], cells: Sequence[str]) -> Record:
    roles, texts = roles_of(header, True), [cell.strip() for cell in [*cells, *[""] * len(header)]]
    others = {name: texts[n] for n, name in enumerate(header) if name and n not in roles.values()}
    return Record(first, last, {role: texts[n] for role, n in roles.items()}, others)


@dataclass
class _Question:
    text: str
    product: str
    answers: dict[str, Record] = field(default_factory=dict)


def read_delimited(text: str, origin: Origin) -> Reading | None:
    """None if the text is no table."""
    opening = re.split(
        r"^ {0,3}(?:```|~~~|#{2,6} |\|)", text[:_OPENING_CHARS], maxsplit=1, flags=re.M
    )[0]
    is_sure = origin.suffix in (".csv", ".tsv")
    for delimiter in DELIMITERS:
        found = find_table(rows_in(opening, delimiter), is_sure=is_sure)
        # A sentence may list "question, answer" too, but no rows of that width follow it.
        if found and (is_sure or _has_rows(found)):
            table = find_table(whole_rows(text, delimiter), is_sure=is_sure)
            return Reading(threads_of_table(table, origin)) if table else None
    for delimiter in DELIMITERS if is_sure else ():
        if without_header(rows_in(text, delimiter)):
            table = without_header(whole_rows(text, delimiter))
            return Reading(threads_of_table(table, origin)) if table else None
    if is_sure and text.strip():
        raise Unreadable(f"a table with no header that is known; {NAME_THE_COLUMNS}")
    return None


def _has_rows(table: Table) -> bool:
    return sum(1 if 1 < len(row[2]) <= len(table.header) else -1 for row in table.rows) >= 0


def threads_of_table(table: Table, origin: Origin, date: str | None = None) -> list[Thread]:
    if unread := unread_columns(table):
        origin.warn(f"the column “{unread[0]}” is not read; move what matters into the answer's")
    records = _records(table, origin)
    return chat_of(records, origin) if table.is_chat else threads_of_records(records, origin, date)


def _records(table: Table, origin: Origin) -> Iterator[Record]:
    for first, last, cells in table.rows:
        if any(cell.strip() for cell in cells[len(table.header) :]):
            origin.warn(f"line {first} is skipped: {TOO_MANY_CELLS}")
        elif tuple(cell.strip() for cell in cells) != table.header:  # Pasted tables repeat it.
            yield record_of(first, last, tuple(table.header), cells)


def chat_of(records: Iterable[Record], origin: Origin) -> list[Thread]:
    posts = [
        Post(
            Excerpt(clean(record.cells["message"]), record.first_line, record.last_line),
            author=record.cells["author"],
            date=day(record.cells["date"]),
            seconds=seconds_at(record.cells["date"]),
        )
        for record in records
    ]
    return threads_of_chat(posts, origin)


def threads_of_records(
    records: Iterable[Record], origin: Origin, date: str | None = None
) -> list[Thread]:
    questions: dict[tuple[str, str], _Question] = {}
    question, records = None, list(records)
    columns = defaultdict(set)
    for name, value in (status for record in records for status in record.statuses.items()):
        columns[name].add(value)
    deciding = {name for name, values in columns.items() if is_status(name, values)}
    for record in records:
        cells, others = record.cells, record.statuses
        record = replace(
            record, statuses={name: others[name] for name in others if name in deciding}
        )
        # A cell that is merged across is in several columns: a heading if it is in the answer's too.
        if cells["question"] == cells["answer"]:
            continue
        title = " ".join(dict.fromkeys([cells.get("code", ""), cells["question"]]))
        details = cells.get("details", "")
        asked = clean(f"{title}\n{details * (details != cells['question'])}")
        answer = clean(cells["answer"])
        if cells["question"]:
            product = clean(cells.get("product", ""))
            question = questions.setdefault((asked, product), _Question(asked, product))
        if _NO_ANSWER.fullmatch(answer):
            continue
        # A row with nothing but an answer may go on from the row above, or have lost its question.
        is_bare = not any(text for role, text in cells.items() if role != "answer")
        if question and (cells["question"] or record.statuses or is_bare):
            question.answers.setdefault(answer, record)
        else:
            origin.warn(f"line {record.first_line} is skipped: it has an answer and no question")
    answered = [question for question in questions.values() if question.answers]
    days = days_of((r.cells.get("date", "") for q in answered for r in q.answers.values()), origin)
    threads = [_thread(question, origin, days, date) for question in answered]
    if not threads:
        raise Unreadable("a table in which no question has an answer")
    return threads


def _thread(question: _Question, origin: Origin, days: dict[str, str], date: str | None) -> Thread:
    posts = tuple(
        Post(
            Excerpt(answer, record.first_line, record.last_line),
            is_staff=origin.is_maintainer(record.cells.get("author", "")),
            mark=_mark(record, len(question.answers), origin),
            date=days.get(record.cells.get("date", "")),
            url=address(record.cells.get("url")),
        )
        for answer, record in question.answers.items()
    )
    cause = clean(next(iter(question.answers.values())).cells.get("cause"))
    if len(posts) == 1 and not _NO_ANSWER.fullmatch(cause):
        posts += (replace(posts[0], body=replace(posts[0].body, text=cause)),)
    title = one_line(plain(question.text).partition("\n")[0], 300)
    return Thread(
        title, Post(replace(posts[0].body, text=question.text), date=date), posts, question.product
    )


def _mark(record: Record, answers: int, origin: Origin) -> Mark | None:
    author = record.cells.get("author", "")
    if any(record.statuses.values()):
        return mark_of(
            record.statuses,
            lambda why: origin.warn(f"line {record.first_line} counts as unconfirmed: {why}"),
        )
    if origin.maintainers and author:
        return (
            Mark.LISTED
            if answers == 1 and origin.is_maintainer(author) and not record.statuses
            else None
        )
    if not record.statuses and answers > 1:
        origin.warn(
            f"line {record.first_line} counts as unconfirmed: its question has several answers; "
            "keep or join them in one cell, or add a column `accepted`"
        )
    return Mark.LISTED if not record.statuses and answers == 1 else None
