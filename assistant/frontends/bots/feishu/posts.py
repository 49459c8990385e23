"""A reply as Feishu's rich text. Its elements hold plain text, so nothing needs escaping."""

import hashlib
import json
import re
from collections.abc import Iterator

from assistant.frontends.bots.dialect import Dialect
from assistant.frontends.bots.platform import Incoming, Part, Reply
from assistant.frontends.bots.replies import words

# Control characters, which no answer holds, mark the code and the links until they become elements.
_MARKED = re.compile("\x02```\n(.*?)\n```\x02|\x03(.*?)\x03(.*?)\x03", re.S)
_ELEMENT_BYTES = 50

Element = dict[str, str]


class Post(Dialect):
    limit = 12_000  # A request may have 30 kB, but so long a message is hard to read.
    bold, italic, line_break = "", "", "\n"

    def size(self, text: str) -> int:
        """The post is JSON within JSON."""
        nested = json.dumps(json.dumps(text, ensure_ascii=False), ensure_ascii=False)
        return len(nested.encode()) + _ELEMENT_BYTES * sum(map(text.count, "\x02\x03"))

    def text(self, text: str) -> str:
        return re.sub("[\x02\x03]", "", text).replace("<at ", "<\u2060at ")

    def code(self, code: str) -> str:
        return f"`{self.text(code)}`"

    def fence(self, code: str) -> str:
        return "\x02```\n" + re.sub("[\x02\x03]", "", code) + "\n```\x02"

    def link(self, label: str, url: str) -> str:
        return f"\x03{self.text(label)}\x03{self.text(url)}\x03"


def parts_of(message: Incoming, reply: Reply) -> list[Part]:
    footer = f"\n\n{words('rate_by_reply', reply.language)}" if reply.rates else ""
    texts = Post().messages(reply.markdown + footer, words("too_long", reply.language))
    posts = [[row for row in _rows(text) if row] for text in texts]
    if reply.calls:
        mentions = [{"tag": "at", "user_id": person} for person in reply.calls]
        posts[-1].append([*mentions, {"tag": "text", "text": f" {words('calls', reply.language)}"}])
    return [
        {
            "msg_type": "post",
            "content": json.dumps({"zh_cn": {"content": rows}}, ensure_ascii=False),
            # For an hour, Feishu sends at most one message with this id.
            "uuid": hashlib.sha256(f"{message.key} {position}".encode()).hexdigest()[:32],
        }
        for position, rows in enumerate(posts)
    ]


def _rows(text: str) -> Iterator[list[Element]]:
    """Code has a row to itself."""
    row: list[Element] = []
    pieces = _MARKED.split(text)
    for start in range(0, len(pieces), 4):
        plain, code, label, url = (
            piece or "" for piece in [*pieces[start : start + 4], "", "", ""][:4]
        )
        plain = plain.rstrip("\n") if code else plain
        if plain := plain if row else plain.lstrip("\n"):
            row.append({"tag": "text", "text": plain})
        if url:
            row.append({"tag": "a", "text": label, "href": url})
        elif code:
            yield from (row, [{"tag": "code_block", "language": "PLAIN_TEXT", "text": code}])
            row = []
    yield row
