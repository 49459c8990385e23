"""Makes a thread of each question in a table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from assistant.reading.chats.cutting import threads_in
from assistant.reading.chats.messages import Message
from assistant.reading.chats.transcripts import moment_of
from assistant.reading.entries import Excerpt, Reply, Thread, Unreadable
from assistant.reading.exports.fields import address, clean, day
from assistant.reading.origin import Origin
from assistant.reading.passages import passages_of
from assistant.reading.tables.columns import NAME_THE_COLUMNS, Table, find_table, unread_columns
from assistant.reading.tables.dates import days_of
from assistant.reading.tables.delimited import DELIMITERS, TOO_MANY_CELLS, rows_in, whole_rows
from assistant.records import Passage, Trust
from assistant.text.language import normalize
from assistant.text.markup import one_line, plain

_STATUS = {
    word: trust
    for trust, words in (
        (
            Trust.ACCEPTED,
            """true yes y 1 1.0 accepted verified confirmed solved resolved answered official published active
            approved done ✓ ✔ √ ✅ 是 真 采纳 已采纳 已解决 已确认 已验证 已发布 已回答 已完成 有效 生效 启用""",
        ),
        (Trust.DOCUMENTED, "documented"),
        (
            Trust.UNCONFIRMED,
            """false no n 0 0.0 unconfirmed unverified open pending draft 否 假 未采纳 未解决 未确认 待确认 待验证
            处理中 草稿""",
        ),
        (
            Trust.REJECTED,
            "rejected wrong invalid obsolete deprecated outdated 无效 作废 已作废 过时 已过时 错误 已拒绝 停用",
        ),
    )
    for word in words.split()
}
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


@dataclass
class _Question:
    text: str
    product: str
    answers: dict[str, Record] = field(default_factory=dict)


def read_delimited(text: str, origin: Origin) -> list[Passage] | None:
    """None if the text is no table."""
    opening = re.split(
        r"^ {0,3}(?:```|~~~|#{2,6} |\|)", text[:_OPENING_CHARS], maxsplit=1, flags=re.M
    )[0]
    for delimiter in DELIMITERS:
        found = find_table(rows_in(opening, delimiter))
        # A sentence may list "question, answer" too, but no rows of that width follow it.
        if found and _has_rows(found, origin):
            table = find_table(whole_rows(text, delimiter))
            return passages_of(origin.file, threads_of_table(table, origin)) if table else None
    if origin.suffix in (".csv", ".tsv") and text.strip():
        raise Unreadable(f"a table with no header that is known; {NAME_THE_COLUMNS}")
    return None


def _has_rows(table: Table, origin: Origin) -> bool:
    is_named_so = origin.suffix in (".csv", ".tsv")
    return (
        is_named_so
        or sum(1 if 1 < len(row[2]) <= len(table.header) else -1 for row in table.rows) >= 0
    )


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
            padded = [*cells, *[""] * len(table.header)]
            yield Record(first, last, {role: padded[n].strip() for role, n in table.roles.items()})


def chat_of(records: Iterable[Record], origin: Origin) -> list[Thread]:
    messages = (
        Message(
            record.cells["author"],
            Excerpt(clean(record.cells["message"]), record.first_line, record.last_line),
            moment_of(record.cells["date"]),
            day(record.cells["date"]),
        )
        for record in records
    )
    return threads_in(messages, origin)


def threads_of_records(
    records: Iterable[Record], origin: Origin, date: str | None = None
) -> list[Thread]:
    questions: dict[tuple[str, str], _Question] = {}
    question = None
    for record in records:
        cells = record.cells
        asked = clean(f"{cells['question']}\n{cells.get('details', '')}")
        answer = clean(cells["answer"])
        if cells["question"]:
            product = clean(cells.get("product", ""))
            question = questions.setdefault((asked, product), _Question(asked, product))
        if _NO_ANSWER.fullmatch(answer):
            continue
        # A row with nothing but an answer may go on from the row above, or have lost its question.
        is_bare = not any(text for role, text in cells.items() if role != "answer")
        if question and (cells["question"] or "status" in cells or is_bare):
            question.answers.setdefault(answer, record)
        else:
            origin.warn(f"line {record.first_line} is skipped: it has an answer and no question")
    answered = [question for question in questions.values() if question.answers]
    days = days_of((r.cells.get("date", "") for q in answered for r in q.answers.values()), origin)
    threads = [replace(_thread(question, origin, days), date=date) for question in answered]
    if not threads:
        raise Unreadable("a table in which no question has an answer")
    return threads


def _thread(question: _Question, origin: Origin, days: dict[str, str]) -> Thread:
    replies = tuple(
        Reply(
            Excerpt(answer, record.first_line, record.last_line),
            _trust(record, len(question.answers), origin),
            days.get(record.cells.get("date", "")),
            address(record.cells.get("url")),
        )
        for answer, record in question.answers.items()
    )
    cause = clean(next(iter(question.answers.values())).cells.get("cause"))
    if len(replies) == 1 and not _NO_ANSWER.fullmatch(cause):
        replies += (replace(replies[0], excerpt=replace(replies[0].excerpt, text=cause)),)
    title = one_line(plain(question.text).partition("\n")[0], 300)
    return Thread(title, question.text, replies, page=question.product)


def _trust(record: Record, answers: int, origin: Origin) -> Trust:
    """A question's only answer is an FAQ's answer. One among several needs a mark."""
    status, author = record.cells.get("status"), record.cells.get("author", "")
    if status:
        trust = _STATUS.get(normalize(status).lower().strip("\ufe0f"))
        if trust is None:
            origin.warn(
                f"line {record.first_line} counts as unconfirmed: its status “{one_line(status, 30)}” "
                "is unknown; write accepted or 已采纳"
            )
        return trust or Trust.UNCONFIRMED
    if origin.maintainers and author:
        return Trust.ACCEPTED if origin.is_maintainer(author) else Trust.UNCONFIRMED
    if status is None and answers > 1:
        origin.warn(
            f"line {record.first_line} counts as unconfirmed: its question has several answers; "
            "keep or join them in one cell, or add a column `accepted`"
        )
    return Trust.ACCEPTED if status is None and answers == 1 else Trust.UNCONFIRMED
