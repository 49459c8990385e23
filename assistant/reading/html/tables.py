"""Tells a table of data from one that lays a page out, and reads the first kind."""

from collections.abc import Callable
from itertools import takewhile

from assistant.reading.document import Block, Row
from assistant.reading.grids import Cell, Cells, cell_text, spread, titled_table
from assistant.reading.html.parsing import HEADINGS, Element, has_byline, words_of
from assistant.reading.tables.columns import roles_of
from assistant.reading.times import WHEN


def _rows(table: Element) -> list[list[Element]]:
    rows = (
        table.xpath("thead/tr") + table.xpath("tr | tbody/tr | form/tr") + table.xpath("tfoot/tr")
    )
    return [cells for row in rows if (cells := row.xpath("td | th"))]


def holds_data(table: Element) -> bool:
    """An old forum sets its posts in a table, which must not pass for a manual's."""
    rows = _rows(table)
    if len(rows) < 2 or max(map(len, rows)) < 2 or table.get("role") == "presentation":
        return False
    if {"author", "message"} <= roles_of(tuple(words_of(cell)[:60] for cell in rows[0])).keys():
        return False
    if any(cell.tag == "th" for row in rows[:2] for cell in row):
        return not (table.find(".//table") is not None and has_byline(table))
    times = (WHEN.search(words_of(cell, " ")[:200]) for row in rows[:20] for cell in row)
    is_stamped = sum(bool(when and when["day"]) for when in times) > 1 or has_byline(table)
    return not is_stamped and next(table.iterdescendants("table", *HEADINGS), None) is None


def table_blocks(table: Element, read: Callable[[Element], list[Block]]) -> list[Block]:
    def cells(row: list[Element]) -> Cells:
        inner = [read(cell) for cell in row]
        first = row[0].getparent().sourceline or 1
        last = max([first, *(blocks[-1].lines[1] for blocks in inner if blocks)])
        own = [
            Cell(cell_text(blocks), _span(cell, "colspan"), _span(cell, "rowspan"))
            for cell, blocks in zip(row, inner, strict=True)
        ]
        return own, (first, last)

    elements = _rows(table)
    above: list[Block] = [block for caption in table.findall("caption") for block in read(caption)]
    rows = list(spread(map(cells, elements)))
    headers = len(list(takewhile(_is_header, elements)))
    if rows and not headers and all(row[0].tag == "th" for row in elements):
        rows.insert(0, Row(("",), lines=rows[0].lines))  # Each row names itself.
    return [*above, *titled_table(rows, headers)]


def _is_header(row: list[Element]) -> bool:
    is_in_head = row[0].getparent().getparent().tag == "thead"
    filled = [cell for cell in row if words_of(cell)]
    return is_in_head or (len(filled) > min(1, len(row) - 1) and all(c.tag == "th" for c in filled))


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return int(value) if value.isdecimal() else 1
