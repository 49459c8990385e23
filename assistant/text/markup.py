"""Reads through Markdown: its code, its links and the HTML that pages mix in."""

import html
import re
from collections.abc import Callable, Sequence

FENCE = re.compile(r"^[ \t>]{0,40}(?:[-*+] |\d{1,3}\. )?(`{3,}|~{3,})([^`]*)$")
INLINE_CODE = re.compile(r"(?<!`)(`{1,2})(?!`)([^\n]{1,1000}?)(?<!`)\1(?!`)")
IMAGE = re.compile(r"!\[([^\[\]\n]{0,300})\]\(([^()\s]{0,1000})[^()\n]{0,200}\)")
LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\(([^()\s]{0,1000})[^()\n]{0,200}\)")
HTML_LINK = re.compile(
    r"<a\s[^<>]{0,200}?href=[\"']?([^\s\"'<>]{1,500})[^<>]{0,200}>([^<>]{1,200})</a>", re.I
)
URL = re.compile(r"https?://[!#-&*-;=?-Z\\^_a-~]+(?<![.,;:!?])")
LAYOUT_TAG = re.compile(
    r"</?(a|b|i|u|p|br|em|hr|h[1-6]|ul|ol|li|td|th|tr|div|img|pre|sub|sup|code|font|span|table|kbd"
    r"|tbody|thead|center|strong|details|summary|section|aside|var|mark|small|picture)"
    r"(?:\s[^<>]{0,500})?/?>",
    re.I,
)
_OFTEN_UNCLOSED = frozenset("br hr img p li td th tr div tbody thead".split())
RULE = re.compile(r"^\s{0,8}(?:[-_*=~—] ?){3,}\s*$")
_LINE_MARK = re.compile(r"^[ \t]{0,20}(?:(?:#{1,6}|>|[-*+•]) +){1,4}", re.M)
_ANY_MARKUP = re.compile(r"[\[`<*&\\]|^\s{0,20}+[-#>+•_=~—]|~~~", re.M)
_ESCAPE = re.compile(r"\\([_*<>\[\]#|`~()-])")


def fenced_lines(lines: Sequence[str]) -> list[bool]:
    """For each line, whether it belongs to a fenced code block, fences included."""
    inside: list[bool] = []
    opening = ""
    for line in lines:
        fence = FENCE.match(line)
        inside.append(bool(opening or fence))
        if fence and not opening:
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            opening = ""
    return inside


def outside_code(line: str, change: Callable[[str], str]) -> str:
    """Apply `change` to the parts of a line that are not inline code."""
    pieces, position = [], 0
    for code in INLINE_CODE.finditer(line):
        pieces += [change(line[position : code.start()]), code[0]]
        position = code.end()
    return "".join([*pieces, change(line[position:])])


def tag_remover(whole: str, filler: str = "") -> Callable[[str], str]:
    """For any piece of `whole`. A bare tag that it never closes, as in `--table <table>`, stays."""
    markup = _OFTEN_UNCLOSED | {name.lower() for name in re.findall(r"</(\w{1,10})>", whole)}

    def removed(tag: re.Match[str]) -> str:
        is_markup = tag[1].lower() in markup or "=" in tag[0] or tag[0] == tag.string.strip()
        return filler if is_markup else tag[0]

    return lambda piece: LAYOUT_TAG.sub(removed, piece)


def without_code(text: str) -> str:
    lines = text.split("\n")
    prose = (line for line, is_code in zip(lines, fenced_lines(lines), strict=True) if not is_code)
    return INLINE_CODE.sub(" ", "\n".join(prose))


def unescape(text: str) -> str:
    """Undo backslash escapes and character references. A URL's `&copy=1` is left alone."""
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", text))


def plain(text: str) -> str:
    """The words that a reader sees, without marks, tags or link targets."""
    if not _ANY_MARKUP.search(text):
        return text.strip()
    lines = text.split("\n")
    kept, untagged = [], tag_remover(text, " ")
    for line, is_code in zip(lines, fenced_lines(lines), strict=True):
        if not is_code and not _ANY_MARKUP.search(line):
            kept.append(line)
        elif not is_code:
            line = LINK.sub(r"\1", IMAGE.sub("", line))
            line = outside_code(line, lambda s: unescape(untagged(s).replace("**", "")))
            kept.append("" if RULE.match(line) else _LINE_MARK.sub("", line).replace("`", ""))
        elif not FENCE.match(line):
            kept.append(line)
    return "\n".join(kept).strip()


def one_line(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
