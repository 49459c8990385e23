"""Threads whose posts are set apart by header lines."""

import re
from dataclasses import dataclass, replace

from assistant.reading.entries import Excerpt
from assistant.reading.threads.marks import (
    Header,
    is_chrome,
    parse_header,
    parse_mail_field,
    without_trailer,
)
from assistant.text.markup import RULE, fenced_lines, plain

_TITLE_LABEL = re.compile(r"^(?:标题|主题|Title|Subject|Topic)[:：]\s*")


@dataclass(frozen=True)
class Post:
    header: Header
    excerpt: Excerpt
    url: str | None = None


@dataclass
class _Opening:
    header: Header
    start: int
    body_start: int


def title_of(line: str) -> str:
    return _TITLE_LABEL.sub("", plain(line))


def split_posts(page_lines: list[str]) -> tuple[str, list[Post]]:
    """The title and the posts, the question first. No posts if the page has no headers."""
    lines = list(page_lines)
    openings = [_Opening(Header(), 0, 0)]
    title = ""
    for number, in_code in enumerate(fenced_lines(lines)):
        if in_code or not lines[number].strip():
            continue
        current = openings[-1]
        is_empty = not any(line.strip() for line in lines[current.body_start : number][-50:])
        header, subject = _header_at(lines, number)
        if not title and (subject or header is None):
            title = subject or title_of(lines[number])
            current.body_start = number + 1
            continue
        if (
            header is None
            and not is_empty
            and len(openings) > 1
            and _level(lines[number]) == _level(lines[current.start]) > 0
        ):
            header = Header()  # Whatever it says, a heading like the post's own starts another.
        if header is None:
            if is_chrome(lines[number]):
                lines[number] = ""
            continue
        if header.is_bare_mark and not is_empty:
            if _marks_post_above(lines, number, openings):
                current.header, lines[number] = current.header.joined(header), ""
                continue
        if is_empty and not _is_another_author(current.header, header, len(openings) == 1):
            current.header, current.body_start = current.header.joined(header), number + 1
        else:
            openings.append(_Opening(header, number, number + 1))
    ends = [opening.start for opening in openings[1:]] + [len(lines)]
    posts = [_post(lines, opening, end) for opening, end in zip(openings, ends, strict=True)]
    return title, posts if len(posts) > 1 else []


def _level(line: str) -> int:
    return len(heading[1]) if (heading := re.match(r"(#{2,6}) ", line)) else 0


def _header_at(lines: list[str], number: int) -> tuple[Header | None, str]:
    field = parse_mail_field(lines[number])
    neighbours = lines[max(number - 1, 0) : number] + lines[number + 1 : number + 2]
    if field and any(parse_mail_field(line) for line in neighbours):
        return field
    return parse_header(lines[number]), ""


def _is_another_author(current: Header, header: Header, is_question: bool) -> bool:
    """Two header lines in a row usually describe one post, but a question may have no body."""
    if is_question and (
        header.marked or header.maintainer or header.replies or (header.floor or 0) > 1
    ):
        return True
    return bool(current.author and header.author and current.author != header.author)


def _marks_post_above(lines: list[str], number: int, openings: list[_Opening]) -> bool:
    """A mark alone on its line closes a signed post, unless it stands over what follows."""
    is_unsigned_question = len(openings) == 1 and not openings[0].header.author
    if is_unsigned_question or openings[-1].header.is_bare_mark or lines[number].startswith("#"):
        return False
    before = next(line for line in reversed(lines[:number]) if line.strip())
    after = next((n for n in range(number + 1, len(lines)) if lines[n].strip()), None)
    if after is None or RULE.match(lines[after]) or is_chrome(lines[after]):
        return True
    sits_on_next = after == number + 1 and not lines[number - 1].strip()
    return not (RULE.match(before) or sits_on_next) and _header_at(lines, after)[0] is not None


def _post(lines: list[str], opening: _Opening, end: int) -> Post:
    header = opening.header
    for number in range(opening.body_start, end):
        if (kept := without_trailer(lines[number])) is not None:
            lines[number], end = kept, number + 1
            header = replace(header, accepted=True)
            break
    return Post(header, Excerpt.of(lines, opening.body_start, end))
