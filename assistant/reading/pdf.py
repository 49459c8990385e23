"""A PDF's text layer. Headings and code are told by their type, and passages cite the page."""

import ctypes
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import pypdfium2
import pypdfium2.raw as pdfium

from assistant.reading.converted import Converted
from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_PDF_PAGES
from assistant.reading.origin import Origin
from assistant.records import Passage
from assistant.text.code import is_code
from assistant.text.language import has_han

_lock = threading.Lock()  # PDFium is not thread-safe.
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|cmtt|sftt|code", re.I)
_BOLD = re.compile(r"bold|black|heavy|cmbx", re.I)
# Ligatures, and the radicals that some writers put for the characters that look the same.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")
_BULLET = re.compile("^[•●◦▪■\uf0b7\uf0a7] ?")
_ITEM = re.compile(r"- |\d{1,2}[.、)）]|(?:Q|A|问题?|答)\d{0,3}[:：]")
_LARGER = 1.12


@dataclass(frozen=True)
class _Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    is_code: bool
    is_bold: bool


def read_pdf(data: bytes, origin: Origin) -> list[Passage]:
    with _lock, closing(_opened(data)) as pdf:
        if len(pdf) > MAX_PDF_PAGES:
            raise Unreadable(f"longer than {MAX_PDF_PAGES:,} pages; split it")
        pages = [_page_lines(pdf, number) for number in range(1, len(pdf) + 1)]
        stamp = pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate")
    text = "".join(line.text for page in pages for line in page)
    lines = _without_running_heads(pages)
    if not lines or not any(map(str.isalpha, text)):
        raise Unreadable("a scan, with no text layer; run OCR on it, such as ocrmypdf")
    if len(re.findall("[\x00-\x08\ue000-\uf8ff\ufffd]", text)) > 0.2 * len(text):
        raise Unreadable(
            "its fonts do not say what their characters are; export it again, or run OCR"
        )
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page]:
        origin.warn(f"no text on page {', '.join(blank[:20])}; if it is a scan, run OCR on it")
    converted = _as_markdown(lines)
    if day := re.match(r"(?:D:)?(20\d\d)(\d\d)(\d\d)", stamp):
        converted.date = "-".join(day.groups())
    return [replace(passage, page=passage.lines[0]) for passage in converted.as_page(origin)]


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("an encrypted PDF; save it without a password") from None
        raise Unreadable("a damaged PDF; save or export it again") from None


