"""The rows of a CSV or TSV text, each with its lines."""

import csv
import io
from collections.abc import Iterator

from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_FILE_BYTES
from assistant.reading.tables.columns import Row

DELIMITERS = ",;\t|，"
TOO_MANY_CELLS = "more cells than columns; put quotes around text with a separator in it"


def rows_in(
    text: str, delimiter: str, *, quoted: bool = True, strict: bool = False
) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    first = 1
    try:
        for cells in reader:
            yield first, reader.line_num, cells
            first = reader.line_num + 1
    except csv.Error:
        raise Unreadable(
            f'a quote is out of place from line {first} on; inside a quoted cell, write it as ""'
        ) from None


def whole_rows(text: str, delimiter: str) -> list[Row]:
    """Refuses a stray quote, which would swallow the rows after it."""
    try:
        return list(rows_in(text, delimiter, strict=True))
    except Unreadable:
        # Tab-separated files often know no quoting, and start a cell with a quoted message.
        rows = [row for row in rows_in(text, delimiter, quoted=False) if row[2]]
        if delimiter == "\t" and len({len(cells) for _, _, cells in rows[1:]}) == 1:
            return rows
        raise
