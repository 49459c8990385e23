"""Finds out what a JSON file holds, by the fields of its objects."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.reading.entries import Reading, Thread, Unreadable
from assistant.reading.exports import discourse, github, notebooks, slack
from assistant.reading.exports.fields import objects
from assistant.reading.exports.located import Located, parse
from assistant.reading.html.page import read_html
from assistant.reading.origin import Origin
from assistant.reading.tables.columns import is_readable, roles_of
from assistant.reading.tables.threads import Record, chat_of, record_of, threads_of_records
from assistant.reading.threads.questions import NO_REPLIES

_STARTS_AS_JSON = re.compile(r'[\s\[]*+\{\s*+["}]|\s*+\[\s*+\]\s*$')
_SENTENCE = re.compile(r'^[ \t]*+(?!true|false|null)[^\s\d"{}\[\],-]', re.M)
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".ipynb")


def read_json(text: str, origin: Origin) -> Reading | None:
    """None if the text is a page, which may well open with a line of JSON."""
    is_named_so = origin.suffix in _JSON_SUFFIXES and bool(text.strip())
    if not (is_named_so or _STARTS_AS_JSON.match(text)):
        return None
    try:
        values = _values(text, origin)
    except Unreadable:
        if is_named_so or not _SENTENCE.search(text):
            raise
        return None
    if len(values) == 1 and notebooks.is_notebook(values[0]):
        return notebooks.read_notebook(values[0], origin)
    if len(values) == 1 and (page := _wiki_page(values[0])):
        return read_html(page, origin)
    found: dict[str, list[Located]] = defaultdict(list)
    for kind, item in _known_objects(values):
        found[kind].append(item)
    if not found:
        raise Unreadable("JSON with no questions in it; name the fields question and answer")
    if not (threads := _threads(found, origin)):
        raise Unreadable(NO_REPLIES)
    return Reading(threads, is_from_github=bool(found["github"]))


def _wiki_page(value: Any) -> str | None:
    """As Confluence's API gives one."""
    match value:
        case {"title": str(title), "body": {"storage": {"value": str(markup)}}}:
            return f"<h1>{html.escape(title)}</h1>{markup}"
    return None


def _values(text: str, origin: Origin) -> list[Any]:
    """A broken line of JSON Lines costs only that line."""
    try:
        return parse(text)
    except Unreadable:
        lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        whole = sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines)
        if len(lines) < 2 or whole < 0.5 * len(lines):
            raise
    values, faults = [], []
    for number, line in lines:
        try:
            values += parse(line, number)
        except Unreadable as reason:
            faults.append(reason)
    if not any(_known_objects(values)):
        raise faults[0]
    for fault in faults:
        origin.warn(f"a line is skipped: {fault}")
    return values


def _known_objects(value: Any) -> Iterator[tuple[str, Located]]:
    """Looks through wrappers such as `data.repository.discussions.nodes`."""
    if isinstance(value, Located):
        if kind := _kind(value):
            yield kind, value
            return
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _known_objects(inner)


def _kind(item: Located) -> str | None:
    if discourse.is_topic(item):
        return "discourse"
    if github.is_thread(item):
        return "github"
    if slack.is_message(item):
        return "slack"
    roles = roles_of(tuple(item))
    return ("question" if "answer" in roles else "chat") if is_readable(roles) else None


def _threads(found: dict[str, list[Located]], origin: Origin) -> list[Thread]:
    threads = [t for topic in found["discourse"] for t in discourse.read_topic(topic, origin)]
    if found["github"]:
        threads += github.read_threads(found["github"], origin)
    if found["slack"]:
        threads += slack.read_channel([("", item) for item in found["slack"]], origin)
    if found["question"]:
        threads += threads_of_records(
            (r for item in found["question"] for r in _answers(item)), origin
        )
    elif found["chat"] and not threads:
        threads += chat_of((_record(item) for item in found["chat"]), origin)
    return threads


def _record(item: Located) -> Record:
    return record_of(item.first_line, item.last_line, tuple(item), [*map(_text, item.values())])


def _answers(item: Located) -> Iterator[Record]:
    """The answer may be a text, a list of texts, or objects with marks of their own."""
    record = _record(item)
    given = list(item.values())[roles_of(tuple(item), True)["answer"]]
    for answer in objects(given):
        own = _record(answer)
        text = next(filter(None, map(own.cells.get, ("answer", "message", "details"))), "")
        # A mark on the question does not say which of its answers was meant.
        shared = dict.fromkeys(record.statuses, "") if len(objects(given)) > 1 else record.statuses
        marks = {role: own.cells[role] for role in ("author", "url", "date") if role in own.cells}
        yield replace(
            own, cells=record.cells | marks | {"answer": text}, statuses=own.statuses or shared
        )
    if not objects(given):
        for answer in given if isinstance(given, list) else [given]:
            yield replace(record, cells=record.cells | {"answer": _text(answer)})


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    if isinstance(value, dict):
        return _text(value.get("name") or value.get("login") or value.get("text"))
    return "" if value is None else str(value).strip()
