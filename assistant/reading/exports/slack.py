"""Slack's export: a folder a channel, a file a day. A thread may run over many days."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from assistant.reading.decoding import decode
from assistant.reading.document import fenced
from assistant.reading.entries import Mark, Post, Reading, Thread, Unreadable
from assistant.reading.exports.fields import address, excerpt_of, objects
from assistant.reading.exports.located import Located, parse
from assistant.reading.origin import Origin
from assistant.reading.threads.questions import NO_REPLIES, threads_of_chat, threads_of_topic
from assistant.text.slack import message_text

Members = Mapping[str, Callable[[], bytes]]
"""By its cited name, what reads each file."""

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json", re.I)
_PRIVATE_LISTS = ("groups.json", "dms.json", "mpims.json")
LISTS = ("users.json", "channels.json", *_PRIVATE_LISTS)
_TICKS = ("white_check_mark", "heavy_check_mark", "ballot_box_with_check")
_SPOKEN = (None, "file_share", "thread_broadcast", "me_message")


def is_message(item: Located) -> bool:
    return "ts" in item and ("text" in item or "blocks" in item)


def is_export(members: Members) -> bool:
    names = [PurePosixPath(name).name for name in members]
    return not set(LISTS).isdisjoint(names) and any(map(DAY_FILE.fullmatch, names))


def read_export(members: Members, origin: Origin) -> Reading:
    """Private channels and direct messages are left out."""

    def listed(*names: str) -> list[Located]:
        files = [name for name in members if PurePosixPath(name).name in names]
        return [item for name in files for item in _items(members, name, origin)]

    users = {str(user.get("id")): user for user in listed("users.json")}
    ids = {channel.get("name"): channel.get("id") for channel in listed("channels.json")}
    private = {room.get("name") or room.get("id") for room in listed(*_PRIVATE_LISTS)}
    days: dict[str, list[str]] = defaultdict(list)
    for path in map(PurePosixPath, sorted(members)):
        if DAY_FILE.fullmatch(path.name):
            days[path.parent.name].append(str(path))
    if days.keys() <= private:
        raise Unreadable("a private conversation; to index it, add its folder as a source")
    if skipped := days.keys() & private:
        origin.warn(f"private channels and direct messages are left out ({len(skipped)})")
    threads: list[Thread] = []
    for channel, files in days.items():
        if channel not in private:
            items = [(name, item) for name in files for item in _items(members, name, origin)]
            threads += read_channel(items, origin, users, ids.get(channel))
    if not threads:
        raise Unreadable(NO_REPLIES)
    return Reading(threads)


def _items(members: Members, name: str, origin: Origin) -> list[Located]:
    try:
        return [item for value in parse(decode(members[name]())) for item in objects(value)]
    except Unreadable as reason:
        if PurePosixPath(name).name in _PRIVATE_LISTS:
            raise Unreadable(f"{name}, which says what is private, is {reason}") from None
        replace(origin, file=name).warn(f"skipped: {reason}")
        return []


def read_channel(
    items: Sequence[tuple[str, Located]],
    origin: Origin,
    users: Mapping[str, Located] | None = None,
    channel_id: str | None = None,
) -> list[Thread]:
    """`items` has each message with the name of its file."""
    spoken = {
        str(item["ts"]): (file, item)
        for file, item in items
        if is_message(item) and (_opens_a_form(item) or _is_by_a_person(item))
    }
    names = {str(item.get("user")): _names(item.get("user_profile")) for _, item in spoken.values()}
    names |= {
        user: _names(fields) + _names(fields.get("profile"))
        for user, fields in (users or {}).items()
    }

    def is_maintainer(user: str) -> bool:
        return any(map(origin.is_maintainer, [user, *names.get(user, ())]))

    # Two people may go by one name, and must not be taken for each other.
    first_names = Counter(own[0] for own in names.values() if own)

    def shown_as(user: str) -> str:
        return next((name for name in names.get(user, ())[:1] if first_names[name] == 1), user)

    threads: dict[str, list[Post]] = defaultdict(list)
    for ts in sorted(spoken, key=float):
        file, item = spoken[ts]
        root, user = str(item.get("thread_ts") or ts), _writer(item)
        if root not in spoken:
            continue  # Its question was deleted, or is older than the export.
        # A tick from anyone else is a vote.
        ticks = _tickers(item) if root != ts else []
        is_ticked = any(who == _writer(spoken[root][1]) or is_maintainer(who) for who in ticks)
        site = origin.site.rstrip("/") or "https://slack.com"
        link = f"{site}/archives/{channel_id}/p{ts.replace('.', '')}?thread_ts={root}"
        threads[root].append(
            Post(
                excerpt_of(item, _text(item, shown_as), file),
                author=shown_as(user),
                is_staff=is_maintainer(user),
                mark=Mark.TICKED if is_ticked else None,
                date=datetime.fromtimestamp(float(ts), UTC).date().isoformat(),
                seconds=float(ts),
                url=address(link) if channel_id else None,
            )
        )
    alone = [posts[0] for posts in threads.values() if len(posts) == 1]
    topics = (threads_of_topic("", posts, origin) for posts in threads.values() if len(posts) > 1)
    return [*(thread for topic in topics for thread in topic), *threads_of_chat(alone, origin)]


def _is_by_a_person(item: Located) -> bool:
    return item.get("subtype") in _SPOKEN and not item.get("bot_id")


def _opens_a_form(item: Located) -> bool:
    """A workflow posts the question in its own name, and people reply under it."""
    return bool(item.get("bot_id")) and item.get("thread_ts") == item["ts"]


def _writer(item: Located) -> str:
    """Of a form, whoever it says has filled it in."""
    filled_in_by = re.search(r"<@(\w{1,30})", str(item)) if item.get("bot_id") else None
    return filled_in_by[1] if filled_in_by else str(item.get("user"))


def _names(profile: object) -> list[str]:
    fields = ("name", "real_name", "display_name")
    return [str(item[name]) for item in objects(profile) for name in fields if item.get(name)]


def _tickers(item: Located) -> list[str]:
    ticks = (
        reaction for reaction in objects(item.get("reactions")) if reaction.get("name") in _TICKS
    )
    return [str(user) for tick in ticks for user in tick.get("users") or ()]


def _text(item: Located, name_of: Callable[[str], str]) -> str:
    """An export holds no files, only the first lines of a snippet."""
    previews = (str(file["preview"]) for file in objects(item.get("files")) if file.get("preview"))
    return "\n".join([message_text(item, name_of), *map(fenced, previews)])
