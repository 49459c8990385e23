"""Jupyter notebooks: their text and code, and of their output only the errors."""

from collections.abc import Iterator
from typing import Any

from assistant.reading.document import Block, Code, Document, rewritten
from assistant.reading.entries import Reading
from assistant.reading.exports.fields import objects
from assistant.reading.exports.located import Located
from assistant.reading.markdown.blocks import read_markdown
from assistant.reading.origin import Origin
from assistant.reading.trees import read_tree
from assistant.text.language import printable
from assistant.text.struck import without_struck


def is_notebook(value: Any) -> bool:
    return isinstance(value, Located) and "nbformat" in value and "cells" in value


def read_notebook(notebook: Located, origin: Origin) -> Reading:
    blocks = (block for cell in objects(notebook["cells"]) for block in _blocks(cell))
    return read_tree(Document(tuple(blocks)), origin)


def _blocks(cell: Located) -> Iterator[Block]:
    """Each cell is read alone, so a fence that one leaves open swallows no other."""
    source = printable("".join(cell.get("source") or ""))
    # Jupyter writes `source` last, a line of text to a line of the file.
    first = max(cell.first_line, cell.last_line - 2 - source.count("\n"))
    blocks: list[Block] = []
    if cell.get("cell_type") == "markdown":
        blocks = read_markdown(without_struck(source).split("\n"))
    elif source.strip():
        blocks = [Code(source.rstrip(), lines=(1, source.count("\n") + 1))]
    yield from rewritten(blocks, line=lambda line: min(first + line - 1, cell.last_line))
    for output in objects(cell.get("outputs")):
        if "ename" in output:
            error = f"{output['ename']}: {output.get('evalue')}"
            yield Code(error, lines=(cell.last_line, cell.last_line))
