"""Notes without heading marks: each error stays with its fix, and code stays whole."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from assistant.reading.boilerplate import source_url
from assistant.reading.entries import Excerpt, Note
from assistant.text.code import any_code_lines, is_command
from assistant.text.cues import specific_words
from assistant.text.labels import Role, role_of_label
from assistant.text.language import han_count, has_han
from assistant.text.logs import error_in
from assistant.text.markup import one_line, plain
from assistant.text.tokens import content_words, share_in

_CREDIT = re.compile(
    r"(?:Author|Title|作者|标题)[:：]|(?:相关阅读|相关文章|Related (?:posts|articles))$"
)
_TITLE_LABEL = re.compile(r"(?:Title|标题)[:：]\s*")
_FIX_LABEL = re.compile(
    r"\W{0,4}(?:[^，。：:]{0,10}(?:解决(?:方法|办法|方案))|方法|solution|fix|workaround)[:：]", re.I
)
_CAUSE_LABEL = re.compile(r"\W{0,4}(?:原因|cause|reason)[:：]", re.I)
_LEADS_IN = re.compile(r"报错|错误|的错|问题|提示|\b(?:error|fail|problem|got|get|see)", re.I)
_IF = re.compile(r"若|如果|If ")
_SENTENCE_MARKS = re.compile(r"[，。；！？,;!?=:：]|\.$")


@dataclass
class _Section:
    start: int
    title: str = ""
    has_heading: bool = False
    error: str = ""
    has_cause: bool = False
    has_fix: bool = False
    awaits_fix: bool = False
    """It has stated a problem under a label, so the next label is its fix's."""
    filled: int = 0
    words: set[str] = field(default_factory=set)


def read_plain_notes(lines: list[str], page_title: str = "") -> list[Note]:
    notes: list[Note] = []
    for start, end, url in _articles(lines):
        first = next((n for n in range(start, end) if lines[n].strip()), None)
        if first is not None:
            title = _TITLE_LABEL.sub("", plain(lines[first]))
            found = _article_notes(lines, first, end, one_line(page_title or title, 120))
            notes += [replace(note, url=url) for note in found]
    return notes


def _articles(lines: list[str]) -> list[tuple[int, int, str | None]]:
    """A scraped page may hold several articles, each closed by a link to its original."""
    articles: list[tuple[int, int, str | None]] = []
    start = 0
    for number, line in enumerate(lines):
        url = source_url(line)
        if url and sum(bool(text.strip()) for text in lines[start:number]) > 1:
            articles.append((start, number, url))
            start = number + 1
            while start < len(lines) and _CREDIT.match(lines[start]):
                start += 1
            while start < len(lines) and _is_between_articles(lines[start]):
                start += 1
    return [*articles, (start, len(lines), None)]


def _is_between_articles(line: str) -> bool:
    return not line.strip() or (bool(_CREDIT.match(line)) and not _TITLE_LABEL.match(line))


def _article_notes(lines: list[str], start: int, end: int, title: str) -> list[Note]:
    own = lines[start:end]
    code = any_code_lines(own)
    first_error = error_in(own[0])
    sections = [_Section(0, title, error=first_error.text if first_error else "", filled=1)]
    for number, line in enumerate(own):
        if number == 0 or not line.strip():
            continue
        if opened := _opens_section(own, code, number, sections[-1]):
            sections.append(opened)
        elif not sections[-1].title and _changes_subject(own, code, number, sections[-1], title):
            sections.append(_Section(number))
        current = sections[-1]
        current.words |= content_words(line)
        current.filled += 1
        current.has_cause |= bool(_CAUSE_LABEL.match(line))
        current.has_fix |= bool(_FIX_LABEL.match(line))
        if line.rstrip().endswith((":", "：")):
            current.awaits_fix = role_of_label(line) in (Role.PROBLEM, Role.CAUSE)
    ends = [section.start for section in sections[1:]] + [len(own)]
    notes = []
    for section, stop in zip(sections, ends, strict=True):
        excerpt = Excerpt.of(lines, start + section.start, start + stop)
        heading, _, body = excerpt.text.partition("\n")
        is_its_error = (
            bool(section.error) and heading.endswith(section.error) and not has_han(heading)
        )
        is_titled = section.has_heading or (
            bool(body) and len(heading) < 160 and (is_its_error or not section.start)
        )
        if excerpt.text and (body or not section.has_heading):
            name = one_line(section.title or plain(heading), 160)
            trail = () if name == title else (title,)
            heading_chars = len(heading) if is_titled and not code[0] else 0
            notes.append(Note(name, trail, (excerpt.as_block(),), heading_chars))
    return notes


