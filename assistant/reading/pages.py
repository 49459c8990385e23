"""Decides what kind of page a text is: a chat, a digest, a thread, a manual or loose notes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.reading.anchors import with_anchors
from assistant.reading.boilerplate import Page, source_url
from assistant.reading.chats.cutting import NO_REPLIES, threads_in
from assistant.reading.chats.transcripts import read_transcript
from assistant.reading.digest import read_digest
from assistant.reading.entries import Entry, Thread, Unreadable
from assistant.reading.faq_entries import QUESTION_LABEL, Opening, is_faq_title, with_openings
from assistant.reading.manuals import is_rst, read_document
from assistant.reading.origin import Origin
from assistant.reading.outline import notes_of
from assistant.reading.plain_notes import read_plain_notes
from assistant.reading.threads.marks import Header, without_trailer
from assistant.reading.threads.posts import Post, split_posts
from assistant.reading.threads.trust import thread_of
from assistant.reading.threads.unseparated import read_unseparated
from assistant.reading.useless import why_useless
from assistant.text.cues import asks, reports_trouble
from assistant.text.labels import Role, role_of_label
from assistant.text.markup import plain

_FIELD = re.compile(r"[^:：]{1,12}[:：].{1,40}$")
_IN_CAPITALS = re.compile(r"[A-Z]{4}[A-Z /&()]{0,40}")


def read_entries(page: Page, origin: Origin) -> list[Entry]:
    if reason := why_useless(page.lines):
        raise Unreadable(reason)
    may_be_thread = origin.kind != "docs"
    if may_be_thread and (messages := read_transcript(page.lines)):
        if threads := threads_in(messages, origin):
            return [*threads]
        raise Unreadable(NO_REPLIES)
    links = [number for number, line in enumerate(page.lines) if source_url(line)]
    lines = list(page.lines)
    if len(links) == 1:
        page = replace(page, url=page.url or source_url(lines[links[0]]))
        lines[links[0]] = ""
    entries: list[Entry] = [*read_digest(page)] if may_be_thread else []
    entries = entries or _thread_or_notes(page, lines, origin)
    return [replace(e, url=e.url or page.url, date=e.date or page.date) for e in entries]


def _thread_or_notes(page: Page, lines: list[str], origin: Origin) -> list[Entry]:
    document = read_document(lines, page, origin)
    if origin.slugs:
        document = replace(document, blocks=with_anchors(document.blocks, origin.slugs))
    openings = [piece for piece in with_openings(document.blocks) if isinstance(piece, Opening)]
    in_rst = is_rst(lines)
    if origin.kind == "forum" or not (origin.kind == "docs" or in_rst):
        if thread := _as_thread(page, lines, openings, origin):
            return [thread]
    if openings or page.title or in_rst:
        return [*notes_of(document)]
    return [*read_plain_notes(page.lines, page.title)]


def _as_thread(
    page: Page, lines: list[str], openings: Sequence[Opening], origin: Origin
) -> Thread | None:
    in_forum = origin.kind == "forum"
    title, posts = split_posts(lines)
    sections = max(len(openings), _sections_in_capitals(lines))
    if posts and (in_forum or _has_voices(title, posts, sections)):
        return thread_of(title, posts, origin)
    if not in_forum and _is_manual(page, lines, openings, origin):
        return None
    first = next(line for line in [*lines, "."] if plain(line))
    is_titled = bool(page.title) or (bool(openings) and openings[0].title in first)
    return read_unseparated(lines, is_titled=is_titled, in_forum=in_forum)


def _bylines(headers: list[Header]) -> list[Header]:
    """Without the lines that only look like one: "Reference: #388", "Base score: 4.3"."""
    bare = [h for h in headers if h.certain and h == Header(h.author, h.floor, certain=True)]
    floors = [header.floor for header in headers if header.floor]
    # A forum counts its posts up from the start, and its names differ where a label repeats.
    is_counted = floors == sorted(floors) and floors[:1] <= [2]
    names = {header.author for header in bare}
    is_label = len(names) == 1 and all(names) and not any(h.marked for h in headers)
    others = [h for h in bare if (h.floor and not is_counted) or is_label]
    return [header for header in headers if header != Header() and header not in others]


def _has_voices(title: str, posts: Sequence[Post], headings: int) -> bool:
    headers = _bylines([post.header for post in posts])
    if not headers:
        return False
    certain = sum(header.certain for header in headers)
    if (
        len(posts) == 2
        and not certain
        and all(map(_FIELD.match, posts[0].excerpt.text.split("\n")))
    ):
        return False  # Its author and date stand under the title, and nobody else speaks.
    # A changelog has dated headings too; dated lines by several people are a conversation.
    if len({header.author for header in headers} - {""}) > 1 and headings < len(posts) - 1:
        certain = len(posts)
    opening = f"{title}\n{posts[0].excerpt.text[:500]}"
    is_problem = (asks(opening) or reports_trouble(opening)) and not is_faq_title(title)
    is_short = headings <= 2 * len(posts) + 1 and (bool(certain) or headings <= len(posts))
    return is_short and (is_problem or certain >= 2 or any(h.accepted for h in headers))


def _is_manual(page: Page, lines: list[str], openings: Sequence[Opening], origin: Origin) -> bool:
    """One voice with a manual's structure or company, whatever its title says."""
    if any(QUESTION_LABEL.match(o.title) or is_faq_title(o.title) for o in openings[:2]):
        return True
    if sum(opening.is_question for opening in openings) >= 2:
        return True
    if any(without_trailer(line) is not None for line in lines):
        return False
    roles = [role for line in lines if (role := role_of_label(line))]
    has_parts = len(set(roles)) > 1 and roles[0] is not Role.FIX
    if has_parts or page.has_front_matter or origin.in_docs_site:
        return True
    opening = [line for line in lines if line.strip()][:2]
    sections = max(len(openings), _sections_in_capitals(lines))
    return sections >= 3 and not (asks(opening[0]) and reports_trouble("\n".join(opening)))


def _sections_in_capitals(lines: list[str]) -> int:
    """Plain text has no other way to mark a heading."""
    return len({line.strip() for line in lines if _IN_CAPITALS.fullmatch(line)})
