"""Gives each reply its trust, from marks, roles and the asker's word. Votes count for nothing."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.reading.entries import Reply, Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.follow_ups import reports_own_fix, verdicts
from assistant.reading.threads.posts import Post
from assistant.reading.threads.small_talk import offers_nothing
from assistant.records import Trust

_POSTS_JUDGED = 50  # An asker who comes back speaks of recent replies.


def thread_of(title: str, posts: Sequence[Post], origin: Origin) -> Thread:
    """`posts` opens with the question."""
    opening = posts[0]
    question = f"{title}\n{opening.excerpt.text}".strip()
    replies: list[Post] = []
    own: list[Reply] = []
    outcome: dict[int, bool] = {}
    heard = 0
    for post in posts[1:]:
        header, text = post.header, post.excerpt.text
        by_asker = header.asker or (header.author and header.author == opening.header.author)
        if text and (header.accepted or not by_asker):
            is_listed = origin.is_maintainer(header.author)
            replies.append(
                replace(post, header=replace(header, maintainer=True)) if is_listed else post
            )
        elif text:
            said = _said_of(text[:4000], question[:4000], replies, heard)
            outcome, heard = outcome | said, len(replies)
            if reports_own_fix(text) and not any(said.values()):
                own.append(Reply(post.excerpt, Trust.DOCUMENTED, header.date, post.url))
    judged = [
        Reply(post.excerpt, _trust(post, outcome.get(position)), post.header.date, post.url)
        for position, post in enumerate(replies)
    ]
    return Thread(title, question, (*judged, *own), opening.url, opening.header.date)


def _said_of(follow_up: str, question: str, replies: list[Post], heard: int) -> dict[int, bool]:
    """By position, whether a reply worked. The asker had seen `heard` of them when last writing."""

    def among(positions: Sequence[int]) -> dict[int, bool]:
        said = verdicts(follow_up, question, [replies[n] for n in positions])
        return {positions[n]: worked for n, worked in said.items()}

    recent = range(max(len(replies) - _POSTS_JUDGED, 0), len(replies))
    if said := among(recent):
        return said
    # A follow-up that names no reply is about the fix offered since, if there is just one.
    offered = [n for n in recent if n >= heard and not offers_nothing(replies[n].excerpt.text)]
    if len(offered) == 1:
        return among(offered) if len(recent) > 1 else {}
    trusted = [n for n in offered if replies[n].header.maintainer][-1:]
    return {n: False for n, worked in among(trusted).items() if not worked}


def _trust(post: Post, worked: bool | None) -> Trust:
    header = post.header
    if header.accepted or header.solved:
        return Trust.ACCEPTED
    if header.rejected or worked is False:
        return Trust.REJECTED
    if worked or (
        header.maintainer and not header.marked and not offers_nothing(post.excerpt.text)
    ):
        return Trust.ACCEPTED
    return Trust.UNCONFIRMED
