"""Saved web pages: Q&A markup by schema.org data or CSS classes, anything else as a document."""

import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from assistant.reading.boilerplate import date_in
from assistant.reading.converted import Converted, fenced
from assistant.reading.entries import Excerpt, Unreadable
from assistant.reading.limits import MAX_NESTING, MAX_PAGE_CHARS, check_size
from assistant.reading.origin import Origin
from assistant.reading.threads.marks import Header, is_chrome, parse_header
from assistant.reading.threads.posts import Post
from assistant.reading.threads.trust import thread_of
from assistant.records import Passage
from assistant.text.markup import URL
from assistant.text.secrets import mask_secrets

_IS_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,500}?-->\s*){0,3}<(?:!doctype html|html|head|body)\b",
    re.I | re.S,
)
_OPENS_A_BLOCK = re.compile(r"\s*<(?:h[1-6]|p|div|main|article|section|meta|title)\b", re.I)
_NESTING_TAG = re.compile(r"<(/?)(?:div|span|section|article|blockquote|ul|ol|table)\b", re.I)
_FURNITURE = ["script", "style", "nav", "footer", "aside", "button", "template", "noscript", "svg"]
_BLOCKS = frozenset(
    "p div li tr br ul ol table section article main header blockquote dd dt h1 h2 h3 h4 h5 h6".split()
)
_REPLY_CLASS = re.compile(
    r"(?:[a-z]+[-_]+)?(?:answer|reply|comment|post)(?:[-_]+(?:item|card|box|wrap|wrapper|container|root|row|block)){0,2}"
)
_ACCEPTED_CLASS = re.compile(
    r"(?:^|[-_])(?:accepted|best|solution|adopted|chosen)(?:$|[-_]|answer)"
)
_NOT_A_MARK = re.compile(r"(?:^|[-_])(?:not|non|no|un|has|btn|button|mark|false)(?:$|[-_])")
_BODY_CLASS = re.compile(r"(?:^|[-_])(?:body|bd|content|text|cooked|prose)$")
_BUILD_HASH = re.compile(r"__(?=[a-z-]*\d)[a-z0-9-]{4,8}$")
_HIDDEN_CLASS = frozenset(["hidden", "d-none", "hide"])


@dataclass
class WebPage(Converted):
    title: str = ""
    posts: list[Post] = field(default_factory=list)

    def add_element(self, element: Tag, origin: int | None = None) -> Excerpt:
        start = len(self.lines)
        for text, line in _blocks(element):
            self.add_paragraph(text, origin or line, origin or line + text.count("\n"))
        return self.excerpt_from(start)


def is_html(text: str) -> bool:
    """A whole page, or a part of one. Markdown may open with a tag too, but does not keep to tags."""
    if _IS_HTML.match(text[:2000]):
        return True
    is_wrapped = _OPENS_A_BLOCK.match(text[:2000]) and text.rstrip().endswith(">")
    return bool(is_wrapped) and not re.search(r"^(?:#{1,6} |```|[-*] )", text, re.M)


def as_markdown(fragment: str) -> str:
    """The HTML of one post in an export."""
    return "\n\n".join(text for text, _ in _blocks(_without_furniture(_parsed(fragment))))


def read_html(text: str, origin: Origin) -> list[Passage]:
    page = _web_page(text)
    if not page.posts:
        return page.as_page(origin)
    return page.passages(origin, [replace(thread_of(page.title, page.posts, origin), url=page.url)])


def _parsed(text: str) -> BeautifulSoup:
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


def _without_furniture(soup: BeautifulSoup) -> BeautifulSoup:
    for element in soup.find_all(lambda tag: tag.name in _FURNITURE or _is_hidden(tag)):
        element.extract()
    return soup


def _web_page(text: str) -> WebPage:
    soup = _parsed(text)
    heading = soup.find("h1") or soup.find("title")
    canonical = soup.select_one("link[rel=canonical][href]")
    address = URL.fullmatch(str(canonical["href"])) if canonical else None
    page = WebPage(
        title=mask_secrets(" ".join(heading.get_text().split())) if heading else "",
        url=mask_secrets(address[0]) if address else None,
    )
    _add_linked_data(page, soup)
    replies = _reply_elements(_without_furniture(soup))
    if replies and len(replies) >= len(page.posts):
        marked = [post.excerpt.text for post in page.posts if post.header.accepted]
        page.posts = _marked_up_posts(page, soup, replies, marked)
    elif not page.posts:
        page.add_element(soup.find("main") or soup.body or soup)
    return page


def _classes(tag: Tag) -> list[str]:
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
        or bool(_HIDDEN_CLASS & set(_classes(tag)))
    )


def _is_reply(tag: Tag) -> bool:
    return "Answer" in str(tag.get("itemprop", "")) or any(
        map(_REPLY_CLASS.fullmatch, _classes(tag))
    )


