"""Finds dates and times in a line. dateparser says what they mean."""

import re
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DAY = (
    r"20\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?: ?日)?|\d\d?[-/.]\d\d?[-/.]20\d\d|\d\d?/\d\d?/\d\d"
    r"|\d\d? ?月 ?\d\d? ?日|[01]\d[-/][0-3]\d(?![-/.\w])|\d\d?/\d\d?(?=,? \d\d?:)"
    rf"|{_MONTH} {{1,2}}(?:20\d\d|\d\d?(?:st|nd|rd|th)?\b(?:,? (?:20|')\d\d)?)"
    rf"|\d\d?(?:st|nd|rd|th)?[ /-]{_MONTH}(?:,? 20\d\d|[/-](?:20)?\d\d)?"
    r"|(?:\d\d? [a-z]{3,7}, )?(?:\d{1,3}|an?) ?(?:[smhdwy]|(?:sec|min|h|day|w|mo|y)[a-z]{0,5})\.? ago"
    r"|(?:\d{1,3}|[一两半]) ?(?:秒|分钟|小时|天|周|个?月|年)前"
    r"|(?:[今昨前]天|刚刚|[Tt]oday|[Yy]esterday|last (?:week|month|year)|just now)"
    r"(?=\s*(?:$|[·•|)\]]|,? ?(?:at|..)? ?\d\d?:))"
)
_WEEKDAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b|\(?(?:星期|周)[一二三四五六日天]\)?"
_CLOCK = (
    r"(?P<half>[上下中]午|[晚早]上|凌晨)? ?(?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)?(?![\d:])"
    r"(?: ?(?P<m>[APap][Mm])\b)?(?: ?(?:Z|UTC|GMT|[A-Z]{1,2}[SD]T)\b)?(?: ?[-+]\d\d:?\d\d)?(?: 20\d\d\b)?"
)
WHEN = re.compile(
    rf"(?<![A-Za-z\d.:/-])(?:(?:{_WEEKDAY}),? ?)?(?:(?P<day>{_DAY})(?!\d)(?: ?(?:{_WEEKDAY}))?"
    rf"|(?=\D{{0,3}}\d\d?:[0-5]\d(?!\d)))(?:(?:,? at|,| -|T)? ?{_CLOCK})?(?<=\S)(?(day)|(?(hour)|(?!)))"
)
# A day without a year lands here, in a leap year that no page is from.
_NO_YEAR = datetime(1996, 12, 31)


@cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {"RELATIVE_BASE": _NO_YEAR, "RETURN_AS_TIMEZONE_AWARE": False, "DATE_ORDER": order}
    return DateDataParser(["en", "zh"], settings=settings)


@lru_cache(maxsize=10_000)
def parse_day(text: str, order: str = "MDY") -> datetime | None:
    # It would read 8 月 12 日 as "8 months and 12 days ago".
    text = re.sub(r"(\d) ?[年月] ?(?=\d)", r"\1/", text).rstrip(" 日")
    found: datetime | None = _parser(order).get_date_data(text).date_obj
    return found


def date_in(line: str) -> str | None:
    """Only a whole date that can be read one way: 01/02/2024 could be either of two days."""
    found = next((when for when in WHEN.finditer(line[:300]) if when["day"]), None)
    if found is None:
        return None
    text = found["day"] + (found[0][-5:] if found["hour"] and found[0][-5:-2] == " 20" else "")
    orders = ["MDY", "DMY"] if re.match(r"\d\d?\W\d", text) else ["MDY"]
    days = {day.date() for order in orders if (day := parse_day(text, order))}
    return str(*days) if len(days) == 1 and min(days).year > _NO_YEAR.year else None


def is_relative(when: str) -> bool:
    """As only a live page spells it."""
    return when.endswith(("ago", "前"))


def seconds_at(text: str, day: str | None = None) -> float | None:
    """Good for telling how far apart two posts of one page are. `day` serves a bare clock."""
    when = WHEN.search(text)
    if when is None:
        return None
    start = parse_day(when["day"] or day or "today") or _NO_YEAR
    hour = int(when["hour"] or 0)
    if half := (when["m"] or when["half"] or "").lower():
        hour = hour % 12 + 12 * (half in ("pm", "下午", "晚上") or (half == "中午" and hour != 11))
    return (start - _NO_YEAR).total_seconds() + hour * 3600 + int(when["minute"] or 0) * 60
