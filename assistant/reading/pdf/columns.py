"""Finds what stands side by side on a page, and tells columns of prose from a table."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from assistant.reading.pdf.lines import Line, is_level_with, rejoined
from assistant.reading.pdf.tables import Grid, unruled_table, with_ruled_tables
from assistant.reading.pdf.words import Sheet

Band = list[Line]
"""The pieces at one height."""
Span = tuple[float, float]

_NARROWEST_GUTTER = 7.0
_PROSE_COLUMN = 0.22
"""Of the page's width."""


def in_reading_order(pieces: Sequence[Line], sheet: Sheet) -> list[Line | Grid]:
    """The file's own order, but for tables, and for columns that it stores a row at a time."""
    parts = with_ruled_tables(pieces, sheet)
    order = {part: n for n, part in enumerate(parts)}
    placed: dict[int, Sequence[Line | Grid]] = {n: [part] for part, n in order.items()}
    for bands, gutters in _regions(_bands([part for part in parts if isinstance(part, Line)])):
        own = sorted((piece for band in bands for piece in band), key=order.__getitem__)
        columns = [
            [p for p in own if bisect(gutters, p.left) == n] for n in range(len(gutters) + 1)
        ]
        widths = [max(p.right for p in c) - min(p.left for p in c) for c in columns]
        is_ruled = sum(
            r.covers(gutters[0]) and bands[-1][0].baseline < r.at < bands[0][0].baseline
            for r in sheet.across
        )
        if (
            min(widths) > max(_PROSE_COLUMN * sheet.width, 0.7 * max(widths))
            and not is_ruled
            and not _has_header(bands)
        ):
            margins = [max(piece.right for piece in column) for column in columns]
            bounded = {
                p: replace(p, margin=m) for c, m in zip(columns, margins, strict=True) for p in c
            }
            placed |= {order[piece]: [bounded[piece]] for piece in own}
            turns = sum(bisect(gutters, a.left) > bisect(gutters, b.left) for a, b in pairwise(own))
            if turns:
                placed |= {order[piece]: [] for piece in own}
                placed[order[own[0]]] = [bounded[piece] for column in columns for piece in column]
        elif (rows := _table_rows(bands, gutters)) and not all(
            p.is_code for b in rows for p in b if p.text.isascii()
        ):
            places = [order[piece] for band in rows for piece in band]
            placed |= {place: [] for place in places}
            placed[min(places)] = [unruled_table(rows, gutters, sheet)]
    ordered: list[Line | Grid] = []
    for _, run in groupby((part for own in placed.values() for part in own), key=type):
        same = list(run)
        ordered += rejoined(part for part in same if isinstance(part, Line)) or same
    return ordered


def _bands(pieces: Sequence[Line]) -> list[Band]:
    bands: list[Band] = []
    for piece in sorted(pieces, key=lambda piece: -piece.baseline):
        if bands and is_level_with(bands[-1][0], piece):
            bands[-1].append(piece)
        else:
            bands.append([piece])
    return bands


def _covered(spans: Sequence[Span], band: Band) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((piece.left, piece.right) for piece in band)]):
        if merged and left < merged[-1][1] + _NARROWEST_GUTTER:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _regions(bands: Sequence[Band]) -> Iterator[tuple[Sequence[Band], list[float]]]:
    """Runs of bands that leave the same gutters free."""
    done = 0
    while (
        start := next((n for n in range(done, len(bands)) if len(bands[n]) > 1), None)
    ) is not None:
        spans, end = _covered([], bands[start]), start + 1
        while end < len(bands) and _keeps_gutters(
            spans, wider := _covered(spans, bands[end]), end - start
        ):
            spans, end = wider, end + 1
        first = start
        while first > done and len(wider := _covered(spans, bands[first - 1])) == len(spans):
            spans, first = wider, first - 1
        if len(spans) > 1 and sum(len(band) > 1 for band in bands[first:end]) > 1:
            yield bands[first:end], [(a[1] + b[0]) / 2 for a, b in pairwise(spans)]
            done = end
        else:
            done = start + 1


def _keeps_gutters(spans: Sequence[Span], wider: Sequence[Span], bands: int) -> bool:
    """The first line may have a gap of its own, which the next ones fill."""
    return len(wider) >= len(spans) > 1 or (len(wider) > 1 and bands < 3)


def _has_header(bands: Sequence[Band]) -> bool:
    """A table names its columns in a word or two; a column of prose opens with a title or a sentence."""
    first = next(band for band in bands if len(band) > 1)
    are_names = all(
        len(piece.text.encode()) < 20 and piece.text[-1] not in "?？" for piece in first
    )
    return are_names and sum(piece.stands_out for band in bands for piece in band) <= len(first)


def _table_rows(bands: Sequence[Band], gutters: Sequence[float]) -> Sequence[Band]:
    """Without the short lines above and below it."""
    full = [n for n, band in enumerate(bands) if len(band) > 1]
    end = full[-1] + 1
    while (
        end < len(bands)
        and bands[end - 1][0].baseline - bands[end][0].baseline < 1.35 * bands[end][0].size
    ):
        end += 1
    is_numbered = all(
        min(band, key=lambda p: p.left).text.strip("0123456789.") == ""
        for band in bands[full[0] : end]
        if len(band) > 1
    )
    return [] if is_numbered and len(gutters) == 1 else bands[full[0] : end]
