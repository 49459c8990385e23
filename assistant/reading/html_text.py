"""Parses HTML, and gives what a reader sees of it as Markdown."""

import re
import warnings
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from assistant.reading.document import fenced
from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_NESTING, MAX_PAGE_CHARS, check_size
from assistant.reading.times import WHEN
from assistant.text.markup import URL

_IS_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,500}?-->\s*){0,3}<(?:!doctype html|html|head|body)\b",
    re.I | re.S,
)
_OPENS_A_BLOCK = re.compile(r"\s*<(?:h[1-6]|p|div|main|article|section|meta|title)\b", re.I)
_NESTING_TAG = re.compile(r"<(/?)(?:div|span|section|article|blockquote|ul|ol|table)\b", re.I)
_FURNITURE = ["script", "style", "nav", "footer", "button", "template", "noscript", "svg"]
_BLOCKS = frozenset(
    "p div li tr br ul ol table section article main header blockquote cite aside dd dt h1 h2 h3 h4 h5 h6".split()
)
_BUILD_HASH = re.compile(r"__(?=[a-z-]*\d)[a-z0-9-]{4,8}$")
_HIDDEN_CLASS = frozenset(["hidden", "d-none", "hide"])


def is_html(text: str) -> bool:
    """A whole page, or a part of one. Markdown may open with a tag too, but does not keep to tags."""
    if _IS_HTML.match(text[:2000]):
        return True
    is_wrapped = _OPENS_A_BLOCK.match(text[:2000]) and text.rstrip().endswith(">")
    return bool(is_wrapped) and not re.search(r"^(?:#{1,6} |```|[-*] )", text, re.M)


def as_markdown(fragment: str) -> str:
    """The HTML of one post in an export."""
    return "\n\n".join(text for text, _ in blocks_of(without_furniture(parse_html(fragment))))


def parse_html(text: str) -> BeautifulSoup:
    check_size(len(text), MAX_PAGE_CHARS)
    # Unclosed <li> and <p> nest too, so only tags that pages always close are counted.
    steps = (-1 if closes else 1 for closes in _NESTING_TAG.findall(text))
    if max(accumulate(steps), default=0) > 5 * MAX_NESTING:
        raise Unreadable(f"nested more than {5 * MAX_NESTING} levels deep; save it as text")
    # At each tag or comment that never closes, Python's parser would search all the rest again.
    for opens, closes in (("<!--", "-->"), ("<", ">")):
        closed, mark, rest = text.rpartition(closes)
        text = closed + mark + rest.replace(opens, "&lt;" + opens[1:])
    with warnings.catch_warnings(action="ignore"):  # A post may look like a URL or a file name.
        return BeautifulSoup(text, "html.parser")


def without_furniture(soup: BeautifulSoup) -> BeautifulSoup:
    for element in soup.find_all(
        lambda tag: (
            tag.name in _FURNITURE
            or _is_hidden(tag)
            or (tag.name == "aside" and "quote" not in classes_of(tag))
        )
    ):
        element.extract()
    return soup


def classes_of(tag: Tag) -> list[str]:
    names = (
        re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name)
        for name in tag.get_attribute_list("class")
        if name
    )
    return [_BUILD_HASH.sub("", name.lower()) for name in names]


def _is_hidden(tag: Tag) -> bool:
    style = str(tag.get("style", "")).replace(" ", "")
    return (
        tag.has_attr("hidden")
        or "display:none" in style
        or bool(_HIDDEN_CLASS & set(classes_of(tag)))
    )


def blocks_of(root: Tag) -> Iterator[tuple[str, int]]:
    """The element's paragraphs as Markdown, each with its line in the file."""
    text, line = "", root.sourceline or 1
    pending: list[Any] = [None, root]  # None ends a block. A stack, as pages nest deeply.
    while pending:
        node = pending.pop()
        if node is None or (isinstance(node, Tag) and (node.name in _BLOCKS or node.name == "pre")):
            if text.strip(" #-"):
                yield " ".join(text.split()), line
                text = ""
        if isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            text += node
        elif isinstance(node, Tag):
            line = line if text.strip(" #-\n") else node.sourceline or line
            if node.name == "pre":
                yield fenced(node.get_text()), line
            elif node.name == "code":
                text += f"`{node.get_text()}`"
            elif node.name == "sup":
                # Neither 10⁶ nor a footnote's number may join the digits before it.
                text += "" if node.a or node.find_parent("a") else f"^{node.get_text()}"
            elif node.name == "a" and (link := _as_link(node)):
                text += link
            else:
                if re.fullmatch(r"h[1-6]|li", node.name):
                    text = "- " if node.name == "li" else "#" * int(node.name[1]) + " "
                is_field = node.name in ("td", "th") or (
                    node.name in ("span", "time") and WHEN.search(node.string or "")
                )
                text += " " if is_field else ""
                if node.name in ("blockquote", "aside") and (quote := _as_quote(node)):
                    yield quote, line
                    continue
                pending += [None] * (node.name in _BLOCKS) + list(reversed(node.contents))


def _as_quote(element: Tag) -> str:
    inner = Tag(name="div")
    inner.extend(list(element.contents))
    return "\n".join(f"> {line}" for text, _ in blocks_of(inner) for line in text.split("\n"))


def _as_link(anchor: Tag) -> str | None:
    """Only a link inside a sentence: "download it here" is no fix without its address."""
    address = URL.fullmatch(str(anchor.get("href", "")))
    if not (address and anchor.parent and anchor.parent.name == "p" and anchor.string):
        return None
    label = anchor.string.strip()
    return address[0] if label in address[0] else f"[{label}]({address[0]})"
