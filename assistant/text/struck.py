"""Takes out what a writer has struck out, and leaves every line where it was."""

import re
from itertools import groupby

from assistant.text.language import HAN
from assistant.text.markup import INLINE_CODE, fenced_lines

_TAGGED = (
    r"<(?P<tag>del|s|strike)(?: [^<>]{0,200})?>(?:(?!<(?P=tag)>).){1,3000}?</(?P=tag)>"
    r"|<(?P<styled>span|font) [^<>]{0,200}line-through[^<>]{0,200}>.{0,3000}?</(?P=styled)>"
)
_TILDES = r"(?<![~\\])~~(?=[^~\s])(?:[^~\n]|~(?!~)|\n(?!\n)){1,3000}?(?<!\s)~~(?!~)"
# Code comes first, so that nothing inside it is taken for a mark.
_CODE = INLINE_CODE.pattern
_IN_MARKDOWN = re.compile(rf"{_CODE}|(?P<struck>{_TAGGED}|{_TILDES})(?P<space> ?)", re.S | re.I)
_IN_SLACK = re.compile(
    rf"{_CODE}|(?P<struck>(?<![!-'*-^`-~])~(?=[^\s~/])[^~\n]{{1,3000}}(?<!\s)~(?![!-&*+/-9<-~]))(?P<space> ?)"
)
# In Chinese chat, a pair of tildes softens the end of a sentence.
_FLOURISH = re.compile(rf"[{HAN}]~~.*[{HAN}]~~$", re.S)
_SPECIAL_TOKEN = re.compile(
    r"<s>.*(?:\[INST\]|<\||\{|\bassistant\b)|<s>\W*(?:and|or|和|与)?\W*</s>", re.S | re.I
)


def without_struck(text: str, *, is_markdown: bool = True) -> str:
    """Where nothing says that the text is Markdown, tildes after Chinese words are left."""
    if "~~" not in text and "</" not in text:
        return text
    return _outside_fences(text, _IN_MARKDOWN, is_markdown)


def without_slack_struck(text: str) -> str:
    return _outside_fences(text, _IN_SLACK, True) if "~" in text else text


def _outside_fences(text: str, marked: re.Pattern[str], is_markdown: bool) -> str:
    def removed(found: re.Match[str]) -> str:
        before, struck = found.string[max(found.start() - 1, 0) : found.start()], found["struck"]
        if not struck or _SPECIAL_TOKEN.match(struck):
            return found[0]
        if not is_markdown and _FLOURISH.match(before + struck):
            return found[0]
        return "\n" * struck.count("\n") + found["space"] * bool(before.strip())

    lines = text.split("\n")
    runs = groupby(zip(lines, fenced_lines(lines), strict=True), lambda pair: pair[1])
    pieces = (("\n".join(line for line, _ in run), is_code) for is_code, run in runs)
    return "\n".join(piece if is_code else marked.sub(removed, piece) for piece, is_code in pieces)
