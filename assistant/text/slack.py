"""Reads Slack's markup as Markdown, in live messages and in exports alike."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from assistant.text.struck import without_slack_struck

_REFERENCE = re.compile(r"<([^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def message_text(message: Mapping[str, Any], name_of: Callable[[str], str] | None = None) -> str:
    """Without `name_of`, which gives a user's name by id, mentions are left out."""
    text = _REFERENCE.sub(lambda found: _resolved(found, name_of), str(message.get("text") or ""))
    text = re.sub("|".join(_ENTITIES), lambda entity: _ENTITIES[entity[0]], text)
    text = text or "".join(_block_texts(message.get("blocks")))
    pieces = text.split("```")
    if len(pieces) % 2:  # Slack lets code start on the fence's line; Markdown does not.
        pieces[1::2] = ["\n```\n" + code.strip("\n") + "\n```\n" for code in pieces[1::2]]
        text = re.sub(r"\n\n(?=```\n)|(?<=\n```)\n\n", "\n", "".join(pieces))
    return without_slack_struck(text).strip()


def _resolved(reference: re.Match[str], name_of: Callable[[str], str] | None) -> str:
    target, label = reference[1], reference[2]
    if target[0] == "@" and name_of:
        return f"@{name_of(target[1:])}"
    if target[0] == "!" and name_of:
        return label or f"@{target[1:]}"
    if target[0] in "@!":
        return ""
    if target[0] == "#":
        return f"#{label}" if label else ""
    # Slack turns a typed "setup.py" or "pip.conf" into a link to that host.
    if label and (target.endswith(label) or not target.startswith("http")):
        return label
    return f"[{label}]({target})" if label else target


def _block_texts(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _block_texts(item)
    elif isinstance(node, dict) and node.get("type") != "actions":
        inner = node.get("elements") or node.get("text") or node.get("url") or ""
        text = inner if isinstance(inner, str) else "".join(_block_texts(inner))
        kind, style = str(node.get("type")), node.get("style")
        if isinstance(style, dict) and style.get("strike"):
            return
        if kind == "rich_text_preformatted":
            yield f"```{text}```"
        else:
            yield text + "\n" * (kind in ("section", "rich_text_section", "rich_text_quote"))
