"""GitHub issues and discussions, as `gh issue list --json` and `gh api graphql` print them."""

import re
from collections.abc import Iterator
from typing import Any

from assistant.reading.entries import Excerpt, Mark, Post, Thread, Unreadable
from assistant.reading.exports.fields import address, clean, day, excerpt_of, objects
from assistant.reading.exports.located import Located
from assistant.reading.origin import Origin
from assistant.reading.threads.questions import threads_of_topic
from assistant.text.struck import without_struck

# CONTRIBUTOR means only that a commit was once merged.
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_BOT = re.compile(
    r"\[bot\]$|[-_]bot$|^(?:github-actions|stale|dependabot|codecov|dosubot|copilot)$", re.I
)
_TEMPLATE_HINT = re.compile(r"<!--(?:[^<]|<(?!!--)){0,2000}?-->")
_LISTED_AT_MOST = 100


def is_thread(item: Located) -> bool:
    has_marks = not {"comments", "isAnswered", "answerChosenAt"}.isdisjoint(item)
    is_table_row = isinstance(item.get("answer"), str)
    is_bare = {"number", "body"} <= item.keys()
    return "title" in item and (has_marks or is_bare) and not is_table_row


def read_threads(items: list[Located], origin: Origin) -> list[Thread]:
    if not any(
        isinstance(item.get("comments"), list | dict) or item.get("answer") for item in items
    ):
        raise Unreadable("a GitHub export without comments; add `comments` to the fields of --json")
    if cut := [str(item.get("number", "?")) for item in items if _lacks_comments(item)]:
        origin.warn(
            f"#{', #'.join(cut[:10])} may lack its last comments; export it with `gh issue view`"
        )
    return [thread for item in items for thread in _threads(item, origin)]


def _lacks_comments(item: Located) -> bool:
    replies = (comment.get("replies") for comment in _nodes(item.get("comments")))
    return any(map(_is_cut_off, [item.get("comments"), *replies]))


def _is_cut_off(comments: Any) -> bool:
    if isinstance(comments, dict):
        has_more = (comments.get("pageInfo") or {}).get("hasNextPage")
        return bool(has_more) or comments.get("totalCount", 0) > len(_nodes(comments))
    return isinstance(comments, list) and len(comments) == _LISTED_AT_MOST


def _nodes(connection: Any) -> list[Located]:
    if isinstance(connection, dict):
        edges = [edge.get("node") for edge in objects(connection.get("edges"))]
        connection = connection.get("nodes") or edges
    return objects(connection)


def _comments(item: Located) -> Iterator[tuple[Located, Located | None]]:
    """Each with the comment that it replies to."""
    for comment in _nodes(item.get("comments")):
        yield comment, None
        yield from ((reply, comment) for reply in _nodes(comment.get("replies")))


def _threads(item: Located, origin: Origin) -> list[Thread]:
    comments = [comment for comment, _ in _comments(item)]
    parents = {id(comment): _body(parent) for comment, parent in _comments(item) if parent}
    chosen = [comment for comment in comments if comment.get("isAnswer")]
    for answer in objects(item.get("answer")):
        chosen += [comment for comment in comments if _is_same(comment, answer)] or [answer]
    comments += [answer for answer in chosen if answer not in comments]
    posts = [
        _post(comment, comment in chosen, parents.get(id(comment)))
        for comment in comments
        if comment in chosen or not _is_by_bot(comment)
    ]
    return threads_of_topic(clean(item["title"]), [_post(item, False), *posts], origin)


def _is_same(comment: Located, answer: Located) -> bool:
    key = next((key for key in ("id", "url", "body") if comment.get(key) and answer.get(key)), None)
    return key is not None and comment[key] == answer[key]


def _author(item: Located) -> dict[str, Any]:
    return next(iter(objects(item.get("author") or item.get("user"))), {})  # Null once deleted.


def _is_by_bot(comment: Located) -> bool:
    author = _author(comment)
    return bool(
        author.get("is_bot")
        or author.get("__typename") == "Bot"
        or _BOT.search(str(author.get("login")))
    )


def _body(item: Located) -> Excerpt:
    written = str(item.get("body") or item.get("bodyText") or "")
    return excerpt_of(item, without_struck(_TEMPLATE_HINT.sub("", written)))


def _post(item: Located, is_answer: bool, parent: Excerpt | None = None) -> Post:
    # Hidden as resolved, a comment is only tidied away; any other reason strikes it out.
    is_struck = item.get("isMinimized") and str(item.get("minimizedReason")).lower() != "resolved"
    return Post(
        _body(item),
        author=str(_author(item).get("login") or ""),
        is_staff=(item.get("authorAssociation") or item.get("author_association")) in _MAINTAINERS,
        mark=Mark.ACCEPTED if is_answer else Mark.REJECTED if is_struck else None,
        date=day(item.get("createdAt") or item.get("created_at")),
        url=address(item.get("html_url") or item.get("url")),
        parent=parent,
    )
