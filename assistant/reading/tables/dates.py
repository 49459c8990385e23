"""A table's dates, however its spreadsheet spells them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from assistant.reading.exports.fields import day
from assistant.reading.origin import Origin
from assistant.reading.times import parse_day

_SPREADSHEET_EPOCH = date(1899, 12, 30)


def days_of(cells: Iterable[str], origin: Origin) -> dict[str, str]:
    """By cell, its day. 05/03/2024 is read only if the other cells show which number is the month."""
    days = {cell: day(cell) or _counted(cell) for cell in cells if cell}
    numbers = {
        cell: found
        for cell in days
        if (found := re.match(r"(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}", cell))
    }
    orders = {
        order
        for found in numbers.values()
        for order, n in (("DMY", 1), ("MDY", 2))
        if int(found[n]) > 12
    }
    for cell, found in numbers.items() if len(orders) == 1 else ():
        days[cell] = str(parsed.date()) if (parsed := parse_day(found[0], *orders)) else None
    if unread := [cell for cell, found in days.items() if found is None]:
        origin.warn(
            f"dates such as “{unread[0][:30]}” are unclear and left out; write them as 2024-03-05"
        )
    return {cell: found for cell, found in days.items() if found}


def _counted(cell: str) -> str | None:
    """A spreadsheet's serial number, 20240305, or Unix time in seconds or milliseconds."""
    if re.fullmatch(r"[3-5]\d{4}(?:\.\d+)?", cell):
        return (_SPREADSHEET_EPOCH + timedelta(int(cell[:5]))).isoformat()
    if re.fullmatch(r"[12]\d{9}(?:\d{3}|\.\d+)?", cell):
        return (date(1970, 1, 1) + timedelta(seconds=int(cell[:10]))).isoformat()
    return day(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}") if len(cell) == 8 and cell.isdigit() else None