def _reply_elements(soup: BeautifulSoup) -> list[Tag]:
    """The posts, without the wrappers around them or the comments inside them."""
    found = [
        tag for tag in soup.find_all(_is_reply) if not tag.find("h1") and tag.get_text().strip()
    ]
    answers = [tag for tag in found if "answer" in f"{tag.get('itemprop')} {_classes(tag)}".lower()]
    if not answers and len(found) < 2:
        return []
    chosen = {id(tag) for tag in answers or found}
    posts = [
        tag
        for tag in found
        if id(tag) in chosen and sum(id(t) in chosen for t in tag.find_all(True)) < 2
    ]
    kept = {id(tag) for tag in posts}
    return [tag for tag in posts if not any(id(parent) in kept for parent in tag.parents)]


def _body_of(element: Tag) -> Tag | None:
    named = element.select_one("[itemprop=text]")
    return named or element.find(lambda tag: any(map(_BODY_CLASS.search, _classes(tag))))


def _marked_up_posts(
    page: WebPage, soup: BeautifulSoup, replies: list[Tag], marked: list[str]
) -> list[Post]:
    for element in replies:
        element.extract()
    posts = [_post(page, element) for element in replies]
    posts = [
        replace(p, header=replace(p.header, accepted=True)) if p.excerpt.text in marked else p
        for p in posts
    ]
    asked = soup.select_one("[itemtype$=Question]") or soup.find(
        lambda tag: any(name.startswith("question") for name in _classes(tag)) and tag.name != "h1"
    )
    if (
        asked is None
        and "answer" not in str(_classes(replies[0]))
        and not replies[0].get("itemprop")
    ):
        return posts  # A forum that shows the question as its first post.
    asked = asked or soup.find("main") or soup.body or soup
    for heading in asked.find_all(["h1", "title"]):
        heading.extract()
    return [_post(page, asked), *posts]


def _post(page: WebPage, element: Tag) -> Post:
    """Marks count on the post and in its byline, never inside what its author wrote."""
    for comment in element.find_all(lambda tag: any("comment" in name for name in _classes(tag))):
        if comment is not _body_of(element):
            comment.extract()
    body = _body_of(element)
    if body is None:
        bylines = [
            tag
            for tag in element.find_all(True, recursive=False)
            if parse_header(tag.get_text(" ")) or is_chrome(tag.get_text(" "))
        ]
        body, frame = element, [tag.extract() for tag in bylines]
    else:
        body.extract()
        frame = [element, *element.find_all(True)]
    header = Header()
    for tag in frame:
        header = header.joined(parse_header(" ".join(tag.get_text(" ").split())) or Header())
        if tag.get("itemprop") == "author" or {"author", "username", "user"} & set(_classes(tag)):
            header = replace(header, author=tag.get_text().strip())
    names = [name for tag in (element, *frame) for name in _classes(tag)]
    accepted = (
        "acceptedAnswer" in str(element.get("itemprop", ""))
        or any(
            str(element.get(key)).lower() == "true" for key in ("data-accepted", "data-is-accepted")
        )
        or any(_ACCEPTED_CLASS.search(name) and not _NOT_A_MARK.search(name) for name in names)
    )
    return Post(replace(header, accepted=accepted or header.accepted), page.add_element(body))


def _add_linked_data(page: WebPage, soup: BeautifulSoup) -> None:
    for script in soup.find_all("script", type="application/ld+json"):
        try:
            question = next(_questions(json.loads(script.get_text())), None)
        except (ValueError, RecursionError):
            continue
        if question is None or page.posts:
            continue
        page.title = mask_secrets(str(question.get("name") or page.title))
        parts = [(question, False)] + [
            (answer, key == "acceptedAnswer")
            for key in ("acceptedAnswer", "suggestedAnswer")
            for answer in _as_list(question.get(key))
        ]
        for part, accepted in parts:
            text = _parsed(str(part.get("text", "")))
            header = Header(accepted=accepted, date=date_in(str(part.get("dateCreated", ""))))
            page.posts.append(Post(header, page.add_element(text, script.sourceline)))


def _as_list(value: Any) -> list[dict[str, Any]]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
    ]


def _questions(data: Any) -> Iterator[dict[str, Any]]:
    for item in _as_list(data):
        if item.get("@type") == "Question":
            yield item
        for key in ("@graph", "mainEntity"):
            yield from _questions(item.get(key))


def _blocks(root: Tag) -> Iterator[tuple[str, int]]:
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
            elif (
                node.name == "sup"
            ):  # Neither 10⁶ nor a footnote's number may join the digits before it.
                text += "" if node.a or node.find_parent("a") else f"^{node.get_text()}"
            elif node.name == "a" and (link := _as_link(node)):
                text += link
            else:
                if re.fullmatch(r"h[1-6]|li", node.name):
                    text = "- " if node.name == "li" else "#" * int(node.name[1]) + " "
                text += " " if node.name in ("td", "th") else ""
                pending += [None] * (node.name in _BLOCKS) + list(reversed(node.contents))


def _as_link(anchor: Tag) -> str | None:
    """Only a link inside a sentence: "download it here" is no fix without its address."""
    address = URL.fullmatch(str(anchor.get("href", "")))
    if not (address and anchor.parent and anchor.parent.name == "p" and anchor.string):
        return None
    label = anchor.string.strip()
    return address[0] if label in address[0] else f"[{label}]({address[0]})"
