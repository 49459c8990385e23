"""Cuts a passage's Markdown into the short stretches of plain text that are searched."""

import re
from collections.abc import Iterator

from assistant.text.language import han_count
from assistant.text.markup import URL, fenced_lines, plain
from assistant.text.sentences import line_sentences

PART_SIZE = 450
_OWN_PART = 60
DEFINITION = re.compile(r"\||[-*+] [^\s:：]{2,60} ?[:：]|[-*+] [*`]")
_SIZE_OF_HAN = 2
_TABLE_RULE = re.compile(r"^[ \t|:-]*\|[ \t|:-]*$", re.M)
_OPENS_ITEM = re.compile(r"[-*+|] ?|\d{1,3}[.)] ")


def size_of(text: str) -> int:
    """A Chinese character says as much as two or three letters."""
    return len(text) + (_SIZE_OF_HAN - 1) * han_count(text)


def searchable_text(markdown: str) -> str:
    text = URL.sub(" ", plain(_TABLE_RULE.sub("", markdown)))
    return "\n".join(
        filter(None, (" ".join(line.strip(">|").split()) for line in text.split("\n")))
    )


def parts_in(markdown: str) -> list[str]:
    """A table row or the entry of one setting is a part by itself; other blocks are packed."""
    parts: list[str] = []
    is_open = False
    for block in _blocks(markdown):
        text = searchable_text(block)
        if not text:
            continue
        defines = bool(DEFINITION.match(block)) and size_of(text) >= _OWN_PART
        pieces = [text] if size_of(text) <= PART_SIZE else _pieces(text)
        for position, piece in enumerate(pieces):
            gap = "" if position else "\n"
            may_join = position or (is_open and not defines)
            if may_join and size_of(parts[-1] + piece) <= PART_SIZE:
                parts[-1] += gap + piece
            else:
                parts.append(piece)
        is_open = not defines
    return [part.strip() for part in parts if part.strip()]


def _blocks(markdown: str) -> Iterator[str]:
    lines, start = markdown.split("\n"), 0
    for number, in_code in enumerate(fenced_lines(lines)):
        if not in_code and (not lines[number].strip() or _OPENS_ITEM.match(lines[number])):
            yield "\n".join(lines[start:number])
            start = number
    yield "\n".join(lines[start:])


def _pieces(text: str) -> list[str]:
    """Sentences, or runs of words where there are none. Joined, they give the text back."""
    sentences = [piece for line in text.splitlines(keepends=True) for piece in line_sentences(line)]
    return [
        piece
        for sentence in sentences
        for piece in (
            [sentence]
            if size_of(sentence) <= PART_SIZE
            else re.findall(r".{1,150}(?:[\s，；]|$)|.{1,150}", sentence, re.S)
        )
    ]
