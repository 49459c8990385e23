"""Parses JSON into objects that know their lines, so that a citation can point at one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_NESTING

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.S)
_BETWEEN_VALUES = re.compile(r"[\s,]*")


class Located(dict[str, Any]):
    first_line = last_line = 1


def parse(text: str, first_line: int = 1) -> list[Any]:
    """Every value in the text: JSON Lines and `gh api --paginate` hold several."""
    spans = _spans(text, first_line)

    def located(pairs: list[tuple[str, Any]]) -> Located:
        item = Located(pairs)
        item.first_line, item.last_line = next(spans)
        return item

    decoder = json.JSONDecoder(object_pairs_hook=located, strict=False)
    values, position = [], 0
    try:
        while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except json.JSONDecodeError as error:
        line = error.lineno + first_line - 1
        raise Unreadable(f"not valid JSON at line {line}; mend it or export it again") from None
    except RecursionError:
        raise _too_deep() from None
    return values


def _spans(text: str, line: int) -> Iterator[tuple[int, int]]:
    """The lines of each object, in the order in which they close, as the decoder makes them."""
    opened, counted = [], 0
    for token in _STRING_OR_BRACKET.finditer(text):
        mark = text[token.start()]
        if mark == '"':
            continue
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        if mark in "[{":
            opened.append(line)
            if len(opened) > MAX_NESTING:
                raise _too_deep()
        elif mark == "}":
            yield opened.pop(), line
        else:
            opened.pop()


def _too_deep() -> Unreadable:
    return Unreadable(f"nested more than {MAX_NESTING} levels deep; export it again")
