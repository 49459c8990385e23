"""Turns a model's stream into whole sentences, leaving out what it only thought."""

import re
from collections.abc import Iterable, Iterator

from assistant.text.sentences import is_block, split_sentences

_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.I)
_MAY_GO_ON = re.compile(r"\s*(?:[\[【][\d,，、 ]*[\]】]?\s*|<[/\w]*)*")


class Restart:
    """A closing tag came with no opening one: everything so far was thought."""


def visible(text: str) -> tuple[str, int]:
    """The text outside thinking tags, and how many unopened closing tags it had."""
    shown, position, thinking, restarts = "", 0, False, 0
    for tag in _TAG.finditer(text):
        if tag[1] and not thinking:
            shown, restarts = "", restarts + 1
        elif not thinking:
            shown += text[position : tag.start()]
        thinking, position = not tag[1], tag.end()
    return (shown if thinking else shown + text[position:]).lstrip(), restarts


def whole_sentences(pieces: Iterable[str]) -> Iterator[str | Restart]:
    """A sentence is whole once the next has begun, since its marks may still follow."""
    written, sent, restarts = "", 0, 0
    units: list[str] = []
    for piece in pieces:
        written += piece
        shown, seen = visible(written)
        if seen > restarts:
            sent, restarts = 0, seen
            yield Restart()
        units = split_sentences(re.sub(r"</?\w{0,9}$", "", shown))
        is_begun = bool(units) and (not _MAY_GO_ON.fullmatch(units[-1]) or is_block(units[-1]))
        finished = len(units) - (1 if is_begun else 2)
        yield from units[sent : max(finished, 0)]
        sent = max(sent, finished)
    yield from units[sent:]
