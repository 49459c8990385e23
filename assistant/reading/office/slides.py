"""PowerPoint files. A slide counts as a page, and its speaker's notes follow its text."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from assistant.reading.document import Block, Code, Document, Heading
from assistant.reading.entries import Reading, Unreadable
from assistant.reading.flat import Levelled, assembled
from assistant.reading.grids import Cell, cell_text, spread, titled_table
from assistant.reading.office.numbering import BULLET, in_format, labelled
from assistant.reading.origin import Origin
from assistant.reading.runs import Run, are_code, is_monospaced, spelt, text_of
from assistant.reading.trees import read_tree

_MARGINS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_A_DIAGRAM = 50
"""So many shapes stand in no columns."""


def read_slides(data: bytes, origin: Origin) -> list[Reading]:
    deck = pptx.Presentation(io.BytesIO(data))
    blocks: list[Block] = []
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") not in ("0", "false"):
            blocks += _slide(slide, number)
    if not blocks:
        raise Unreadable("slides with no text; if they are pictures, save them as PDF and run OCR")
    modified = deck.core_properties.modified
    date = str(modified.date()) if modified else None
    return [replace(read_tree(Document(tuple(blocks)), origin, date=date), is_paged=True)]


def _slide(slide: Any, number: int) -> Iterator[Block]:
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        words = " ".join(text_of(list(_runs(p))) for p in title.text_frame.paragraphs).split()
        level = 1 if title.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE else 2
        yield from [Heading(level, " ".join(words), lines=(number, number))] if words else []
    yield from _shapes([shape for shape in slide.shapes if shape != title], number)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        yield from _text(notes, number)


def _shapes(shapes: Sequence[Any], number: int) -> Iterator[Block]:
    for shape in _in_reading_order([shape for shape in shapes if _says_something(shape)]):
        if isinstance(shape, GroupShape):
            yield from _shapes(list(shape.shapes), number)
        elif shape.has_text_frame:
            kind = shape.placeholder_format.type if shape.is_placeholder else None
            yield from _text(shape.text_frame, number, kind in _BULLETED)
        else:
            yield from _table(shape.table, number)


def _says_something(shape: Any) -> bool:
    if shape.is_placeholder and shape.placeholder_format.type in _MARGINS:
        return False
    if shape.has_text_frame:
        return bool(shape.text_frame.text.strip())
    return isinstance(shape, GroupShape) or getattr(shape, "has_table", False)


def _in_reading_order(shapes: Sequence[Any]) -> Iterator[Any]:
    """Column by column where the shapes stand in columns, and otherwise from the top."""
    rest = sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
    if len(rest) > _A_DIAGRAM:
        yield from rest
        return
    while rest:
        columns: list[list[Any]] = []
        edge = 0
        for shape in sorted(rest, key=lambda shape: shape.left or 0):
            columns += [[]] * (not columns or (shape.left or 0) >= edge)
            columns[-1].append(shape)
            edge = max(edge, (shape.left or 0) + (shape.width or 0))
        if len(columns) > 1:
            yield from (shape for column in columns for shape in _in_reading_order(column))
            return
        yield rest.pop(0)


def _runs(paragraph: Any) -> Iterator[Run]:
    runs = {run._r: run for run in paragraph.runs}
    for element in paragraph._p:
        looks = element.find(qn("a:rPr"))
        if looks is not None and looks.get("strike", "noStrike") != "noStrike":
            continue
        if (run := runs.get(element)) is not None:
            font = run.font.name or paragraph.font.name or ""
            is_linked = looks is not None and looks.find(qn("a:hlinkClick")) is not None
            link = (run.hyperlink.address if is_linked else "") or ""
            is_raised = looks is not None and int(looks.get("baseline", "0").rstrip("%")) > 0
            text = "^" * is_raised + run.text
            yield Run(text, is_monospaced(font), bool(run.font.bold), link if "://" in link else "")
        elif element.tag in (qn("a:br"), qn("a:fld")):
            yield Run(element.findtext(qn("a:t")) or "\n")


def _text(frame: Any, number: int, is_bulleted: bool = False) -> list[Block]:
    flat: list[Levelled] = []
    counts: dict[int, int] = {}
    for paragraph in frame.paragraphs:
        runs, level = list(_runs(paragraph)), paragraph.level
        marks = {str(e.tag).rpartition("}")[2]: e for e in paragraph._p.xpath("a:pPr/*")}
        has_bullet = "buChar" in marks or (is_bulleted and "buNone" not in marks)
        label, before = BULLET * has_bullet, counts.get(level)
        if text_of(runs).strip():
            counts = {outer: count for outer, count in counts.items() if outer < level}
        if "buAutoNum" in marks and text_of(runs).strip():
            auto = marks["buAutoNum"]
            counts[level] = int(auto.get("startAt", 1)) if before is None else before + 1
            label = in_format(counts[level], auto.get("type", "")) + "."
        if are_code(runs) and "buAutoNum" not in marks:
            flat.append((level, Code(text_of(runs), lines=(number, number))))
        else:
            flat.append((level, labelled(label, spelt(runs), level, number)))
    return assembled(flat)


def _table(table: Any, number: int) -> list[Block]:
    def own(cell: Any) -> Cell:
        return Cell(cell_text(_text(cell.text_frame, number)), cell.span_width, cell.span_height)

    cells = ([own(cell) for cell in row.cells if not cell.is_spanned] for row in table.rows)
    return titled_table(list(spread((row, (number, number)) for row in cells)))
