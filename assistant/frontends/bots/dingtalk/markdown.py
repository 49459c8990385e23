"""A reply as DingTalk messages."""

import re
from urllib.parse import quote

from assistant.frontends.bots.dialect import Dialect
from assistant.frontends.bots.platform import Incoming, Part, Reply
from assistant.frontends.bots.replies import words
from assistant.text.markup import one_line, plain

# Clients differ on backslashes, so only what could become markup gets one.
_MARKUP = re.compile(r"[*`~]|\\(?=[!-/:-@\[-`{-~])|(?<![^\W_])_|_(?![^\W_])|\](?=[(:]|$)|^#|!$")


class DingMarkdown(Dialect):
    limit = 12_000  # A request may have 20,000 bytes, and JSON's escapes take some.
    bold, italic, line_break = "**", "*", "  \n"

    def size(self, text: str) -> int:
        return len(text.encode()) + sum(map(text.count, '"\\\n\t'))

    def text(self, text: str) -> str:
        text = re.sub(r"(?<![A-Za-z0-9])@", "@\u2060", _MARKUP.sub(_escape, text))
        return re.sub(r"&(?=#?\w{1,8};)", "&amp;", text).replace("<", "&lt;")

    def code(self, code: str) -> str:
        return f"`` {code} ``" if "`" in code else f"`{code}`"

    def fence(self, code: str) -> str:
        ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"{ticks}\n{code}\n{ticks}"

    def link(self, label: str, url: str) -> str:
        label = self.text(label.replace("[", "(").replace("]", ")"))
        return f"[{label}]({quote(url, safe=':/?#@!$&*+,;=%')})"

    def _marked(self, text: str, mark: str) -> str:
        # A mark between punctuation and a letter would not close.
        return f"{mark}{text}{mark}" + ("" if text[-1:].isalnum() else " ")


def _escape(mark: re.Match[str]) -> str:
    if mark[0] == "]":  # Every answer has these, and some clients would show the backslash.
        return "]" + "\u2060" * (mark.end() < len(mark.string))
    return "\\" + mark[0]


def parts_of(message: Incoming, reply: Reply) -> list[Part]:
    footer = f"\n\n> {words('rate_by_reply', reply.language)}" if reply.rates else ""
    texts = DingMarkdown().messages(reply.markdown + footer, words("too_long", reply.language))
    mentioned: list[list[str]] = [[] for _ in texts]
    # A mention needs the id both in the text and in the list.
    if message.route["staff"] and not message.is_direct:
        texts[0] = f"@{message.route['staff']}\n\n{texts[0]}"
        mentioned[0].append(message.route["staff"])
    if reply.calls:
        texts[-1] += f"\n\n@{' @'.join(reply.calls)} {words('calls', reply.language)}"
        mentioned[-1] += reply.calls
    title = one_line(re.sub(r"[@<]", "", plain(reply.markdown[:300])), 40) or "…"
    return [
        {
            "msgtype": "markdown",
            "markdown": {"title": title, "text": text},
            "at": {"atUserIds": people, "isAtAll": False},
        }
        for text, people in zip(texts, mentioned, strict=True)
    ]
