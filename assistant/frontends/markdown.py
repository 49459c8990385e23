"""How every front end parses an answer: HTML stays text, and only web links are links."""

from markdown_it import MarkdownIt


def answer_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.validateLink = lambda url: url.startswith(("https://", "http://"))  # type: ignore[method-assign]
    return parser
