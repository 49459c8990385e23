"""Word documents. `lines` count their paragraphs and table rows."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from assistant.reading.converted import Converted
from assistant.reading.document import fenced
from assistant.reading.entries import Reading, Unreadable
from assistant.reading.origin import Origin
from assistant.reading.tables.columns import find_table
from assistant.reading.tables.threads import threads_of_table
from assistant.text.markup import URL

_CODE = re.compile(r"code|source|preformatted|verbatim|代码|mono|courier|consolas|menlo", re.I)
_HEADING = re.compile(r"(?:heading|标题) ?([1-9])", re.I)
# Tracked insertions count. What was deleted, moved away or is a fallback drawing does not.
_RUNS = (
    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
)


def read_word(data: bytes, origin: Origin) -> list[Reading]:
    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: style for style in document.styles}
    modified = document.core_properties.modified
    converted = Converted(date=modified.date().isoformat() if modified else None)
    tables: list[Reading] = []
    number = 1
    blocks = [_block(element, document, styles) for element in _contents(document.element.body)]
    for kind, group in groupby(blocks, key=lambda block: block[0]):
        contents = [content for _, content in group]
        if kind == "code":
            converted.add_paragraph(fenced("\n".join(contents)), number, number + len(contents) - 1)
            number += len(contents)
            continue
        for content in contents:
            if kind == "table":
                tables += _add_table(converted, content, number, origin)
            else:
                converted.add(content + "\n" * (kind == "text"), number)
            number += len(content) if kind == "table" else 1
        if kind == "item":
            converted.add("", number - 1)
    if document.element.xpath(".//w:footnoteReference"):
        origin.warn("its footnotes are not read; move what matters into the text")
    if not tables:
        return [converted.as_page(origin)]
    with suppress(Unreadable):  # Nothing but a title may stand beside the tables.
        tables.append(converted.as_page(origin))
    return tables


def _contents(parent: Any) -> Iterator[Any]:
    for element in parent:
        if element.tag in (qn("w:p"), qn("w:tbl")):
            yield element
        elif element.tag in (qn("w:sdt"), qn("w:sdtContent"), qn("w:ins")):
            yield from _contents(element)


def _block(element: Any, document: Any, styles: dict[str, Any]) -> tuple[str, Any]:
    """A kind, with the paragraph as Markdown or the table's rows."""
    if element.tag == qn("w:tbl"):
        return "table", [
            [_cell_text(cell, document) for cell in row.tc_lst] for row in element.tr_lst
        ]
    runs = _runs(element, document)
    style = styles.get(element.style)
    name = (style.name if style else "") or ""
    filled = [run for run in runs if run.text.strip()]
    plain = "".join(run.text for run in runs)
    if name.lower().startswith("toc"):
        return "text", ""
    if _CODE.search(name) or (filled and all(map(_is_code, filled))):
        return "code", plain
    if level := _level(element, name):
        return "text", f"{'#' * level} {' '.join(plain.split())}" if filled else ""
    text = _text(runs, document)
    if element.xpath("w:pPr/w:numPr") or name.startswith("List"):
        return "item", f"- {text}" if filled else ""
    return "text", f"**{text}**" if filled and all(run.bold for run in filled) else text


def _runs(paragraph: Any, document: Any) -> list[Run]:
    """Without what is struck out or hidden."""
    runs = (Run(run, Paragraph(paragraph, document)) for run in paragraph.xpath(_RUNS))
    return [r for r in runs if not (r.font.strike or r.font.double_strike or r.font.hidden)]


def _is_code(run: Run) -> bool:
    return bool(_CODE.search(f"{run.font.name} {run.element.style}"))


def _level(paragraph: Any, style: str) -> int:
    """A title is level 1, so the headings start at 2."""
    if style in ("Title", "标题"):
        return 1
    if heading := _HEADING.fullmatch(style):
        return min(int(heading[1]) + 1, 6)
    outline = [int(level) for level in paragraph.xpath("w:pPr/w:outlineLvl/@w:val")]
    return min(outline[0] + 2, 6) if outline and outline[0] < 9 else 0


def _text(runs: list[Run], document: Any) -> str:
    def marks(run: Run) -> tuple[bool, str]:
        link = document.part.rels.get(run.element.getparent().get(qn("r:id")))
        return _is_code(run), link.target_ref if link and URL.fullmatch(link.target_ref) else ""

    pieces = []
    for (is_code, address), group in groupby(runs, key=marks):
        text = "".join("^" * bool(run.font.superscript and run.text) + run.text for run in group)
        if address and text not in address:
            text = f"[{text}]({address})"
        pieces.append(f"`{text}`" if is_code and text.strip() else text)
    return "".join(pieces).strip()


def _cell_text(cell: Any, document: Any) -> str:
    return "\n".join(_text(_runs(p, document), document) for p in cell.iter(qn("w:p"))).strip()


def _add_table(
    converted: Converted, rows: list[list[str]], number: int, origin: Origin
) -> list[Reading]:
    """A table of questions gives passages of its own; any other stays in the text."""
    if table := find_table((n, n, cells) for n, cells in enumerate(rows, number)):
        with suppress(Unreadable):
            return [Reading(threads_of_table(table, origin, converted.date))]
    if all(len(cells) == 1 for cells in rows):  # A frame around code or a note.
        converted.add_paragraph("\n".join(cells[0] for cells in rows), number)
        return []
    for n, cells in enumerate(rows, number):
        texts = (cell.replace("\n", "<br>").replace("|", "\\|") for cell in cells)
        rule = "\n" + "|---" * len(cells) + "|" if n == number else ""
        converted.add(f"| {' | '.join(texts)} |{rule}", n)
    converted.add("", number + len(rows) - 1)
    return []
