"""The tree that a page is read into, whatever its format, and its one spelling as Markdown."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise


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


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}"


def markdown_of(blocks: Sequence[Block]) -> str:
    gaps = ["", *("\n" if _touch(*pair) else "\n\n" for pair in pairwise(blocks))]
    return "".join(gap + _spelt(block) for gap, block in zip(gaps, blocks, strict=False))


def _touch(first: Block, second: Block) -> bool:
    if second.lines[0] != first.lines[1] + 1:
        return False
    are_items = isinstance(first, Item) and isinstance(second, Item)
    return are_items or (first.source is not None and second.source is not None)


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
