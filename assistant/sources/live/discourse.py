"""A Discourse forum's topics, or one category's."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from assistant.errors import InputError
from assistant.sources.live.client import Client, Failed, token_in
from assistant.sources.live.mirror import Item, Mirror

_PAUSE = 0.35  # A forum allows a visitor 200 requests a minute, unless it is set otherwise.
_POSTS_AT_ONCE = 20
_SIGNS = ("bumped_at", "posts_count", "has_accepted_answer", "title")
_PAGES_ALWAYS_READ, _WALKED_EVERY = 50, 86400
_RECHECKED, _RECHECKED_AFTER = 50, 7 * 86400


def fetch(mirror: Mirror) -> None:
    source = mirror.source
    headers = {"Accept": "application/json"}
    if source.token_variable:
        key = token_in(source.token_variable, is_needed=True)
        if not (user := token_in("DISCOURSE_API_USERNAME")):
            raise InputError(
                "Set DISCOURSE_API_USERNAME to the user whose key it is. All that this user can read "
                "is indexed, so choose one with no private categories."
            )
        headers |= {"Api-Key": key, "Api-Username": user}
    forum = _Forum(Client(source.discourse, headers, _PAUSE), source.forum)
    listing = source.discourse if source.discourse != source.forum else f"{source.forum}/latest"
    topics: dict[str, dict[str, Any]] = {}
    versions: dict[str, str] = {}
    is_whole = True
    is_walked = mirror.state.notes.get("walked", 0) > time.time() - _WALKED_EVERY
    for number, page in enumerate(forum.pages(listing)):
        own = {f"t/{topic['id']:d}.json": topic for topic in page}
        topics |= own
        versions |= {name: repr([*map(topic.get, _SIGNS)]) for name, topic in own.items()}
        if is_walked and number >= _PAGES_ALWAYS_READ:
            if all(mirror.version_of(name) == versions[name] for name in own):
                is_whole = False
                break
    mirror.check_not_emptied(versions)
    checked: dict[str, float] = mirror.state.notes.setdefault("checked", {})
    # An edit to an earlier post does not show in the list, so old copies are renewed a few at a time.
    for name in sorted(checked.keys() & mirror.state.items.keys(), key=checked.__getitem__)[
        :_RECHECKED
    ]:
        if checked[name] < time.time() - _RECHECKED_AFTER:
            mirror.state.items[name].version = ""

    def fetch_topic(name: str) -> None:
        has_replies = topics[name].get("posts_count") != 1
        topic = forum.whole(name) if has_replies else None
        if has_replies and topic is None:
            raise Failed(f"{source.forum}/{name} is listed, but is not given out.")
        mirror.put(name, Item(version=versions[name]), topic)
        checked.update({name: time.time()} if topic else {})

    mirror.update(versions, fetch_topic)
    if not is_whole:
        return
    mirror.state.notes["walked"] = time.time()
    categories = {topic.get("category_id") for topic in topics.values()}
    for name in mirror.unlisted(versions):
        # A new post reorders the list while it is read, so a topic may be missing from it by chance.
        topic = forum.topic(name)
        if not (topic and topic.get("visible", True) and topic.get("category_id") in categories):
            mirror.drop(name)
            checked.pop(name, None)


class _Forum:
    def __init__(self, client: Client, site: str) -> None:
        self._client, self._site = client, site

    def pages(self, listing: str) -> Iterator[list[dict[str, Any]]]:
        for page in count():
            listed = self._client.get(f"{listing}.json?page={page}").json()["topic_list"]
            yield listed["topics"]
            if not (listed["topics"] and listed.get("more_topics_url")):
                return

    def topic(self, name: str) -> dict[str, Any] | None:
        """None if it was deleted, or made private."""
        found = self._client.get(f"{self._site}/t/{PurePosixPath(name).name}")
        # A firewall's refusal is a page of HTML.
        is_private = found.status == 403 and b'"invalid_access"' in found.body
        topic = None if found.is_gone or is_private else dict(found.json())
        return topic if topic and not topic.get("deleted_at") else None

    def whole(self, name: str) -> dict[str, Any] | None:
        if (topic := self.topic(name)) is None:
            return None
        posts = topic["post_stream"]["posts"]
        held = {post["id"] for post in posts}
        rest = [number for number in topic["post_stream"].get("stream", ()) if number not in held]
        for start in range(0, len(rest), _POSTS_AT_ONCE):
            wanted = "&".join(f"post_ids[]={n:d}" for n in rest[start : start + _POSTS_AT_ONCE])
            url = f"{self._site}/t/{topic['id']:d}/posts.json?{wanted}"
            posts += self._client.get(url).json()["post_stream"]["posts"]
        # What else it holds, such as the suggested topics and the counts of views, is always changing.
        kept = ("id", "title", "slug", "accepted_answer", "accepted_answers")
        stream = {"posts": sorted(posts, key=lambda post: post["post_number"])}
        return {key: topic[key] for key in kept if key in topic} | {"post_stream": stream}
