"""Pages that are only paragraphs: a thread without separators, or a post with its own fix."""

import re
from dataclasses import replace

from assistant.reading.entries import Excerpt, Reply, Thread
from assistant.reading.threads.cohesion import (
    Paragraph,
    accepted_start,
    group_replies,
    must_follow,
    paragraphs,
    restates,
)
from assistant.reading.threads.marks import without_trailer
from assistant.reading.threads.posts import title_of
from assistant.records import Trust
from assistant.text.cues import asks, reports_trouble, specific_words
from assistant.text.logs import error_in, is_log_line
from assistant.text.tokens import share_in

_FIRST_PERSON = re.compile(r"我(?!们)|本人|\b(?:I|I'm|I've|[Mm]y)\b")
_ADDRESSES_ASKER = re.compile(r"[您你]|建议|请(?!问|教)|即可|(?i:\byour?\b)")
_FIX_HEADING = re.compile(
    r"\W{0,6}(?:最终的?)?(?:解决(?:方法|办法|方案)?|solution|the fix|fix|workaround)\W{0,3}", re.I
)
_FIX_LABEL = re.compile(
    r"^\W{0,6}(?:解决(?:方法|办法|方案)?|solution|fix|workaround)\W{0,2}[:：]", re.I | re.M
)
_IT_WORKED = re.compile(
    r"就(?:行|好|可以|解决|正常)了|问题(?:就)?解决|亲测|(?i:\b(?:that|this|which) (?:fixed|solved) it"
    r"|\bI (?:fixed|solved)\b|\bit works now|\bnow it works|\bworked for me)"
)
_OWN_UPDATE = re.compile(
    r"\W{0,4}(?:(?:更新|补充|后续|(?i:update|edit))\W{1,3})?"
    r"(?:问题)?(?:已经?解决|我?自己(?:解决|搞定)了|(?i:solved\b|(?:I )?(?:fixed|solved) it|figured it out))"
)


def read_unseparated(
    page_lines: list[str], *, is_titled: bool = False, in_forum: bool = False
) -> Thread | None:
    """The page as a thread, or None if it is a document.

    Under a marked-up title, a question alone is a help page's; it takes an asker or several replies.
    """
    lines = list(page_lines)
    blocks = paragraphs(lines)
    if len(blocks) == 1 and blocks[0].end - blocks[0].start > 1:
        blocks = paragraphs_by_line(lines)
    trailers = []
    for block in blocks[1:]:
        if (kept := without_trailer(lines[block.end - 1])) is not None:
            lines[block.end - 1] = kept
            trailers.append(block.end)
    if not blocks:
        return None
    title = title_of(lines[blocks[0].start])
    blocks = [_reread(block, lines) for block in blocks]
    blocks = [block for block in blocks if block.text.strip()]
    asked = _question_length(blocks, title, trailers[0] if trailers else None)
    question = "\n\n".join(dict.fromkeys([title, *(title_of(b.text) for b in blocks[:asked])]))
    if trailers:
        return Thread(title, question, _marked_replies(lines, blocks[asked:], question, trailers))
    is_asking = asks(title) or (asked > 1 and asks(blocks[asked - 1].text[-200:]))
    if not (in_forum or is_asking or reports_trouble(question[:300]) or "问题" in title):
        return None
    if post := _post_with_fix(lines, blocks, title, is_asking):
        return post
    rest = blocks[asked:]
    told = (block.text.replace(title, "") for block in blocks[:asked] if block.text[0] != "#")
    has_asker = not is_titled or any(map(_FIRST_PERSON.search, told))
    if in_forum or (is_asking and has_asker) or _is_answered_by_others(question, rest, has_asker):
        return Thread(title, question, _open_replies(lines, rest, question))
    return None


