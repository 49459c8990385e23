"""Parts a document into notes: a section each, and each FAQ entry in one piece."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from assistant.reading.document import Block, Document, markdown_of
from assistant.reading.entries import Note
from assistant.reading.faq_entries import QUESTION_LABEL, Opening, is_faq_title, with_openings
from assistant.text.cues import asks, reports_trouble, specific_words
from assistant.text.labels import STEP, Role, role_of_label
from assistant.text.logs import error_in
from assistant.text.markup import LINK, plain
from assistant.text.tokens import share_in

_WHOLE_ENTRY_CHARS = 3000
_HEADINGS_SHARING = 4


@dataclass
class _Section:
    opening: Opening
    body: list[Block] = field(default_factory=list)
    also: list[Opening] = field(default_factory=list)
    """Headings right above it that have no text of their own, and share its answer."""

    @cached_property
    def size(self) -> int:
        return len(self.opening.title) + len(markdown_of(self.body))


def notes_of(document: Document) -> list[Note]:
    preamble, *sections = _sections(with_openings(document.blocks))
    sections = _sharing_answers(_without_inner_headings(sections))
    openings = [section.opening for section in sections]
    page_title = document.title or (openings[0].title if _has_page_title(openings) else "")
    # A titled page of errors is someone's notes; an untitled one is a page of an FAQ.
    questions = sum(o.is_question or (not page_title and bool(error_in(o.title))) for o in openings)
    is_faq = is_faq_title(page_title) or (questions >= 3 and questions >= 0.5 * len(openings))
    notes = list(_note(_Section(Opening(0, page_title), preamble.body), (), False, ""))
    above: list[Opening] = []
    anchor = ""
    for section in sections:
        opening = section.opening
        above = [other for other in above if other.level < opening.level]
        titles = (QUESTION_LABEL.sub("", other.title) for other in above)
        trail = tuple(filter(None, dict.fromkeys([page_title, *titles])))
        answers = opening.is_question or (is_faq and opening.title != page_title)
        # A toggle or a row has no id, so its link leads to the heading above it.
        anchor = next((other.anchor for other in [*section.also, opening] if other.anchor), anchor)
        notes += _note(section, trail, answers, anchor)
        above.append(opening)
    return notes


def _sections(pieces: Sequence[Block | Opening]) -> list[_Section]:
    """What follows a toggle, an item or a row belongs to the heading above them again."""
    sections = [_Section(Opening(0, ""))]
    running = sections[0]
    for piece in pieces:
        if isinstance(piece, Opening):
            sections.append(_Section(piece, list(piece.body or ())))
            running = sections[-1] if piece.body is None else running
            continue
        if running is not sections[-1]:
            running = _Section(Opening(running.opening.level, running.opening.title))
            sections.append(running)
        running.body.append(piece)
    return sections


def _has_page_title(openings: Sequence[Opening]) -> bool:
    if not openings or openings[0].body is not None:
        return False
    first, *rest = openings
    leads = first.level == 1 or all(other.level > first.level for other in rest)
    return leads and not (first.is_question and rest)


def _without_inner_headings(sections: list[_Section]) -> list[_Section]:
    """Joins "Cause" and "Solution" to their problem, and a short entry's subsections or steps to it."""
    kept: list[_Section] = []
    is_short = has_steps = False
    for position, section in enumerate(sections):
        opening, entry = section.opening, kept[-1].opening if kept else None
        is_inner = entry and is_short and opening.level > entry.level and not opening.is_question
        is_step = opening.level > entry.level and has_steps if entry else False
        label = re.split("[:：]", opening.title)[0] if entry and opening.level > entry.level else ""
        is_part = role_of_label(opening.title) or role_of_label(label) is Role.FIX
        if kept and (is_inner or is_step or is_part):
            kept[-1].body += [*filter(None, [opening.shown]), *section.body]
            continue
        kept.append(section)
        inner = _subsections(sections, position)
        fits = sum(part.size for part in (section, *inner)) < _WHOLE_ENTRY_CHARS
        steps = [part for part in inner if STEP.match(part.opening.title)]
        is_short = fits and opening.is_question
        has_steps = fits and len(steps) > 1 and steps[0].opening.level == inner[0].opening.level
    return kept


def _subsections(sections: list[_Section], position: int) -> list[_Section]:
    level, following = sections[position].opening.level, sections[position + 1 : position + 50]
    return list(takewhile(lambda later: later.opening.level > level, following))


def _sharing_answers(sections: list[_Section]) -> list[_Section]:
    """Problems that are listed one under another share the answer under the last."""
    kept: list[_Section] = []
    for section in sections:
        last = kept[-1] if kept else None
        if (
            last
            and not last.body
            and last.opening.level == section.opening.level
            and len(last.also) < _HEADINGS_SHARING
            and _are_akin(last.opening.title, section.opening.title)
        ):
            section.also = [*last.also, kept.pop().opening]
        kept.append(section)
    return kept


def _are_akin(first: str, second: str) -> bool:
    """Two errors, or two wordings of a question. Any other empty heading was just left empty."""
    if all(error_in(title) or reports_trouble(title) for title in (first, second)):
        return True
    return share_in(specific_words(first), specific_words(second)) >= 0.5 and asks(second)


def _note(section: _Section, trail: tuple[str, ...], answers: bool, anchor: str) -> Iterator[Note]:
    body = markdown_of(section.body)
    if not plain(body) or _is_table_of_contents(body):
        return
    openings = [*section.also, section.opening]
    shown = [opening.shown for opening in openings if opening.shown]
    title = " / ".join(QUESTION_LABEL.sub("", opening.title) for opening in openings)
    title = title or plain(body).partition("\n")[0]
    blocks = (*shown, *section.body)
    yield Note(
        title=title,
        trail=tuple(name for name in trail if name != title),
        blocks=blocks,
        heading_chars=len(markdown_of(blocks)) - len(body),
        is_faq_entry=answers,
        anchor=anchor,
    )


def _is_table_of_contents(body: str) -> bool:
    filled = [line for line in body.split("\n") if line.strip()]
    links = [link for line in filled if (link := LINK.search(line)) and "://" not in link[2]]
    is_bare = sum(len(link[1]) for link in links) > 0.7 * len("".join(plain(body).split()))
    return (
        len(filled) >= 3 and is_bare and sum("#" in link[2] for link in links) >= 0.8 * len(filled)
    )
