"""Finds the entries that a page marks otherwise than by headings: toggles, labels, items, rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from assistant.reading.document import (
    Block,
    Heading,
    Item,
    Panel,
    PanelKind,
    Paragraph,
    Table,
    markdown_of,
)
from assistant.text.cues import asks, reports_trouble
from assistant.text.logs import error_in
from assistant.text.markup import plain

QUESTION_LABEL = re.compile(r"^(?:Q ?[\d.]{0,12} ?[:：]|Q[\d.]{1,12}|问题? ?\d{0,3} ?[:：])\s*")
_FAQ_TITLE = re.compile(
    r"FAQ|常见问题|问题汇总|问题定位|问答|Q&A|(?i:frequently asked|troubleshoot)"
)
_BOLD_LINE = re.compile(r"\*\*[^*]{4,300}\*\*[:：]?")
_FIX_LABEL = re.compile(r"(?:解决(?:方法|方案|办法)|答复|Solution|Fix|\bA)\W{0,2}[:：]")
_PROBLEM_COLUMN = re.compile(r"问题|报错|错误|现象|\b(?:error|question|problem|symptom)", re.I)
_NUMBER = re.compile(
    r"^(?:[(（]?\d{1,3}[.、．)）](?!\d)|\d{1,2}(?:\.\d{1,2})+ |[一二三四五六七八九十]{1,3}、) ?"
)
_ERROR_CODE = re.compile(r"[A-Z]{1,8}[-_]?\d{3,}[A-Z]?|0x[\dA-Fa-f]{4,}")
_BELOW_HEADINGS = 7
_MORE_THAN_ONE_ASKS = 4


@dataclass(frozen=True)
class Opening:
    """Where a section or an entry starts."""

    level: int
    title: str
    shown: Block | None = None
    """The heading as the passage shows it."""
    is_entry: bool = False
    """Marked as an FAQ entry by its form, whatever its words."""
    body: tuple[Block, ...] | None = None
    """All that a toggle, an item or a row holds. A heading's body runs on to the next one."""

    @property
    def anchor(self) -> str:
        return self.shown.anchor if isinstance(self.shown, Heading) else ""

    @property
    def is_question(self) -> bool:
        return self.is_entry or bool(QUESTION_LABEL.match(self.title)) or asks(self.title)


def is_faq_title(title: str) -> bool:
    return _FAQ_TITLE.search(title) is not None


def with_openings(blocks: Sequence[Block]) -> list[Block | Opening]:
    found: list[Block | Opening] = []
    page_title, section = None, None
    for kind, group in groupby(_numbered_entries(list(_unnested(blocks))), key=type):
        run = list(group)
        items = [block for block in run if isinstance(block, Item)]
        if kind is Item and (entries := _list_entries(items, section, page_title or "")):
            found += entries
            continue
        toggles = sum(isinstance(b, Panel) and b.kind is PanelKind.TOGGLE for b in run)
        for piece in (piece for block in run for piece in _opened(block, toggles > 1)):
            found.append(piece)
            if isinstance(piece, Opening) and piece.body is None:
                section, page_title = piece, piece.title if page_title is None else page_title
    return found


def _numbered_entries(blocks: Sequence[Block]) -> Iterator[Block | Opening]:
    """Numbered questions with plain paragraphs between them, as people type an FAQ."""
    starts = [n for n, block in enumerate(blocks) if isinstance(block, Heading)]
    for start, end in pairwise([0, *starts, len(blocks)]):
        section = blocks[start:end]
        asked = {n: own for n, block in enumerate(section) if (own := _numbered_question(block))}
        title = section[0].title if section and isinstance(section[0], Heading) else ""
        # An asker numbers a few questions too, but says something first, and answers none.
        has_lead = min(asked, default=0) > bool(title) and not is_faq_title(title)
        is_faq = (
            len(asked) >= (_MORE_THAN_ONE_ASKS if has_lead else 2)
            and not _states_a_problem(title)
            and all(
                rest or (n + 1 not in asked and n + 1 < len(section))
                for n, (_, rest) in asked.items()
            )
        )
        for n, block in enumerate(section):
            if is_faq and n in asked:
                shown, rest = asked[n]
                yield Opening(_BELOW_HEADINGS, _NUMBER.sub("", plain(shown.text)), shown, True)
                yield from rest
            else:
                yield block


def _numbered_question(block: Block) -> tuple[Paragraph, list[Block]] | None:
    """Its line, and what the paragraph holds after that. An item with its own answer is a list's."""
    is_item = isinstance(block, Item) and block.marker[0].isdigit() and len(block.blocks) == 1
    first = block.blocks[0] if isinstance(block, Item) and is_item else block
    if not isinstance(first, Paragraph) or (is_item and "\n" in first.text):
        return None
    line = first.text.partition("\n")[0]
    words = plain(line[:400])
    if not (is_item or _NUMBER.match(words)) or len(line) > 400 or not asks(words[-12:]):
        return None
    text = f"{block.marker} {line}" if isinstance(block, Item) else line
    return Paragraph(text, lines=(first.lines[0], first.lines[0])), _lines_of(first, 1)


