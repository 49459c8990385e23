"""DingTalk's callbacks, as messages for the core."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from assistant.frontends.bots.platform import Attachment, Incoming, Said
from assistant.text.language import has_han, normalize

_MENTION = re.compile(r"^(?:\s*@[^\s@]{1,40}(?:\s+|$))+|(?<=\s)@[^\s@]{1,40}\s*$")
_END = r"[\s。.!~了啦]*"
_REMARK = rf"(?:{_END}|\s*:\s*(?P<rest>.+))"
_COMMANDS = {
    "withdraw": rf"(?:(?:撤销|撤回|取消)采纳|unaccept){_END}",
    "accept": rf"(?:采纳|accept)(?:{_END}|(?:\s*:\s*|(?<=采纳)\s+|\s*(?=#?\d+$))(?P<rest>.+))",
    "unhelpful": rf"(?:没有?用|无用|没有?帮助|没有?解决|未解决|不对|👎|\[踩\]|-1|not helpful|unhelpful){_REMARK}",
    "helpful": rf"(?:有用|有帮助|已?解决|赞|👍|\[赞\]|\+1|helpful|solved)(?:了?[,\s]*(?:谢谢|thanks))?{_REMARK}",
}
_SESSION_SECONDS = 5400


def from_callback(data: Mapping[str, Any]) -> Incoming | None:
    bot = data.get("chatbotUserId")
    is_direct = str(data["conversationType"]) == "1"
    if data["senderId"] == bot or not (is_direct or data.get("isInAtList", True)):
        return None
    content = _parsed(data.get("text") or data.get("content"))
    said = _said(content, data.get("robotCode", ""))
    replied = content.get("repliedMsg") if isinstance(content, dict) else None
    kind, text = ("asked", said.text) if said.attachments else _command(said.text)
    quoted = None
    if isinstance(replied, dict) and not _is_own(replied, bot):
        quoted = _said(_parsed(replied.get("content")), data.get("robotCode", ""), kind == "accept")
    person = data.get("senderStaffId") or data["senderId"]
    is_english = said.text.isascii() and any(map(str.isalpha, said.text))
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
                "language": "en" if is_english and not has_han(text) else "zh",
            },
        }
    )


def _is_own(replied: Mapping[str, Any], bot: str | None) -> bool:
    """A quote of the bot's answer must not be searched for, or saved as a person's."""
    if replied.get("senderId"):
        return bool(replied["senderId"] == bot)
    return replied.get("msgType") in ("markdown", "interactiveCard")


def _command(text: str) -> tuple[str, str]:
    head = normalize(text[:40])
    for kind, pattern in _COMMANDS.items():
        if found := re.fullmatch(pattern, head + text[40:], re.I | re.S):
            rest = found.groupdict().get("rest") or ""
            return kind, text[-len(rest) :] if rest else ""
    return "asked", text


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
