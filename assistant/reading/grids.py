"""Makes a table of cells that may be merged, so that every row reads alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from assistant.reading.document import Block, Code, Paragraph, Row, Table, markdown_of
from assistant.reading.entries import Unreadable

_WIDEST, _WIDEST_CELL = 1000, 50


@dataclass(frozen=True)
class Cell:
    text: str
    across: int = 1
    down: int = 1


Cells = tuple[Sequence[Cell], tuple[int, int]]
"""A row's own cells, with its first and last line."""


def cell_text(blocks: Sequence[Block]) -> str:
    def own(block: Block) -> str:
        if isinstance(block, Code) and {"\n", "`"}.isdisjoint(block.text.strip()):
            return f"`{block.text.strip()}`"
        return markdown_of([block])

    return "\n".join(map(own, blocks))


def spread(rows: Iterable[Cells]) -> Iterator[Row]:
    """A merged cell is repeated in each place that it covers. Empty rows are left out."""
    from_above: dict[int, tuple[str, int]] = {}
    for cells, lines in rows:
        texts = {column: text for column, (text, _) in from_above.items()}
        from_above = {column: (text, n - 1) for column, (text, n) in from_above.items() if n > 1}
        column = 0
        for cell in cells:
            for _ in range(min(max(cell.across, 1), _WIDEST_CELL)):
                while column in texts:
                    column += 1
                if column >= _WIDEST:
                    raise Unreadable(f"a table of more than {_WIDEST} columns; split it")
                texts[column] = cell.text
                if cell.down > 1:
                    from_above[column] = (cell.text, cell.down - 1)
        if any(texts.values()):
            yield Row(tuple(texts.get(n, "") for n in range(max(texts) + 1)), lines=lines)


def table_of(rows: Sequence[Row], header_rows: int = 1) -> Table:
    """A header of several rows becomes one: "Windows" over "x64" is "Windows / x64"."""
    width = max(len(row.cells) for row in rows)
    rows = [Row((*row.cells, *[""] * (width - len(row.cells))), lines=row.lines) for row in rows]
    header_rows = min(max(header_rows, 1), max(len(rows) - 1, 1))
    above = zip(*(row.cells for row in rows[:header_rows]), strict=True)
    names = tuple(" / ".join(filter(None, dict.fromkeys(column))) for column in above)
    header = Row(names, lines=(rows[0].lines[0], rows[header_rows - 1].lines[1]))
    return Table(header, tuple(rows[header_rows:]), lines=(rows[0].lines[0], rows[-1].lines[1]))


def titled_table(rows: Sequence[Row], header_rows: int = 1) -> list[Block]:
    """A first row that is merged across the table is its title."""
    if len(rows) > 2 and len(rows[0].cells) > 1 and len(set(rows[0].cells)) == 1:
        title = Paragraph(rows[0].cells[0], lines=rows[0].lines)
        return [title, table_of(rows[1:], header_rows - 1)]
    return [table_of(rows, header_rows)] if rows else []
