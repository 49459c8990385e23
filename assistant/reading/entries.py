"""What the readers find in a page: threads and notes."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.reading.document import Block, Paragraph
from assistant.records import Trust
from assistant.text.markup import LAYOUT_TAG, RULE


class Unreadable(Exception):
    """A file that is set aside. The message says why."""


@dataclass(frozen=True)
class Excerpt:
    """Text of a page with the numbers of its first and last line, counted from one."""

    text: str
    first_line: int
    last_line: int
    member: str = ""
    """The file that it is in, where a thread runs over several."""

    @classmethod
    def of(cls, lines: Sequence[str], start: int, end: int) -> "Excerpt":
        """`lines[start:end]` without the blanks, rules and bare tags at either end."""
        while start < end and _is_filler(lines[start]):
            start += 1
        while start < end and _is_filler(lines[end - 1]):
            end -= 1
        return cls("\n".join(lines[start:end]).rstrip(), start + 1, max(end, start + 1))

    def as_block(self) -> Block:
        return Paragraph(self.text, lines=(self.first_line, self.last_line))


@dataclass(frozen=True)
class Reply:
    excerpt: Excerpt
    trust: Trust = Trust.UNCONFIRMED
    date: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class Thread:
    title: str
    question: str
    replies: tuple[Reply, ...]
    url: str | None = None
    date: str | None = None
    page: str = ""


@dataclass(frozen=True)
class Note:
    """A section of a document, or one entry of an FAQ."""

    title: str
    trail: tuple[str, ...]
    blocks: tuple[Block, ...]
    heading_chars: int = 0
    trust: Trust = Trust.DOCUMENTED
    url: str | None = None
    date: str | None = None
    anchor: str = ""


Entry = Thread | Note


def _is_filler(line: str) -> bool:
    is_rule = RULE.match(line) and not line.lstrip().startswith("~")
    return bool(is_rule) or not LAYOUT_TAG.sub("", line).strip()
