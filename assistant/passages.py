"""From a file's bytes to its passages: read, judged, and cut to the length of a citation."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from assistant.reading.checklists import is_checklist
from assistant.reading.cutting import cut
from assistant.reading.document import Block, markdown_of
from assistant.reading.entries import Mark, Note, Post, Reading, Thread, Unreadable
from assistant.reading.files import read_file
from assistant.reading.origin import Origin
from assistant.records import PageKind, Passage, Trust
from assistant.text.contacts import contacts_in
from assistant.text.cues import specific_words
from assistant.text.logs import error_in, is_log_line
from assistant.text.markup import fenced_lines, one_line
from assistant.text.secrets import mask_contacts
from assistant.trust import Verdict, judge_note, judge_thread, under_decisions

MAX_PASSAGE_CHARS = 3000
_TITLE_CHARS = 300
_LATER_LOG_CHARS = 3000
_PICTURE = re.compile(
    r"图片|截图|如图|[下上]图|图[中里]|\b(?:screenshot|picture|image|photo)\b|!\[", re.I
)
_PRODUCT_AND_TOPIC = 3

Decided = Callable[[Passage], Trust | None]


@dataclass(frozen=True)
class Judged:
    kind: PageKind
    passages: list[Passage]
    reasons: list[str]
    """For each passage, who wrote it and why it has its trust."""
    has_maintainer: bool | None = None
    """Known only of GitHub's threads."""


def read_passages(origin: Origin, data: bytes) -> list[Passage]:
    """Secrets are masked. Raises `Unreadable` if the file gives none."""
    return judged(read_file(origin, data), origin).passages


def judged(
    readings: Sequence[Reading], origin: Origin, decided: Decided = lambda passage: None
) -> Judged:
    passages: list[Passage] = []
    reasons: list[str] = []
    entries = [(reading, entry) for reading in readings for entry in reading.entries]
    for number, (reading, entry) in enumerate(entries):
        own = list(
            _of_note(entry, origin) if isinstance(entry, Note) else _of_thread(entry, origin)
        )
        verdicts = under_decisions(
            [verdict for _, verdict, _ in own], [decided(passage) for passage, *_ in own]
        )
        for (passage, _, author), verdict in zip(own, verdicts, strict=True):
            first, last = map(reading.line_in_file, passage.lines)
            passages.append(
                replace(
                    passage,
                    lines=(first, last),
                    trust=verdict.trust,
                    basis=verdict.basis,
                    entry=number,
                    general=bool(passage.question)
                    and verdict.trust.is_evidence
                    and is_checklist(passage.text),
                    member=passage.member or reading.member,
                    page=first if reading.is_paged else None,
                    sheet=reading.sheet,
                )
            )
            reasons.append(f"{author}: {verdict.reason}" if author else verdict.reason)
    threads = [entry for _, entry in entries if isinstance(entry, Thread) and not entry.is_comments]
    if not passages:
        raise Unreadable("a question without a reply" if threads else "only headings or links")
    if any(thread.is_unclear for thread in threads):
        return Judged(PageKind.UNCLEAR, passages, reasons)
    has_voices = any(
        post.mark is not Mark.DOCUMENTED for thread in threads for post in thread.posts
    )
    posts = (post for thread in threads for post in (thread.question, *thread.posts))
    has_maintainer = any(post.is_staff or origin.is_maintainer(post.author) for post in posts)
    is_from_github = any(reading.is_from_github for reading in readings)
    kind = PageKind.THREAD if has_voices else PageKind.DOCUMENT
    return Judged(kind, passages, reasons, has_maintainer if is_from_github else None)


def _cut(blocks: Sequence[Block]) -> Iterator[tuple[str, tuple[int, int]]]:
    for run in cut(blocks, MAX_PASSAGE_CHARS):
        if (text := markdown_of(run)).strip():
            yield text, (run[0].lines[0], max(block.lines[1] for block in run))


def _of_note(note: Note, origin: Origin) -> Iterator[tuple[Passage, Verdict, str]]:
    heading_left, verdict = note.heading_chars, judge_note(note, origin)
    for text, lines in _cut(note.blocks):
        passage = Passage(
            file=origin.file,
            lines=lines,
            title=one_line(note.title, _TITLE_CHARS),
            text=text,
            trust=verdict.trust,
            entry=0,
            trail=tuple(one_line(name, _TITLE_CHARS) for name in note.trail),
            heading_chars=min(heading_left, len(text)),
            url=note.url,
            date=note.date,
            anchor=note.anchor,
        )
        yield passage, verdict, ""
        heading_left = 0


def _of_thread(thread: Thread, origin: Origin) -> Iterator[tuple[Passage, Verdict, str]]:
    verdicts, asked = judge_thread(thread, origin), thread.question
    title = "" if thread.title in asked.text else thread.title
    logs = "\n".join(
        line
        for post in thread.posts
        if post.is_asker and post not in verdicts
        for line in _log_lines(post.text)
    )
    question = mask_contacts("\n".join(filter(None, [title, asked.text, logs[:_LATER_LOG_CHARS]])))
    others = [post.text for post in (asked, *thread.posts) if not _speaks_for_the_team(post)]
    private = {found[0] for text in others for found in contacts_in(text)}
    problem_lost = (
        bool(_PICTURE.search(question)) and len(specific_words(question)) <= _PRODUCT_AND_TOPIC
    )
    for post, verdict in verdicts.items():
        is_official = _speaks_for_the_team(post)
        said = mask_contacts(post.text, private.__contains__ if is_official else bool)
        parts = list(_cut([replace(post.body, text=said).as_block()]))
        for number, (text, lines) in enumerate(parts, 1):
            passage = Passage(
                file=origin.file,
                lines=lines,
                title=mask_contacts(one_line(thread.title, _TITLE_CHARS)),
                text=text,
                trust=verdict.trust,
                entry=0,
                trail=(thread.page,) if thread.page else (),
                question=question,
                url=post.url or asked.url,
                date=post.date or asked.date,
                problem_lost=problem_lost,
                member=post.body.member,
                goes_on=number < len(parts),
            )
            yield passage, verdict, mask_contacts(post.author)


def _speaks_for_the_team(post: Post) -> bool:
    """An address that it gives is part of the fix. Anyone else's is private."""
    is_listed = post.mark in (Mark.ACCEPTED, Mark.LISTED, Mark.DOCUMENTED) and not post.author
    return post.is_staff or is_listed


def _log_lines(text: str) -> Iterator[str]:
    """What the asker pasted when asked for it belongs to the question."""
    lines = text[: 4 * _LATER_LOG_CHARS].split("\n")
    for line, is_code in zip(lines, fenced_lines(lines), strict=True):
        if is_code or is_log_line(line) or ((error := error_in(line)) and error.strength):
            yield line
