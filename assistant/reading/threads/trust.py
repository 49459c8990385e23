"""Gives each reply its trust, from marks, roles and the asker's word. Votes count for nothing."""

from collections.abc import Sequence

from assistant.reading.entries import Reply, Thread
from assistant.reading.threads.follow_ups import reports_own_fix, verdicts
from assistant.reading.threads.posts import Post
from assistant.records import Trust
from assistant.text.cues import asks
from assistant.text.sentences import sentences

_POSTS_JUDGED = 50  # An asker who comes back speaks of recent replies.


def thread_of(title: str, posts: Sequence[Post]) -> Thread:
    """`posts` opens with the question."""
    opening = posts[0]
    question = f"{title}\n{opening.excerpt.text}".strip()
    replies: list[Post] = []
    own: list[Reply] = []
    outcome: dict[int, bool] = {}
    for post in posts[1:]:
        header, text = post.header, post.excerpt.text
        by_asker = header.asker or (header.author and header.author == opening.header.author)
        if text and (header.accepted or not by_asker):
            replies.append(post)
        elif text:
            skipped = max(len(replies) - _POSTS_JUDGED, 0)
            said = verdicts(text[:4000], question[:4000], replies[skipped:])
            outcome |= {skipped + position: worked for position, worked in said.items()}
            if reports_own_fix(text) and not any(said.values()):
                own.append(Reply(post.excerpt, Trust.DOCUMENTED, header.date))
    judged = [
        Reply(post.excerpt, _trust(post, outcome.get(position)), post.header.date)
        for position, post in enumerate(replies)
    ]
    return Thread(title, question, (*judged, *own), date=opening.header.date)


def _trust(post: Post, worked: bool | None) -> Trust:
    header = post.header
    if header.accepted or header.solved:
        return Trust.ACCEPTED
    if header.rejected or worked is False:
        return Trust.REJECTED
    only_asks_back = all(asks(sentence) for sentence in sentences(post.excerpt.text))
    if worked or (header.maintainer and not header.marked and not only_asks_back):
        return Trust.ACCEPTED
    return Trust.UNCONFIRMED
