"""Makes threads of the posts that a saved page was parted into."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from assistant.models.acts import Act
from assistant.reading.entries import Excerpt, Mark, Post, Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.posts import Signed
from assistant.reading.threads.questions import threads_of_chat, threads_of_topic
from assistant.reading.threads.speech import chance_of_fix, question_in, said_in
from assistant.text.cues import specific_words
from assistant.text.markup import plain

_TITLE_LABEL = re.compile(r"^(?:标题|主题|问题|Title|Subject|Topic)[:：]\s*(?:(?:Re|回复|答复)[:：] ?)*", re.I)


def title_of(line: str) -> str:
    return _TITLE_LABEL.sub("", plain(line))


def has_voices(posts: Sequence[Signed]) -> bool:
    """Several people, or a question and a reply that is marked or numbered as one."""
    stamped = [(post, says) for post, says in posts if "stamp" in says and "nested" not in says]
    floors = [post.floor for post, _ in stamped if post.floor]
    return (
        len({post.author for post, _ in stamped} - {""}) > 1
        or any(post.mark or {"answers", "stamp"} <= says for post, says in posts[1:])
        or (len(floors) > 1 and floors[0] <= 2 and all(a < b for a, b in pairwise(floors)))
    )


def threads_of_page(found: Sequence[Signed], subject: str, origin: Origin) -> list[Thread]:
    first = next((n for n, (post, says) in enumerate(found) if "stamp" in says or (n and post.mark)), len(found))
    lead = [Post(post.body) for post, _ in found[:first]]
    posts = _in_order(_nested([pair for pair in found[first:] if "bot" not in pair[1] and not _is_preview(pair[0], found)]))
    lines = [line for post in lead for line in post.text.split("\n") if plain(line)]
    headings = [line for line in lines if line.startswith("#")]
    title = title_of(subject or next(iter(headings or lines), ""))
    is_forum = subject or any(p.mark or p.floor or p.is_asker for p in posts)
    opens = bool(posts) and _is_the_question(posts[0], found[first][1], len(lines), origin)
    is_about_first = opens and len(specific_words(" ".join(lines)) & specific_words(posts[0].text[:4000])) > 1
    if not (is_forum or is_about_first or question_in("\n".join(lines), origin.acts, 0.5)):
        return threads_of_chat(posts, origin)
    asked = [*lead, *posts[:opens]] or [Post(Excerpt("", 1, 1))]
    text = "\n\n".join(post.text for post in asked)
    body = Excerpt(text, asked[0].body.first_line, asked[-1].body.last_line)
    return threads_of_topic(title, [replace(asked[-1], body=body, mark=None), *posts[opens:]], origin)


def _is_preview(post: Post, found: Sequence[Signed]) -> bool:
    """Forums show the start of the solution under the question too."""
    if post.mark or not post.text.endswith(("…", "...")) or len(found) > 200:
        return False
    return any(other is not post and other.text.startswith(post.text.rstrip("…. ")) for other, _ in found)


def _is_the_question(post: Post, says: frozenset[str], lines_above: int, origin: Origin) -> bool:
    if post.is_asker or post.mark or post.is_staff or "answers" in says or (post.floor or 0) > 1:
        return post.is_asker
    asks = max((origin.acts.chance(unit, Act.QUESTION, Act.DETAIL, Act.FOLLOW_UP) for unit in said_in(post.text)), default=1)
    return not lines_above or asks + 0.4 * (lines_above == 1) > chance_of_fix(post.text, origin.acts)


def _nested(found: Sequence[Signed]) -> list[Post]:
    """A comment belongs to the answer that it stands under."""
    has_answers = any("answers" in says for _, says in found)
    posts: list[Post] = []
    answer = None
    for post, says in found:
        is_comment = "nested" in says or ("comments" in says and has_answers)
        is_comment = is_comment or (post.is_asker and not (post.author or "stamp" in says))
        if "stamp" not in says and not (post.mark or post.is_asker or post.is_staff):
            post = replace(post, author="", mark=Mark.UNACCEPTED)  # Its author is unclear.
        elif not is_comment:
            answer = post.body
        posts.append(replace(post, parent=post.parent or answer) if is_comment else post)
    return posts


def _in_order(posts: list[Post]) -> list[Post]:
    """Tickets and mails often show the latest first."""
    for start in (0, 1):
        times = [post.seconds for post in posts[start:] if post.seconds is not None]
        is_falling = len(set(times)) > 1 and all(a >= b for a, b in pairwise(times))
        if is_falling and not any(post.parent for post in posts):
            return posts[:start] + posts[start:][::-1]
    return posts
