"""Turns the HTML and the references inside a paragraph into plain Markdown."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from markdown_it.common.utils import normalizeReference

from assistant.text.markup import HTML_LINK, INLINE_CODE, outside_code, tag_remover, unescape

# Yuque colours the text inside a code span.
_STYLING = re.compile(r"<(font|span) (?:style|color)=[^<>]{1,300}>(.{0,1000}?)</\1>")
_CODE = re.compile(r"<(code|kbd|tt)\b[^<>]{0,200}>([^`\n]{1,1000}?)</\1>", re.I)
_BREAK = re.compile(r"[ \t]{0,9}</?br ?/?>[ \t]{0,9}\n?", re.I)
_UNSEEN = re.compile(r"<!--.{0,2000}?-->|\{/\*.{0,2000}?\*/\}|\{: ?[.#\w][^{}\n]{0,80}\}", re.S)
_REFERENCE = re.compile(r"(?<![\w\]])\[([^\[\]\n]{1,300})\](?:\[([^\[\]\n]{0,100})\])?(?![(:])")
_ROLE = re.compile(r"\{([a-z][a-z:-]{1,20})\}`([^`\n]{1,300})`")


def inline(text: str, references: Mapping[str, Any], line_break: str = "\n") -> str:
    if "<" in text or "{" in text:
        text = INLINE_CODE.sub(lambda code: _STYLING.sub(r"\2", code[0]), text)
        text = _ROLE.sub(lambda role: cross_reference(role[1], role[2]), text)
        untagged = tag_remover(text)
        text = outside_code(text, lambda prose: _CODE.sub(_as_code, prose))
        text = outside_code(text, lambda prose: _without_html(prose, line_break))
        text = outside_code(text, untagged)

    def linked(use: re.Match[str]) -> str:
        target = references.get(normalizeReference(use[2] or use[1]))
        return f"[{use[1]}]({target['href']})" if target else use[0]

    return (outside_code(text, lambda s: _REFERENCE.sub(linked, s)) if references else text).strip()


def cross_reference(role: str, content: str, labels: Collection[str] = ()) -> str:
    """A Sphinx role. Only a page, or one of this page's `labels`, is known well enough to link."""
    named = re.fullmatch(r"(.+?)\s*<([^<>]+)>", content, re.S)
    target = (named[2] if named else content).replace(" ", "-")
    words = " ".join(named[1].split()) if named else content.rpartition("/")[2]
    if role == "doc" or (role == "ref" and target.lower() in labels):
        return f"[{words}]({target if role == 'doc' else '#' + target.replace('_', '-')})"
    return words if named or role == "ref" else f"`{content.removeprefix('~')}`"


def _as_code(code: re.Match[str]) -> str:
    return f"`{unescape(tag_remover(code[2])(code[2]))}`"


def _without_html(prose: str, line_break: str) -> str:
    return _BREAK.sub(line_break, HTML_LINK.sub(r"[\2](\1)", _UNSEEN.sub("", prose)))
