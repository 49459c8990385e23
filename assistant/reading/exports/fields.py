"""Reads single fields of an export or a table, whatever type they turn out to have."""

from typing import Any

from assistant.reading.entries import Excerpt
from assistant.reading.exports.located import Located
from assistant.reading.times import date_in
from assistant.text.language import printable
from assistant.text.markup import LINK, URL
from assistant.text.secrets import mask_credentials


def clean(value: Any) -> str:
    return "" if value is None else mask_credentials(printable(str(value))).strip()


def day(value: Any) -> str | None:
    """Only a date that starts with its year: 01/02/2024 could be either of two days."""
    return date_in(str(value)[:40])


def address(value: Any) -> str | None:
    text = clean(value)
    text = link[2] if (link := LINK.fullmatch(text)) else text
    return text if URL.match(text) and not any(mark in text for mark in ' \n<>"') else None


def excerpt_of(item: Located, text: Any, member: str = "") -> Excerpt:
    return Excerpt(clean(text), item.first_line, item.last_line, member)


def objects(value: Any) -> list[Located]:
    return [
        item
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, Located)
    ]
