"""An HTML table inside a Markdown or reST page."""

from collections.abc import Iterator

from bs4 import Tag

from assistant.reading.document import Block, Code, Paragraph, Row, Table
from assistant.reading.html_text import blocks_of, parse_html

_WIDEST_SPAN = 100


def html_table(html: str, first: int, last: int) -> list[Block]:
    """One that only lays out pictures or code is read as what it holds."""
    soup = parse_html(html)
    rows = list(_rows(soup, first, last))
    if len(rows) < 2 or all(len(row.cells) < 2 for row in rows):
        return html_blocks(html, first, last)
    return [Table(rows[0], tuple(rows[1:]), lines=(first, last))]


def html_blocks(html: str, first: int, last: int) -> list[Block]:
    soup = parse_html(html)
    for unseen in soup.find_all(["script", "style"]):
        unseen.extract()
    blocks: list[Block] = []
    for text, line in blocks_of(soup):
        start = min(first + line - 1, last)
        lines = (start, min(start + text.count("\n"), last))
        is_code = text.startswith("```")
        code = "\n".join(text.split("\n")[1:-1])
        blocks.append(Code(code, lines=lines) if is_code else Paragraph(text, lines=lines))
    return blocks


def _rows(table: Tag, first: int, last: int) -> Iterator[Row]:
    """A merged cell is repeated in each row that it spans, so every row reads alone."""
    spanning: dict[int, tuple[str, int]] = {}
    for row in table.find_all("tr"):
        cells: dict[int, str] = {column: text for column, (text, _) in spanning.items()}
        spanning = {column: (text, n - 1) for column, (text, n) in spanning.items() if n > 1}
        column = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            text, height = _cell_text(cell), _span(cell, "rowspan")
            for _ in range(_span(cell, "colspan")):
                while column in cells:
                    column += 1
                cells[column] = text
                if height > 1:
                    spanning[column] = (text, height - 1)
        start = min(first + (row.sourceline or 1) - 1, last)
        if any(cells.values()):
            yield Row(
                tuple(cells.get(n, "") for n in range(max(cells) + 1)),
                lines=(start, min(start + str(row).count("\n"), last)),
            )


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, ""))[:4]
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1


def _cell_text(cell: Tag) -> str:
    """A cell has one line, so each line of its code is a span of its own."""
    return " ".join(
        " ".join(f"`{line.strip()}`" for line in text.split("\n")[1:-1] if line.strip())
        if text.startswith("```")
        else text
        for text, _ in blocks_of(cell)
    )
