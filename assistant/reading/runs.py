"""A paragraph as the pieces that its format styles, and their one spelling as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import quote

_FOLLOWED = re.compile(r"(?i:https?://|ftp://|mailto:)|[^:/?#]*(?:[/?#]|$)")
_MONOSPACED = re.compile(
    r"mono(?!type)|nimbusmon|courier|consol|menlo|monaco|cmtt|sftt|code|source$|preformatted|verbatim|代码",
    re.I,
)


@dataclass(frozen=True)
class Run:
    text: str
    is_code: bool = False
    is_bold: bool = False
    link: str = ""


def is_monospaced(font_or_style: str) -> bool:
    return _MONOSPACED.search(font_or_style) is not None


def text_of(runs: Sequence[Run]) -> str:
    return "".join(run.text for run in runs)


def are_code(runs: Sequence[Run]) -> bool:
    filled = [run for run in runs if run.text.strip()]
    return bool(filled) and all(run.is_code for run in filled)


def spelt(runs: Sequence[Run]) -> str:
    """Bold is kept only for a whole line, where it marks a heading: elsewhere it would cut a command."""
    text = "".join(_linked(list(own), link) for link, own in groupby(runs, lambda run: run.link))
    text = "\n".join(line.rstrip() for line in text.strip().split("\n"))
    words = [run for run in runs if run.text.strip() and not run.is_code]
    is_bold = bool(words) and all(run.is_bold for run in words) and "\n" not in text
    return f"**{text}**" if is_bold and not text.endswith((".", "。")) else text


def _linked(runs: Sequence[Run], link: str) -> str:
    text = "".join(
        _as_code(text_of(list(own))) if is_code else text_of(list(own))
        for is_code, own in groupby(runs, lambda run: run.is_code)
    )
    words = text_of(runs).strip()
    if not (words and link and _FOLLOWED.match(link)) or link in (words, f"mailto:{words}", "#"):
        return text
    address = quote(link, safe="%/:?#[]@!$&'*+,;=~")
    label = " ".join(text.split()).replace("[", "(").replace("]", ")")
    return _in_place_of(text, f"[{label}]({address})")


def _as_code(text: str) -> str:
    def span(line: str) -> str:
        code = line.strip()
        return _in_place_of(line, f"`` {code} ``" if "`" in code else f"`{code}`") if code else line

    return "\n".join(map(span, text.split("\n")))


def _in_place_of(text: str, new: str) -> str:
    return text[: len(text) - len(text.lstrip())] + new + text[len(text.rstrip()) :]
