"""What the readers find in a page: threads and notes. Neither says what to trust."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from assistant.reading.document import Block, Paragraph
from assistant.text.language import han_count
from assistant.text.markup import LAYOUT_TAG, RULE
from assistant.text.tokens import name_key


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


class Mark(StrEnum):
    """What the page itself says of a post, outside its body."""

    ACCEPTED = "accepted"
    TICKED = "ticked"
    """By the asker or a maintainer. It may mean no more than "seen"."""
    LISTED = "listed"
    """The only answer that a list of questions gives."""
    DOCUMENTED = "documented"
    UNACCEPTED = "unaccepted"
    REJECTED = "rejected"


@dataclass(frozen=True, eq=False)
class Post:
    body: Excerpt
    author: str = ""
    is_asker: bool = False
    is_staff: bool = False
    mark: Mark | None = None
    floor: int | None = None
    date: str | None = None
    seconds: float | None = None
    url: str | None = None
    addressees: tuple[str, ...] = ()
    parent: Excerpt | None = None
    """The body of the post that it answers, by the page's nesting or by a quote."""
    is_unsigned: bool = False
    """A bot wrote it, or the page does not show who did."""
    is_guess: bool = False
    """It may answer another question than the one that it was put under."""

    @property
    def text(self) -> str:
        return self.body.text

    def is_called(self, name: str) -> bool:
        """A mention ends at a space, so "@Li" has to do for "Li Wei"."""
        return name_key(name) in map(name_key, self.names)

    @property
    def names(self) -> set[str]:
        """What others may call its author. A Chinese given name goes without the surname."""
        parts = [self.author, *self.author.split(), *re.split(r"[\s(（)）@-]", self.author)]
        given = [part[1:] for part in parts if len(part) == 3 == han_count(part)]
        return {name for name in (*parts, *given) if name_key(name)}


@dataclass(frozen=True)
class Thread:
    title: str
    question: Post
    posts: tuple[Post, ...]
    """All that follow the question, the asker's own too, oldest first."""
    page: str = ""
    is_unclear: bool = False
    """Several people seem to speak, but the page does not show who says what."""
    is_comments: bool = False
    """It stands under an article, or inside one."""


@dataclass(frozen=True)
class Note:
    """A section of a document, or one entry of an FAQ."""

    title: str
    trail: tuple[str, ...]
    blocks: tuple[Block, ...]
    heading_chars: int = 0
    is_faq_entry: bool = False
    url: str | None = None
    date: str | None = None
    anchor: str = ""


Entry = Thread | Note


@dataclass(frozen=True)
class Reading:
    """The entries of a page, a sheet, or a member of an archive."""

    entries: Sequence[Entry]
    origins: Sequence[int] = ()
    """For each line that the entries count, the file's line, page or paragraph."""
    member: str = ""
    sheet: str | None = None
    is_paged: bool = False
    is_from_github: bool = False

    def line_in_file(self, line: int) -> int:
        return self.origins[min(line, len(self.origins)) - 1] if self.origins else line


def _is_filler(line: str) -> bool:
    is_rule = RULE.match(line) and not line.lstrip().startswith("~")
    return bool(is_rule) or not LAYOUT_TAG.sub("", line).strip()
