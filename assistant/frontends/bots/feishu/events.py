"""Feishu's events, as messages for the core."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any

from assistant.frontends.bots.commands import command_in, language_of_notices
from assistant.frontends.bots.platform import Attachment, Incoming, Said

Payload = Mapping[str, Any]
_MENTION = re.compile(r"@_(?:user_\d+|all) ?")
_WORTH_ANSWERING_SECONDS = 86400


def from_event(event: Payload, bot: str) -> Incoming | None:
    message, sender = event["message"], event["sender"]
    is_direct = message["chat_type"] == "p2p"
    is_mentioned = any(who["id"].get("open_id") == bot for who in message.get("mentions") or ())
    if sender.get("sender_type") != "user" or not (is_direct or is_mentioned):
        return None
    said, person = (
        said_in(message["message_id"], message["content"]),
        sender["sender_id"]["open_id"],
    )
    kind, text = ("asked", said.text) if said.attachments else command_in(said.text)
    # Within a topic, every message counts as a reply to the first.
    topic = (message.get("root_id") or message["message_id"]) if message.get("thread_id") else ""
    return Incoming.model_validate(
        {
            "kind": kind,
            "key": message["message_id"],
            "text": text,
            "attachments": said.attachments,
            "room": message["chat_id"],
            "person": person,
            "conversation": topic or person,
            "is_direct": is_direct,
            "expires": time.time() + _WORTH_ANSWERING_SECONDS,
            "route": {
                "parent": message.get("parent_id") or "",
                "topic": topic,
                "language": language_of_notices(said.text),
            },
        }
    )


def said_in(message_id: str, content: str, is_accepted: bool = False) -> Said:
    if not content.lstrip().startswith("{"):  # A merged forward has only its own name for content.
        return Said(is_unreadable=True)
    fields = json.loads(content)
    # A post may come under its language's name.
    fields = next((fields[key] for key in ("zh_cn", "en_us") if key in fields), fields)
    rows = [[{"text": fields["title"]}]] if fields.get("title") else []
    rows += fields["content"] if isinstance(fields.get("content"), list) else [[fields]]
    text = "\n".join("".join(map(_text_of, row)) for row in rows)
    files = [file for row in rows for item in row for file in _files_of(item, message_id)]
    return Said(text=_MENTION.sub("", text), attachments=files, is_accepted=is_accepted)


def _text_of(item: Payload) -> str:
    text = str(item.get("text") or "")
    if item.get("tag") == "code_block":
        return f"\n```\n{text.rstrip()}\n```\n"
    return f"[{text}]({item['href']})" if item.get("href", text) != text else text


def _files_of(item: Payload, message_id: str) -> Iterator[Attachment]:
    if item.get("file_key") and item.get("file_name"):
        yield Attachment(name=item["file_name"], handle=f"{message_id} file {item['file_key']}")
    elif item.get("image_key"):
        yield Attachment(name="picture", handle=f"{message_id} image {item['image_key']}")
