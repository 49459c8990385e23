"""HTML that is part of something else: an exported post, or a table in Markdown or reST."""

from assistant.reading.document import Block, post_text, rewritten
from assistant.reading.html.blocks import blocks_of
from assistant.reading.html.furniture import without_hidden, without_unseen
from assistant.reading.html.panels import with_panels
from assistant.reading.html.parsing import Element, parse_html
from assistant.reading.html.wikis import without_macros


def as_seen(root: Element) -> Element:
    """Changes the page to what its reader sees, with each tab and toggle opened."""
    for step in (without_macros, without_unseen, with_panels, without_hidden):
        step(root)
    return root


def html_blocks(html: str, first: int, last: int) -> list[Block]:
    """It fills these lines of its file."""
    blocks = blocks_of(as_seen(parse_html(html)))
    return list(rewritten(blocks, line=lambda line: min(first + line - 1, last)))


def as_markdown(post: str) -> str:
    return post_text(blocks_of(as_seen(parse_html(post))))
