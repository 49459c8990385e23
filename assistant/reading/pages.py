"""Decides what a text is: a list of questions, a thread, a document, or unclear."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.reading.anchors import with_anchors
from assistant.reading.boilerplate import Page, source_url
from assistant.reading.digest import read_digest, read_team_answer
from assistant.reading.document import Document
from assistant.reading.entries import Entry, Excerpt, Mark, Note, Post, Thread, Unreadable
from assistant.reading.faq_entries import QUESTION_LABEL, Opening, is_faq_title, with_openings
from assistant.reading.manuals import is_rst, read_document
from assistant.reading.origin import Origin
from assistant.reading.outline import notes_of
from assistant.reading.plain_notes import read_plain_notes
from assistant.reading.threads.bylines import Signature, Signed
from assistant.reading.threads.frames import without_trailer
from assistant.reading.threads.lines import may_have_voices, sorted_lines
from assistant.reading.threads.posts import split_posts
from assistant.reading.threads.speech import reports
from assistant.reading.threads.topics import threads_of_page, title_of
from assistant.reading.threads.unlabelled import read_unlabelled
from assistant.reading.threads.voices import (
    article_in,
    converses,
    has_voices,
    hints_at_voices,
    is_live,
    is_section,
    shows_its_speakers,
)
from assistant.reading.useless import why_useless
from assistant.text.cues import asks, reports_trouble
from assistant.text.labels import Role, role_of_label
from assistant.text.markup import plain

_IN_CAPITALS = re.compile(r"[A-Z]{4}[A-Z /&()]{0,40}")


def read_entries(page: Page, origin: Origin) -> list[Entry]:
    """Of a page of text: Markdown, reST, or neither."""
    page = with_address(page)
    entries: Sequence[Entry] = read_voices(page, None, origin)
    if not entries:
        lines = _own_lines(page)
        document = read_document(lines, page, origin)
        entries = _unlabelled(page, lines, document, origin)
        if not entries and origin.slugs:
            document = replace(document, blocks=with_anchors(document.blocks, origin.slugs))
        entries = entries or _as_notes(page, lines, document)
    return [placed(entry, page) for entry in entries]


def read_voices(page: Page, document: Document | None, origin: Origin) -> Sequence[Entry]:
    """Nothing if it speaks in one voice. With its `document`, unlabelled replies are sought too."""
    if reason := why_useless(page.lines):
        raise Unreadable(reason)
    if origin.kind == "docs":
        return []
    lines = _own_lines(page)
    entries = read_team_answer(page) or read_digest(page) or _with_voices(page, lines, origin)
    return entries or (_unlabelled(page, lines, document, origin) if document else [])


def with_address(page: Page) -> Page:
    links = [link for line in page.lines if (link := source_url(line))]
    return replace(page, url=page.url or links[0]) if len(links) == 1 else page


def _own_lines(page: Page) -> list[str]:
    """Without the one that gives its address. Several such lines part several articles."""
    links = [number for number, line in enumerate(page.lines) if source_url(line)]
    return ["" if [number] == links else line for number, line in enumerate(page.lines)]


def placed(entry: Entry, page: Page) -> Entry:
    """With the page's address and date, unless it has its own."""
    if isinstance(entry, Note):
        return replace(entry, url=entry.url or page.url, date=entry.date or page.date)
    asked = entry.question
    return replace(
        entry, question=replace(asked, url=asked.url or page.url, date=asked.date or page.date)
    )


def _with_voices(page: Page, texts: list[str], origin: Origin) -> Sequence[Entry]:
    """Nothing if no line of the page shows that several people speak."""
    is_forum = origin.kind == "forum"
    if not is_forum and (is_rst(texts) or not may_have_voices(texts)):
        return []
    lines = sorted_lines(texts)
    found = split_posts(lines)
    signers = [each.post.author for each in found if each.signature > Signature.LABEL]
    is_serial = (
        len(signers) > 2
        and len(set(signers)) == 1
        and all(signers)
        and len(found) <= len(signers) + 2
    )
    if is_serial and not (is_forum or any(asks(each.post.text[-200:]) for each in found[:2])):
        return []  # One writer goes on over several posts.
    subject = next((line.says.subject for line in lines if line.says.subject), "")
    is_reply = title_of(subject) != plain(subject)
    is_known = is_forum or is_reply or is_live(lines)
    is_clear = is_known or has_voices(found, origin.acts)
    if not (is_clear or hints_at_voices(lines)):
        return []
    # A clipper gives a thread front matter too, and a forum's own headings are no sections.
    bare = [text if is_section(text) or not text.startswith("#") else "" for text in texts]
    alone = replace(page, has_front_matter=page.has_front_matter and not is_clear)
    is_manual = not is_forum and _is_manual(alone, bare, read_document(bare, page, origin), origin)
    if is_manual and not (is_known or shows_its_speakers(found, origin.acts)):
        return []
    if is_clear and (
        entries := entries_of_posts(found, subject or page.title, page, origin, is_manual)
    ):
        return entries
    opening = _opening("\n".join(line.text for line in lines[:12] if not line.is_stamp))
    if is_manual or not (is_known or reports(opening, origin.acts, is_clear)):
        return []
    thread = read_unlabelled(texts, origin.acts, is_titled=False, is_suspect=True)
    return [thread] if thread else []


