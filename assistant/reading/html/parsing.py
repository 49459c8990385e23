"""Tells HTML from other text, and parses it."""

import email
import email.policy
import html
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_HTML_NESTING, MAX_PAGE_CHARS, check_size

Element: TypeAlias = HtmlElement
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_IS_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,2000}?-->\s*){0,5}<(?:!doctype html|html|head|body)\b",
    re.I | re.S,
)
_OPENS_A_BLOCK = re.compile(
    r"\s*<(?:h[1-6]|p|div|main|article|section|meta|title|table|[uod]l|pre|ac:[\w-]+)\b", re.I
)
_VERBATIM = re.compile(r"<pre\b.*?(?:</pre>|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)", re.I | re.S)
_IS_ARCHIVED = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*[\w-]+:(?:.+\n){0,20}Content-Type: *multipart/related", re.I
)
# What Confluence writes as XML, and what libxml2 reads otherwise than a browser.
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_SELF_CLOSED = re.compile(r"<((?:ac|ri):[\w-]+|time)\b([^<>]*)/>")
_STRIKE = re.compile(r"<(/?)(?:s|strike)(?=[\s>])", re.I)
_PRE = re.compile(r"<pre\b[^<>]*>", re.I)  # A list or a table right inside it would close it.
_LEFT_OUT = re.compile(
    r"</(?:body|html) *>|[\0-\x08\x0b\x0e-\x1f\ufffe\uffff]|&#(?:x0*(?:[0-8bcef]|1[\da-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));",
    re.I,
)
_BUILD_HASH = re.compile(r"__(?=[a-z-]*\d)[a-z0-9-]{4,8}$")
_AUTHOR = re.compile(r"(?:^|[-_])(?:author|user|nick|name|username|nickname|sender)(?:-link)?$")


def is_html(text: str) -> bool:
    """A whole page, or a part of one. Markdown may open with a tag too, but does not keep to tags."""
    if _IS_PAGE.match(text[:12000]):
        return True
    if not (_OPENS_A_BLOCK.match(text[:2000]) and text.rstrip().endswith(">")):
        return False
    return not re.search(r"^(?:#{1,6} |```|[-*] )", _VERBATIM.sub("", text), re.M)


def archived_page(data: bytes) -> bytes | None:
    """The page in an MHTML file, such as Confluence's ".doc"."""
    if not _IS_ARCHIVED.match(b"\n".join(data[:4000].splitlines())):
        return None
    mail = b"\n".join(map(bytes.rstrip, data.removeprefix(BOM_UTF8).lstrip().splitlines()))
    page = email.message_from_bytes(mail, policy=email.policy.default).get_body(("html",))
    content = page.get_payload(decode=True) if page else None
    if page is None or not isinstance(content, bytes):
        raise Unreadable("a web archive with no page in it; save the page as HTML")
    return content


def parse_html(text: str) -> Element:
    check_size(len(text), MAX_PAGE_CHARS)
    text = _CDATA.sub(lambda data: html.escape(data[1], quote=False), text)
    text = _STRIKE.sub(r"<\1del", _SELF_CLOSED.sub(r"<\1\2></\1>", _LEFT_OUT.sub("", text)))
    text = _PRE.sub(r"\g<0><span>", text)
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode("utf-8", "replace") + b"<p></p>", parser)
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_HTML_NESTING:
            raise Unreadable(f"nested more than {MAX_HTML_NESTING} levels deep; save it as text")
    return root


def classes_of(element: Element) -> list[str]:
    written = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", element.get("class", "")).lower()
    return [_BUILD_HASH.sub("", name) for name in written.split()]


def is_named(element: Element, name: re.Pattern[str]) -> bool:
    return "class" in element.attrib and any(map(name.search, classes_of(element)))


def style_of(element: Element) -> str:
    return "".join(element.get("style", "").lower().split())


def words_of(element: Element, between: str = "") -> str:
    return " ".join(between.join(element.itertext()).replace("\u200b", "").split())


def is_author(element: Element) -> bool:
    is_marked = element.get("itemprop") == "author" or is_named(element, _AUTHOR)
    return is_marked and bool(words_of(element))


def has_byline(element: Element) -> bool:
    return any(inner.tag == "time" or is_author(inner) for inner in outside_code(element))


def outside_code(root: Element) -> Iterator[Element]:
    """A highlighter's classes, such as "comment" and "name", say nothing of the page."""
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if element.tag in ("pre", "code"):
            walk.skip_subtree()
        else:
            yield element


def remove(element: Element) -> None:
    """The text that follows it stays."""
    if element.getparent() is not None:
        element.drop_tree()
        element.tail = None


def rewrite(element: Element, tag: str, text: str, **attributes: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text
    element.attrib.update(attributes)
