"""The tree that a page is read into, whatever its format, and its one spelling as Markdown."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

from assistant.text.code import is_code


@dataclass(frozen=True)
class _Placed:
    lines: tuple[int, int] = field(kw_only=True)
    """Its first and last line in the file, counted from one."""
    source: str | None = field(default=None, kw_only=True)
    """The file's own spelling, where that is plain Markdown: a quote then matches the file."""


@dataclass(frozen=True)
class Heading(_Placed):
    level: int
    title: str
    anchor: str = ""
    """The id that the author gave it."""


@dataclass(frozen=True)
class Paragraph(_Placed):
    text: str
    """With links, emphasis and code spans as Markdown."""


@dataclass(frozen=True)
class Code(_Placed):
    text: str
    language: str = ""


@dataclass(frozen=True)
class Item(_Placed):
    """Items in a row are a list."""

    marker: str
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Row(_Placed):
    cells: tuple[str, ...]

    @property
    def needs_lines(self) -> bool:
        """On one line, a cell's commands would run together."""
        lines = (line.strip() for cell in self.cells if "\n" in cell for line in cell.split("\n"))
        return any(line.startswith("`") or is_code(line) for line in lines)


@dataclass(frozen=True)
class Table(_Placed):
    header: Row
    rows: tuple[Row, ...]


class PanelKind(StrEnum):
    NOTE = "note"
    QUOTE = "quote"
    TAB = "tab"
    TOGGLE = "toggle"


@dataclass(frozen=True)
class Panel(_Placed):
    kind: PanelKind
    label: str
    blocks: tuple["Block", ...]


Block = Heading | Paragraph | Code | Item | Table | Panel


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...]
    title: str = ""
    """From the page's metadata. A title in its text is a heading."""


def rewritten(
    blocks: Sequence[Block],
    text: Callable[[str], str] = str,
    line: Callable[[int], int] = int,
) -> Iterator[Block]:
    """The same blocks with each text and each line's number changed."""

    def moved(part: Block | Row) -> tuple[int, int]:
        return line(part.lines[0]), line(part.lines[1])

    def row(own: Row) -> Row:
        return Row(tuple(map(text, own.cells)), lines=moved(own))

    for block in blocks:
        match block:
            case Heading():
                yield Heading(block.level, text(block.title), block.anchor, lines=moved(block))
            case Paragraph():
                yield Paragraph(text(block.text), lines=moved(block))
            case Code():
                yield Code(text(block.text), block.language, lines=moved(block))
            case Table():
                yield Table(row(block.header), tuple(map(row, block.rows)), lines=moved(block))
            case Item():
                inner = tuple(rewritten(block.blocks, text, line))
                yield Item(block.marker, inner, lines=moved(block))
            case Panel():
                inner = tuple(rewritten(block.blocks, text, line))
                yield Panel(block.kind, text(block.label), inner, lines=moved(block))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}"


def markdown_of(blocks: Sequence[Block]) -> str:
    gaps = ["", *("\n" if _touch(*pair) else "\n\n" for pair in pairwise(blocks))]
    return "".join(gap + _spelt(block) for gap, block in zip(gaps, blocks, strict=False))


def post_text(blocks: Sequence[Block]) -> str:
    """A quote keeps its marks even around code: in a post they tell whose words it is."""

    def quoted(block: Block) -> Block:
        if not (isinstance(block, Panel) and block.kind is PanelKind.QUOTE):
            return block
        lines = f"{block.label}\n{post_text(block.blocks)}".strip().split("\n")
        return Paragraph("\n".join(f"> {line}".rstrip() for line in lines), lines=block.lines)

    return markdown_of([*map(quoted, blocks)])


def _touch(first: Block, second: Block) -> bool:
    if isinstance(first, Item) and isinstance(second, Item):
        return second.lines[0] <= first.lines[1] + 1
    are_plain = first.source is not None and second.source is not None
    return are_plain and second.lines[0] == first.lines[1] + 1


def _spelt(block: Block) -> str:
    if block.source is not None:
        return block.source
    match block:
        case Heading():
            return f"{'#' * min(block.level, 6)} {block.title}"
        case Paragraph():
            return block.text
        case Code():
            return fenced(block.text, block.language)
        case Item():
            return _hanging(block.marker, markdown_of(block.blocks))
        case Table() if any(row.needs_lines for row in block.rows):
            return "\n".join(_record(block.header, row) for row in block.rows)
        case Table():
            rule = "" if block.header.source else "\n" + "|---" * len(block.header.cells) + "|"
            return "\n".join([_row(block.header) + rule, *map(_row, block.rows)])
        case Panel():
            return _panel(block)


def _hanging(marker: str, text: str) -> str:
    return f"{marker} {textwrap.indent(text, ' ' * (len(marker) + 1)).lstrip()}"


def _row(row: Row) -> str:
    cells = (" ".join(cell.split()).replace("|", "\\|") for cell in row.cells)
    return row.source or f"| {' | '.join(cells)} |"


def _record(header: Row, row: Row) -> str:
    """A row as an item, with each cell under its column's name."""
    fields = []
    for name, cell in zip([*header.cells, *[""] * len(row.cells)], row.cells, strict=False):
        label = " ".join(name.split()).strip("*:： ")
        gap = "\n" if "\n" in cell else " "
        fields += [f"**{label}:**{gap}{cell}" if label else cell] * bool(cell)
    return _hanging("-", "\n".join([*fields[:1], *(_hanging("-", own) for own in fields[1:])]))


def _panel(panel: Panel) -> str:
    text = markdown_of(panel.blocks)
    if label := panel.label.strip("*:： "):
        goes_on = panel.kind is PanelKind.NOTE and panel.blocks
        is_run_in = goes_on and isinstance(panel.blocks[0], Paragraph)
        text = f"**{label}:** {text}" if is_run_in else f"**{label}:**\n\n{text}".rstrip()
    if panel.kind is PanelKind.TAB:
        return _hanging("-", text)
    # Code behind ">" could not be copied from a terminal or a chat.
    if panel.kind is PanelKind.TOGGLE or "```" in text:
        return text
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
