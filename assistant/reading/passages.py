"""Turns threads and notes into passages no longer than a citation may be."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from assistant.reading.checklists import is_checklist
from assistant.reading.cutting import cut
from assistant.reading.document import Block, markdown_of
from assistant.reading.entries import Entry, Note, Thread, Unreadable
from assistant.records import Passage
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


def _cut(blocks: Sequence[Block]) -> Iterator[tuple[str, tuple[int, int]]]:
    for run in cut(blocks, MAX_PASSAGE_CHARS):
        if (text := markdown_of(run)).strip():
            yield text, (run[0].lines[0], max(block.lines[1] for block in run))


def _note_passages(file: str, number: int, note: Note) -> Iterator[Passage]:
    heading_left = note.heading_chars
    for text, lines in _cut(note.blocks):
        yield Passage(
            file=file,
            lines=lines,
            title=one_line(note.title, _TITLE_CHARS),
            text=text,
            trust=note.trust,
            entry=number,
            trail=tuple(one_line(name, _TITLE_CHARS) for name in note.trail),
            heading_chars=min(heading_left, len(text)),
            url=note.url,
            date=note.date,
            anchor=note.anchor,
        )
        heading_left = 0


def _reply_passages(file: str, number: int, thread: Thread) -> Iterator[Passage]:
    problem_lost = _is_only_a_picture(f"{thread.title}\n{thread.question}")
    for reply in thread.replies:
        for text, lines in _cut([reply.excerpt.as_block()]):
            yield Passage(
                file=file,
                lines=lines,
                title=one_line(thread.title, _TITLE_CHARS),
                text=text,
                trust=reply.trust,
                entry=number,
                trail=(thread.page,) if thread.page else (),
                question=thread.question,
                url=reply.url or thread.url,
                date=reply.date or thread.date,
                general=reply.trust.is_evidence and is_checklist(text),
                problem_lost=problem_lost,
                member=reply.excerpt.member,
            )


def _is_only_a_picture(question: str) -> bool:
    return bool(_PICTURE.search(question)) and len(specific_words(question)) <= _PRODUCT_AND_TOPIC
