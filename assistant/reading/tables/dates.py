"""A table's dates, however its spreadsheet spells them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from assistant.reading.exports.fields import day
from assistant.reading.origin import Origin

_FORMS = (
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%Y%m%d",
    "%d/%b/%Y",
    "%d/%B/%Y",
    "%b/%d/%Y",
    "%B/%d/%Y",
    "%d/%b/%y",
)
_TIME = re.compile(r",?[ T]\d\d?:\d\d.*")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def days_of(cells: Iterable[str], origin: Origin) -> dict[str, str]:
    """By cell, its day. 05/03/2024 is read only if the other cells show which number is the month."""
    days = {cell: day(cell) or _counted(cell) for cell in cells if cell}
    spelt = {
        cell: re.sub(r"[ ,./-]+", "/", _TIME.sub("", cell[:40])) for cell in days if not days[cell]
    }
    readings = {cell: _readings(text) for cell, text in spelt.items()}
    fitting = [
        form for form in _FORMS if all(form in found for found in readings.values() if found)
    ]
    for cell, found in readings.items():
        meant = {found[form] for form in fitting or _FORMS if form in found}
        days[cell] = meant.pop() if len(meant) == 1 else None
    if unread := [cell for cell, found in days.items() if found is None]:
        origin.warn(
            f"dates such as “{unread[0][:30]}” are unclear and left out; write them as 2024-03-05"
        )
    return {cell: found for cell, found in days.items() if found}


def _counted(cell: str) -> str | None:
    """A spreadsheet's serial number, or Unix time in seconds or milliseconds."""
    if re.fullmatch(r"[3-5]\d{4}(?:\.\d+)?", cell):
        return (_SPREADSHEET_EPOCH + timedelta(int(cell[:5]))).isoformat()
    if re.fullmatch(r"[12]\d{9}(?:\d{3}|\.\d+)?", cell):
        return (date(1970, 1, 1) + timedelta(seconds=int(cell[:10]))).isoformat()
    return None


def _readings(text: str) -> dict[str, str]:
    found = {}
    for form in _FORMS:
        with suppress(ValueError):
            found[form] = datetime.strptime(text, form).date().isoformat()
    return found
