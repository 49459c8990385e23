"""Turns answers and the team's lists into HTML, in which everyone's text stays text."""

import re
import time
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from assistant.answering.checks.wording import Wording
from assistant.answering.messages import say
from assistant.frontends.markdown import answer_parser
from assistant.frontends.web.chinese import in_language
from assistant.store.searchable import decision_key
from assistant.text.markup import FENCE, fenced_lines
from assistant.text.tokens import content_words, share_in

FOLDER = Path(__file__).parent
_SUPPORTS = 0.6
# Code within a line that has an argument, a value or a dash, and is no file's place.
_COMMAND = re.compile(r"(?<!<pre>)<code>(?![^<\s]+:\d+<)(?=[^<]*[ =-])[$./~\w-][^<]*</code>")


def interface_language(headers: Mapping[str, str]) -> str:
    return "zh" if headers.get("accept-language", "").lower().startswith("zh") else "en"


@cache
def words(language: str) -> dict[str, str]:
    table = tomllib.loads((FOLDER / "words.toml").read_text(encoding="utf-8"))
    return {key: pair[language == "zh"] for key, pair in table.items()}


def _citation_mark(state: Any, silent: bool) -> bool:
    mark = re.compile(r"\[([1-3])\](?!\()").match(state.src, state.pos)
    if mark is None or int(mark[1]) > state.env["citations"]:
        return False
    if not silent:
        state.push(
            "html_inline", "", 0
        ).content = f'<button class="cite" data-cite="{mark[1]}">{mark[1]}</button>'
    state.pos = mark.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = answer_parser().disable("image")
    parser.inline.ruler.before("link", "citation", _citation_mark)
    return parser


def markdown(text: str, citations: int = 0, language: str = "en") -> Markup:
    html = _parser().render(text, {"citations": citations})
    # Text is escaped by now, so these tags can only be the parser's own.
    label = escape(words(language)["copy"])
    copy = f'<div class="code"><button class="copy">{label}</button><pre>'
    html = _COMMAND.sub(
        rf'<span class="command">\g<0><button class="copy-inline" aria-label="{label}" title="{label}"></button></span>',
        html,
    )
    html = html.replace("<pre>", copy).replace("</pre>", "</pre></div>")
    return Markup(html.replace("<a href", '<a target="_blank" rel="noopener noreferrer" href'))


def passage_lines(quote: str, answer: str) -> list[tuple[str, bool]]:
    """Each line of a cited passage, and whether the answer rests on it."""
    said, lines = Wording(answer).meanings, quote.split("\n")
    return [
        (
            line,
            share_in(content_words(line), said) >= _SUPPORTS
            and (in_code or line[:1] != "#")
            and not FENCE.match(line),
        )
        for line, in_code in zip(lines, fenced_lines(lines), strict=True)
    ]


def _reason(outlook: Any, is_answered: bool, language: str) -> str:
    """Why a gap is open."""
    if outlook.reason:
        return say(outlook.reason.kind, language, subject=outlook.reason.subject)
    return words(language)["reason_solved" if is_answered else f"reason_{outlook.status}"]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"), autoescape=True, trim_blocks=True
    )
    environment.filters |= {
        "markdown": markdown,
        "passage_lines": passage_lines,
        "key": decision_key,
        "told": jinja2.pass_context(lambda page, text: in_language(text, page["language"])),
        "reason": jinja2.pass_context(
            lambda page, outlook, is_answered: _reason(outlook, is_answered, page["language"])
        ),
        "day": lambda moment: time.strftime("%Y-%m-%d", time.localtime(moment)),
        "moment": lambda moment: time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)),
    }
    return environment


def render(template: str, language: str, **values: Any) -> str:
    page = _environment().get_template(f"{template}.html.jinja")
    return page.render(say=words(language), language=language, **values)
