"""A whole page: a thread by its markup or its schema.org data, anything else by what it shows."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

from assistant.reading.converted import Converted
from assistant.reading.document import (
    Block,
    Document,
    Heading,
    Panel,
    PanelKind,
    Paragraph,
    markdown_of,
)
from assistant.reading.entries import Excerpt, Mark, Post, Reading
from assistant.reading.html.blocks import blocks_of
from assistant.reading.html.fragments import as_seen, html_blocks
from assistant.reading.html.furniture import content_of
from assistant.reading.html.linked_data import Question, linked_questions
from assistant.reading.html.parsing import Element, parse_html, words_of
from assistant.reading.origin import Origin
from assistant.reading.pages import entries_of_posts, placed
from assistant.reading.threads.bylines import Signature, Signed
from assistant.reading.threads.furniture import SURE, chance_of_furniture
from assistant.reading.threads.markup import marked_up_posts, post_elements
from assistant.reading.times import date_in
from assistant.reading.trees import add_blocks, masked, read_tree
from assistant.text.markup import URL, plain
from assistant.text.secrets import mask_credentials
from assistant.text.tokens import name_key

_ANSWER_PROBE = 60
_DOCS_GENERATOR = re.compile(
    r"docusaurus|mkdocs|docutils|sphinx|v(?:ite|ue)press|starlight|gitbook|antora|asciidoctor|mintlify",
    re.I,
)
_PERMALINK = "(//h1 | //h2)/a[contains(@class, 'headerlink') or contains(@class, 'hash-link')]"


def read_html(text: str, origin: Origin) -> Reading:
    root = parse_html(text)
    address = URL.fullmatch(root.xpath("string(//link[@rel='canonical']/@href)"))
    url = mask_credentials(address[0]) if address else None
    questions, tab_title = linked_questions(root), " ".join(root.findtext("head/title", "").split())
    origin = replace(origin, in_docs_site=origin.in_docs_site or _is_built_from_docs(root))
    heading = as_seen(root).find(".//h1")
    title = mask_credentials(tab_title if heading is None else words_of(heading))
    asked = next((question for question in questions if not question.is_faq), None)
    if origin.kind != "docs" and (thread := _as_thread(root, asked, title, url, origin)):
        return thread
    content = content_of(root)
    blocks = blocks_of(content, url or "")
    blocks = blocks if content is root else _without_closing_lines(blocks)
    if heading is not None and content not in heading.iterancestors() and title:
        blocks.insert(0, Heading(1, title, lines=(heading.sourceline or 1,) * 2))
    blocks += _unshown_entries([question for question in questions if question.is_faq], blocks)
    return read_tree(Document(tuple(blocks), title * (heading is None)), origin, url)


def _without_closing_lines(blocks: list[Block]) -> list[Block]:
    """Such as "Last updated 3 months ago", which would end the last answer."""
    while len(blocks) > 2 and isinstance(last := blocks[-1], Paragraph):
        if len(last.text) > 80 or "](" in last.text or chance_of_furniture(plain(last.text)) < SURE:
            break
        blocks = blocks[:-1]
    return blocks


def _is_built_from_docs(root: Element) -> bool:
    maker = root.xpath("string(//meta[@name='generator']/@content)")
    return bool(_DOCS_GENERATOR.search(maker) or root.xpath(_PERMALINK))


def _unshown_entries(questions: Sequence[Question], shown: Sequence[Block]) -> Iterator[Block]:
    """A help centre may load each answer only when its question is clicked."""
    seen = name_key(plain(markdown_of(shown))) if questions else ""
    for question in questions:
        answers = [answer.html for answer in question.answers if answer.is_accepted]
        answer = html_blocks("\n".join(answers), question.line, question.line)
        if answer and name_key(plain(markdown_of(answer)))[:_ANSWER_PROBE] not in seen:
            label = " ".join(plain(question.title).split())
            yield Panel(PanelKind.TOGGLE, label, tuple(answer), lines=answer[0].lines)


def _as_thread(
    root: Element, asked: Question | None, title: str, url: str | None, origin: Origin
) -> Reading | None:
    converted = Converted(url=url)
    found = _linked_posts(asked, converted) if asked else []
    if len(post_elements(root)) >= max(len(found) - 1, 1):
        marked, converted = {each.post.text for each in found if each.post.mark}, Converted(url=url)
        found = [
            replace(each, post=replace(each.post, mark=Mark.ACCEPTED))
            if each.post.text in marked
            else each
            for each in marked_up_posts(deepcopy(root), partial(_said_in, converted))
        ]
    if len(found) < 2:
        return None
    page = converted.page()
    entries = entries_of_posts(found, title or found[0].post.text.partition("\n")[0], page, origin)
    placed_entries = [placed(entry, page) for entry in entries]
    return Reading(placed_entries, converted.origins) if entries else None


def _linked_posts(question: Question, converted: Converted) -> list[Signed]:
    def said(html: str, *above: Block) -> Excerpt:
        return _added(converted, [*above, *html_blocks(html, question.line, question.line)])

    title = Paragraph(question.title, lines=(question.line, question.line))
    found = [Signed(Post(said(question.html, title)))]
    for answer in question.answers:
        mark = Mark.ACCEPTED if answer.is_accepted else None
        post = Post(said(answer.html), mark=mark, date=date_in(answer.date))
        found.append(Signed(post, Signature.BYLINE, frozenset(["answers"])))
    return found


def _said_in(converted: Converted, element: Element) -> Excerpt:
    return _added(converted, blocks_of(element, converted.url or ""))


def _added(converted: Converted, blocks: Sequence[Block]) -> Excerpt:
    start = len(converted.lines)
    add_blocks(converted, masked(blocks))
    return Excerpt.of(converted.lines, start, len(converted.lines))
