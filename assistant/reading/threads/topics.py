"""Makes threads of the posts that a saved page was parted into."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from assistant.models.acts import Act, ActReader
from assistant.reading.entries import Excerpt, Mark, Post, Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.bylines import Signed
from assistant.reading.threads.frames import is_prose
from assistant.reading.threads.questions import threads_of_chat, threads_of_topic
from assistant.reading.threads.speech import chance_of_fix, reports, said_in
from assistant.text.cues import asks, specific_words
from assistant.text.markup import plain

_DATED = 366 * 86400  # "3 days ago" cannot be held against a date with its year.
_GROUP = re.compile(r"群|聊天|\b(?:chat|channel)\b", re.I)
_TITLE_LABEL = re.compile(
    r"^(?:标题|主题|问题|Title|Subject|Topic)[:：]\s*|^(?:(?:Re|回复|答复)[:：] ?)+", re.I
)


def title_of(line: str) -> str:
    return _TITLE_LABEL.sub("", plain(line))


def threads_of_page(found: Sequence[Signed], subject: str, origin: Origin) -> list[Thread]:
    found = _without_echoes(found)
    first = next(
        (n for n, each in enumerate(found) if each.signature or (n and each.post.mark)), len(found)
    )
    lead, signed = [Post(each.post.body) for each in found[:first]], _in_order(found[first:])
    opening = [each.post for each in signed[: _question_among(lead, signed, origin.acts)]]
    is_forum = subject or any(
        each.post.mark or each.post.floor or each.post.is_asker for each in signed
    )
    if not (is_forum or _is_headline(lead, opening, origin.acts)):
        return threads_of_chat(_nested(signed), origin)
    asked = [*lead, *opening] or [Post(Excerpt("", 1, 1))]
    body = replace(
        asked[-1].body,
        text="\n\n".join(post.text for post in asked),
        first_line=asked[0].body.first_line,
    )
    author = next((post.author for post in reversed(asked) if post.author), "")
    posts = [
        replace(post, is_asker=post.is_asker or _is_same(post.author, author))
        for post in _nested(signed[len(opening) :])
    ]
    question = replace(asked[-1], body=body, author=author, mark=None)
    return threads_of_topic(
        title_of(subject or _headline(body.text, origin.acts)), [question, *posts], origin
    )


def _without_echoes(found: Sequence[Signed]) -> list[Signed]:
    """Forums show the start of the solution under the question, and close it with a second mark."""
    has_own_mark = any(
        each.post.mark is Mark.ACCEPTED and "closing" not in each.says for each in found[1:]
    )
    kept = []
    for each in found:
        start = (
            each.post.text.rstrip("…. ")
            if each.post.text.endswith(("…", "...")) and not each.post.mark
            else None
        )
        if each.post.mark and each.post.text.endswith(("…", "...")):
            whole = (
                other
                for other in found[:200]
                if other.post.text.startswith(each.post.text.rstrip("…. "))
            )
            each = replace(
                each,
                post=replace(
                    each.post,
                    body=max(whole, key=lambda other: len(other.post.text), default=each).post.body,
                ),
            )
        if start and any(
            other is not each and other.post.text.startswith(start) for other in found[:200]
        ):
            continue
        is_only_closed = has_own_mark and each.says & {"closing", "accepted"} == {"closing"}
        kept.append(replace(each, post=replace(each.post, mark=None)) if is_only_closed else each)
    return kept


def _in_order(found: Sequence[Signed]) -> Sequence[Signed]:
    """Tickets and mails often show the latest first."""
    for start in (0, 1) if not any(each.post.parent or each.is_comment for each in found) else ():
        times = [each.post.seconds for each in found[start:] if each.post.seconds is not None]
        times = [time for time in times if (time > _DATED) == (times[-1] > _DATED)]
        if len(set(times)) > 1 and all(a >= b for a, b in pairwise(times)):
            rising = found[start:][::-1]
            return [*found[:start], *sorted(rising, key=lambda each: not each.signature)]
    return found


def _question_among(lead: Sequence[Post], signed: Sequence[Signed], acts: ActReader) -> int:
    """How many of the signed posts still belong to the question. A page's head has dates too."""
    has_body = any(map(is_prose, "\n".join(post.text for post in lead).split("\n")[1:]))
    askers = {each.post.author for each in signed if each.post.is_asker} - {""}
    for count, each in enumerate(signed[:4]):
        post = each.post
        has_prose = any(map(is_prose, post.text.split("\n"))) or len(post.text) > 60
        if not (post.is_asker and not count):
            is_another = (
                askers and post.author and not any(_is_same(post.author, name) for name in askers)
            )
            if (
                post.mark
                or "answers" in each.says
                or (post.floor or 0) > 1
                or (is_another and has_body)
            ):
                return count
            if (
                has_body
                and each.signature
                and (count or post.is_staff or not _asks_for_help(post, acts))
            ):
                return count
            if (
                lead
                and not has_body
                and chance_of_fix(post.text, acts) > 0.9
                and not _asks_for_help(post, acts)
            ):
                return count
        has_body = has_body or has_prose or bool(post.author and each.signature)
    return len(signed[:4])


def _asks_for_help(post: Post, acts: ActReader) -> bool:
    chances = [acts.chance(unit, Act.QUESTION, Act.DETAIL) for unit in said_in(post.text)]
    return max(chances, default=0) > chance_of_fix(post.text, acts)


def _is_headline(lead: Sequence[Post], opening: Sequence[Post], acts: ActReader) -> bool:
    """A topic has its question or its title above the first post. A chat has the group's name."""
    text = "\n".join(post.text for post in lead)[:4000]
    shared = specific_words(text) & specific_words(" ".join(post.text[:4000] for post in opening))
    is_about_it = len(shared) > 1 and not _GROUP.search(text)
    return not opening or is_about_it or reports(text, acts, in_doubt=False)


def _headline(question: str, acts: ActReader) -> str:
    """Menus and tags stand beside it."""
    lines = [line for line in question[:4000].split("\n") if plain(line)]
    short = lines[:1] + [line for line in lines[1:6] if not is_prose(line) or asks(line)]
    choices = [line for line in lines if line.startswith("# ")] or short
    if len(choices) < 2:
        return "".join(choices)
    return max(
        choices, key=lambda line: acts.chance(line, Act.QUESTION) + len(specific_words(line)) / 20
    )


def _is_same(author: str, asker: str) -> bool:
    """One byline of a person may hold a word more than another."""
    own, theirs = (set(re.findall(r"\w+", name)) for name in (author, asker))
    return bool(own and theirs) and (own <= theirs or theirs <= own)


def _nested(found: Sequence[Signed]) -> list[Post]:
    """A comment belongs to the answer that it stands under."""
    has_answers = any("answers" in each.says for each in found)
    posts: list[Post] = []
    answer = None
    for each in found:
        post = each.post
        is_comment = each.is_comment or ("comments" in each.says and has_answers)
        is_comment = is_comment or (post.is_asker and not (post.author or each.signature))
        if not post.mark and (
            "bot" in each.says or not (each.signature or post.is_asker or post.is_staff)
        ):
            post = replace(post, author="", is_unsigned=True)
        elif not is_comment:
            answer = post.body
        posts.append(replace(post, parent=post.parent or answer) if is_comment else post)
    return posts
