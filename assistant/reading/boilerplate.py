"""The parts of a page that are about the page: its address, its date, its legal footer."""

import re
from dataclasses import dataclass

from assistant.reading.times import date_in
from assistant.text.markup import URL, fenced_lines

_FOOTER = re.compile(
    r"^\W{0,4}(?:版权声明|免责声明|版权所有|转载请注明|本文内容由.{0,20}(?:投稿|贡献)"
    r"|Copyright (?:©|\(c\)|\d{4})|© ?\d{0,4} ?\w|All rights reserved|Restated from|本页为转述)",
    re.I,
)
_SOURCE_LINE = re.compile(
    r"^\W{0,4}(?:Original|Source|URL|Link|原文|原文链接|原文地址|来源|链接|[^\n:：]{0,30}原文查看)"
    r"\W{0,2}[:：]\W{0,4}(?=https?://)",
    re.I,
)
_DATE_LINE = re.compile(
    r"^\W{0,4}(?:Date|Published|Updated|日期|发布时间|更新时间)\W{0,2}[:：]", re.I
)
_FRONT_MATTER_FIELD = re.compile(r"([\w-]{1,40}): *(.*)")


@dataclass(frozen=True)
class Page:
    """A page's lines with the boilerplate blanked, so that line numbers still hold."""

    lines: list[str]
    title: str = ""
    url: str | None = None
    date: str | None = None
    has_front_matter: bool = False


def source_url(line: str) -> str | None:
    """The address in a line such as "Original: https://…"."""
    label = _SOURCE_LINE.match(line)
    url = URL.match(line, label.end()) if label else None
    return url[0] if url else None


def is_footer(line: str) -> bool:
    return _FOOTER.match(line) is not None and "\n" not in line


def clean_page(text: str) -> Page:
    lines = text.split("\n")
    fields = take_front_matter(lines)
    date = date_in(fields.get("date", ""))
    for number, in_code in enumerate(fenced_lines(lines)):
        if not in_code and is_footer(lines[number]):
            lines[number] = ""
        elif not in_code and number < 10 and _DATE_LINE.match(lines[number]):
            date = date or date_in(lines[number])
    address = URL.match(fields.get("url") or fields.get("source") or "")
    return Page(lines, fields.get("title", ""), address[0] if address else None, date, bool(fields))


def take_front_matter(lines: list[str]) -> dict[str, str]:
    """Its plain fields. Its lines are blanked."""
    if lines[0].strip() != "---" or len(lines) < 3 or not _FRONT_MATTER_FIELD.match(lines[1]):
        return {}
    end = next((n for n, line in enumerate(lines[1:100], 1) if line.strip() == "---"), 0)
    fields = filter(None, map(_FRONT_MATTER_FIELD.match, lines[1:end]))
    found = {field[1].lower(): field[2].strip(" \"'") for field in fields}
    lines[: end + 1] = [""] * (end + 1)
    return found
