"""Makes a source's text read well as Markdown, without changing a word of it."""

import re
import textwrap

from assistant.text.code import code_lines
from assistant.text.injections import without_injections
from assistant.text.language import has_han
from assistant.text.logs import error_in, is_log_line
from assistant.text.markup import (
    IMAGE,
    LAYOUT_TAG,
    LINK,
    RULE,
    fenced_lines,
    one_line,
    outside_code,
    unescape,
)

_ANSWER_LABEL = re.compile(r"^\s*(?:[+*-] )?(?:\*\*)?(?:A|答复?|回答)(?:\*\*)? ?[:：](?:\*\*)?\s*")
_HTML_LINK = re.compile(
    r"<a\s[^<>]{0,200}?href=[\"']?([^\s\"'<>]{1,500})[^<>]{0,200}>([^<>]{1,200})</a>", re.I
)
_HTML_CODE = re.compile(r"</?code\b[^<>]{0,200}>", re.I)
_HTML_BLOCK = re.compile(r"[ \t]*</?pre\b[^<>]{0,200}>[ \t]*", re.I)
_BARE_NUMBER = re.compile(r"(?<![\w\])])\[(\d{1,2})\](?![(\[])", re.A)
_GLUED_STATEMENT = re.compile(r"\w\([^()]{0,300}\)\w+ ?[=(]|\]\w+=\w+\(")
_BLOCK_START = re.compile(r"\s*(?:[-*+>|#]|\d{1,3}[.)] )")
_RST_CODE = re.compile(r"\s*\.\. code(?:-block)?::.*")


def as_code(text: str, limit: int = 160) -> str:
    """Someone's words as inline code, in which nothing is markup."""
    return f"`{one_line(text, limit).replace('`', chr(39))}`"


def as_text(text: str, limit: int = 100) -> str:
    """A title inside a sentence, where it must not turn into a link, a tag or a mark."""
    return re.sub(r"([\[\]<*`]|(?<!\w)_)", r"\\\1", one_line(text, limit))


def readable(text: str, picture: str, noise: str = "") -> str:
    """`picture` stands for an image; lines equal to `noise` are a scraper's leftovers."""
    lines = [
        line
        for line in _without_html_blocks(without_injections(text)).split("\n")
        if not noise or line.strip() != noise
    ]
    lines = textwrap.dedent("\n".join(lines)).strip("\n").split("\n")
    fenced = fenced_lines(lines)
    loose = _loose_code(
        [("" if inside else line) for line, inside in zip(lines, fenced, strict=True)], fenced
    )
    out: list[str] = []
    block: list[str] = []
    for number, line in enumerate(lines):
        if loose[number]:
            block.append(line)
            continue
        out += _fence(block)
        block = []
        if fenced[number]:
            out.append(line)
        else:
            follows_prose = (
                number > 0
                and lines[number - 1].strip()
                and not (fenced[number - 1] or loose[number - 1])
            )
            if (
                follows_prose
                and line.strip()
                and has_han(out[-1] + line)
                and not _BLOCK_START.match(line)
            ):
                out[-1] += "  "  # A line break that the author meant; Markdown would drop it.
            out.append(_prose(line, picture, is_first=number == 0))
    out += _fence(block)
    if fenced_lines([*out, "after"])[-1]:
        out.append(
            next(
                re.sub(r"[^`~]", "", line)
                for line in reversed(out)
                if re.match(r"\s*(```|~~~)", line)
            )
        )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(out)).strip()


def has_glued_code(text: str) -> bool:
    """Whether a scraper has run the lines of a program together."""
    return any(_GLUED_STATEMENT.search(line) and "`" not in line for line in text.split("\n"))


def _without_html_blocks(text: str) -> str:
    if "```" in text or "<pre" not in text:
        return text
    pieces = _HTML_BLOCK.split(text)
    pieces[1::2] = [
        "\n```\n" + unescape(LAYOUT_TAG.sub("", piece)).strip("\n") + "\n```\n"
        for piece in pieces[1::2]
    ]
    return "".join(pieces)


def _loose_code(lines: list[str], fenced: list[bool]) -> list[bool]:
    marks = [code and not inside for code, inside in zip(code_lines(lines), fenced, strict=True)]
    for number, line in enumerate(lines):
        error = (
            None
            if has_han(line) or _BLOCK_START.match(line) or "`" in line or "<" in line
            else error_in(line)
        )
        is_output = (
            error and error.strength > 1 and (is_log_line(line) or line.strip() == error.text)
        )
        marks[number] |= bool(is_output or (_GLUED_STATEMENT.search(line) and "`" not in line))
    return marks


def _fence(block: list[str]) -> list[str]:
    return ["", "```", textwrap.dedent("\n".join(block)).strip("\n"), "```", ""] if block else []


def _prose(line: str, picture: str, is_first: bool) -> str:
    if RULE.match(line) or _RST_CODE.fullmatch(line):
        return ""
    line = _HTML_CODE.sub(
        "`", _HTML_LINK.sub(r"[\2](\1)", _ANSWER_LABEL.sub("", line) if is_first else line)
    )
    line = IMAGE.sub(
        lambda image: f"[{picture}]({image[2]})" if "://" in image[2] else f"({picture})", line
    )
    # A relative link leads nowhere from here.
    line = LINK.sub(lambda link: link[0] if re.match(r"https?://", link[2]) else link[1], line)
    line = outside_code(line, lambda text: _BARE_NUMBER.sub(r"\\[\1\\]", LAYOUT_TAG.sub("", text)))
    line = re.sub(r"^#{1,6} +(.+)", r"**\1**", line)
    return line.rstrip() if _BLOCK_START.match(line) else re.sub(r"^ {4,}", "   ", line.rstrip())
