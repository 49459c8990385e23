"""A reply as Slack messages, in mrkdwn."""

import hashlib
import re
from urllib.parse import quote

from assistant.frontends.bots.dialect import Dialect
from assistant.frontends.bots.platform import Incoming, Part, Reply
from assistant.frontends.bots.replies import words

# mrkdwn has no escape for its marks, but leaves code alone.
_WOULD_BE_STYLED = re.compile(r"(?<![!-~])(?:[*_~][!-_a-~]{1,200})")


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


class Mrkdwn(Dialect):
    limit = 2900  # A section holds 3,000 characters.
    bold, italic, line_break = "*", "_", "\n"

    def size(self, text: str) -> int:
        """An update counts bytes: 4,000 of them, of which some are left for the mentions."""
        return max(len(text.encode("utf-16-le")) // 2, len(text.encode()) * self.limit // 3600)

    def text(self, text: str) -> str:
        text = re.sub(r"@(?=here|channel|everyone)", "@\u2060", text.replace("`", "'"))
        return _escaped(_WOULD_BE_STYLED.sub(r"`\g<0>`", text))

    def code(self, code: str) -> str:
        return self.fence(code) if "`" in code else f"`{_escaped(code)}`"

    def fence(self, code: str) -> str:
        return "```\n" + _escaped(code).replace("```", "``\u2060`") + "\n```"

    def link(self, label: str, url: str) -> str:
        return f"<{_escaped(quote(url, safe=':/?#[]@!$&()*+,;=%'))}|{_escaped(label)}>"

    def _marked(self, text: str, mark: str) -> str:
        return f"\u200b{mark}{text}{mark}\u200b"  # Beside a Chinese character, a mark needs a gap.


def parts_of(message: Incoming, reply: Reply) -> list[Part]:
    texts = Mrkdwn().messages(reply.markdown, words("too_long", reply.language))
    parts = [_part(message, n, text, reply) for n, text in enumerate(texts)]
    last = parts[-1]
    if reply.calls:
        mentions = " ".join(
            f"<!subteam^{who}>" if who[0] == "S" else f"<@{who}>" for who in reply.calls
        )
        call = f"{mentions} {words('calls', reply.language)}"
        last["blocks"].append(_section(call))
        last["text"] += f"\n{call}"
    if reply.rates:
        buttons = [
            {
                "type": "button",
                "action_id": action,
                "value": reply.rates,
                "text": {"type": "plain_text", "text": words(label, reply.language)},
            }
            for action, label in (("helpful", "rate_up"), ("unhelpful", "rate_down"))
        ]
        last["blocks"].append({"type": "actions", "elements": buttons})
    return parts


def _part(message: Incoming, position: int, text: str, reply: Reply) -> Part:
    # By this id a part is found again, if the response to its posting was lost.
    name = hashlib.sha256(f"{message.key} {position}".encode()).hexdigest()[:16]
    aside = {"user": message.person} if reply.is_aside else {}
    return {"text": text, "blocks": [_section(text) | {"block_id": name}], **aside}


def _section(text: str) -> Part:
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
