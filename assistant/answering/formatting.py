"""Makes a source's text read well as Markdown, without changing a word of it."""

import re
import textwrap
from collections.abc import Callable, Mapping
from urllib.parse import quote

from assistant.text.code import code_lines
from assistant.text.injections import without_injections
from assistant.text.language import has_han
from assistant.text.logs import error_in, is_log_line
from assistant.text.markup import (
    HTML_LINK,
    IMAGE,
    LAYOUT_TAG,
    LINK,
    RULE,
    fenced_lines,
    one_line,
    outside_code,
    tag_remover,
    unescape,
)

_ANSWER_LABEL = re.compile(r"^\s*(?:[+*-] )?(?:\*\*)?(?:A|答复?|回答)(?:\*\*)? ?[:：](?:\*\*)?\s*")
_HTML_CODE = re.compile(r"</?code\b[^<>]{0,200}>", re.I)
_HTML_BLOCK = re.compile(r"[ \t]*</?pre\b[^<>]{0,200}>[ \t]*", re.I)
_SPAN_OR_LINK = re.compile(rf"`[^`\n]{{1,1000}}`|{LINK.pattern}")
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


def as_link(title: str, url: str | None, limit: int = 100) -> str:
    """Empty unless the address is on the web."""
    is_web = url and url.startswith(("https://", "http://"))
    return f"[{as_text(title, limit)}]({_target(url or '')})" if is_web else ""


def _target(url: str) -> str:
    return re.sub(r"[\s()<>\\]", lambda unsafe: quote(unsafe[0]), url)


def readable(
    text: str, picture: str, noise: str = "", links: Mapping[str, str] | None = None
) -> str:
    """`picture` stands for an image; lines equal to `noise` are a scraper's leftovers.

    `links` has the addresses of relative links. Without one, such a link leads nowhere from here.
    """
    untagged = tag_remover(text)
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
            line = _ANSWER_LABEL.sub("", line) if number == 0 else line
            out.append(_prose(line, picture, links or {}, untagged))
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


def _prose(
    line: str, picture: str, links: Mapping[str, str], untagged: Callable[[str], str]
) -> str:
    if RULE.match(line) or _RST_CODE.fullmatch(line):
        return ""
    line = HTML_LINK.sub(r"[\2](\1)", line)
    line = _HTML_CODE.sub("`", line) if "</code>" in line else line

    def linked(words: str, target: str, otherwise: str) -> str:
        url = _target(links[target]) if target in links else target
        return f"[{words}]({url})" if re.match(r"https?://", url) else otherwise

    line = IMAGE.sub(lambda image: linked(picture, image[2], f"({picture})"), line)
    line = _SPAN_OR_LINK.sub(lambda x: x[0] if x[2] is None else linked(x[1], x[2], x[1]), line)
    line = outside_code(line, lambda text: _BARE_NUMBER.sub(r"\\[\1\\]", untagged(text)))
    line = re.sub(r"^#{1,6} +(.+)", r"**\1**", line)
    return line.rstrip() if _BLOCK_START.match(line) else re.sub(r"^ {4,}", "   ", line.rstrip())
