"""DingTalk's callbacks, as messages for the core."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from assistant.frontends.bots.commands import command_in, language_of_notices
from assistant.frontends.bots.platform import Attachment, Incoming, Said

_MENTION = re.compile(r"^(?:\s*@[^\s@]{1,40}(?:\s+|$))+|(?<=\s)@[^\s@]{1,40}\s*$")
_SESSION_SECONDS = 5400
_OVER_QUOTA = "20001"
# How a quoted message comes where messages are encrypted, and at times one of several lines.
_CIPHERTEXT = re.compile(
    r"[A-Za-z0-9+/=\s]{8,}(?:\|\|\d+){2,}\s*|(?=.*\d)(?=.*[A-Z])(?:[A-Za-z0-9+/]{60,}+\r?\n)*+[A-Za-z0-9+/]*={1,2}\s*"
)


def is_over_quota(data: Mapping[str, Any]) -> bool:
    """Such a callback has no text."""
    return str(data.get("errorCode")) == _OVER_QUOTA


def from_callback(data: Mapping[str, Any]) -> Incoming | None:
    if is_over_quota(data):
        return Incoming(
            kind="over_quota", key="", room="", person="", conversation="", expires=0, route={}
        )
    bot = data.get("chatbotUserId")
    is_direct = str(data["conversationType"]) == "1"
    if data["senderId"] == bot or not (is_direct or data.get("isInAtList", True)):
        return None
    content = _parsed(data.get("text") or data.get("content"))
    said = _said(content, data.get("robotCode", ""))
    replied = content.get("repliedMsg") if isinstance(content, dict) else None
    kind, text = ("asked", said.text) if said.attachments else command_in(said.text)
    quoted = None
    if isinstance(replied, dict) and not _is_own(replied, bot):
        quoted = _quoted(replied, data.get("robotCode", ""), kind == "accept")
    person = data.get("senderStaffId") or data["senderId"]
    return Incoming.model_validate(
        {
            "kind": kind,
            "key": data["msgId"],
            "text": text,
            "attachments": said.attachments,
            "quoted": quoted,
            "room": data["conversationId"],
            "person": person,
            "conversation": person,
            "is_direct": is_direct,
            "expires": int(data.get("sessionWebhookExpiredTime") or 0) / 1000
            or time.time() + _SESSION_SECONDS,
            "route": {
                "webhook": data["sessionWebhook"],
                "staff": data.get("senderStaffId") or "",
                "title": str(data.get("conversationTitle") or ""),
                "language": language_of_notices(said.text),
            },
        }
    )


def _quoted(replied: Mapping[str, Any], robot: str, is_accepted: bool) -> Said:
    content = _parsed(replied.get("content"))
    texts = (piece for piece in _pieces(content, robot) if isinstance(piece, str))
    is_garbled = any(_CIPHERTEXT.fullmatch(_MENTION.sub("", text).strip()) for text in texts)
    if is_garbled or replied.get("msgType") == "unknownMsgType":
        return Said(is_unreadable=True)
    return _said(content, robot, is_accepted)


def _is_own(replied: Mapping[str, Any], bot: str | None) -> bool:
    """A quote of the bot's answer must not be searched for, or saved as a person's."""
    if replied.get("senderId"):
        return bool(replied["senderId"] == bot)
    return replied.get("msgType") in ("markdown", "interactiveCard")


def _parsed(content: Any) -> Any:
    with suppress(ValueError, TypeError):
        if isinstance(found := json.loads(content), dict):
            return found
    return content


def _said(content: Any, robot: str, is_accepted: bool = False) -> Said:
    pieces = list(_pieces(content, robot))
    text = "\n".join(
        _MENTION.sub("", p).strip("\n") for p in pieces if isinstance(p, str) and p.strip()
    )
    files = [piece for piece in pieces if isinstance(piece, Attachment)]
    return Said(text=text, attachments=files, is_accepted=is_accepted)


def _pieces(node: Any, robot: str) -> Iterator[str | Attachment]:
    """The text and files of a message. Each kind, quoted or not, nests them in its own way."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _pieces(item, robot)
    elif isinstance(node, dict):
        if node.get("recognition"):  # A voice message, as DingTalk heard it.
            yield str(node["recognition"])
        elif code := node.get("downloadCode") or node.get("pictureDownloadCode"):
            yield Attachment(name=node.get("fileName") or "picture", handle=f"{robot} {code}")
        elif node.get("elementType") == "TEXT":
            yield str(node.get("value", ""))
        else:
            keys = ("richText", "cardContent", "children", "text", "content", "summary")
            yield from _pieces(next((node[key] for key in keys if node.get(key)), None), robot)
