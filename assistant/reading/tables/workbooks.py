"""Excel workbooks. `lines` count a sheet's rows."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.rich_text import CellRichText

from assistant.reading.entries import Reading, Unreadable
from assistant.reading.exports.fields import clean
from assistant.reading.origin import Origin
from assistant.reading.runs import Run, spelt
from assistant.reading.tables.columns import NAME_THE_COLUMNS, Row, find_table, without_header
from assistant.reading.tables.display import displayed
from assistant.reading.tables.sheet_parts import Place, SheetParts, parts_of
from assistant.reading.tables.threads import threads_of_table

_COLUMNS = 100
_AS_SHOWN: Any = {"read_only": True, "data_only": True, "rich_text": True}


def read_workbook(data: bytes, origin: Origin) -> list[Reading]:
    read, skipped = [], {}
    # openpyxl warns of every feature that it would not write back.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(io.BytesIO(data), **_AS_SHOWN)) as book,
        ZipFile(io.BytesIO(data)) as archive,
    ):
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            name = clean(sheet.title) if len(sheets) > 1 else None
            try:
                rows = partial(_rows, sheet, parts_of(archive, sheet._worksheet_path))
                table = find_table(rows(), is_sure=True) or without_header(rows())
                if table:
                    read.append(Reading(threads_of_table(table, origin), sheet=name))
                elif any(any(cells) for _, _, cells in rows()):
                    raise Unreadable(f"a table with no header that is known; {NAME_THE_COLUMNS}")
            except Unreadable as reason:
                skipped[name] = str(reason)
    if not read:
        raise Unreadable(next(iter(skipped.values()), "empty"))
    for name, why in skipped.items():
        origin.warn(f"the sheet {name} is skipped: {why}")
    return read


def _rows(sheet: Any, parts: SheetParts) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some writers declare a single cell, and others a million rows.
    carried: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells:
            texts = [_text(cell, (number, n), parts) for n, cell in enumerate(cells[:_COLUMNS], 1)]
            texts += [""] * (_COLUMNS - len(texts))
            for left, right, bottom in parts.merged.get(number, ()):
                covered = range(left - 1, min(right, _COLUMNS))
                carried |= dict.fromkeys(covered, (bottom, texts[left - 1]))
            for column, (bottom, text) in carried.items():
                texts[column] = text if number <= bottom else texts[column]
            yield number, number, texts


def _text(cell: Any, place: Place, parts: SheetParts) -> str:
    value, (address, words) = cell.value, parts.links.get(place, ("", ""))
    if isinstance(value, CellRichText):
        runs = (run for run in value if isinstance(run, str) or not run.font.strike)
        text = "".join(map(str, runs))
    elif place in parts.unstruck:
        text = parts.unstruck[place]
    elif cell.font and cell.font.strike:
        return ""
    else:
        text = words if value is None else displayed(value, cell.number_format)
    text = text.replace("_x000D_", "")
    if "://" not in address:
        return text
    return f"{text}\n{address}" if "\n" in text else spelt([Run(text, link=address)])
