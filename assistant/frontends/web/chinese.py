"""Puts the product's errors and reasons into Chinese, for the Chinese page.

They are made in English, all over the product and in stored reports, so they are matched here.
"""

import logging
import re
import tomllib
from functools import cache
from pathlib import Path

log = logging.getLogger(__name__)

UNKNOWN = "出了问题，原因已记在服务器的日志里。"
_LONGEST = 2000
_FIELD = re.compile(r"\{(\d)(!?)\}")


@cache
def _catalog() -> list[tuple[re.Pattern[str], str]]:
    """The most exact first."""
    table = tomllib.loads(Path(__file__).with_name("chinese.toml").read_text(encoding="utf-8"))
    ordered = sorted(table, key=lambda english: -len(english.replace("{}", "")))
    return [
        (re.compile("(.*?)".join(map(re.escape, english.split("{}"))), re.S), table[english])
        for english in ordered
    ]


def translated(text: str) -> str | None:
    for pattern, chinese in _catalog():
        if match := pattern.fullmatch(text[:_LONGEST]):
            return _filled(chinese, match)
    return None


def _filled(chinese: str, english: re.Match[str]) -> str:
    def value(field: re.Match[str]) -> str:
        text = english[int(field[1])]
        return (translated(text) or text) if field[2] else text

    return _FIELD.sub(value, chinese)


def in_language(text: str, language: str) -> str:
    """A name that the catalog lacks is someone's own, and stays. A sentence that it lacks is logged."""
    if language != "zh":
        return text
    if (chinese := translated(text)) or len(text.split()) < 4:
        return chinese or text
    log.warning("Warning: %s", text)
    return UNKNOWN
