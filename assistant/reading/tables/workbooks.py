"""Excel workbooks. `lines` count a sheet's rows."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string

from assistant.reading.entries import Reading, Unreadable
from assistant.reading.exports.fields import clean
from assistant.reading.origin import Origin
from assistant.reading.tables.columns import NAME_THE_COLUMNS, Row, find_table
from assistant.reading.tables.threads import threads_of_table

_COLUMNS = 100
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,2})(\d+):[A-Z]+(\d+)"')


def read_workbook(data: bytes, origin: Origin) -> list[Reading]:
    read, skipped = [], {}
    # openpyxl warns of every feature that it would not write back.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
    ):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            name = clean(sheet.title) if len(sheets) > 1 else None
            try:
                table = find_table(_rows(sheet))
                if table:
                    read.append(Reading(threads_of_table(table, origin), sheet=name))
                elif any(any(cells) for _, _, cells in _rows(sheet)):
                    raise Unreadable(f"a table with no header that is known; {NAME_THE_COLUMNS}")
            except Unreadable as reason:
                skipped[name] = str(reason)
    if not read:
        raise Unreadable(next(iter(skipped.values()), "empty"))
    for name, why in skipped.items():
        origin.warn(f"the sheet {name} is skipped: {why}")
    return read


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some writers declare a single cell, and others a million rows.
    merged = _merged_downwards(sheet)
    carried: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells:
            texts = [_text(cell) for cell in cells[:_COLUMNS]] + [""] * (_COLUMNS - len(cells))
            carried |= {column: (last, texts[column]) for column, last in merged.get(number, ())}
            for column, (last, text) in carried.items():
                texts[column] = text if number <= last else texts[column]
            yield number, number, texts


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, each such cell's column and last row. A streamed sheet does not tell them."""
    merged = defaultdict(list)
    with sheet._get_source() as source:
        for column, first, last in _MERGED.findall(source.read()):
            if (index := column_index_from_string(column.decode()) - 1) < _COLUMNS:
                merged[int(first)].append((index, int(last)))
    return merged


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or (cell.font and cell.font.strike):
        return ""
    if isinstance(value, float):
        return f"{value * 100:.12g}%" if "%" in cell.number_format else f"{value:.15g}"
    return str(value).replace("_x000D_", "").removesuffix(" 00:00:00")
