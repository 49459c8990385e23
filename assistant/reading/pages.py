"""Decides what a text is: a list of questions, a thread, a document, or unclear."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.models.acts import Act
from assistant.reading.anchors import with_anchors
from assistant.reading.boilerplate import Page, source_url
from assistant.reading.digest import read_digest, read_team_answer
from assistant.reading.document import Document
from assistant.reading.entries import Entry, Mark, Note, Post, Thread, Unreadable
from assistant.reading.faq_entries import QUESTION_LABEL, Opening, is_faq_title, with_openings
from assistant.reading.manuals import is_rst, read_document
from assistant.reading.origin import Origin
from assistant.reading.outline import notes_of
from assistant.reading.plain_notes import read_plain_notes
from assistant.reading.threads.lines import Line, may_have_voices, sorted_lines
from assistant.reading.threads.posts import Signed, split_posts
from assistant.reading.threads.speech import question_in, said_in
from assistant.reading.threads.topics import has_voices, threads_of_page
from assistant.reading.threads.unlabelled import read_unlabelled, without_trailer
from assistant.reading.useless import why_useless
from assistant.text.cues import asks, reports_trouble
from assistant.text.labels import Role, role_of_label
from assistant.text.markup import plain

_IN_CAPITALS = re.compile(r"[A-Z]{4}[A-Z /&()]{0,40}")


def read_entries(page: Page, origin: Origin) -> list[Entry]:
    if reason := why_useless(page.lines):
        raise Unreadable(reason)
    links = [number for number, line in enumerate(page.lines) if source_url(line)]
    lines = list(page.lines)
    if len(links) == 1:
        page = replace(page, url=page.url or source_url(lines[links[0]]))
        lines[links[0]] = ""
    entries: Sequence[Entry] = []
    if origin.kind != "docs":
        entries = read_team_answer(page) or read_digest(page) or _with_voices(page, lines, origin)
    return [placed(entry, page) for entry in entries or _in_one_voice(page, lines, origin)]


def placed(entry: Entry, page: Page) -> Entry:
    """With the page's address and date, unless it has its own."""
    if isinstance(entry, Note):
        return replace(entry, url=entry.url or page.url, date=entry.date or page.date)
    asked = entry.question
    return replace(entry, question=replace(asked, url=asked.url or page.url, date=asked.date or page.date))


def _with_voices(page: Page, page_lines: list[str], origin: Origin) -> Sequence[Entry]:
    if origin.kind != "forum" and (is_rst(page_lines) or not may_have_voices(page_lines)):
        return []
    lines = sorted_lines(page_lines)
    found = split_posts(lines)
    subject = next((line.frame.subject for line in lines if line.frame and line.frame.subject), "")
    if has_voices(found):
        return entries_of_posts(found, subject or page.title, page, origin, lines)
    if origin.kind == "forum" or _has_signs_of_others(lines):
        thread = read_unlabelled(page_lines, origin.acts, is_titled=False, is_suspect=True)
        is_manual = origin.kind != "forum" and _is_manual(page, page_lines, read_document(page_lines, page, origin), origin)
        return [thread] if thread and not is_manual else []
    return []


def _has_signs_of_others(lines: Sequence[Line]) -> bool:
    """A reply by mail, or bylines and buttons that could not be matched with their posts."""
    shapes = [line.frame.shape for line in lines if line.frame and line.frame.shape.strip("X-⏱ ")]
    is_reply = any(line.frame and re.match(r"(?i)(re|回复|答复) ?:", line.frame.subject) for line in lines)
    return is_reply or (len(shapes) > 3 and len(shapes) - len(set(shapes)) > 1)


def entries_of_posts(found: Sequence[Signed], title: str, page: Page, origin: Origin, lines: Sequence[Line] = ()) -> Sequence[Entry]:
    """A thread; or an article, of which the comments and the quoted talk are no part."""
    stamped = [post for post, says in found if "stamp" in says]
    is_marked = any(post.mark is Mark.ACCEPTED for post, _ in found)
    for comments in (stamped, stamped[1:]) if not (is_marked or origin.kind == "forum") else ():
        start = max((p.body.last_line for p, _ in found if comments and p.body.last_line < comments[0].body.first_line), default=0)
        if start and _is_article(page.lines[:start], origin):
            sections = [line for line in lines if line.heading_level > 1 and not line.frame]
            level = next((line.heading_level for line in reversed(sections) if line.number < start), 0)
            end = next((line.number for line in sections if line.number >= comments[-1].body.first_line and line.heading_level <= level), len(page.lines))
            own = [*page.lines[:start], *[""] * (end - start), *page.lines[end:]]
            notes = _as_notes(replace(page, lines=own), own, read_document(own, page, origin))
            talk = tuple(Post(post.body, post.author) for post in comments if post.body.last_line <= end)
            heading = notes[0].title if notes else title
            return [*notes, Thread(heading, Post(replace(comments[0].body, text="")), talk, is_comments=True)]
    opening = "\n".join(post.text for post, _ in found[:2])
    sections = sum(line.heading_level > 1 and not line.frame for line in lines)
    if not is_marked and sections >= max(2, len(stamped) / 2) and not question_in(opening[:600], origin.acts, 0.5):
        return []  # Its sections are dated and signed, as a changelog's are.
    return threads_of_page(found, title, origin) or _no_replies()


def _no_replies() -> Sequence[Entry]:
    raise Unreadable("several people speak, but no question has a reply; if it is a document, add it with --kind docs")


def _is_article(lines: Sequence[str], origin: Origin) -> bool:
    """Its writer tells a fix, and asks for none."""
    paragraphs = [plain(line) for line in lines if Line(0, line).is_prose][:40]
    if len(paragraphs) < 3 or any(asks(text) for text in paragraphs[1:][-3:]):
        return False
    told = sum(any(origin.acts.chance(unit, Act.FIX, Act.OWN_FIX) > 0.8 for unit in said_in(text)[:3]) for text in paragraphs)
    sections = sum(line.startswith("##") or role_of_label(line) is not None for line in lines)
    return told >= max(2, len(paragraphs) / 4) and (sections > 1 or told >= len(paragraphs) / 2)


def _in_one_voice(page: Page, lines: list[str], origin: Origin) -> Sequence[Entry]:
    """Unless an asker's words open it, and unlabelled replies follow."""
    document = read_document(lines, page, origin)
    if origin.kind != "docs" and not is_rst(lines) and not _is_manual(page, lines, document, origin):
        first = next(line for line in [*lines, "."] if plain(line))
        is_titled = bool(page.title) or any(o.title in first for o in _openings(document)[:1])
        if thread := read_unlabelled(lines, origin.acts, is_titled, is_suspect=False):
            return [thread]
    if origin.slugs:
        document = replace(document, blocks=with_anchors(document.blocks, origin.slugs))
    return _as_notes(page, lines, document)


def _as_notes(page: Page, lines: list[str], document: Document) -> list[Note]:
    if _openings(document) or page.title or is_rst(lines):
        return notes_of(document)
    return read_plain_notes(page.lines, page.title)


def _openings(document: Document) -> list[Opening]:
    return [piece for piece in with_openings(document.blocks) if isinstance(piece, Opening)]


def _is_manual(page: Page, lines: list[str], document: Document, origin: Origin) -> bool:
    """It has a manual's structure or company, whatever its title says."""
    openings = _openings(document)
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
    # Plain text has no other way to mark a heading than by capitals.
    sections = max(len(openings), len({line.strip() for line in lines if _IN_CAPITALS.fullmatch(line)}))
    return sections >= 3 and not (asks(opening[0]) and reports_trouble("\n".join(opening)))
