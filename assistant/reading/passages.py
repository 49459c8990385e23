"""Turns threads and notes into passages no longer than a citation may be."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from assistant.reading.checklists import is_checklist
from assistant.reading.entries import Entry, Excerpt, Note, Thread, Unreadable
from assistant.records import Passage
from assistant.text.code import any_code_lines
from assistant.text.cues import specific_words
from assistant.text.markup import one_line

MAX_PASSAGE_CHARS = 3000
_TITLE_CHARS = 300
_PICTURE = re.compile(
    r"图片|截图|如图|[下上]图|图[中里]|\b(?:screenshot|picture|image|photo)\b|!\[", re.I
)
_PRODUCT_AND_TOPIC = 3


def passages_of(file: str, entries: Sequence[Entry]) -> list[Passage]:
    """Raises `Unreadable` if the entries give none."""
    passages: list[Passage] = []
    for number, entry in enumerate(entries):
        if isinstance(entry, Note):
            passages += _note_passages(file, number, entry)
        else:
            passages += _reply_passages(file, number, entry)
    if not passages:
        is_question = any(isinstance(entry, Thread) for entry in entries)
        raise Unreadable("a question without a reply" if is_question else "only headings or links")
    return passages


def joined(groups: Iterable[list[Passage]]) -> list[Passage]:
    """The passages of a file's sheets or members, their entries numbered through."""
    passages: list[Passage] = []
    for group in groups:
        first = passages[-1].entry + 1 if passages else 0
        passages += [replace(passage, entry=first + passage.entry) for passage in group]
    return passages


def _note_passages(file: str, number: int, note: Note) -> Iterator[Passage]:
    heading_left = note.heading_chars
    for part in split_excerpt(note.excerpt):
        yield Passage(
            file=file,
            lines=(part.first_line, part.last_line),
            title=one_line(note.title, _TITLE_CHARS),
            text=part.text,
            trust=note.trust,
            entry=number,
            trail=tuple(one_line(name, _TITLE_CHARS) for name in note.trail),
            heading_chars=min(heading_left, len(part.text)),
            url=note.url,
            date=note.date,
        )
        heading_left = 0


def _reply_passages(file: str, number: int, thread: Thread) -> Iterator[Passage]:
    problem_lost = _is_only_a_picture(f"{thread.title}\n{thread.question}")
    for reply in thread.replies:
        for part in split_excerpt(reply.excerpt):
            yield Passage(
                file=file,
                lines=(part.first_line, part.last_line),
                title=one_line(thread.title, _TITLE_CHARS),
                text=part.text,
                trust=reply.trust,
                entry=number,
                trail=(thread.page,) if thread.page else (),
                question=thread.question,
                url=reply.url or thread.url,
                date=reply.date or thread.date,
                general=reply.trust.is_evidence and is_checklist(part.text),
                problem_lost=problem_lost,
                member=reply.excerpt.member,
            )


def _is_only_a_picture(question: str) -> bool:
    return bool(_PICTURE.search(question)) and len(specific_words(question)) <= _PRODUCT_AND_TOPIC


def split_excerpt(excerpt: Excerpt, limit: int = MAX_PASSAGE_CHARS) -> list[Excerpt]:
    """Parts of at most `limit` characters, cut between paragraphs and outside code if possible."""
    text = excerpt.text
    if len(text) <= limit:
        return [excerpt] if text.strip() else []
    cuts = _cut_points(text)
    parts: list[Excerpt] = []
    start, line, passed = 0, excerpt.first_line, 0
    while start < len(text):
        end = len(text)
        if end - start > limit:
            first = passed
            while passed < len(cuts) and cuts[passed][1] <= start + limit:
                passed += 1
            worthwhile = [cut for cut in cuts[first:passed] if cut[1] > start + limit // 4]
            end = max(worthwhile)[1] if worthwhile else _cut_inside_line(text, start, limit)
            while passed > first and cuts[passed - 1][1] > end:
                passed -= 1
        piece = text[start:end]
        if kept := piece.strip("\n").rstrip():
            first_line = min(line + len(piece) - len(piece.lstrip("\n")), excerpt.last_line)
            last_line = min(first_line + kept.count("\n"), excerpt.last_line)
            parts.append(Excerpt(kept, first_line, last_line))
        line, start = line + piece.count("\n"), end
    return parts


def _cut_points(text: str) -> list[tuple[int, int]]:
    """(merit, offset) of each line start."""
    lines = text.split("\n")
    code = any_code_lines(lines)
    points, offset, previous = [], 0, 0
    for number, line in enumerate(lines):
        if number and line.strip():
            in_code = code[previous], code[number]
            introduced = in_code[1] or lines[previous].rstrip().endswith((":", "："))
            starts_block = previous < number - 1 or line.startswith(("- ", "* "))
            prose_merit = 2 + starts_block + (starts_block and not line[0].isspace())
            merit = 0 if all(in_code) else 1 if introduced else prose_merit
            is_continued = lines[previous].endswith("\\")
            points.append((-1 if is_continued else merit, offset))
            previous = number
        offset += len(line) + 1
    return points


def _cut_inside_line(text: str, start: int, limit: int) -> int:
    for mark in ("。", ". ", "；", "，", " "):
        if (found := text.rfind(mark, start + limit // 2, start + limit)) > 0:
            return found + len(mark)
    return start + limit
