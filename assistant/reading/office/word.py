"""Word documents. `lines` count their paragraphs and table rows."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn

from assistant.reading.document import Block, Code, Document, Heading, rewritten
from assistant.reading.entries import Reading, Unreadable
from assistant.reading.flat import Levelled, as_prose, assembled
from assistant.reading.grids import Cell, Cells, cell_text, spread, titled_table
from assistant.reading.office.numbering import BULLET, Numbering, labelled, value
from assistant.reading.office.word_runs import Looks, setting
from assistant.reading.origin import Origin
from assistant.reading.runs import are_code, is_monospaced, spelt, text_of
from assistant.reading.tables.columns import find_table
from assistant.reading.tables.threads import threads_of_table
from assistant.reading.trees import read_tree

_HEADING = re.compile(r"(?:heading|标题) ?([1-9])", re.I)
_WRAPPERS = {qn(f"w:{name}") for name in ("sdt", "sdtContent", "ins", "moveTo", "customXml")}
# A text box is stored twice, the second time for older versions of Word.
_TEXT_BOXES = ".//w:txbxContent[not(ancestor::*[local-name()='Fallback'] or ancestor::w:del)]"
_NOT_READ = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "altChunk": "embedded pages",
}


def read_word(data: bytes, origin: Origin) -> list[Reading]:
    document = docx.Document(io.BytesIO(data))
    modified = document.core_properties.modified
    lists = (r for r in document.part.rels.values() if r.reltype == RELATIONSHIP_TYPE.NUMBERING)
    numbering = Numbering(next((related.target_part.element for related in lists), None))
    reader = _Reader(Looks(document), numbering, origin, str(modified.date()) if modified else None)
    tree = Document(tuple(as_prose(reader.blocks(document.element.body))))
    for tag, name in _NOT_READ.items():
        if document.element.xpath(f".//w:{tag}"):
            origin.warn(f"its {name} are not read; move what matters into the text")
    if not reader.tables:
        return [read_tree(tree, origin, date=reader.date)]
    with suppress(Unreadable):  # Nothing but a title may stand beside the tables.
        reader.tables.append(read_tree(tree, origin, date=reader.date))
    return reader.tables


def _children(parent: Any, *names: str) -> Iterator[Any]:
    for element in parent:
        if element.tag in map(qn, names):
            yield element
        elif element.tag in _WRAPPERS:
            yield from _children(element, *names)


@dataclass
class _Reader:
    looks: Looks
    numbering: Numbering
    origin: Origin
    date: str | None
    line: int = 0
    tables: list[Reading] = field(default_factory=list)
    """A table of questions gives passages of its own; any other stays in the text."""

    def blocks(self, parent: Any) -> list[Block]:
        flat: list[Levelled] = []
        for element in _children(parent, "w:p", "w:tbl"):
            if element.tag == qn("w:tbl"):
                flat += [(0, block) for block in self._table(element)]
                continue
            self.line += 1
            flat += self._paragraph(element)
            for box in element.xpath(_TEXT_BOXES):
                if next(box.iterancestors(qn("w:p"))) is element:
                    flat += [(0, block) for block in self._within_line(box)]
        return assembled(flat)

    def _within_line(self, holder: Any) -> list[Block]:
        line, blocks = self.line, self.blocks(holder)
        self.line = line
        return list(rewritten(blocks, line=lambda _: line))

    def _paragraph(self, element: Any) -> list[Levelled]:
        runs, lines = list(self.looks.runs(element)), (self.line, self.line)
        sources = [element, *self.looks.styles_of(element)]
        style = setting(sources[1:], "w:name")
        level = min(int(setting(sources, "w:pPr/w:numPr/w:ilvl") or 0), 8)
        list_id = setting(sources, "w:pPr/w:numPr/w:numId")
        label = self.numbering.next_label(list_id, level) if list_id not in ("", "0") else ""
        if style.lower().startswith("toc"):
            return []
        if is_monospaced(style) or (are_code(runs) and not label):
            return [(0, Code(text_of(runs), lines=lines))]
        if (rank := _rank(sources, style)) and (title := text_of(runs).split()):
            number = [label] * (label not in ("", BULLET))
            return [(0, Heading(rank, " ".join([*number, *title]), lines=lines))]
        return [(level, labelled(label, spelt(runs), level, self.line))]

    def _table(self, table: Any) -> list[Block]:
        elements = [r for r in _children(table, "w:tr") if r.find("w:trPr/w:del", nsmap) is None]
        if all(len(list(_children(row, "w:tc"))) == 1 for row in elements):
            return self._framed(elements)
        rows = list(spread(self._rows(elements)))
        if questions := find_table(((*row.lines, row.cells) for row in rows), is_sure=True):
            with suppress(Unreadable):
                self.tables.append(Reading(threads_of_table(questions, self.origin, self.date)))
                return []
        headers = sum(value(row, "w:trPr/w:tblHeader") in ("true", "1") for row in elements[:4])
        return titled_table(rows, headers if headers < len(rows) else 1)

    def _framed(self, rows: list[Any]) -> list[Block]:
        """A table of one column is a frame around code or a note."""
        blocks: list[Block] = []
        for cell in (cell for row in rows for cell in _children(row, "w:tc")):
            self.line += 1
            blocks += self._within_line(cell)
        return blocks

    def _rows(self, elements: list[Any]) -> Iterator[Cells]:
        above: list[str] = []
        for row in elements:
            self.line += 1
            texts = [""] * min(int(value(row, "w:trPr/w:gridBefore") or 0), 100)
            for cell in _children(row, "w:tc"):
                text = cell_text(self._within_line(cell))
                if value(cell, "w:tcPr/w:vMerge") in ("true", "continue"):
                    text = "".join(above[len(texts) : len(texts) + 1])
                elif value(cell, "w:tcPr/w:hMerge") in ("true", "continue"):
                    text = "".join(texts[-1:])
                texts += [text] * min(int(value(cell, "w:tcPr/w:gridSpan") or 1), 100)
            yield [*map(Cell, texts)], (self.line, self.line)
            above = texts


def _rank(sources: list[Any], style: str) -> int:
    """A title is level 1, so the headings start at 2. Text is 0."""
    if style in ("Title", "标题"):
        return 1
    if heading := _HEADING.fullmatch(style):
        return min(int(heading[1]) + 1, 6)
    outline = int(setting(sources, "w:pPr/w:outlineLvl") or 9)
    return min(outline + 2, 6) if outline < 9 else 0