def _page_lines(pdf: pypdfium2.PdfDocument, number: int) -> list[_Line]:
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
        codes = (pdfium.FPDFText_GetUnicode(layer, n) for n in range(layer.count_chars()))
        text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        # PDFium marks a hyphen at a line's end with \x02. It may be part of a flag, so it stays.
        rows = re.finditer(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?", text)
        return [_line(layer, row, number) for row in rows]


def _line(layer: pypdfium2.PdfTextPage, row: re.Match[str], page: int) -> _Line:
    ends = row.start(), row.end() - 1
    fonts = [_font(layer, position) for position in ends]
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(layer, ends[0], x, y)
    pdfium.FPDFText_GetMatrix(layer, ends[0], matrix)
    size = min(pdfium.FPDFText_GetFontSize(layer, end) for end in ends) * (abs(matrix.d) or 1)
    text = row[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x02", "-")
    text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    is_monospaced = [bool(_MONOSPACED.search(font)) for font in fonts]
    return _Line(
        text=_BULLET.sub("- ", text),
        page=page,
        left=x.value,
        right=layer.get_charbox(ends[1], loose=True)[2],
        baseline=y.value,
        size=round(size, 1),
        is_code=is_monospaced[0]
        and (is_monospaced[1] or bool(re.search(r"(?:^| )(?:#|//) ", text))),
        is_bold=all(map(_BOLD.search, fonts)),
    )


def _font(layer: pypdfium2.PdfTextPage, position: int) -> str:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(layer, position, name, len(name), None)
    return name.value.decode("latin-1")


def _without_running_heads(pages: list[list[_Line]]) -> list[_Line]:
    """Drops page numbers, and a top or bottom line that most pages repeat."""

    def form(line: _Line) -> tuple[str, int, float]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline), line.size

    edges = [
        {pick(page, key=lambda line: line.baseline) for pick in (min, max)}
        for page in pages
        if page
    ]
    uses = Counter(form(line) for edge in edges for line in edge)
    body = _body_size([line for page in pages for line in page])
    running = {
        line
        for edge in edges
        for line in edge
        if not line.is_code
        and line.size <= body
        and (
            re.fullmatch(r"(?:[-–第]|Page)? ?\d{1,4} ?(?:(?:/|of) ?\d{1,4}|[-–页])?", line.text)
            or uses[form(line)] >= max(2 if line.size < body else 3, 0.6 * len(edges))
        )
    }
    return [line for page in pages for line in page if line not in running]


def _body_size(lines: list[_Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in [line for line in lines if not line.is_code] or lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _as_markdown(lines: list[_Line]) -> Converted:
    if all(line.is_code for line in lines):  # A text file that was printed.
        lines = [replace(line, is_code=False) for line in lines]
    body = _body_size(lines)
    larger = sorted({line.size for line in lines if line.size > _LARGER * body}, reverse=True)
    margin = max(line.right for line in lines)
    converted = Converted()
    for is_listing, group in groupby(lines, key=lambda line: line.is_code):
        run = list(group)
        if is_listing:
            _add_code(converted, run)
            continue
        for paragraph in _paragraphs(run):
            texts, first = _unwrapped(paragraph, margin), paragraph[0]
            is_short = len(texts) == 1 and len(texts[0]) < 200
            if first.size in larger and len(paragraph) <= 3:
                texts = ["#" * min(larger.index(first.size) + 1, 5) + " " + " ".join(texts)]
            elif first.is_bold and is_short and not texts[0].endswith((".", "。", ":", "：")):
                texts = ["#" * min(len(larger) + 1, 6) + " " + texts[0]]
            for text in texts:
                converted.add(text, first.page)
            converted.origins[-1] = first.page if len(texts) == 1 else paragraph[-1].page
            converted.add("", paragraph[-1].page)
    return converted


def _add_code(converted: Converted, run: list[_Line]) -> None:
    left = min(line.left for line in run)
    converted.add("```", run[0].page)
    for line in run:
        indent = round((line.left - left) / (0.6 * line.size or 1))
        converted.add(" " * min(indent, 40) + line.text, line.page)
    converted.add_paragraph("```", run[-1].page)


def _paragraphs(run: list[_Line]) -> Iterator[list[_Line]]:
    paragraph = [run[0]]
    for above, line in pairwise(run):
        is_apart = (
            above.page != line.page or not 0 <= above.baseline - line.baseline < 1.9 * line.size
        )
        if is_apart or (above.size, above.is_bold) != (line.size, line.is_bold):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _unwrapped(paragraph: list[_Line], margin: float) -> list[str]:
    """A line goes on in the next if that one's first word would not have fitted."""
    texts = [paragraph[0].text]
    for above, line in pairwise(paragraph):
        starts_han = has_han(line.text[0])
        word = 2 if starts_han else 0.6 * (len(re.split(r"[^!-~]", line.text)[0]) + 1)
        is_full = (
            above.right + word * line.size > margin and above.right - above.left > 25 * line.size
        )
        ends_sentence = above.text.endswith((".", "。", "?", "？", ":", "：", "\\"))
        if not is_full or ends_sentence or _ITEM.match(line.text) or is_code(line.text):
            texts.append(line.text)
        else:
            is_glued = (starts_han and not above.text[-1].isascii()) or re.search(
                r"\w-$", above.text
            )
            texts[-1] += line.text if is_glued else " " + line.text
    return texts