def _unnested(blocks: Sequence[Block]) -> Iterator[Block]:
    """A heading inside an item, a toggle or a tab opens a section like any other."""
    for block in blocks:
        inner = list(_unnested(block.blocks)) if isinstance(block, Item | Panel) else []
        headings = [child for child in inner if isinstance(child, Heading)]
        if not headings or (isinstance(block, Panel) and block.kind is PanelKind.NOTE):
            yield block
            continue
        if isinstance(block, Panel) and block.label and block.label != headings[0].title:
            level = max(min(heading.level for heading in headings) - 1, 2)
            yield Heading(level, block.label, lines=(block.lines[0], block.lines[0]))
        yield from inner


def _opened(block: Block | Opening, is_one_of_toggles: bool) -> Iterator[Block | Opening]:
    match block:
        case Heading():
            yield Opening(block.level, block.title, block)
        case Paragraph():
            yield from _marked_questions(block)
        case Table() if (column := _problem_column(block)) is not None:
            for row in (row for row in block.rows if len(set(row.cells)) > 1):
                has_meaning = len(row.cells) > column + 2 and _ERROR_CODE.fullmatch(
                    plain(row.cells[column])
                )
                title = plain(" ".join(row.cells[column : column + 1 + bool(has_meaning)]))
                alone = Table(block.header, (row,), lines=row.lines)
                yield Opening(_BELOW_HEADINGS + 1, title, None, True, (alone,))
        case Panel(kind=PanelKind.TOGGLE, label=label) if label and (
            is_one_of_toggles or _states_a_problem(label)
        ):
            shown = Paragraph(f"**{label}**", lines=(block.lines[0], block.lines[0]))
            yield Opening(_BELOW_HEADINGS + 1, label, shown, _states_a_problem(label), block.blocks)
        case _:
            yield block


def _states_a_problem(text: str) -> bool:
    error = error_in(text)
    return asks(text) or bool(QUESTION_LABEL.match(text)) or bool(error and error.strength > 1)


def _lines_of(paragraph: Paragraph, start: int, end: int | None = None) -> list[Block]:
    lines = paragraph.text.split("\n")[start:end]
    first, text = min(paragraph.lines[0] + start, paragraph.lines[1]), "\n".join(lines)
    span = (first, min(first + len(lines) - 1, paragraph.lines[1]))
    return [Paragraph(text, lines=span, source=paragraph.source and text)] if text.strip() else []


def _marked_questions(paragraph: Paragraph) -> Iterator[Block | Opening]:
    lines = paragraph.text.split("\n")
    starts = [
        number
        for number, line in enumerate(lines)
        if QUESTION_LABEL.match(plain(line[:400]))
        or (number == 0 and _BOLD_LINE.fullmatch(line.strip()) and asks(plain(line)))
    ]
    yield from _lines_of(paragraph, 0, starts[0]) if starts else [paragraph]
    for start, end in pairwise([*starts, len(lines)]):
        (shown,) = _lines_of(paragraph, start, start + 1)
        yield Opening(_BELOW_HEADINGS, plain(lines[start]), shown, is_entry=True)
        yield from _lines_of(paragraph, start + 1, end)


def _list_entries(
    items: Sequence[Item], section: Opening | None, page_title: str
) -> list[Block | Opening]:
    """The items of a list in which each states a problem and goes on to answer it."""
    if section and (section.is_question or error_in(section.title)):
        return []  # These are the steps or the cases of one answer.
    in_faq = is_faq_title(page_title)
    entries: list[Block | Opening] = []
    problems = 0
    for item in items:
        first, *rest = item.blocks
        if isinstance(first, Paragraph) and not rest:
            first, *rest = [*_lines_of(first, 0, 1), *_lines_of(first, 1)] or [first]
        if not (rest and isinstance(first, Paragraph)):
            entries.append(item)
            continue
        lead = " ".join(plain(first.text).split())
        is_marked = lead[:1] in '"“' or first.text.startswith("**")
        problems += bool(
            _states_a_problem(lead)
            or _FIX_LABEL.search(markdown_of(rest))
            or (in_faq and (error_in(lead) or is_marked or reports_trouble(lead)))
        )
        entries.append(Opening(_BELOW_HEADINGS + 1, lead, first, True, tuple(rest)))
    return entries if problems >= max(0.5 * len(items), 1 if in_faq else 2) else []


def _problem_column(table: Table) -> int | None:
    header = [plain(cell) for cell in table.header.cells]
    columns = (
        n for n, name in enumerate(header) if len(name) < 30 and _PROBLEM_COLUMN.search(name)
    )
    codes = sum(bool(_ERROR_CODE.fullmatch(plain(row.cells[0]))) for row in table.rows if row.cells)
    return (
        next(columns, 0 if codes > max(len(table.rows) / 2, 1) else None)
        if len(header) > 1
        else None
    )