def _opening(text: str) -> str:
    return re.split("\n(?:##|- )", text[:600])[0]


def entries_of_posts(
    found: Sequence[Signed], title: str, page: Page, origin: Origin, is_manual: bool = False
) -> Sequence[Entry]:
    """A thread; or an article, of which comments and quoted talk are no part. Nothing if neither."""
    threads = threads_of_page(found, title, origin)
    posts = [post for thread in threads for post in thread.posts]
    if posts and (origin.kind == "forum" or any(post.mark is Mark.ACCEPTED for post in posts)):
        return threads
    kinds = (Signature.BYLINE,) if is_manual else (Signature.BYLINE, Signature.LABEL)
    signed = [each.post for each in found if each.signature in kinds]
    sections = [
        n for n, line in enumerate(page.lines) if line.startswith("##") and is_section(line)
    ]
    opening = _opening("\n".join(each.post.text for each in found[:2]))
    if len(sections) >= max(2, len(signed) / 2) and not reports(opening, origin.acts):
        return []  # Its sections are dated and signed, as a changelog's are.
    article = article_in(found, page.lines, origin.acts)
    talk = [post for post in signed if article and post.body.first_line > article.last_line]
    has_asker = any(post.is_asker or post.is_staff for post in posts)
    if article and talk and (not has_asker or "\n##" in article.text):
        later = (
            n for n in sections if sections[0] < article.last_line and n >= talk[-1].body.first_line
        )
        return _without_talk(page, article, talk, next(later, len(page.lines)), origin)
    if is_manual and not (
        len({post.author for post in signed}) > 1
        and (asks(opening) or converses(signed, origin.acts))
    ):
        return []
    return threads if posts else []


def _without_talk(
    page: Page, article: Excerpt, talk: Sequence[Post], end: int, origin: Origin
) -> list[Entry]:
    """The page goes on at line `end`, if the talk is only an example in one of its sections."""
    start = article.last_line
    own = [*page.lines[:start], *[""] * (end - start), *page.lines[end:]]
    notes = _as_notes(replace(page, lines=own), own, read_document(own, page, origin))
    comments = tuple(Post(post.body, post.author) for post in talk if post.body.last_line <= end)
    title = notes[0].title if notes else page.title
    return [*notes, Thread(title, Post(replace(article, text="")), comments, is_comments=True)]


def _unlabelled(page: Page, lines: list[str], document: Document, origin: Origin) -> list[Thread]:
    """A thread, if an asker's words open the page and unlabelled replies follow."""
    if origin.kind == "docs" or is_rst(lines) or _is_manual(page, lines, document, origin):
        return []
    first = next(line for line in [*lines, "."] if plain(line))
    is_titled = bool(page.title) or first.startswith("# ")
    is_titled = is_titled or any(opening.title in first for opening in _openings(document)[:1])
    thread = read_unlabelled(lines, origin.acts, is_titled, is_suspect=False)
    return [thread] if thread else []


def _as_notes(page: Page, lines: list[str], document: Document) -> list[Note]:
    if has_outline(document) or page.title or is_rst(lines):
        return notes_of(document)
    return read_plain_notes(page.lines, page.title)


def has_outline(document: Document) -> bool:
    return bool(_openings(document))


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
    sections = max(
        len(openings), len({line.strip() for line in lines if _IN_CAPITALS.fullmatch(line)})
    )
    return sections >= 3 and not (asks(opening[0]) and reports_trouble("\n".join(opening)))
