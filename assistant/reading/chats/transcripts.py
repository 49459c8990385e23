"""A chat's history as people copy it out: a name, a time and a message, over and over."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from assistant.reading.boilerplate import date_in
from assistant.reading.chats.messages import Message
from assistant.reading.entries import Excerpt
from assistant.reading.threads.marks import parse_header
from assistant.text.cues import asks, reports_trouble

_DAY = r"(?:20\d\d[-/.年] ?)?\d\d?[-/.月] ?\d\d?日?|今天|昨天|前天|(?:星期|周)[一二三四五六日天]|Today|Yesterday"
_HALF = r"上午|下午|中午|晚上|凌晨|早上"
_WHEN = (
    rf"(?:(?:{_DAY})(?: ?(?:星期|周).)?,?[ T]?)?(?:(?:{_HALF}) ?)?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?"
)
_NAME = r"[^\s\d:：#>|`\[(（*=-][^:：，。？！,?!`=\t]{0,39}?"
_TIME = rf"[\[(（]?(?P<when>{_WHEN})[\])）]?"
# A history keeps to one of these, so a pasted log's timestamps do not start messages.
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"(?P<name>{_NAME})[:：]?[ \t\u3000]{{0,8}}(?<![\d:/.-]){_TIME}[:：]?",
        rf"{_TIME}[ \t\u3000]{{1,8}}(?P<name>{_NAME})[:：]?",
        rf"(?P<name>{_NAME})[ \t\u3000]{{0,8}}(?<![\d:/.-]){_TIME}(?: ?：|: |\t| {{1,8}})(?P<text>.+)",
        rf"{_TIME}[ \t\u3000]{{1,8}}(?P<name>{_NAME})(?: ?：|: |\t)(?P<text>.+)",
    )
]
_ONLY_TIME = re.compile(_TIME)
_ONLY_NAME = re.compile(_NAME)
_ONLY_DAY = re.compile(
    r"[-—= ]{0,40}20\d\d[-/.年]\d\d?[-/.月]\d\d?日?(?: ?(?:星期|周).)?[-—= ]{0,40}"
)
_NO_NAME = re.compile(
    r"\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG|FATAL|TRACE|CRITICAL)\b|Error|^[IWEF]\d{4}|^[IWEF]$|^(?:Date|Time|日期|时间|发布时间|更新时间)$"
)
_NOTICE = re.compile(
    r".{0,80}(?:撤回了一条消息|加入了?群聊|退出了?群聊|recalled a message|joined the group).{0,20}|已读|\d+人未读"
)
_PREAMBLE_LINES = 4
_LONGEST_HEADER = 200

_Header = tuple[int, int, str, str, str]
"""Its first line and the line after it, the name, the time, and any text on the same line."""


def read_transcript(lines: list[str]) -> list[Message]:
    """The messages, or none if the page is no chat."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    opening = filled[: _PREAMBLE_LINES + 2]
    if not any(re.search(r"\d:\d\d", lines[number][:_LONGEST_HEADER]) for number in opening):
        return []
    readings = [_stacked(lines, filled), *(_in_line(lines, filled, layout) for layout in _LAYOUTS)]
    candidates = (found for found in readings if found and found[0][0] in opening)
    headers = next((found for found in candidates if _is_chat(lines, found)), [])
    return _messages(lines, headers) if headers else []


def _in_line(lines: list[str], filled: list[int], layout: re.Pattern[str]) -> list[_Header]:
    headers = []
    for number in filled:
        line = lines[number].strip()
        found = layout.fullmatch(line[:_LONGEST_HEADER])
        if found and _is_name(found["name"]):
            text = line[found.start("text") :] if "text" in layout.groupindex else ""
            headers.append((number, number + 1, found["name"].strip(), found["when"], text))
    return headers


def _stacked(lines: list[str], filled: list[int]) -> list[_Header]:
    """The name on one line and the time on the next."""
    return [
        (above, below + 1, lines[above].strip(), when["when"], "")
        for above, below in pairwise(filled)
        if (when := _ONLY_TIME.fullmatch(lines[below].strip()))
        and _ONLY_NAME.fullmatch(lines[above].strip())
    ]


def _is_name(name: str) -> bool:
    return not _NO_NAME.search(name) and len(name.split()) <= 4


def _is_chat(lines: list[str], headers: list[_Header]) -> bool:
    """A forum's page has names and times too, but under one question, or with marks."""
    preamble = "\n".join(lines[: headers[0][0]])
    is_one_question = (asks(preamble) or reports_trouble(preamble)) and not re.search(
        r"群|聊天|(?i:\bchat\b)", preamble
    )
    bylines = (parse_header(lines[start]) for start, *_, text in headers[:50] if not text)
    is_marked = any(
        header and (header.marked or header.floor or header.asker) for header in bylines
    )
    rest = "\n".join(lines[headers[0][0] :][:2000])
    has_question = asks(rest) or reports_trouble(rest) or "怎么" in rest or "如何" in rest
    has_sections = len(re.findall(r"^#{2,6} ", rest, re.M)) > len(headers) / 4
    speakers = {name for _, _, name, _, _ in headers}
    return len(speakers) > 1 and has_question and not (is_one_question or is_marked or has_sections)


def _messages(lines: list[str], headers: list[_Header]) -> list[Message]:
    body = [
        "" if _NOTICE.fullmatch(line.strip()) or _ONLY_DAY.fullmatch(line) else line
        for line in lines
    ]
    messages, date, passed = [], None, 0
    ends = [start for start, *_ in headers[1:]] + [len(lines)]
    for (start, after, name, when, text), end in zip(headers, ends, strict=True):
        days = [date_in(line) for line in lines[passed:start] if _ONLY_DAY.fullmatch(line)]
        names_a_day = re.match(_DAY, when) is not None
        date = date_in(when) if names_a_day else (days[-1] if days else date)
        passed, body[start] = start, text
        excerpt = Excerpt.of(body, start if text else after, end)
        messages.append(
            Message(name, excerpt, moment_of(when if names_a_day else f"{date or ''} {when}"), date)
        )
    return messages


def moment_of(when: str) -> float | None:
    """Seconds, good for telling how far apart two messages are."""
    clock = re.search(r"(\d\d?):(\d\d)", when)
    if clock is None:
        return None
    hour = int(clock[1])
    if re.search(r"下午|晚上|PM", when):
        hour = hour % 12 + 12
    days = 0
    if day := re.search(r"(?:(20\d\d)\D{1,2})?(\d\d?)[-/.月] ?(\d\d?)", when[: clock.start()]):
        with suppress(ValueError):
            days = datetime(int(day[1] or 2000), int(day[2]), int(day[3])).toordinal()
    return ((days * 24 + hour) * 60 + int(clock[2])) * 60
