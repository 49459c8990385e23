"""A PDF's text layer. Headings and code are told by their type, and passages cite the page."""

import re
from dataclasses import replace

from assistant.reading.entries import Reading, Unreadable
from assistant.reading.origin import Origin
from assistant.reading.pdf.layout import as_markdown, without_running_heads
from assistant.reading.pdf.lines import read_lines


def read_pdf(data: bytes, origin: Origin) -> Reading:
    pages, date = read_lines(data)
    lines = without_running_heads(pages)
    text = "".join(line.text for line in lines)
    if len(re.findall("[\x00-\x08\ue000-\uf8ff\ufffd]", text)) > 0.2 * len(text):
        raise Unreadable(
            "its fonts do not say what their characters are; export it again, or run OCR"
        )
    if not any(map(str.isalpha, text)):
        raise Unreadable("a scan, with no text layer; run OCR on it, such as ocrmypdf")
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page]:
        origin.warn(f"no text on page {', '.join(blank[:20])}; if it is a scan, run OCR on it")
    return replace(replace(as_markdown(lines), date=date).as_page(origin), is_paged=True)
