"""Cuts a page at its headings into notes, keeping each FAQ entry in one piece."""

import re
from dataclasses import dataclass

from assistant.reading.entries import Excerpt, Note
from assistant.records import Trust
from assistant.text.cues import asks
from assistant.text.logs import error_in
from assistant.text.markup import LINK, plain

QUESTION_LABEL = re.compile(r"^(?:Q ?[\d.]{0,12} ?[:：]|Q[\d.]{1,12}|问题? ?\d{0,3} ?[:：])\s*")
_FAQ_TITLE = re.compile(
    r"FAQ|常见问题|问题汇总|问题定位|问答|Q&A|(?i:frequently asked|troubleshoot)"
)
_PART_OF_ENTRY = re.compile(
    r"(?:问题(?:描述|分析|现象|原因)|(?:解决|处理)(?:方法|方案|办法)|原因(?:分析)?|报错信息|现象|答复?"
    r"|answer|solutions?|(?:root )?cause|fix|workaround|resolution|symptoms?) ?\w?[:：]?",
    re.I,
)
_WHOLE_ENTRY_CHARS = 3000


@dataclass(frozen=True)
class Heading:
    start: int
    body_start: int
    level: int
    title: str
    is_entry: bool = False
    """Marked as an FAQ entry by its form, whatever its words."""
    end: int | None = None
    """Where a list item or table row stops; a heading runs on to the next one."""

    @property
    def is_question(self) -> bool:
        return self.is_entry or bool(QUESTION_LABEL.match(self.title)) or asks(self.title)


def is_faq_title(title: str) -> bool:
    return _FAQ_TITLE.search(title) is not None


def notes_from(lines: list[str], headings: list[Heading], page_title: str = "") -> list[Note]:
    headings = _without_inner_headings(lines, headings)
    if not page_title and headings and _is_page_title(headings):
        page_title = headings[0].title
    # A titled page of errors is someone's notes; an untitled one is a page of an FAQ.
    questions = sum(h.is_question or (not page_title and bool(error_in(h.title))) for h in headings)
    is_faq = is_faq_title(page_title) or (questions >= 3 and questions >= 0.5 * len(headings))
    notes: list[Note] = []
    above: list[Heading] = []
    opening = Heading(0, 0, 99, page_title)
    ends = [heading.start for heading in headings] + [len(lines)]
    for heading, end in zip([opening, *headings], ends, strict=True):
        above = [h for h in above if h.level < heading.level]
        titles = (QUESTION_LABEL.sub("", h.title) for h in above)
        trail = tuple(filter(None, dict.fromkeys([page_title, *titles])))
        answers = heading.is_question or (is_faq and heading.title != page_title)
        notes += _note(lines, heading, min(heading.end or end, end), trail, answers)
        if heading.end and heading.end < end:
            rest = Heading(heading.end, heading.end, 99, trail[-1] if trail else "")
            notes += _note(lines, rest, end, trail[:-1], answers=False)
        above.append(heading)
    return notes


def _is_page_title(headings: list[Heading]) -> bool:
    first = headings[0]
    leads = first.level == 1 or all(other.level > first.level for other in headings[1:])
    return leads and not (first.is_question and len(headings) > 1)


def _without_inner_headings(lines: list[str], headings: list[Heading]) -> list[Heading]:
    """Drops "Cause" and "Solution" headings, and those inside a short entry's answer."""
    kept: list[Heading] = []
    for position, heading in enumerate(headings):
        if kept and _PART_OF_ENTRY.fullmatch(heading.title):
            continue
        entry = kept[-1] if kept else None
        if entry and entry.is_question and heading.level > entry.level and not heading.is_question:
            later = (h.start for h in headings[position : position + 50] if h.level <= entry.level)
            if sum(map(len, lines[entry.start : next(later, len(lines))])) < _WHOLE_ENTRY_CHARS:
                continue
        kept.append(heading)
    return kept


def _note(
    lines: list[str], heading: Heading, end: int, trail: tuple[str, ...], answers: bool
) -> list[Note]:
    body = Excerpt.of(lines, min(heading.body_start, end), end).text
    if not plain(body) or _is_table_of_contents(body):
        return []
    excerpt = Excerpt.of(lines, heading.start, end)
    title = QUESTION_LABEL.sub("", heading.title) or plain(body).partition("\n")[0]
    return [
        Note(
            title=title,
            trail=tuple(name for name in trail if name != title),
            excerpt=excerpt,
            heading_chars=len(excerpt.text) - len(body),
            trust=Trust.ACCEPTED if answers else Trust.DOCUMENTED,
        )
    ]


def _is_table_of_contents(body: str) -> bool:
    filled = [line for line in body.split("\n") if line.strip()]
    links = [link for line in filled if (link := LINK.search(line)) and "://" not in link[2]]
    is_toctree = ".. toctree::" in body and len(body.partition(".. toctree::")[0].strip()) < 20
    return is_toctree or (
        len(filled) >= 3 and sum("#" in link[2] for link in links) >= 0.8 * len(filled)
    )
