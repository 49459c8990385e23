"""Finds the headings of a reStructuredText page."""

import re

from assistant.reading.outline import Heading
from assistant.text.markup import plain

_DIRECTIVE = re.compile(r"\s{0,8}\.\. +(?:[\w-]{1,40}::|_[^:\n]{1,80}:)")
_UNDERLINE = re.compile(r"([=\-~^\"'*#+])\1{2,}\s*")


def is_rst(lines: list[str]) -> bool:
    has_fences = any(line.lstrip().startswith("```") for line in lines)
    return not has_fences and any(_DIRECTIVE.match(line) for line in lines)


def rst_headings(lines: list[str]) -> list[Heading]:
    """A heading's level is the order in which its style of underline first appears."""
    styles: list[str] = []
    headings = []
    for number, line in enumerate(lines[:-1]):
        underline = _UNDERLINE.fullmatch(lines[number + 1])
        if underline and line.strip() and not _UNDERLINE.fullmatch(line):
            if underline[1] not in styles:
                styles.append(underline[1])
            headings.append(
                Heading(number, number + 2, styles.index(underline[1]) + 1, plain(line))
            )
    return headings
