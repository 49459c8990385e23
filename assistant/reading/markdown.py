"""Finds a Markdown page's headings, and the other ways in which it marks FAQ entries."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from assistant.reading.outline import QUESTION_LABEL, Heading, is_faq_title
from assistant.text.cues import asks, reports_trouble
from assistant.text.logs import error_in
from assistant.text.markup import fenced_lines, plain

_BELOW_HEADINGS = 7
_BOLD_LINE = re.compile(r"\*\*[^*]{4,300}\*\*[:：]?")
_FIX_LABEL = re.compile(r"(?:解决(?:方法|方案|办法)|答复|Solution|Fix|\bA)\W{0,2}[:：]")
_PROBLEM_COLUMN = re.compile(r"问题|报错|错误|现象|\b(?:error|question|problem|symptom)", re.I)
_CELL = re.compile(r"<t[dh]\b[^>]{0,200}>", re.I)


@cache
def _parser() -> MarkdownIt:
    # Without HTML blocks, a heading that follows <a name=…> or <br/> directly is still seen.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def markdown_headings(lines: list[str]) -> list[Heading]:
    tree = SyntaxTreeNode(_parser().parse("\n".join(lines)))
    found: list[Heading] = []
    for block in tree.children:
        inner = [h for node in block.walk() if (h := _heading(node, lines))]
        if not inner and block.type == "paragraph":
            inner = list(_marked_questions(block, lines))
        elif not inner and block.type == "table":
            inner = _table_entries(block)
        elif not inner and block.type.endswith("_list"):
            inner = _list_entries(block, lines, found)
        found += inner
    return sorted(found + _html_table_entries(lines), key=lambda heading: heading.start)


def _span(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)


def _heading(node: SyntaxTreeNode, lines: list[str]) -> Heading | None:
    if node.type != "heading":
        return None
    start, end = _span(node)
    title = " ".join(plain(node.children[0].content).split())
    is_underlined = node.markup in "-="
    if is_underlined and (end - start > 2 or len(title) > 80 or title.endswith(("。", "."))):
        return None  # A paragraph with a rule right under it.
    return Heading(start, end, int(node.tag[1]), re.sub(r" ?\{[:#][^{}]{0,80}\}$", "", title))


def _marked_questions(block: SyntaxTreeNode, lines: list[str]) -> Iterator[Heading]:
    start, end = _span(block)
    for number in range(start, end):
        title = plain(lines[number])
        is_bold_question = number == start and _BOLD_LINE.fullmatch(lines[number].strip())
        if QUESTION_LABEL.match(title) or (is_bold_question and asks(title)):
            yield Heading(number, number + 1, _BELOW_HEADINGS, title, is_entry=True)


def _list_entries(block: SyntaxTreeNode, lines: list[str], above: list[Heading]) -> list[Heading]:
    """The items of a list in which each states a problem and goes on to answer it."""
    section = next((heading for heading in reversed(above) if heading.end is None), None)
    if section and (section.is_question or error_in(section.title)):
        return []  # These are the steps or the cases of one answer.
    in_faq = bool(above) and is_faq_title(above[0].title)
    entries, problems = [], 0
    for item in block.children:
        start, end = _span(item)
        if not item.children or item.children[0].type != "paragraph":
            continue
        lead_end = _span(item.children[0])[1] if len(item.children) > 1 else start + 1
        lead = " ".join(plain("\n".join(lines[start:lead_end])).split())
        rest = "\n".join(lines[lead_end:end])
        if not rest.strip():
            continue
        lead = re.sub(r"^\d{1,3}[.)] ", "", lead)
        error = error_in(lead)
        is_plainly_one = asks(lead) or QUESTION_LABEL.match(lead) or _FIX_LABEL.search(rest)
        is_quoted = lead[:1] in '"“' or "**" in lines[start][:8]
        problems += bool(
            is_plainly_one
            or (error and error.strength > 1)
            or (in_faq and (error or is_quoted or reports_trouble(lead)))
        )
        entries.append(Heading(start, lead_end, _BELOW_HEADINGS + 1, lead, True, end))
    return entries if problems >= max(0.5 * len(block.children), 1 if in_faq else 2) else []


def _table_entries(block: SyntaxTreeNode) -> list[Heading]:
    rows = [node for node in block.walk() if node.type == "tr"]
    cells = [[plain(cell.children[0].content) for cell in row.children] for row in rows]
    column = _problem_column(cells[0])
    if column is None:
        return []
    return [
        Heading(
            _span(row)[0], _span(row)[0], _BELOW_HEADINGS + 1, texts[column], True, _span(row)[1]
        )
        for row, texts in zip(rows[1:], cells[1:], strict=True)
    ]


def _html_table_entries(lines: list[str]) -> list[Heading]:
    entries: list[Heading] = []
    column, start = None, None
    for number, (line, in_code) in enumerate(zip(lines, fenced_lines(lines), strict=True)):
        if in_code:
            continue
        if "<table" in line:
            column = None
        if "<tr" in line:
            start = number
        if "</tr>" in line and start is not None:
            row = "\n".join(lines[start : number + 1])
            cells = [" ".join(plain(cell).split()) for cell in _CELL.split(row)[1:]]
            if "<th" in row:
                column = _problem_column(cells)
            elif column is not None and column < len(cells):
                entries.append(
                    Heading(start, start, _BELOW_HEADINGS + 1, cells[column], True, number + 1)
                )
            start = None
    return entries


def _problem_column(header: list[str]) -> int | None:
    columns = (
        n for n, name in enumerate(header) if len(name) < 30 and _PROBLEM_COLUMN.search(name)
    )
    return next(columns, None) if len(header) > 1 else None
