"""Each word and each ruled line of a PDF with its place, as PDFium finds them."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_PDF_PAGES
from assistant.reading.runs import is_monospaced
from assistant.text.markup import URL

_lock = threading.Lock()  # PDFium is not thread-safe.
# PDFium marks a hyphen at a line's end with \x02. It may be part of a flag, so it stays.
_ROW = re.compile(r"[^\r\n\x02]+\x02?")
_BOLD = re.compile(r"bold|black|heavy|cmbx|sfbx|-medi", re.I)
# Ligatures, and the radicals that some writers put for the characters that look the same.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")
_NO_CHARACTER = re.compile("[\x00-\x08\ue000-\uf8ff\ufffd]")
_THIN, _SHORTEST_RULE, _MOST_RULES, _MOST_LINKS = 2.0, 3.0, 3000, 300


@dataclass(frozen=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_code: bool
    stands_out: bool
    """Bold or coloured."""
    is_legible: bool
    """Its font says what its characters are."""
    has_space_after: bool


@dataclass(frozen=True)
class Rule:
    """A ruled line, at a height or at a distance from the left edge."""

    at: float
    start: float
    end: float

    def covers(self, point: float) -> bool:
        return self.start <= point <= self.end


@dataclass(frozen=True)
class Sheet:
    """A page as it is drawn."""

    number: int
    width: float
    rows: list[list[Word]]
    across: list[Rule]
    down: list[Rule]


def read_sheets(data: bytes) -> tuple[list[Sheet], str | None]:
    """With the document's date."""
    with _lock, closing(_opened(data)) as pdf:
        if len(pdf) > MAX_PDF_PAGES:
            raise Unreadable(f"longer than {MAX_PDF_PAGES:,} pages; split it")
        sheets = [_sheet(pdf, number) for number in range(1, len(pdf) + 1)]
        stamp = pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate")
    day = re.match(r"(?:D:)?(20\d\d)(\d\d)(\d\d)", stamp)
    return sheets, "-".join(day.groups()) if day else None


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("an encrypted PDF; save it without a password") from None
        raise Unreadable("a damaged PDF; save or export it again") from None


def _sheet(pdf: pypdfium2.PdfDocument, number: int) -> Sheet:
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
        codes = (pdfium.FPDFText_GetUnicode(layer, n) for n in range(layer.count_chars()))
        text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        across: list[Rule] = []
        down: list[Rule] = []
        for x0, y0, x1, y1 in islice(_strokes(page), _MOST_RULES):
            if y1 - y0 < _THIN and x1 - x0 > _SHORTEST_RULE:
                across.append(Rule((y0 + y1) / 2, x0, x1))
            elif x1 - x0 < _THIN and y1 - y0 > _SHORTEST_RULE:
                down.append(Rule((x0 + x1) / 2, y0, y1))
        rows = [list(_words(layer, row, across)) for row in _ROW.finditer(text)]
        rows = _with_addresses(rows, _links(pdf, page))
        return Sheet(number, page.get_width(), [row for row in rows if row], across, down)


def _links(pdf: Any, page: Any) -> Iterator[tuple[Any, str]]:
    """Each link to the web, with its box."""
    position, link = ctypes.c_int(), pdfium.FPDF_LINK()
    while position.value < _MOST_LINKS and pdfium.FPDFLink_Enumerate(page, position, link):
        address, box = ctypes.create_string_buffer(2000), pdfium.FS_RECTF()
        pdfium.FPDFAction_GetURIPath(pdf, pdfium.FPDFLink_GetAction(link), address, len(address))
        if pdfium.FPDFLink_GetAnnotRect(link, box) and URL.fullmatch(
            url := address.value.decode("latin-1")
        ):
            yield box, url


def _with_addresses(rows: list[list[Word]], links: Iterable[tuple[Any, str]]) -> list[list[Word]]:
    """A link's address follows its last word, unless its words are the address."""
    ends: dict[str, tuple[list[Word], int]] = {}
    for box, url in links:
        for row in (row for row in rows if row and box.bottom - 1 < row[0].baseline < box.top):
            for n, word in enumerate(row):
                if box.left - 2 < word.left < box.right and not word.is_code:
                    ends[url] = row, n
    for url, (row, n) in ends.items():
        words = row[n].text.rstrip(".,:;。，：")
        if not (words in url and re.search(r"[./]", words)):
            row[n] = replace(row[n], text=f"{words} ({url}){row[n].text[len(words) :]}")
    return rows


