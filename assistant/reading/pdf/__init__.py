"""A PDF's text layer. Headings and code are told by their type, and passages cite the page."""

from dataclasses import replace

from assistant.reading.document import Document
from assistant.reading.entries import Reading, Unreadable
from assistant.reading.origin import Origin
from assistant.reading.pdf.columns import in_reading_order
from assistant.reading.pdf.layout import blocks_of
from assistant.reading.pdf.lines import pieces_of, without_running_heads
from assistant.reading.pdf.words import Sheet, read_sheets
from assistant.reading.trees import read_tree

_NO_CHARACTERS = "its fonts do not say what their characters are; export it again, or run OCR"


def read_pdf(data: bytes, origin: Origin) -> Reading:
    sheets, date = read_sheets(data)
    garbled = [sheet.number for sheet in sheets if _is_garbled(sheet)]
    legible = [sheet for sheet in sheets if sheet.number not in garbled]
    pages = without_running_heads([list(pieces_of(sheet)) for sheet in legible])
    if not any(character.isalpha() for page in pages for line in page for character in line.text):
        raise Unreadable(
            _NO_CHARACTERS
            if garbled
            else "a scan, with no text layer; run OCR on it, such as ocrmypdf"
        )
    if garbled:
        origin.warn(f"page {_listed(garbled)} is skipped: {_NO_CHARACTERS}")
    if blank := [sheet.number for sheet in sheets if not sheet.rows]:
        origin.warn(f"no text on page {_listed(blank)}; if it is a scan, run OCR on it")
    parts = [part for own in zip(pages, legible, strict=True) for part in in_reading_order(*own)]
    document = Document(tuple(blocks_of(parts, legible[0].width)))
    return replace(read_tree(document, origin, date=date), is_paged=True)


def _is_garbled(sheet: Sheet) -> bool:
    words = [word for row in sheet.rows for word in row]
    illegible = sum(len(word.text) for word in words if not word.is_legible)
    return illegible > 0.2 * sum(len(word.text) for word in words)


def _listed(pages: list[int]) -> str:
    return ", ".join(map(str, pages[:20]))
