"""Tells reST from Markdown, and reads a page's lines into a document."""

import re

from assistant.reading.boilerplate import Page
from assistant.reading.document import Document, Heading, Paragraph
from assistant.reading.markdown.blocks import read_markdown
from assistant.reading.origin import Origin
from assistant.text.code import code_lines
from assistant.text.markup import plain

_OF_RST = re.compile(
    r"\s{0,8}\.\. +(?:[\w-]{1,40}::|_[^:\n]{1,80}:)|[\^\"+]{4,}\s*$|.*(?::(?:ref|doc):`|>`_)"
)
_OF_MARKDOWN = re.compile(r"```|#{2,6} \w")
_UNDERLINE = re.compile(r"([=~-])\1{3,}\s*")


def is_rst(lines: list[str]) -> bool:
    if any(map(_OF_MARKDOWN.match, lines)):
        return False
    has_literal_block = any(line.endswith("::") and ":::" not in line for line in lines)
    return any(map(_OF_RST.match, lines)) or (
        has_literal_block and any(map(_UNDERLINE.fullmatch, lines))
    )


def read_document(lines: list[str], page: Page, origin: Origin) -> Document:
    if is_rst(lines):
        from assistant.reading.rst import read_rst  # Most sources never need docutils.

        return Document(tuple(read_rst(lines)), page.title)
    blocks = read_markdown(lines, is_mdx=origin.suffix == ".mdx")
    comments = set() if page.has_front_matter else _comment_lines(lines)
    return Document(
        tuple(
            Paragraph(block.source, lines=block.lines, source=block.source)
            if isinstance(block, Heading) and block.source and block.lines[0] - 1 in comments
            else block
            for block in blocks
        ),
        page.title,
    )


def _comment_lines(lines: list[str]) -> set[int]:
    """In a page without fences, "# …" over or between lines of code is no heading."""
    if any(line.lstrip().startswith(("```", "~~~", "## ")) for line in lines):
        return set()
    hashed = [number for number, line in enumerate(lines) if line.lstrip().startswith("#")]
    if not hashed:
        return set()
    code = code_lines(lines)
    first = next((number for number, line in enumerate(lines) if plain(line)), 0)
    has_title = hashed[0] == first and not code[min(first + 1, len(lines) - 1)]
    return {n for n in hashed if not has_title or (n != first and code[n])}
