"""Saved web pages: a thread by its markup or its schema.org data, anything else by its text."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bs4 import BeautifulSoup, Tag

from assistant.reading.converted import Converted
from assistant.reading.entries import Excerpt, Mark, Post, Reading
from assistant.reading.html_text import blocks_of, classes_of, parse_html, without_furniture
from assistant.reading.origin import Origin
from assistant.reading.pages import entries_of_posts, placed
from assistant.reading.threads.frames import frame_of
from assistant.reading.threads.lines import Line, sorted_lines
from assistant.reading.threads.posts import Signed, signed
from assistant.reading.times import date_in
from assistant.text.markup import URL
from assistant.text.secrets import mask_secrets

_POST_CLASS = re.compile(
    r"(?:[a-z]+[-_]+){0,2}(?:question|answer|reply|comment|post|message|floor)(?:[-_]+(?:item|card|box|wrap|wrapper|container|root|row|block|view)){0,2}"
)
_ACCEPTED_CLASS = re.compile(r"(?:^|[-_])(?:accepted|best|solution|adopted|chosen)(?:$|[-_]|answer)")
_NOT_A_MARK = re.compile(r"(?:^|[-_])(?:not|non|no|un|has|btn|button|mark|false|link|count)(?:$|[-_])")
_BODY_CLASS = re.compile(r"(?:^|[-_])(?:body|bd|content|text|cooked|prose|md)$")
_AUTHOR_CLASS = re.compile(r"(?:^|[-_])(?:author|user|user-?name|nick-?name|nick|name|sender)$")


def read_html(text: str, origin: Origin) -> Reading:
    soup = parse_html(text)
    heading = soup.find("h1") or soup.find("title")
    title = mask_secrets(" ".join(heading.get_text().split())) if heading else ""
    canonical = soup.select_one("link[rel=canonical][href]")
    address = URL.fullmatch(str(canonical["href"])) if canonical else None
    converted = Converted(url=mask_secrets(address[0]) if address else None)
    linked = _linked_posts(soup, converted) if origin.kind != "docs" else []
    elements = _post_elements(without_furniture(soup)) if origin.kind != "docs" else []
    posts = _marked_up_posts(soup, elements, converted, linked) if len(elements) >= max(len(linked) - 1, 1) else linked
    if len(posts) > 1:
        page = converted.page()
        if entries := entries_of_posts(posts, title or posts[0][0].text.partition("\n")[0], page, origin):
            return Reading([placed(entry, page) for entry in entries], converted.origins)
    soup, converted = without_furniture(parse_html(text)) if posts else soup, Converted(url=converted.url)
    _add(converted, soup.find("main") or soup.body or soup)
    return converted.as_page(origin)


def _add(converted: Converted, element: Tag, origin: int | None = None) -> Excerpt:
    start = len(converted.lines)
    for text, line in blocks_of(element):
        converted.add_paragraph(mask_secrets(text), origin or line, origin or line + text.count("\n"))
    return Excerpt.of(converted.lines, start, len(converted.lines))


def _named(tag: Tag, kind: re.Pattern[str]) -> bool:
    return any(map(kind.search, classes_of(tag)))


def _is_post(tag: Tag) -> bool:
    is_named = "Answer" in str(tag.get("itemprop", "")) or any(map(_POST_CLASS.fullmatch, classes_of(tag)))
    return is_named and tag.name in ("div", "li", "article", "section", "tr", "table") and not tag.find_parent("pre")


def _is_answer(tag: Tag) -> bool:
    return "answer" in f"{tag.get('itemprop')} {classes_of(tag)}".lower()


def _post_elements(soup: BeautifulSoup) -> list[Tag]:
    """Of a post inside a wrapper, the wrapper: the byline may stand in either."""
    found = [tag for tag in soup.find_all(_is_post) if tag.get_text().strip()]
    parents = {id(tag): tag.find_parent(_is_post) for tag in found}
    children: dict[int, list[Tag]] = {}
    for tag in found:
        children.setdefault(id(parents[id(tag)]), []).append(tag)

    def is_whole_body(tag: Tag) -> bool:
        parent = parents[id(tag)]
        if parent is None or children[id(parent)][0] is not tag or classes_of(tag) == classes_of(parent):
            return False
        siblings = children[id(parent)]
        return len(siblings) == 1 and len(parent.get_text().strip()) - len(tag.get_text().strip()) < 200 and not any(body.find_parent(_is_post) is parent for body in parent.find_all(_is_body))

    posts = [tag for tag in found if not is_whole_body(tag)]
    return posts if len(posts) > 1 or any(map(_is_answer, posts)) else []


def _is_body(tag: Tag) -> bool:
    return tag.get("itemprop") == "text" or _named(tag, _BODY_CLASS)


def _marked_up_posts(soup: BeautifulSoup, elements: list[Tag], converted: Converted, linked: list[Signed]) -> list[Signed]:
    places = {id(tag): n for n, tag in enumerate(elements)}
    parents = [next((places[id(p)] for p in tag.parents if id(p) in places), None) for tag in elements]
    # What stands above the first post is the question, or the article that the posts comment on.
    for later in list(elements[0].find_all_next(string=True)):
        if not any(id(parent) in places for parent in later.parents):
            later.extract()
    for element in elements:
        element.extract()
    converted.lines, converted.origins = [], []
    lead = _add(converted, soup.find("main") or soup.body or soup)
    posts = [_post(element, converted) for element in elements]
    marked = {post.text for post, _ in linked if post.mark}
    for n, ((post, says), parent) in enumerate(zip(posts, parents, strict=True)):
        above = posts[parent][0].body if parent is not None else None
        posts[n] = replace(post, parent=above, mark=Mark.ACCEPTED if post.text in marked else post.mark), says
    return [(Post(lead), frozenset()), *(pair for pair in posts if pair[0].text)]


def _post(element: Tag, converted: Converted) -> Signed:
    """Marks count on the post and in its byline, never inside what its author wrote."""
    bodies = [tag for tag in element.find_all(_is_body) if tag.get_text().strip() and not tag.find(_is_body)]
    body = max(bodies, key=lambda tag: len(tag.get_text())).extract() if bodies else None
    tags = [element, *element.find_all(True)]
    author = next((t for t in tags[1:] if (t.get("itemprop") == "author" or _named(t, _AUTHOR_CLASS)) and not t.find(lambda inner: _named(inner, _AUTHOR_CLASS)) and t.get_text().strip()), None)
    if body:
        excerpt, frame = _add(converted, body), [text.strip() for text in element.stripped_strings]
        frame.append(" ".join(frame))
        lines = [Line(0, text, frame_of(text)) for text in frame if len(text) < 160]
    else:
        whole = _add(converted, element)
        own = sorted_lines(converted.lines[whole.first_line - 1 : whole.last_line])
        texts = [line.number + whole.first_line for line in own if not line.frame] or [whole.first_line, whole.first_line - 1]
        excerpt = Excerpt.of(converted.lines, texts[0] - 1, texts[-1])
        lines = [line for line in own if line.frame and not texts[0] <= line.number + whole.first_line <= texts[-1]]
        tags = [element]
    post, says = signed(excerpt, lines, is_framed=bool(body))
    is_accepted = (
        "acceptedAnswer" in str(element.get("itemprop", ""))
        or any(str(element.get(key)).lower() == "true" for key in ("data-accepted", "data-is-accepted"))
        or any(_ACCEPTED_CLASS.search(name) and not _NOT_A_MARK.search(name) for tag in tags for name in classes_of(tag))
    )
    names = frame_of(author.get_text(" ")).names if author else ()
    is_question = any("question" in name for name in classes_of(element)) and not _is_answer(element)
    post = replace(post, author=next(iter(names), post.author), mark=Mark.ACCEPTED if is_accepted else post.mark, is_asker=post.is_asker or is_question)
    return post, says | {"stamp", *["answers"] * _is_answer(element)}


def _linked_posts(soup: BeautifulSoup, converted: Converted) -> list[Signed]:
    for script in soup.find_all("script", type="application/ld+json"):
        try:
            question = next(_questions(json.loads(script.get_text())), None)
        except (ValueError, RecursionError):
            continue
        if question is None:
            continue
        asked = question | {"text": f"<p>{question.get('name', '')}</p>{question.get('text', '')}"}
        parts = [(asked, "")] + [(answer, key) for key in ("acceptedAnswer", "suggestedAnswer") for answer in _as_list(question.get(key))]
        return [
            (
                Post(
                    _add(converted, parse_html(str(part.get("text", ""))), script.sourceline),
                    mark=Mark.ACCEPTED if key == "acceptedAnswer" else None,
                    date=date_in(str(part.get("dateCreated", ""))),
                ),
                frozenset(["stamp", "answers"] if key else []),
            )
            for part, key in parts
        ]
    return []


def _as_list(value: Any) -> list[dict[str, Any]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _questions(data: Any) -> Iterator[dict[str, Any]]:
    for item in _as_list(data):
        if item.get("@type") == "Question":
            yield item
        for key in ("@graph", "mainEntity"):
            yield from _questions(item.get(key))
