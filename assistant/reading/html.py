"""Saved web pages: a thread by its markup or its schema.org data, anything else by its text."""

from dataclasses import replace
from functools import partial

from bs4 import BeautifulSoup, Tag

from assistant.reading.converted import Converted
from assistant.reading.entries import Excerpt, Mark, Reading
from assistant.reading.html_text import blocks_of, parse_html, without_furniture
from assistant.reading.origin import Origin
from assistant.reading.pages import entries_of_posts, placed
from assistant.reading.threads.markup import linked_posts, marked_up_posts, post_elements
from assistant.text.markup import URL
from assistant.text.secrets import mask_secrets


def read_html(text: str, origin: Origin) -> Reading:
    soup = parse_html(text)
    canonical = soup.select_one("link[rel=canonical][href]")
    address = URL.fullmatch(str(canonical["href"])) if canonical else None
    url = mask_secrets(address[0]) if address else None
    if origin.kind != "docs" and (thread := _as_thread(soup, Converted(url=url), origin)):
        return thread
    soup, converted = without_furniture(parse_html(text)), Converted(url=url)
    _add(converted, soup.find("main") or soup.body or soup)
    return converted.as_page(origin)


def _as_thread(soup: BeautifulSoup, converted: Converted, origin: Origin) -> Reading | None:
    heading = soup.find("h1") or soup.find("title")
    title = mask_secrets(" ".join(heading.get_text().split())) if heading else ""
    found = linked_posts(soup, partial(_add, converted))
    elements = post_elements(without_furniture(soup))
    if len(elements) >= max(len(found) - 1, 1):
        marked, converted = (
            {each.post.text for each in found if each.post.mark},
            Converted(url=converted.url),
        )
        found = [
            replace(each, post=replace(each.post, mark=Mark.ACCEPTED))
            if each.post.text in marked
            else each
            for each in marked_up_posts(soup, elements, partial(_add, converted))
        ]
    if len(found) < 2:
        return None
    page = converted.page()
    entries = entries_of_posts(found, title or found[0].post.text.partition("\n")[0], page, origin)
    return (
        Reading([placed(entry, page) for entry in entries], converted.origins) if entries else None
    )


def _add(converted: Converted, element: Tag, origin: int | None = None) -> Excerpt:
    start = len(converted.lines)
    for text, line in blocks_of(element):
        converted.add_paragraph(
            mask_secrets(text), origin or line, origin or line + text.count("\n")
        )
    return Excerpt.of(converted.lines, start, len(converted.lines))