def _opens_section(
    lines: list[str], code: list[bool], number: int, current: _Section
) -> _Section | None:
    """The section that starts at this line or at its lead-in, if one does."""
    line = lines[number].strip()
    after_blank = not lines[number - 1].strip()
    if code[number]:
        # A fix's commands have ended, and a listing follows that no sentence introduces.
        is_stray = after_blank and lines[number][0] == " " and is_command(lines[number - 2])
        return _Section(number) if current.error and is_stray and not is_command(line) else None
    error = (
        None if _FIX_LABEL.match(line) or (current.has_fix and _IF.match(line)) else error_in(line)
    )
    if error and error.strength and len(error.text.split()) > 2:
        same = share_in(content_words(error.text), content_words(current.error)) > 0.7
        if same or (current.error and current.filled == 1 and not after_blank):
            return None
        led_in = not after_blank and not code[number - 1] and _leads_in(lines[number - 1])
        start = number - 1 if led_in and number - 1 > current.start else number
        if current.filled <= 1 + led_in and not current.error:
            current.error = current.title = error.text
            return None
        return _Section(start, error.text, error=error.text)
    is_awaited = current.awaits_fix and line.endswith((":", "："))
    if after_blank and _is_heading(lines, code, number) and current.filled > 1 and not is_awaited:
        return _Section(number, line.rstrip(":："), has_heading=True)
    # A second cause or fix belongs to a problem whose heading the scraper lost.
    repeats_fix = current.has_fix and _FIX_LABEL.match(line)
    repeats_cause = (current.has_cause or current.has_fix) and _CAUSE_LABEL.match(line)
    return _Section(number) if after_blank and (repeats_fix or repeats_cause) else None


def _changes_subject(
    lines: list[str], code: list[bool], number: int, current: _Section, title: str
) -> bool:
    """Where headings were lost, a paragraph with no word in common starts another problem."""
    introduced = lines[max(number - 2, 0)].rstrip().endswith((":", "："))
    if lines[number - 1].strip() or introduced or (code[number] and code[max(number - 2, 0)]):
        return False
    paragraph = "\n".join(takewhile(str.strip, lines[number : number + 20]))
    words = specific_words(paragraph) - content_words(title)
    return (
        has_han(paragraph)
        and len(words) >= 3
        and not words & current.words
        and not _FIX_LABEL.match(paragraph)
    )


def _leads_in(line: str) -> bool:
    is_done = line.rstrip().endswith(("。", ".")) or _FIX_LABEL.match(line)
    return not is_done and _LEADS_IN.search(line) is not None


def _is_heading(lines: list[str], code: list[bool], number: int) -> bool:
    """A short line alone in its paragraph, or a label over a numbered list."""
    line = lines[number].strip()
    following = lines[number + 1].strip() if number + 1 < len(lines) else ""
    if _FIX_LABEL.match(line) or (_FIX_LABEL.match(line + "：") and not _LEADS_IN.search(line)):
        return False
    if line.endswith(("：", ":")):
        return len(line) < 25 and bool(re.match(r"1[、.)）]|①", following))
    short = len(line) <= 32 if han_count(line) else len(line.split()) <= 7 and line[0].isupper()
    is_statement = re.search(r"\d\.\d", line) or _SENTENCE_MARKS.search(line)
    return short and not following and not is_statement
