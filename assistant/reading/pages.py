"""Decides what kind of page a text is: a digest, a thread, a manual or loose notes."""

from dataclasses import replace

from assistant.reading.boilerplate import Page, source_url
from assistant.reading.chats.cutting import NO_REPLIES, threads_in
from assistant.reading.chats.transcripts import read_transcript
from assistant.reading.digest import read_digest
from assistant.reading.entries import Entry, Unreadable
from assistant.reading.markdown import markdown_headings
from assistant.reading.origin import Origin
from assistant.reading.outline import QUESTION_LABEL, Heading, is_faq_title, notes_from
from assistant.reading.plain_notes import read_plain_notes
from assistant.reading.rst import is_rst, rst_headings
from assistant.reading.threads.marks import without_trailer
from assistant.reading.threads.posts import split_posts
from assistant.reading.threads.trust import thread_of
from assistant.reading.threads.unseparated import read_unseparated
from assistant.reading.useless import why_useless
from assistant.text.code import code_lines
from assistant.text.cues import asks, reports_trouble


def read_entries(page: Page, origin: Origin) -> list[Entry]:
    if reason := why_useless(page.lines):
        raise Unreadable(reason)
    if messages := read_transcript(page.lines):
        if threads := threads_in(messages, origin):
            return [*threads]
        raise Unreadable(NO_REPLIES)
    links = [number for number, line in enumerate(page.lines) if source_url(line)]
    lines = list(page.lines)
    if len(links) == 1:
        page = replace(page, url=page.url or source_url(lines[links[0]]))
        lines[links[0]] = ""
    entries: list[Entry] = [*read_digest(page)] or _thread_or_notes(page, lines, origin)
    return [replace(e, url=e.url or page.url, date=e.date or page.date) for e in entries]


def _thread_or_notes(page: Page, lines: list[str], origin: Origin) -> list[Entry]:
    if is_rst(lines):
        return [*notes_from(lines, rst_headings(lines), page.title)]
    headings = _real_headings(lines)
    title, posts = split_posts(lines)
    if posts:
        certain = sum(post.header.certain for post in posts)
        # A changelog has dated headings too; dated lines by several people are a conversation.
        if (
            len({post.header.author for post in posts} - {""}) > 1
            and len(headings) < len(posts) - 1
        ):
            certain = len(posts)
        opening = f"{title}\n{posts[0].excerpt.text[:500]}"
        is_problem = (asks(opening) or reports_trouble(opening)) and not is_faq_title(title)
        is_short = len(headings) <= 2 * len(posts) + 1
        if is_short and (is_problem or certain >= 2 or any(p.header.accepted for p in posts)):
            return [thread_of(title, posts, origin)]
    if not _is_structured(headings, lines) and (thread := read_unseparated(lines)):
        return [thread]
    if headings:
        return [*notes_from(lines, headings, page.title)]
    return [*read_plain_notes(page.lines, page.title)]


def _real_headings(lines: list[str]) -> list[Heading]:
    """In a page without fences, "# …" over or between lines of code is a comment."""
    headings = markdown_headings(lines)
    if any(line.lstrip().startswith(("```", "~~~", "## ")) for line in lines):
        return headings
    code = code_lines(lines)
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    has_title = (
        bool(headings) and headings[0].start == first and not code[min(first + 1, len(lines) - 1)]
    )
    return [
        heading
        for heading in headings
        if heading.is_entry
        or not lines[heading.start].lstrip().startswith("#")
        or (has_title and (heading.start == first or not code[heading.start]))
    ]


def _is_structured(headings: list[Heading], lines: list[str]) -> bool:
    """An FAQ or a manual, rather than a thread whose replies happen to use headings."""
    if any(QUESTION_LABEL.match(h.title) or is_faq_title(h.title) for h in headings[:2]):
        return True
    if sum(heading.is_question for heading in headings) >= 2:
        return True
    if any(without_trailer(line) is not None for line in lines):
        return False
    opening = [line for line in lines if line.strip()][:2]
    return len(headings) >= 3 and not (asks(opening[0]) and reports_trouble("\n".join(opening)))
