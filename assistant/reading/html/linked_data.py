"""The questions and answers that a page lists for search engines, as schema.org data."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from assistant.reading.html.parsing import Element


@dataclass(frozen=True)
class Answer:
    html: str
    is_accepted: bool
    date: str


@dataclass(frozen=True)
class Question:
    title: str
    html: str
    answers: tuple[Answer, ...]
    is_faq: bool
    """The site wrote it and its answer. Otherwise visitors did."""
    line: int


def linked_questions(root: Element) -> list[Question]:
    found: list[Question] = []
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text or "", strict=False)
            found += _questions(data, False, script.sourceline or 1)
    return found


def _as_list(value: Any) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def _questions(data: Any, is_faq: bool, line: int) -> Iterator[Question]:
    for item in _as_list(data):
        if item.get("@type") == "Question":
            answers = tuple(
                Answer(str(answer.get("text", "")), is_accepted, str(answer.get("dateCreated")))
                for key, is_accepted in (("acceptedAnswer", True), ("suggestedAnswer", False))
                for answer in _as_list(item.get(key))
            )
            yield Question(
                str(item.get("name", "")), str(item.get("text", "")), answers, is_faq, line
            )
        listed = [item, *_as_list(item.get("@graph"))]
        in_faq = is_faq or any("FAQPage" in str(each.get("@type")) for each in listed)
        for key in ("@graph", "mainEntity"):
            yield from _questions(item.get(key), in_faq, line)
