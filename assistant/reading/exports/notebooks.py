"""Jupyter notebooks: their text and code, and of their output only the errors."""

from typing import Any

from assistant.reading.converted import Converted
from assistant.reading.document import fenced
from assistant.reading.entries import Reading
from assistant.reading.exports.fields import objects
from assistant.reading.exports.located import Located
from assistant.reading.origin import Origin


def is_notebook(value: Any) -> bool:
    return isinstance(value, Located) and "nbformat" in value and "cells" in value


def read_notebook(notebook: Located, origin: Origin) -> Reading:
    converted = Converted()
    for cell in objects(notebook["cells"]):
        source = "".join(cell.get("source") or "")
        errors = [
            f"{out['ename']}: {out.get('evalue')}"
            for out in objects(cell.get("outputs"))
            if "ename" in out
        ]
        if source.strip():
            text = source if cell.get("cell_type") == "markdown" else fenced(source)
            # Jupyter writes `source` last, a line of text to a line of the file.
            first = max(cell.first_line, cell.last_line - 2 - source.count("\n"))
            converted.add_paragraph(text, first, cell.last_line)
        for error in errors:
            converted.add_paragraph(fenced(error), cell.last_line)
    return converted.as_page(origin)
