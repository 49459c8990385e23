"""Pages that are only paragraphs, with nothing to show where one voice ends and the next begins."""

import re
from dataclasses import replace

from assistant.models.acts import Act, ActReader
from assistant.reading.entries import Excerpt, Mark, Post, Thread
from assistant.reading.threads.cohesion import (
    Paragraph,
    accepted_start,
    group_replies,
    must_follow,
    paragraphs,
    restates,
)
from assistant.reading.threads.frames import without_trailer
from assistant.reading.threads.speech import FIRST_PERSON, said_in
from assistant.reading.threads.topics import title_of
from assistant.text.cues import asks, reports_trouble, specific_words
from assistant.text.labels import Role, role_of_label
from assistant.text.logs import error_in, is_log_line
from assistant.text.markup import without_code
from assistant.text.tokens import share_in

_SECOND_PERSON = re.compile(r"[您你]|建议|请(?!问|教)|即可|(?i:\byour?\b)")


def read_unlabelled(
    page: list[str], acts: ActReader, is_titled: bool, is_suspect: bool
) -> Thread | None:
    """None if one person wrote it. `is_suspect` says that something else points to several."""
    lines = list(page)
    ends = {
        n + 1: kept for n, line in enumerate(page) if (kept := without_trailer(line)) is not None
    }
    blocks = paragraphs(lines)
    trailers = [block.end for block in blocks[1:] if block.end in ends and not is_suspect]
    for end in trailers:
        lines[end - 1] = ends[end]
    blocks = [
        replace(b, text=text) for b in blocks if (text := "\n".join(lines[b.start : b.end])).strip()
    ]
    if not blocks:
        return None
    title = title_of(lines[blocks[0].start])
    asked = _question_length(blocks, title, next(iter(trailers), None))
    question = "\n\n".join(dict.fromkeys([title, *(title_of(b.text) for b in blocks[:asked])]))
    opening, rest = (
        Post(Excerpt(question, blocks[0].start + 1, blocks[asked - 1].end)),
        blocks[asked:],
    )
    if trailers:
        return Thread(title, opening, _marked_replies(lines, rest, question, trailers))
    is_asking = asks(title) or (asked > 1 and asks(blocks[asked - 1].text[-200:]))
    if not (is_suspect or is_asking or reports_trouble(question[:300]) or "问题" in title):
        return None
    groups = group_replies(rest, question)
    texts = ["\n".join(block.text for block in group) for group in groups[:60]]
    echoes = sum(restates(without_code(text), question) for text in texts)
    if fix := _own_fix(lines, blocks, is_asking, acts):
        if (
            sum(
                restates(text, title) and bool(_SECOND_PERSON.search(text))
                for text in texts
                if text not in fix[1].text
            )
            < 2
        ):
            return Thread(title, Post(fix[0]), (Post(fix[1], is_asker=True, mark=Mark.DOCUMENTED),))
    told = (block.text.replace(title, "") for block in blocks[:asked] if block.text[0] != "#")
    is_personal = any(map(FIRST_PERSON.search, told if is_titled else [question]))
    is_answered = echoes >= max(2, 0.6 * len(texts)) or (
        is_asking and (is_personal or not is_titled)
    )
    if not (
        is_suspect or is_answered or (is_personal and rest and not _tells_own_story(lines, acts))
    ):
        return None
    posts = [Post(Excerpt.of(lines, group[0].start, group[-1].end)) for group in groups]
    return Thread(title, opening, tuple(posts), is_unclear=True)


def _tells_own_story(lines: list[str], acts: ActReader) -> bool:
    """The writer goes on to the fix, under a label or as something found out."""
    if any(role_of_label(re.split("[:：]", line)[0]) is Role.FIX for line in lines):
        return True
    own = [line for line in lines if FIRST_PERSON.search(line)][:20]
    return not any(map(_SECOND_PERSON.search, own)) and any(
        acts.chance(unit, Act.OWN_FIX) > 0.5 for line in own for unit in said_in(line)
    )


def _own_fix(
    lines: list[str], blocks: list[Paragraph], is_asking: bool, acts: ActReader
) -> tuple[Excerpt, Excerpt] | None:
    """One author's problem, then one "Solution" heading and the fix."""
    headings = [b.start for b in blocks[1:] if role_of_label(lines[b.start]) is Role.FIX]
    if len(headings) != 1:
        return None
    problem, fix = Excerpt.of(lines, 0, headings[0]), Excerpt.of(lines, headings[0] + 1, len(lines))
    if is_asking and (
        re.search(r"[您你]", problem.text + fix.text)
        or not any(acts.chance(unit, Act.WORKED, Act.OWN_FIX) > 0.5 for unit in said_in(fix.text))
    ):
        return None
    return problem, fix


def _question_length(blocks: list[Paragraph], title: str, first_trailer: int | None) -> int:
    """How many paragraphs the asker wrote."""
    limit = (
        sum(block.end <= first_trailer for block in blocks) - 1
        if first_trailer
        else len(blocks) - 1
    )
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
        is_detail = (
            not described and share_in(specific_words(title), specific_words(text[:30])) < 0.5
        )
        if _SECOND_PERSON.search(text) or not (
            FIRST_PERSON.search(text) or asks(text[-100:]) or is_detail
        ):
            break
        count, described = count + 1, True
    return count


def _marked_replies(
    lines: list[str], blocks: list[Paragraph], question: str, trailers: list[int]
) -> tuple[Post, ...]:
    groups: list[tuple[list[Paragraph], Mark | None]] = []
    for end in trailers:
        before = [block for block in blocks if block.end <= end]
        blocks = blocks[len(before) :]
        if before:
            start = accepted_start(before, question)
            groups += [(group, None) for group in group_replies(before[:start], question)]
            groups.append((before[start:], Mark.ACCEPTED))
    groups += [(group, None) for group in group_replies(blocks, question)]
    return tuple(
        Post(Excerpt.of(lines, group[0].start, group[-1].end), mark=mark) for group, mark in groups
    )