def _strokes(page: Any) -> Iterator[tuple[float, float, float, float]]:
    """The box of each stroke, of each filled shape, and of each reviewer's striking out."""
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1):
        pdfium.FPDFPath_GetDrawMode(path, fill, is_stroked)
        for points in _outlines(path):
            for box in pairwise(points) if is_stroked.value else [points]:
                xs, ys = zip(*box, strict=True)
                yield min(xs), min(ys), max(xs), max(ys)
    quad = pdfium.FS_QUADPOINTSF()
    for position in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, position)
        is_strike = pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_STRIKEOUT
        for line in range(pdfium.FPDFAnnot_CountAttachmentPoints(note) * is_strike):
            pdfium.FPDFAnnot_GetAttachmentPoints(note, line, quad)
            middle = (quad.y1 + quad.y3) / 2
            yield min(quad.x1, quad.x2), middle, max(quad.x1, quad.x2), middle
        pdfium.FPDFPage_CloseAnnot(note)


def _outlines(path: Any) -> list[list[tuple[float, float]]]:
    outlines: list[list[tuple[float, float]]] = []
    matrix, x, y = path.get_matrix(), ctypes.c_float(), ctypes.c_float()
    for position in range(min(pdfium.FPDFPath_CountSegments(path), _MOST_RULES)):
        segment = pdfium.FPDFPath_GetPathSegment(path, position)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _words(layer: Any, row: re.Match[str], across: Sequence[Rule]) -> Iterator[Word]:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    for found in re.finditer(r"\S+", row[0]):
        places = range(row.start() + found.start(), row.start() + found.end())
        first = places[0]
        pdfium.FPDFText_GetCharOrigin(layer, first, x, y)
        pdfium.FPDFText_GetMatrix(layer, first, matrix)
        if abs(matrix.b) > 0.2 * abs(matrix.a) and abs(matrix.a) > 0.2 * abs(matrix.b):
            continue  # A watermark runs diagonally.
        size = pdfium.FPDFText_GetFontSize(layer, first) * (abs(matrix.d) or 1)
        right = layer.get_charbox(places[-1], loose=True)[2]
        through = [
            rule
            for rule in across
            if 0.15 * size < rule.at - y.value < 0.5 * size
            and rule.start < right
            and rule.end > x.value
        ]
        text = "".join(row.string[n] for n in places if not _is_struck(layer, n, through))
        text = (
            text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x02", "-")
        )
        fonts = {_font(layer, n) for n in (first, places[len(places) // 2])}
        is_mapped = pdfium.FPDFText_HasUnicodeMapError(layer, first) != 1
        if text:
            yield Word(
                text=_LOOK_ALIKES.sub(lambda same: unicodedata.normalize("NFKC", same[0]), text),
                left=x.value,
                right=right,
                baseline=y.value,
                size=round(size, 1),
                is_code=all(map(is_monospaced, fonts)),
                stands_out=all(map(_BOLD.search, fonts)) or _is_coloured(layer, first),
                is_legible=is_mapped and not _NO_CHARACTER.search(text),
                has_space_after=found.end() < len(row[0]),
            )


def _is_struck(layer: Any, position: int, rules: Sequence[Rule]) -> bool:
    if not rules:
        return False
    left, _, right, _ = layer.get_charbox(position, loose=True)
    return any(rule.covers((left + right) / 2) for rule in rules)


def _font(layer: Any, position: int) -> str:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(layer, position, name, len(name), None)
    return name.value.decode("latin-1")


def _is_coloured(layer: Any, position: int) -> bool:
    channels = [ctypes.c_uint() for _ in "rgba"]
    pdfium.FPDFText_GetFillColor(layer, position, *channels)
    values = [channel.value for channel in channels[:3]]
    return max(values) - min(values) > 40
