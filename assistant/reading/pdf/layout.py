"""Makes Markdown of a PDF's lines: headings, code, and paragraphs without their line wraps."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from assistant.reading.converted import Converted
from assistant.reading.pdf.lines import Line
from assistant.text.code import is_command
from assistant.text.language import has_han

_PAGE_NUMBER = re.compile(r"(?:[-–第]|Page)? ?\d{1,4} ?(?:(?:/|of) ?\d{1,4}|[-–页])?")
_ITEM = re.compile(r"- |\d{1,2}(?:\. |[、)）])|(?:Q|A|问题?|答)\d{0,3}[:：]")
_BREAKS_INSIDE_A_WORD = re.compile(r"\S[-/\\]$")
_LARGER = 1.12
_LETTER_WIDTH = 0.6


def without_running_heads(pages: list[list[Line]]) -> list[Line]:
    """Drops page numbers, and a top or bottom line that most pages repeat."""

    def form(line: Line) -> tuple[str, int, float]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline), line.size

    edges = [
        {pick(page, key=lambda line: line.baseline) for pick in (min, max)}
        for page in pages
        if page
    ]
    uses = Counter(form(line) for edge in edges for line in edge)
    lines = [line for page in pages for line in page]
    body = _body_size(lines)
    running = {
        line
        for edge in edges
        for line in edge
        if not line.is_code
        and line.size <= body
        and (
            _PAGE_NUMBER.fullmatch(line.text)
            or uses[form(line)] >= max(2 if line.size < body else 3, 0.6 * len(edges))
        )
    }
    return [line for line in lines if line not in running]


def _body_size(lines: list[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in [line for line in lines if not line.is_code] or lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def as_markdown(lines: list[Line]) -> Converted:
    if all(line.is_code for line in lines):  # A text file that was printed.
        lines = [replace(line, is_code=False) for line in lines]
    body = _body_size(lines)
    larger = sorted({line.size for line in lines if line.size > _LARGER * body}, reverse=True)
    converted = Converted()
    for is_listing, group in groupby(_unwrapped(lines), key=lambda line: line.is_code):
        if is_listing:
            _add_code(converted, list(group))
            continue
        for paragraph in _paragraphs(list(group)):
            if level := _heading_level(paragraph, larger):
                title = " ".join(line.text for line in paragraph)
                converted.add(f"{'#' * level} {title}", paragraph[0].page)
            for line in () if level else paragraph:
                converted.add(line.text, line.page)
            converted.add("", paragraph[-1].page)
    return converted


def _unwrapped(lines: list[Line]) -> Iterator[Line]:
    # The text's width is that of its longest lines, but no less than even margins would leave.
    rights = sorted(line.right for line in lines)
    margin = max(
        rights[-1 - len(rights) // 50], lines[0].page_width - min(line.left for line in lines) - 40
    )
    whole = lines[0]
    for above, line in pairwise(lines):
        glue = _glue(replace(above, is_code=whole.is_code), line, margin)
        if glue is None:
            yield whole
            whole = line
        else:
            whole = replace(whole, text=whole.text + glue + line.text, baseline=line.baseline)
    yield whole


def _glue(above: Line, line: Line, margin: float) -> str | None:
    """What joins a line to the one above, if its first word did not fit there; else None."""
    starts_han = has_han(line.text[0])
    word = re.split(r"[^!-~]|(?<=[-/\\])", line.text)[0]
    needed = (2 if starts_han else _LETTER_WIDTH * (len(word) + 1)) * line.size
    is_full = above.right + needed > margin and above.right > (above.left + 2 * margin) / 3
    # Chinese is often set with as much room between its lines as English has between paragraphs.
    is_near = (
        above.page != line.page
        or 0 < above.baseline - line.baseline < (2.6 if starts_han else 1.9) * line.size
    )
    if (
        not (is_full and is_near)
        or _differs_in_type(above, line)
        or _ITEM.match(line.text)
        or is_command(line.text)
    ):
        return None
    if above.is_code:
        if (
            not line.is_code
            or line.left > above.left + 1
            or above.text.endswith((" \\", ";", "{", ")"))
        ):
            return None
    elif above.text.endswith((".", "。", "?", "？", ":", "：")) or (
        line.is_code and line.left > above.left + 20
    ):
        return None
    is_glued = _BREAKS_INSIDE_A_WORD.search(above.text) or (
        starts_han and not above.text[-1].isascii()
    )
    has_no_room = above.right + _LETTER_WIDTH * line.size > margin and " " not in above.text[-40:]
    return "" if (is_glued or has_no_room) and not above.ends_in_space else " "


def _differs_in_type(above: Line, line: Line) -> bool:
    if above.is_code or line.is_code:
        return False
    return (
        abs(above.size - line.size) > (_LARGER - 1) * line.size
        or above.stands_out != line.stands_out
    )


def _add_code(converted: Converted, run: list[Line]) -> None:
    left = min(line.left for line in run)
    converted.add("```", run[0].page)
    for line in run:
        indent = round((line.left - left) / (_LETTER_WIDTH * line.size or 1))
        converted.add(" " * min(indent, 40) + line.text, line.page)
    converted.add_paragraph("```", run[-1].page)


def _paragraphs(run: list[Line]) -> Iterator[list[Line]]:
    paragraph = [run[0]]
    for above, line in pairwise(run):
        is_near = above.page == line.page and 0 <= above.baseline - line.baseline < 1.9 * line.size
        if not is_near or _differs_in_type(above, line):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _heading_level(paragraph: list[Line], larger: list[float]) -> int:
    first = paragraph[0]
    if len(first.text) > 300 or not any(map(str.isalpha, first.text)):
        return 0
    if first.size in larger and len(paragraph) <= 3:
        return min(larger.index(first.size) + 1, 5)
    is_label = first.text.endswith((".", "。", ":", "：")) and len(first.text) < 12
    is_heading = first.stands_out and len(paragraph) == 1 and not (is_label or "://" in first.text)
    return min(len(larger) + 1, 6) if is_heading else 0
