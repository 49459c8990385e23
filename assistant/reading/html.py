"""Saved web pages: Q&A markup by schema.org data or CSS classes, anything else as a document."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bs4 import BeautifulSoup, Tag

from assistant.reading.boilerplate import date_in
from assistant.reading.converted import Converted
from assistant.reading.entries import Excerpt
from assistant.reading.html_text import blocks_of, classes_of, parse_html, without_furniture
from assistant.reading.origin import Origin
from assistant.reading.threads.marks import Header, is_chrome, parse_header
from assistant.reading.threads.posts import Post
from assistant.reading.threads.trust import thread_of
from assistant.records import Passage
from assistant.text.markup import URL
from assistant.text.secrets import mask_secrets

_REPLY_CLASS = re.compile(
    r"(?:[a-z]+[-_]+)?(?:answer|reply|comment|post)(?:[-_]+(?:item|card|box|wrap|wrapper|container|root|row|block)){0,2}"
)
_ACCEPTED_CLASS = re.compile(
    r"(?:^|[-_])(?:accepted|best|solution|adopted|chosen)(?:$|[-_]|answer)"
)
_NOT_A_MARK = re.compile(r"(?:^|[-_])(?:not|non|no|un|has|btn|button|mark|false)(?:$|[-_])")
_BODY_CLASS = re.compile(r"(?:^|[-_])(?:body|bd|content|text|cooked|prose)$")


@dataclass
class WebPage(Converted):
    title: str = ""
    posts: list[Post] = field(default_factory=list)

    def add_element(self, element: Tag, origin: int | None = None) -> Excerpt:
        start = len(self.lines)
        for text, line in blocks_of(element):
            self.add_paragraph(text, origin or line, origin or line + text.count("\n"))
        return self.excerpt_from(start)


def read_html(text: str, origin: Origin) -> list[Passage]:
    page = _web_page(text)
    if not page.posts:
        return page.as_page(origin)
    return page.passages(origin, [replace(thread_of(page.title, page.posts, origin), url=page.url)])


def _web_page(text: str) -> WebPage:
    soup = parse_html(text)
    heading = soup.find("h1") or soup.find("title")
    canonical = soup.select_one("link[rel=canonical][href]")
    address = URL.fullmatch(str(canonical["href"])) if canonical else None
    page = WebPage(
        title=mask_secrets(" ".join(heading.get_text().split())) if heading else "",
        url=mask_secrets(address[0]) if address else None,
    )
    _add_linked_data(page, soup)
    replies = _reply_elements(without_furniture(soup))
    if replies and len(replies) >= len(page.posts):
        marked = [post.excerpt.text for post in page.posts if post.header.accepted]
        page.posts = _marked_up_posts(page, soup, replies, marked)
    elif not page.posts:
        page.add_element(soup.find("main") or soup.body or soup)
    return page


def _is_reply(tag: Tag) -> bool:
    return "Answer" in str(tag.get("itemprop", "")) or any(
        map(_REPLY_CLASS.fullmatch, classes_of(tag))
    )


def _reply_elements(soup: BeautifulSoup) -> list[Tag]:
    """The posts, without the wrappers around them or the comments inside them."""
    found = [
        tag for tag in soup.find_all(_is_reply) if not tag.find("h1") and tag.get_text().strip()
    ]
    answers = [
        tag for tag in found if "answer" in f"{tag.get('itemprop')} {classes_of(tag)}".lower()
    ]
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
    return named or element.find(lambda tag: any(map(_BODY_CLASS.search, classes_of(tag))))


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
        lambda tag: (
            any(name.startswith("question") for name in classes_of(tag)) and tag.name != "h1"
        )
    )
    if (
        asked is None
        and "answer" not in str(classes_of(replies[0]))
        and not replies[0].get("itemprop")
    ):
        return posts  # A forum that shows the question as its first post.
    asked = asked or soup.find("main") or soup.body or soup
    for heading in asked.find_all(["h1", "title"]):
        heading.extract()
    return [_post(page, asked), *posts]


def _post(page: WebPage, element: Tag) -> Post:
    """Marks count on the post and in its byline, never inside what its author wrote."""
    for comment in element.find_all(lambda tag: any("comment" in name for name in classes_of(tag))):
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
        if tag.get("itemprop") == "author" or {"author", "username", "user"} & set(classes_of(tag)):
            header = replace(header, author=tag.get_text().strip())
    names = [name for tag in (element, *frame) for name in classes_of(tag)]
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
            text = parse_html(str(part.get("text", "")))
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
