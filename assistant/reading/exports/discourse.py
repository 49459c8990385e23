"""A Discourse topic, as /t/ID.json gives it."""

from assistant.reading.entries import Mark, Post, Thread, Unreadable
from assistant.reading.exports.fields import address, clean, day, excerpt_of, objects
from assistant.reading.exports.located import Located
from assistant.reading.html.fragments import as_markdown
from assistant.reading.origin import Origin
from assistant.reading.threads.questions import threads_of_topic

_REGULAR = 1  # The other types are notices, and whispers that only staff may see.
_WHOLE_TOPIC = "export /t/ID.json?print=true"


def is_topic(item: Located) -> bool:
    return isinstance(item.get("post_stream"), dict)


def read_topic(topic: Located, origin: Origin) -> list[Thread]:
    stream = topic["post_stream"]
    posts = objects(stream.get("posts"))
    first = posts[0].get("post_number", 1) if posts else 0
    if not (isinstance(first, int | float) and first % 1 == 0):
        raise Unreadable(f"a topic with a `post_number` that is not a number; {_WHOLE_TOPIC}")
    if first != 1:
        raise Unreadable(f"a later page of a topic, without its question; {_WHOLE_TOPIC}")
    if len(stream.get("stream") or ()) > len(posts):
        origin.warn(
            f"it has {len(posts)} of the topic's {len(stream['stream'])} posts; {_WHOLE_TOPIC}"
        )
    solutions = objects(topic.get("accepted_answers") or topic.get("accepted_answer"))
    accepted = {solution.get("post_number") for solution in solutions} - {None}
    site = f"{origin.site.rstrip('/')}/t/{topic.get('slug') or 'topic'}/{topic.get('id')}"
    shown: dict[object, Post] = {}
    for post in (post for post in posts if post is posts[0] or _is_public(post)):
        number = post.get("post_number", len(shown) + 1)
        shown[number] = _post(
            post, number in accepted, site, shown.get(post.get("reply_to_post_number"))
        )
    return threads_of_topic(clean(topic.get("title")), list(shown.values()), origin)


def _is_public(post: Located) -> bool:
    is_gone = post.get("hidden") or post.get("user_deleted") or post.get("deleted_at")
    return post.get("post_type", _REGULAR) == _REGULAR and not is_gone


def _post(post: Located, is_solution: bool, topic_url: str, parent: Post | None) -> Post:
    text = as_markdown(str(post["cooked"])) if post.get("cooked") else post.get("raw")
    return Post(
        excerpt_of(post, text),
        author=str(post.get("username") or ""),
        is_staff=any(post.get(role) is True for role in ("staff", "moderator", "admin")),
        # Not `topic_accepted_answer`: every post of a solved topic has that.
        mark=Mark.ACCEPTED if is_solution or post.get("accepted_answer") is True else None,
        floor=post.get("post_number"),
        date=day(post.get("created_at")),
        url=address(f"{topic_url}/{post.get('post_number', 1)}"),
        parent=parent.body if parent else None,
    )
