"""A PDF's tables: the words inside a ruled grid, or rows of pieces that line up."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from assistant.reading.pdf.lines import Line, line_of, rejoined, unwrapped
from assistant.reading.pdf.words import Rule, Sheet, Word
from assistant.text.language import has_han

_SLACK = 3.0
_PADDING = 6.0
_MOST_CELLS = 5000


@dataclass(frozen=True, eq=False)
class Grid:
    rows: list[tuple[str, ...]]
    page: int


def text_in_cell(pieces: Sequence[Line]) -> str:
    if not pieces:
        return ""
    lines = unwrapped(rejoined(sorted(pieces, key=lambda p: (-round(p.baseline), p.left))), 0)
    return "\n".join(f"`{line.text}`" if line.is_code else line.text for line in lines)


def _distinct(places: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        kept += [place] * (not kept or place - kept[-1] > _SLACK)
    return kept


def with_ruled_tables(pieces: Sequence[Line], sheet: Sheet) -> list[Line | Grid]:
    """Each table stands where its first word stood."""
    parts: list[Line | Grid] = list(pieces)
    for down in _touching(sheet.down):
        bottom, top = down[0].start, max(rule.end for rule in down)
        across = [rule for rule in sheet.across if bottom - _SLACK < rule.at < top + _SLACK]
        ends = [min(r.start for r in across), max(r.end for r in across)] if across else []
        xs = _distinct([*(rule.at for rule in down), *ends])
        wide = [
            r
            for r in across
            if any(r.covers(a + _SLACK) and r.covers(b - _SLACK) for a, b in pairwise(xs))
        ]
        ys = _distinct([bottom, top, *(rule.at for rule in wide)])
        inside = [
            part
            for part in parts
            if isinstance(part, Line)
            and xs[0] - 1 < part.left < xs[-1]
            and bottom < part.baseline < top
        ]
        # A frame with a line down the page parts two columns of prose.
        is_table = len(xs) > 2 and (len(ys) > 2 or len(xs) > 3 or len(inside) < 12)
        if is_table and inside and len(xs) * len(ys) < _MOST_CELLS:
            rows = _cells(inside, xs, ys, down, wide)
            if any(len(set(filter(None, row))) > 1 for row in rows):
                first, taken = parts.index(inside[0]), set(inside)
                parts[first] = Grid(rows, sheet.number)
                parts = [part for part in parts if part not in taken]
    return parts


def _touching(rules: Sequence[Rule]) -> Iterator[list[Rule]]:
    group: list[Rule] = []
    top = 0.0
    for rule in sorted(rules, key=lambda rule: rule.start):
        if group and rule.start > top + _SLACK:
            yield group
            group = []
        top = max(top, rule.end) if group else rule.end
        group.append(rule)
    if group:
        yield group


def _cells(
    pieces: Sequence[Line], xs: list[float], ys: list[float], down: list[Rule], across: list[Rule]
) -> list[tuple[str, ...]]:
    """Where no line parts two cells they are one, and its text is repeated in each."""

    def is_ruled(rules: list[Rule], at: float, span: Sequence[float]) -> bool:
        return any(abs(rule.at - at) <= _SLACK and rule.covers(sum(span) / 2) for rule in rules)

    rows, columns = range(len(ys) - 1), range(len(xs) - 1)
    owners: dict[tuple[int, int], tuple[int, int]] = {}
    rights: dict[tuple[int, int], float] = {}
    for row, column in product(rows, columns):
        owner = row, column
        if column and not is_ruled(down, xs[column], ys[row : row + 2]):
            owner = owners[row, column - 1]
        elif row and not is_ruled(across, ys[row], xs[column : column + 2]):
            owner = owners[row - 1, column]
        owners[row, column], rights[owner] = owner, xs[column + 1] - _PADDING
    held: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for piece in pieces:
        words: dict[tuple[int, int], list[Word]] = defaultdict(list)
        for word in piece.words:
            column = min(max(bisect(xs, word.left + 1) - 1, 0), columns[-1])
            words[owners[min(max(bisect(ys, piece.baseline) - 1, 0), rows[-1]), column]].append(
                word
            )
        for cell, own in words.items():
            held[cell].append(replace(line_of(own, piece.page, rights[cell]), is_boxed=True))
    if any(len(own) > len(rejoined(own)) + 2 for own in held.values()):
        return []  # These are frames, and the tables stand inside them.
    texts = {cell: text_in_cell(own) for cell, own in held.items()}
    found = [tuple(texts.get(owners[row, n], "") for n in columns) for row in reversed(rows)]
    return [row for row in found if any(row)]


def unruled_table(bands: Sequence[Sequence[Line]], gutters: Sequence[float], sheet: Sheet) -> Grid:
    rights: dict[int, float] = defaultdict(float)
    for piece in (piece for band in bands for piece in band):
        column = bisect(gutters, piece.left)
        rights[column] = max(rights[column], piece.right)
    by_column = [{bisect(gutters, piece.left): piece for piece in band} for band in bands]
    lines = [rule.at for rule in sheet.across if rule.covers(gutters[0])]
    rows: list[list[list[Line]]] = []
    for band, starts in zip(bands, [True, *_row_ends(by_column, lines, rights)], strict=True):
        rows += [[[] for _ in range(len(gutters) + 1)]] * starts
        for piece in band:
            column = bisect(gutters, piece.left)
            rows[-1][column].append(line_of(piece.words, piece.page, rights[column]))
    return Grid([tuple(map(text_in_cell, row)) for row in rows], sheet.number)


def _row_ends(
    bands: Sequence[dict[int, Line]], lines: Sequence[float], rights: dict[int, float]
) -> list[bool]:
    """A row ends at a line across; else at a wider gap, or where a cell cannot have been wrapped."""
    heights = [next(iter(band.values())).baseline for band in bands]
    ruled = [any(below < at < above for at in lines) for above, below in pairwise(heights)]
    if sum(ruled) > 1:
        return ruled
    gaps = [above - below for above, below in pairwise(heights)]
    is_even = max(gaps[1:], default=0) < min(gaps) + 1.5
    ends = []
    for (above, band), gap, is_ruled in zip(pairwise(bands), gaps, ruled, strict=True):
        had_room = any(
            above[n].right + piece.words[0].right - piece.left < rights[n] - _PADDING
            for n, piece in band.items()
            if n in above and not has_han(piece.text)
        )
        is_new = 0 in band and (is_even or had_room)
        ends.append(is_ruled or is_new or gap >= min(gaps) + 1.5)
    return ends
