"""What people type to rate or to accept an answer, where there are no buttons."""

import re

from assistant.text.language import normalize

_END = r"[\s。.!~了啦]*"
_REMARK = rf"(?:{_END}|\s*:\s*(?P<rest>.+))"
_COMMANDS = {
    "withdraw": rf"(?:(?:撤销|撤回|取消)采纳|unaccept){_END}",
    "accept": rf"(?:采纳|accept)(?:{_END}|(?:\s*:\s*|(?<=采纳)\s+|\s*(?=#?\d+$))(?P<rest>.+))",
    "unhelpful": rf"(?:没有?用|无用|没有?帮助|没有?解决|未解决|不对|👎|\[踩\]|-1|not helpful|unhelpful){_REMARK}",
    "helpful": rf"(?:有用|有帮助|已?解决|赞|👍|\[赞\]|\+1|helpful|solved)(?:了?[,\s]*(?:谢谢|thanks))?{_REMARK}",
}


def command_in(text: str) -> tuple[str, str]:
    """The kind of message, and the rest of its text."""
    head = normalize(text[:40])
    for kind, pattern in _COMMANDS.items():
        if found := re.fullmatch(pattern, head + text[40:], re.I | re.S):
            rest = found.groupdict().get("rest") or ""
            return kind, text[-len(rest) :] if rest else ""
    return "asked", text


def language_of_notices(text: str) -> str:
    """For a command that has no words of its own to tell by."""
    return "en" if text.isascii() and any(map(str.isalpha, text)) else "zh"