def paragraphs_by_line(lines: list[str]) -> list[Paragraph]:
    """For a page saved without blank lines, where each line is a paragraph."""
    spaced = paragraphs([text for line in lines for text in (line, "")])
    bounds = [(block.start // 2, (block.end + 1) // 2, block) for block in spaced]
    return [Paragraph(a, b, "\n".join(lines[a:b]), block.is_code) for a, b, block in bounds]


def _reread(block: Paragraph, lines: list[str]) -> Paragraph:
    return replace(block, text="\n".join(lines[block.start : block.end]))


def _question_length(blocks: list[Paragraph], title: str, first_trailer: int | None) -> int:
    """How many paragraphs the asker wrote."""
    limit = len(blocks) - 1
    if first_trailer:
        limit = sum(block.end <= first_trailer for block in blocks) - 1
    count, described = 1, "\n" in blocks[0].text
    while count < limit and not blocks[count].after_rule:
        block, text = blocks[count], blocks[count].text
        error = error_in(text.partition("\n")[0])
        is_log = is_log_line(text) or (
            error is not None and error.strength > 1 and error.text == text
        )
        if title_of(text) == title or is_log or must_follow(blocks[count - 1], block):
            count += 1
            continue
        in_own_voice = _FIRST_PERSON.search(text) or asks(text[-100:])
        is_detail = (
            not described and share_in(specific_words(title), specific_words(text[:30])) < 0.5
        )
        if _ADDRESSES_ASKER.search(text) or not (in_own_voice or is_detail):
            break
        count, described = count + 1, True
    return count


def _reply(lines: list[str], blocks: list[Paragraph], trust: Trust) -> Reply:
    return Reply(Excerpt.of(lines, blocks[0].start, blocks[-1].end), trust)


def _marked_replies(
    lines: list[str], blocks: list[Paragraph], question: str, trailers: list[int]
) -> tuple[Reply, ...]:
    replies: list[Reply] = []
    for end in trailers:
        before = [block for block in blocks if block.end <= end]
        blocks = blocks[len(before) :]
        if before:
            start = accepted_start(before, question)
            replies += _unconfirmed(lines, before[:start], question)
            replies.append(_reply(lines, before[start:], Trust.ACCEPTED))
    return (*replies, *_unconfirmed(lines, blocks, question))


def _unconfirmed(lines: list[str], blocks: list[Paragraph], question: str) -> list[Reply]:
    return [_reply(lines, group, Trust.UNCONFIRMED) for group in group_replies(blocks, question)]


def _open_replies(lines: list[str], blocks: list[Paragraph], question: str) -> tuple[Reply, ...]:
    """Nobody accepted anything, but the asker may have added how it was solved."""
    return tuple(
        _reply(
            lines,
            group,
            Trust.DOCUMENTED if _OWN_UPDATE.match(group[0].text) else Trust.UNCONFIRMED,
        )
        for group in group_replies(blocks, question)
    )


def _post_with_fix(
    lines: list[str], blocks: list[Paragraph], title: str, is_asking: bool
) -> Thread | None:
    """One author's problem, then one "Solution" heading and the fix."""
    headings = [block for block in blocks[1:] if _FIX_HEADING.fullmatch(lines[block.start].strip())]
    if len(headings) != 1:
        return None
    problem = Excerpt.of(lines, 0, headings[0].start).text
    fix = Excerpt.of(lines, headings[0].start + 1, len(lines))
    reported = _IT_WORKED.search(fix.text) and not re.search(r"[您你]", problem + fix.text)
    earlier = [block for block in blocks[2:] if block.start < headings[0].start]
    if (is_asking and not reported) or _echoes(earlier, title) >= 2:
        return None
    return Thread(title, problem, (Reply(fix, Trust.DOCUMENTED),))


def _echoes(blocks: list[Paragraph], question: str) -> int:
    prose = (b.text for b in blocks[:40] if not b.is_code and len(b.text) > 40)
    return sum(restates(text, question) and bool(_ADDRESSES_ASKER.search(text)) for text in prose)


def _is_answered_by_others(question: str, rest: list[Paragraph], has_asker: bool) -> bool:
    """A problem told without a question mark is still a question if others reply to it."""
    text = "\n".join(block.text for block in rest)
    groups = [
        "\n".join(block.text for block in group) for group in group_replies(rest[:60], question)
    ]
    if len(groups) >= 2 and sum(restates(group, question) for group in groups) >= max(
        2, 0.6 * len(groups)
    ):
        return True
    own_fix = _FIX_LABEL.search(text) or _IT_WORKED.search(text) or _FIRST_PERSON.search(text)
    return bool(rest and has_asker and _FIRST_PERSON.search(question) and not own_fix)
