"""A digest: several labelled questions on one plain page, each with its reference answer."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from assistant.reading.boilerplate import Page, source_url
from assistant.reading.entries import Excerpt, Mark, Post, Thread
from assistant.reading.threads.frames import frame_of, without_trailer
from assistant.text.markup import fenced_lines, plain

_QUESTION = re.compile(
    r"^(?:#{1,6} |\*\*)?(?:[问問][题題]|提[问問]|[问問]|Question|Q) ?(?P<number>[一二三四五六七八九十百]{1,4}|\d{1,4})?"
    r" ?[:：](?:\*\*)?\s*",
    re.I,
)
_ANSWER = re.compile(
    r"^(?:#{1,6} |\*\*)?(?:(?P<reference>(?:[参參]考|官方|最佳|采纳)(?:回答|答案)|(?:Reference|Accepted) answer)"
    r"|(?P<other>其[他它]回答|网友回答|回复|Reply|Other answers?)|回答|答案|答复|解答|答|Answer|A)"
    r" ?[\d一二三四五六七八九]{0,4} ?(?P<mark>[(（\[【][^\n]{1,20}[)）\]】])? ?[:：](?:\*\*)?\s*",
    re.I,
)
_TEAM_ANSWER = re.compile(
    r"# (?P<title>.+)\n\n(?:```\n(?:(?!```).*\n)*```\n\n)*### Reply 1 · Accepted · (?P<date>[\d-]{10})\n"
)


@dataclass
class _Item:
    start: int
    answers: list[int] = field(default_factory=list)


def read_digest(page: Page) -> list[Thread]:
    """The digest's threads, or none if the page is no digest."""
    lines = page.lines
    prose = [number for number, in_code in enumerate(fenced_lines(lines)) if not in_code]
    items: list[_Item] = []
    for number in prose:
        if _QUESTION.match(lines[number]):
            # Until an answer comes, further labels number the parts of one question.
            if not items or items[-1].answers or _is_next(lines[items[-1].start], lines[number]):
                items.append(_Item(number))
        elif items and _ANSWER.match(lines[number]):
            items[-1].answers.append(number)
    labels = [_ANSWER.match(lines[number]) for item in items for number in item.answers]
    if not labels:
        return []
    if not any(label and label["reference"] for label in labels):
        # Bare Q and A labels count from the top of a plain page. Marked-up FAQs are Markdown.
        has_headings = any(re.match(r"#{2,6} ", lines[number]) for number in prose)
        preamble = sum(bool(line.strip()) for line in lines[: items[0].start])
        if has_headings or preamble > 3 or lines[items[0].start].startswith(("*", "#")):
            return []
    ends = [item.start for item in items[1:]] + [len(lines)]
    unlabelled = [_ANSWER.sub("", line) for line in lines]
    return [
        _thread(lines, unlabelled, item, end)
        for item, end in zip(items, ends, strict=True)
        if item.answers
    ]


def _is_next(first: str, second: str) -> bool:
    """问题二 after an unanswered 问题一 starts a thread; 问题1 after it does not."""
    labels = [_QUESTION.match(line) for line in (first, second)]
    numbers = [label["number"] for label in labels if label and label["number"]]
    return len(numbers) == 2 and not any(number.isdigit() for number in numbers)


def _thread(lines: list[str], unlabelled: list[str], item: _Item, end: int) -> Thread:
    link = next((n for n in range(item.answers[-1], end) if source_url(lines[n])), None)
    asked = [_QUESTION.sub("", lines[item.start]), *lines[item.start + 1 : item.answers[0]]]
    question = "\n".join(asked).strip()
    bounds = pairwise([*item.answers, link or end])
    posts = tuple(
        Post(Excerpt.of(unlabelled, start, stop), mark=_mark(lines[start], len(item.answers)))
        for start, stop in bounds
    )
    opening = Post(
        Excerpt(question, item.start + 1, item.answers[0]),
        url=source_url(lines[link]) if link else None,
    )
    return Thread(plain(question.partition("\n")[0]), opening, posts)


def _mark(line: str, answers: int) -> Mark | None:
    label = _ANSWER.match(line)
    assert label is not None
    if mark := frame_of(label["mark"] or "").mark:
        return mark
    if label["reference"] or without_trailer(line) is not None:
        return Mark.ACCEPTED
    return Mark.LISTED if answers == 1 and not label["other"] else None


def read_team_answer(page: Page) -> list[Thread]:
    """A page as `corpus/team/` has them. Whatever follows its header is the answer, whole."""
    found = _TEAM_ANSWER.match("\n".join(page.lines))
    start = found[0].count("\n") if found else 0
    if found is None or any(re.match(r"### Reply \d", line) for line in page.lines[start:]):
        return []
    answer = Post(
        Excerpt.of(page.lines, start, len(page.lines)), mark=Mark.ACCEPTED, date=found["date"]
    )
    return [Thread(plain(found["title"]), Post(Excerpt.of(page.lines, 1, start - 1)), (answer,))]
