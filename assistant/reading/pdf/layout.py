"""Builds a PDF's tree: headings and code by their type, and tables that go on over a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from assistant.reading.document import Block, Code, Heading, Item, Paragraph, Row
from assistant.reading.grids import titled_table
from assistant.reading.pdf.lines import ITEM, LARGER, Line, body_size, differs_in_type, unwrapped
from assistant.reading.pdf.tables import Grid

_LIST_ITEM = re.compile(r"(-|\d{1,2}\.) (.+)", re.S)


def blocks_of(parts: Sequence[Line | Grid], page_width: float) -> Iterator[Block]:
    lines = [part for part in parts if isinstance(part, Line)]
    if all(line.is_code for line in lines):  # A text file that was printed.
        parts = [replace(p, is_code=False) if isinstance(p, Line) else p for p in parts]
    body = body_size(lines)
    larger = sorted({line.size for line in lines if line.size > LARGER * body}, reverse=True)
    # The text's width is that of its longest lines, but no less than even margins would leave.
    rights = sorted(line.right for line in lines) or [0]
    evened = page_width - min((line.left for line in lines), default=0) - 40
    margin = max(rights[-1 - len(rights) // 50], evened)
    for same in (list(group) for _, group in groupby(parts, key=type)):
        yield from _tables([part for part in same if isinstance(part, Grid)])
        if own := [part for part in same if isinstance(part, Line)]:
            for _, group in groupby(unwrapped(own, margin), key=lambda line: line.is_code):
                run = list(group)
                yield from [_code(run)] if run[0].is_code else _prose(run, larger)


def _tables(grids: Sequence[Grid]) -> Iterator[Block]:
    tables: list[list[Row]] = []
    for grid in grids:
        rows = [Row(cells, lines=(grid.page, grid.page)) for cells in grid.rows]
        above = tables[-1] if tables else []
        if not (
            above and above[-1].lines[0] < grid.page and len(above[0].cells) == len(rows[0].cells)
        ):
            tables.append(rows)
            continue
        rows = rows[rows[0].cells == above[0].cells :]
        if rows and not rows[0].cells[0]:  # The page ended inside a row.
            halves = zip(above[-1].cells, rows.pop(0).cells, strict=True)
            cells = tuple("\n".join(filter(None, pair)) for pair in halves)
            above[-1] = Row(cells, lines=(above[-1].lines[0], grid.page))
        above += rows
    for rows in tables:
        yield from titled_table(rows)


def _code(run: Sequence[Line]) -> Code:
    text, lefts = (
        "",
        {
            margin: min(line.left for line in own)
            for margin, own in groupby(run, lambda line: line.margin)
        },
    )
    for above, line in pairwise([run[0], *run]):
        indent = round((line.left - lefts[line.margin]) / line.letter_width)
        is_spaced = above.page == line.page and above.baseline - line.baseline > 2 * line.size
        text += "\n" * is_spaced + " " * min(indent, 40) + line.text + "\n"
    return Code(text.rstrip(), lines=(run[0].page, run[-1].page))


def _prose(run: Sequence[Line], larger: list[float]) -> Iterator[Block]:
    for paragraph in _paragraphs(run):
        pages, texts = (paragraph[0].page, paragraph[-1].page), [line.text for line in paragraph]
        if level := _heading_level(paragraph, larger):
            yield Heading(level, " ".join(texts), lines=pages)
        elif item := _LIST_ITEM.fullmatch("\n".join(texts)):
            yield Item(item[1], (Paragraph(item[2], lines=pages),), lines=pages)
        else:
            yield Paragraph("\n".join(texts), lines=pages)


def _paragraphs(run: Sequence[Line]) -> Iterator[list[Line]]:
    paragraph = [run[0]]
    for above, line in pairwise(run):
        is_near = above.page == line.page and 0 <= above.baseline - line.baseline < 1.9 * line.size
        is_under_item = ITEM.match(paragraph[0].text) and line.left < paragraph[0].left + 1
        if not is_near or differs_in_type(above, line) or ITEM.match(line.text) or is_under_item:
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _heading_level(paragraph: list[Line], larger: list[float]) -> int:
    first = paragraph[0]
    if len(first.text) > 300 or not any(map(str.isalpha, first.text)):
        return 0
    if first.size in larger and len(paragraph) <= 3:
        return min(larger.index(first.size) + 1, 5)
    is_label = first.text.endswith((".", "。", ":", "：")) and len(first.text) < 12
    is_heading = first.stands_out and len(paragraph) == 1 and not (is_label or "://" in first.text)
    return min(len(larger) + 2, 6) if is_heading else 0
