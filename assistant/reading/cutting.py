"""Cuts blocks into runs that fit a passage. Each piece keeps its header, label or fences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from assistant.reading.document import (
    Block,
    Code,
    Heading,
    Item,
    Panel,
    Paragraph,
    Row,
    Table,
    markdown_of,
)
from assistant.text.code import any_code_lines

_SMALLEST_LIMIT = 400


def cut(blocks: Sequence[Block], limit: int) -> list[list[Block]]:
    """Runs whose Markdown has at most `limit` characters."""
    # Room is left for a heading, which must not end up in a passage of its own.
    opening = blocks[0] if len(blocks) > 1 and isinstance(blocks[0], Heading) else None
    room = limit - min(_size(opening), limit // 4) if opening else limit
    runs: list[list[Block]] = [[]]
    used = 0
    for piece in (piece for block in blocks for piece in _pieces(block, room)):
        size = _size(piece)
        if runs[-1] and used + size > limit + 2:
            lead_in = runs[-1][-1]
            moves = len(runs[-1]) > 1 and _leads_in(lead_in, piece)
            runs.append([runs[-1].pop()] if moves and _size(lead_in) + size <= limit else [])
            used = sum(map(_size, runs[-1]))
        runs[-1].append(piece)
        used += size
    return [run for run in runs if run]


def _size(block: Block) -> int:
    return len(markdown_of([block])) + 2


def _leads_in(block: Block, following: Block) -> bool:
    return isinstance(block, Heading) or (
        isinstance(block, Paragraph)
        and (block.text.endswith((":", "：")) or isinstance(following, Code | Table))
    )


def _pieces(block: Block, limit: int) -> Iterator[Block]:
    text = markdown_of([block])
    if len(text) <= limit:
        yield block
        return
    pieces = list(_by_structure(block, limit)) if limit > _SMALLEST_LIMIT else []
    for piece in pieces or [block]:
        text, (first, last) = markdown_of([piece]), piece.lines
        if len(text) <= limit:
            yield piece
            continue
        for offset, part in split_text(text, limit):
            start = min(first + offset, last)
            yield Paragraph(part, lines=(start, min(start + part.count("\n"), last)))


def _by_structure(block: Block, limit: int) -> Iterator[Block]:
    match block:
        case Code():
            room = limit - len(block.language[:40]) - 12
            for _, part in split_text(block.text, room):
                yield replace(block, text=part, source=None)
        case Table():
            yield from _table_pieces(block, limit)
        case Item() | Panel():
            # Indenting costs a few characters on each line.
            for position, run in enumerate(cut(block.blocks, limit * 3 // 4)):
                lines = (run[0].lines[0] if position else block.lines[0], run[-1].lines[1])
                if position and isinstance(block, Item):
                    yield from run
                else:
                    yield replace(block, blocks=tuple(run), lines=lines, source=None)


def _table_pieces(table: Table, limit: int) -> Iterator[Table]:
    def piece(rows: Sequence[Row]) -> Table:
        first = table.lines[0] if rows[0] is table.rows[0] else rows[0].lines[0]
        return Table(table.header, tuple(rows), lines=(first, rows[-1].lines[1]))

    as_records = any(row.needs_lines for row in table.rows)  # Each then repeats the header.
    header = 0 if as_records else _size(Table(table.header, (), lines=table.lines))
    rows: list[Row] = []
    used = header
    for row in table.rows:
        size = _size(piece([row])) - header
        if rows and used + size > limit:
            yield piece(rows)
            rows, used = [], header
        rows.append(row)
        used += size
    if rows:
        yield piece(rows)


def split_text(text: str, limit: int) -> list[tuple[int, str]]:
    """Parts cut between paragraphs and outside code if possible, each after so many lines."""
    if len(text) <= limit:
        return [(0, text)] if text.strip() else []
    cuts = _cut_points(text)
    parts = []
    start, line, passed = 0, 0, 0
    while start < len(text):
        end = len(text)
        if end - start > limit:
            first = passed
            while passed < len(cuts) and cuts[passed][1] <= start + limit:
                passed += 1
            worthwhile = [point for point in cuts[first:passed] if point[1] > start + limit // 4]
            end = max(worthwhile)[1] if worthwhile else _cut_inside_line(text, start, limit)
            while passed > first and cuts[passed - 1][1] > end:
                passed -= 1
        piece = text[start:end]
        if kept := piece.strip("\n").rstrip():
            parts.append((line + len(piece) - len(piece.lstrip("\n")), kept))
        line, start = line + piece.count("\n"), end
    return parts


def _cut_points(text: str) -> list[tuple[int, int]]:
    """(merit, offset) of each line start."""
    lines = text.split("\n")
    code = any_code_lines(lines)
    points, offset, previous = [], 0, 0
    for number, line in enumerate(lines):
        if number and line.strip():
            in_code = code[previous], code[number]
            introduced = in_code[1] or lines[previous].rstrip().endswith((":", "："))
            starts_block = previous < number - 1 or line.startswith(("- ", "* "))
            prose_merit = 2 + starts_block + (starts_block and not line[0].isspace())
            merit = 0 if all(in_code) else 1 if introduced else prose_merit
            is_continued = lines[previous].endswith("\\")
            points.append((-1 if is_continued else merit, offset))
            previous = number
        offset += len(line) + 1
    return points


def _cut_inside_line(text: str, start: int, limit: int) -> int:
    for mark in ("。", ". ", "；", "，", " "):
        if (found := text.rfind(mark, start + limit // 2, start + limit)) > 0:
            return found + len(mark)
    return start + limit
