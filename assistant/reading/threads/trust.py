"""Gives each reply its trust, from marks, roles and the asker's word. Votes count for nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.reading.entries import Reply, Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.follow_ups import reports_own_fix, verdicts
from assistant.reading.threads.posts import Post
from assistant.reading.threads.small_talk import is_an_offer, names_a_fix, offers_nothing
from assistant.records import Trust
from assistant.text.cues import asks, specific_words

_POSTS_JUDGED = 50  # An asker who comes back speaks of recent replies.


def thread_of(title: str, posts: Sequence[Post], origin: Origin) -> Thread:
    """`posts` opens with the question."""
    opening = posts[0]
    question = f"{title}\n{opening.excerpt.text}".strip()
    replies: list[Post] = []
    own: list[Reply] = []
    outcome: dict[int, bool] = {}
    heard, has_asker_spoken = 0, False
    for post in posts[1:]:
        header, text = post.header, post.excerpt.text
        by_asker = header.asker or (header.author and header.author == opening.header.author)
        if text and (header.accepted or not by_asker):
            heard, has_asker_spoken = len(replies) if has_asker_spoken else heard, False
            has_role = header.maintainer or origin.is_maintainer(header.author)
            speaks_for_team = has_role and not _answers_another(text, question, replies)
            replies.append(replace(post, header=replace(header, maintainer=speaks_for_team)))
        elif text:
            said = _said_of(text[:4000], question[:4000], replies, heard)
            outcome, has_asker_spoken = outcome | said, True
            if reports_own_fix(text) and not any(said.values()):
                own.append(Reply(post.excerpt, Trust.DOCUMENTED, header.date, post.url))
    is_settled = bool(own) or any(outcome.values()) or any(post.header.accepted for post in replies)
    judged = [
        Reply(
            post.excerpt,
            _trust(post, outcome.get(position), is_settled),
            post.header.date,
            post.url,
        )
        for position, post in enumerate(replies)
    ]
    return Thread(title, question, (*judged, *own), opening.url, opening.header.date)


def _answers_another(reply: str, question: str, earlier: list[Post]) -> bool:
    """It is addressed to someone who came into the thread with a question of their own."""
    mention = re.match(r"@([\w.-]{1,40})", reply)
    theirs = [
        p.excerpt.text[:1000]
        for p in earlier[-_POSTS_JUDGED:]
        if mention and p.header.author == mention[1]
    ]
    if (
        not theirs
        or not asks(theirs[-1])
        or re.search(r"(?i:\b(?:same|too|also)\b)|也|同样", theirs[-1])
    ):
        return False
    return len(specific_words(theirs[-1]) - specific_words(question[:4000])) > 2


def _said_of(follow_up: str, question: str, replies: list[Post], heard: int) -> dict[int, bool]:
    """By position, whether a reply worked. Those from `heard` on came after an earlier follow-up."""

    def among(positions: Sequence[int]) -> dict[int, bool]:
        said = verdicts(follow_up, question, [replies[n] for n in positions])
        return {positions[n]: worked for n, worked in said.items()}

    recent = range(max(len(replies) - _POSTS_JUDGED, 0), len(replies))
    if said := among(recent):
        return said
    # A follow-up that names no reply is about the fix offered since, if there is just one.
    offered = [n for n in recent if n >= heard and is_an_offer(replies[n].excerpt.text)]
    if len(offered) == 1:
        return among(offered) if len(recent) > 1 else {}
    trusted = [n for n in offered if replies[n].header.maintainer][-1:]
    return {n: False for n, worked in among(trusted).items() if not worked}


def _trust(post: Post, worked: bool | None, is_settled: bool) -> Trust:
    header, text = post.header, post.excerpt.text
    if header.accepted or header.solved:
        return Trust.ACCEPTED
    if header.rejected or worked is False:
        return Trust.REJECTED
    if worked:
        return Trust.ACCEPTED
    if not header.maintainer or header.marked or offers_nothing(text):
        return Trust.UNCONFIRMED
    # Beside the answer that worked, a maintainer's post has to be a fix in its own right.
    return Trust.ACCEPTED if not is_settled or names_a_fix(text) else Trust.UNCONFIRMED
