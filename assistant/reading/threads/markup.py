"""Posts that a saved web page marks up: by its elements' classes, or by schema.org data."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from bs4 import BeautifulSoup, Tag

from assistant.reading.entries import Excerpt, Mark, Post
from assistant.reading.html_text import classes_of, parse_html
from assistant.reading.threads.bylines import Signature, Signed, authors_of, signed, with_asker
from assistant.reading.threads.frames import Line, frame_of
from assistant.reading.threads.lines import sorted_lines
from assistant.reading.times import date_in

Text = Callable[[Tag, int | None], Excerpt]
"""Gives what an element says. The number is its line, for one that is not in the page itself."""

_POST = re.compile(
    r"^(?:[a-z]+[-_]+){0,2}(?:question|answer|reply|comment|post|message|floor)"
    r"(?:[-_]*(?:item|card|box|wrap|wrapper|container|root|row|block|view)){0,2}$"
)
_ACCEPTED = re.compile(r"(?:^|[-_])(?:accepted|best|solution|adopted|chosen)(?:$|[-_]|answer)")
_NOT_A_MARK = re.compile(
    r"(?:^|[-_])(?:not|non|no|un|has|btn|button|mark|false|link|count)(?:$|[-_])"
)
_BODY = re.compile(r"(?:^|[-_])(?:body|bd|content|text|cooked|prose|md)$")
_AUTHOR = re.compile(r"(?:^|[-_])(?:author|user|nick|name|username|nickname|sender)(?:-link)?$")


def post_elements(soup: BeautifulSoup) -> list[Tag]:
    """Of a post inside a wrapper, the wrapper: the byline may stand in either."""
    found = [tag for tag in soup.find_all(_is_post) if tag.get_text().strip()]
    inside: dict[int, list[Tag]] = defaultdict(list)
    for tag in found:
        inside[id(tag.find_parent(_is_post))].append(tag)
    wrapped = {id(inside[id(tag)][0]) for tag in found if _only_wraps(tag, inside[id(tag)])}
    posts = [tag for tag in found if id(tag) not in wrapped]
    return posts if len(posts) > 1 or any(map(_is_answer, posts)) else []


def marked_up_posts(soup: BeautifulSoup, elements: list[Tag], text_of: Text) -> list[Signed]:
    """First comes what stands above them: the question, or the article that they comment on."""
    places = {id(tag): n for n, tag in enumerate(elements)}
    parents = [
        next((places[id(p)] for p in tag.parents if id(p) in places), None) for tag in elements
    ]
    banners = [
        id(above := tag.find_previous_sibling()) not in places and _is_banner(above)
        for tag in elements
    ]
    for later in list(elements[0].find_all_next(string=True)):
        if not any(id(parent) in places for parent in later.parents):
            later.extract()
    for element in elements:
        element.extract()
    lead = Signed(Post(text_of(soup.find("main") or soup.body or soup, None)))
    found: list[Signed] = []
    for element, parent, banner in zip(elements, parents, banners, strict=True):
        each = _post(element, text_of)
        post = replace(each.post, parent=None if parent is None else found[parent].post.body)
        found.append(replace(each, post=replace(post, mark=Mark.ACCEPTED) if banner else post))
    head = map(frame_of, (line[:160] for line in lead.post.text.split("\n")[:60]))
    return with_asker([lead, *(each for each in found if each.post.text)], head)


def _named(tag: Tag, kind: re.Pattern[str]) -> bool:
    return any(map(kind.search, classes_of(tag)))


def _is_post(tag: Tag) -> bool:
    is_block = tag.name in ("div", "li", "article", "section", "tr", "table")
    return (
        is_block
        and ("Answer" in str(tag.get("itemprop")) or _named(tag, _POST))
        and not tag.find_parent("pre")
    )


def _is_answer(tag: Tag) -> bool:
    return "answer" in f"{tag.get('itemprop')} {classes_of(tag)}".lower()


def _is_body(tag: Tag) -> bool:
    return tag.get("itemprop") == "text" or _named(tag, _BODY)


def _is_author(tag: Tag) -> bool:
    return (tag.get("itemprop") == "author" or _named(tag, _AUTHOR)) and bool(
        tag.get_text().strip()
    )


def _is_banner(tag: Tag | None) -> bool:
    frame = frame_of(tag.get_text(" ")[:80] if tag else "")
    return "accepted" in frame.means and not frame.names


def _only_wraps(tag: Tag, inner: list[Tag]) -> bool:
    if len(inner) != 1 or classes_of(inner[0]) == classes_of(tag):
        return False
    has_body = any(body.find_parent(_is_post) is tag for body in tag.find_all(_is_body))
    return not has_body and len(tag.get_text().strip()) - len(inner[0].get_text().strip()) < 200


def _post(element: Tag, text_of: Text) -> Signed:
    """Marks count on the post and in its byline, never inside what its author wrote."""
    bodies = [
        tag
        for tag in element.find_all(_is_body)
        if tag.get_text().strip() and not tag.find(_is_body)
    ]
    author = next((tag for tag in element.find_all(_is_author) if not tag.find(_is_author)), None)
    if bodies:
        body = text_of(max(bodies, key=lambda tag: len(tag.get_text())).extract(), None)
        texts, tags = (
            [*element.stripped_strings, element.get_text(" ", strip=True)],
            [element, *element.find_all(True)],
        )
        lines = [Line(body.last_line, text, frame_of(text)) for text in texts if len(text) < 160]
    else:
        (body, lines), tags = _without_frame(text_of(element, None)), [element]
    name = frame_of(author.get_text(" ")).author if author else ""
    each = signed(body, lines, name or authors_of([lines])[0])
    marks = (name for tag in tags for name in classes_of(tag) if not _NOT_A_MARK.search(name))
    is_accepted = (
        "acceptedAnswer" in str(element.get("itemprop"))
        or any(
            str(element.get(key)).lower() == "true" for key in ("data-accepted", "data-is-accepted")
        )
        or any(map(_ACCEPTED.search, marks))
    )
    is_question = "question" in str(classes_of(element)) and not _is_answer(element)
    post = replace(each.post, mark=Mark.ACCEPTED if is_accepted else each.post.mark)
    says = each.says | ({"answers"} if _is_answer(element) else set())
    return Signed(replace(post, is_asker=post.is_asker or is_question), Signature.BYLINE, says)


def _without_frame(whole: Excerpt) -> tuple[Excerpt, list[Line]]:
    texts = whole.text.split("\n")
    lines = sorted_lines(texts)
    own = [line.number for line in lines if not line.frame] or [0, -1]
    body = Excerpt(
        "\n".join(texts[own[0] : own[-1] + 1]),
        whole.first_line + own[0],
        whole.first_line + own[-1],
    )
    return body, [
        replace(line, number=line.number + whole.first_line)
        for line in lines
        if not own[0] <= line.number <= own[-1]
    ]


def linked_posts(soup: BeautifulSoup, text_of: Text) -> list[Signed]:
    for script in soup.find_all("script", type="application/ld+json"):
        try:
            question = next(_questions(json.loads(script.get_text())), None)
        except (ValueError, RecursionError):
            continue
        if question is None:
            continue
        asked = f"<p>{question.get('name', '')}</p>{question.get('text', '')}"
        found = [Signed(Post(text_of(parse_html(asked), script.sourceline)))]
        for key, mark in (("acceptedAnswer", Mark.ACCEPTED), ("suggestedAnswer", None)):
            for answer in _as_list(question.get(key)):
                body = text_of(parse_html(str(answer.get("text", ""))), script.sourceline)
                post = Post(body, mark=mark, date=date_in(str(answer.get("dateCreated"))))
                found.append(Signed(post, Signature.BYLINE, frozenset(["answers"])))
        return found
    return []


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
