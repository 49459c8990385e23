"""Each line of a PDF with its place and type, as PDFium finds them."""

import ctypes
import re
import threading
import unicodedata
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium

from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_PDF_PAGES

_lock = threading.Lock()  # PDFium is not thread-safe.
# PDFium marks a hyphen at a line's end with \x02. It may be part of a flag, so it stays.
_ROW = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|cmtt|sftt|code", re.I)
_BOLD = re.compile(r"bold|black|heavy|cmbx", re.I)
# Ligatures, and the radicals that some writers put for the characters that look the same.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")
_BULLET = re.compile("^[•●◦▪■\uf0b7\uf0a7] ?")


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    page_width: float
    left: float
    right: float
    baseline: float
    size: float
    is_code: bool
    stands_out: bool
    """Bold or coloured from end to end."""
    ends_in_space: bool


def read_lines(data: bytes) -> tuple[list[list[Line]], str | None]:
    """The lines of each page, and the document's date."""
    with _lock, closing(_opened(data)) as pdf:
        if len(pdf) > MAX_PDF_PAGES:
            raise Unreadable(f"longer than {MAX_PDF_PAGES:,} pages; split it")
        pages = [_page_lines(pdf, number) for number in range(1, len(pdf) + 1)]
        stamp = pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate")
    day = re.match(r"(?:D:)?(20\d\d)(\d\d)(\d\d)", stamp)
    return pages, "-".join(day.groups()) if day else None


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("an encrypted PDF; save it without a password") from None
        raise Unreadable("a damaged PDF; save or export it again") from None


def _page_lines(pdf: pypdfium2.PdfDocument, number: int) -> list[Line]:
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
        codes = (pdfium.FPDFText_GetUnicode(layer, n) for n in range(layer.count_chars()))
        text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        return [_line(layer, row, number, page.get_width()) for row in _ROW.finditer(text)]


def _line(layer: pypdfium2.PdfTextPage, row: re.Match[str], page: int, width: float) -> Line:
    inked = [n for n, character in enumerate(row[0], row.start()) if not character.isspace()]
    probes = [inked[0], inked[len(inked) // 2], inked[-1]]
    fonts = [_font(layer, position) for position in probes]
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(layer, probes[0], x, y)
    pdfium.FPDFText_GetMatrix(layer, probes[0], matrix)
    size = min(pdfium.FPDFText_GetFontSize(layer, n) for n in probes) * (abs(matrix.d) or 1)
    text = row[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x02", "-")
    text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    # A Chinese comment in code is set in another font.
    judged = fonts[:1] if re.search(r"(?:^| )(?:#|//)", text) else fonts
    return Line(
        text=_BULLET.sub("- ", text),
        page=page,
        page_width=width,
        left=x.value,
        right=layer.get_charbox(probes[-1], loose=True)[2],
        baseline=y.value,
        size=round(size, 1),
        is_code=all(map(_MONOSPACED.search, judged)),
        stands_out=all(map(_BOLD.search, fonts)) or all(_is_coloured(layer, n) for n in probes),
        ends_in_space=row.string.startswith(" ", row.end()),
    )


def _font(layer: pypdfium2.PdfTextPage, position: int) -> str:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(layer, position, name, len(name), None)
    return name.value.decode("latin-1")


def _is_coloured(layer: pypdfium2.PdfTextPage, position: int) -> bool:
    channels = [ctypes.c_uint() for _ in "rgba"]
    pdfium.FPDFText_GetFillColor(layer, position, *channels)
    values = [channel.value for channel in channels[:3]]
    return max(values) - min(values) > 40
