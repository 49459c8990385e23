"""A PDF's words as lines: parted where a gap is wide, and joined again where they were wrapped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from assistant.reading.pdf.words import Sheet, Word
from assistant.text.code import is_command
from assistant.text.language import has_han

ITEM = re.compile(r"- |\d{1,2}(?:\. |[、)）]|\.(?=[^\x00-\x7f]))|(?:Q|A|问题?|答)\d{0,3}[:：]")
LARGER = 1.12
_BULLET = re.compile("^[•●◦▪■\uf0b7\uf0a7] ?")
_PAGE_NUMBER = re.compile(r"(?:[-–第]|Page)? ?\d{1,4} ?(?:(?:/|of) ?\d{1,4}|[-–页])?")
_BREAKS_INSIDE_A_WORD = re.compile(r"\S[-/\\]$")
_LETTER_WIDTH = 0.6
_GAP = 0.95
"""In heights of the type. No justified line stretches a space so far."""


@dataclass(frozen=True, eq=False)
class Line:
    words: tuple[Word, ...]
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    is_code: bool
    stands_out: bool
    margin: float = 0
    """The right edge of its column or cell, where that is not the page's."""
    is_boxed: bool = False
    """That edge is drawn. Otherwise it is only where the longest line ends."""

    @property
    def letter_width(self) -> float:
        word = next((word for word in self.words if word.is_code and word.text.isascii()), None)
        width = (word.right - word.left) / len(word.text) if word else 0
        return width if width > 0 else _LETTER_WIDTH * self.size or 1


def line_of(words: Sequence[Word], page: int, margin: float = 0) -> Line:
    if (
        words[1:]
        and words[0].text.isdigit()
        and not words[0].is_code
        and all(w.is_code for w in words[1:])
    ):
        words = words[1:]  # A listing's line number.
    # A Chinese string or comment in code is set in another font.
    before_comment = takewhile(lambda word: not word.text.startswith(("#", "//")), words[1:])
    judged = [words[0], *(word for word in before_comment if not has_han(word.text))]
    is_code = all(word.is_code for word in judged) and (
        len(judged) > 1
        or not any(has_han(word.text) for word in words[1:2])
        or words[0].text in ("#", "//")
    )
    prose = [word for word in words if not word.is_code and any(map(str.isalnum, word.text))]
    main = max(prose or words, key=lambda word: len(word.text))
    stands_out = bool(prose) and all(word.stands_out for word in prose)
    line = Line(
        tuple(words),
        "",
        page,
        words[0].left,
        words[-1].right,
        main.baseline,
        main.size,
        is_code,
        stands_out,
        margin,
    )
    widths = (round((b.left - a.right) / line.letter_width) for a, b in pairwise(words))
    gaps = [0, *(min(max(width, 1), 40) if is_code else 1 for width in widths)]
    text = "".join(" " * gap + word.text for gap, word in zip(gaps, words, strict=True))
    return replace(line, text=_BULLET.sub("- ", text))


def pieces_of(sheet: Sheet) -> Iterator[Line]:
    """What stands apart on one line may belong to different columns."""
    for row in sheet.rows:
        start = 0
        for n, (before, word) in enumerate(pairwise(row), 1):
            is_apart = word.left - before.right > _GAP * word.size or word.left < before.left
            is_mark = n == start + 1 and ITEM.fullmatch(
                _BULLET.sub("-", before.text).replace(".", ". ").replace("-", "- ")
            )
            if is_apart and not (is_mark and 0 < word.left - before.right < 4 * word.size):
                yield line_of(row[start:n], sheet.number)
                start = n
        yield line_of(row[start:], sheet.number)


def is_level_with(first: Line | Word, second: Line | Word) -> bool:
    return abs(first.baseline - second.baseline) < 0.45 * max(first.size, second.size)


def rejoined(pieces: Iterable[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for piece in pieces:
        last = rows[-1][-1] if rows else None
        if (
            last
            and is_level_with(last, piece)
            and last.margin == piece.margin
            and piece.left > last.left
        ):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [
        line_of([word for piece in row for word in piece.words], row[0].page, row[0].margin)
        if len(row) > 1
        else row[0]
        for row in rows
    ]


def body_size(lines: Sequence[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in [line for line in lines if not line.is_code] or lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def without_running_heads(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and a top or bottom line that most pages repeat."""

    def form(line: Line) -> tuple[str, int, float]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline), line.size

    def at_the_edges(page: list[Line]) -> Iterator[list[Line]]:
        for edge in {pick(page, key=lambda line: line.baseline) for pick in (min, max)}:
            yield [line for line in page if is_level_with(line, edge)]

    edges = [edge for page in pages if page for edge in at_the_edges(page)]
    uses = Counter(form(line) for edge in edges for line in edge)
    body, filled = body_size([line for page in pages for line in page]), sum(map(bool, pages))

    def is_running(line: Line) -> bool:
        repeats = uses[form(line)] >= max(2 if line.size < body else 3, 0.6 * filled)
        is_text = line.is_code or line.size > body
        return not is_text and (repeats or _PAGE_NUMBER.fullmatch(line.text) is not None)

    # Beside a page number, a running head may change with each chapter.
    running = {
        line
        for edge in edges
        for line in edge
        if all(map(is_running, edge))
        or (len(edge) == 2 and line.size < body and any(map(is_running, edge)))
    }
    return [[line for line in page if line not in running] for page in pages]


def unwrapped(lines: Sequence[Line], page_margin: float) -> Iterator[Line]:
    whole = lines[0]
    for above, line in pairwise(lines):
        glue = _glue(replace(above, is_code=whole.is_code), line, above.margin or page_margin)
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
    is_full = above.right + needed > margin and (
        above.right > (above.left + 2 * margin) / 3 or bool(above.margin and not above.is_code)
    )
    # Chinese is often set with as much room between its lines as English has between paragraphs.
    is_near = (
        above.page != line.page
        or line.left > above.right
        or 0 < above.baseline - line.baseline < (2.6 if starts_han else 1.9) * line.size
    )
    if (
        not (is_full and is_near)
        or differs_in_type(above, line)
        or ITEM.match(line.text)
        or is_command(line.text)
    ):
        return None
    if above.is_code:
        if (
            not line.is_code
            or (above.margin and not above.is_boxed)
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
    has_no_room = (
        above.right + _LETTER_WIDTH * line.size > margin and len(above.text.split()[-1]) > 39
    )
    return "" if (is_glued or has_no_room) and not above.words[-1].has_space_after else " "


def differs_in_type(above: Line, line: Line) -> bool:
    if above.is_code or line.is_code:
        return False
    return (
        abs(above.size - line.size) > (LARGER - 1) * line.size
        or above.stands_out != line.stands_out
    )
