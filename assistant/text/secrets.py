"""Masks secrets. Line breaks are kept, so line numbers still point into the source."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from assistant.text.contacts import contacts_in
from assistant.text.credentials import Span, credential_spans

MASK = "[masked]"

# Character for character. Full-width commas and brackets part Chinese words, and stay.
_FOLDED = str.maketrans(
    "\t\xa0\u2002\u2003\u2009\u202f\u3000＝：＂＇“”‘’＠＿－", "       =:\"'\"\"''@_-"
) | {code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if chr(code).isalnum()}
# Colour codes, as they are or as a log spells them; the escapes of JSON inside JSON; invisible marks.
_UNSEEN = re.compile(
    r"(?:\x1b|\\(?:033|e|x1[bB]|u001[bB])|\^\[|␛)?\[(?:\d{1,3};){0,5}\d{1,3}m(?!\w*\])|\x1b\[[mK]"
    r"|(?<!\\)\\{1,7}(?=[\"'])|[\u200b-\u200d\u2060\ufeff]"
)


def mask_secrets(text: str) -> str:
    """For what an asker wrote: credentials, and contacts too."""
    return mask_contacts(mask_credentials(text))


def mask_credentials(text: str) -> str:
    """For what the team wrote, where an address to write to is part of the fix."""
    return _masked(text, _found(text, credential_spans))


def mask_contacts(text: str, is_private: Callable[[str], bool] = lambda contact: True) -> str:
    def spans(normal: str) -> Iterator[Span]:
        return (found.span() for found in contacts_in(normal) if is_private(found[0]))

    return _masked(text, _found(text, spans))


def credentials_in(text: str) -> set[str]:
    return {text[start:end] for start, end in _found(text, credential_spans)}


def _found(text: str, find: Callable[[str], Iterable[Span]]) -> list[Span]:
    """Normalises once, and gives what `find` sees there as places in the text itself."""
    gaps, left_out = [0], [0]
    for unseen in _UNSEEN.finditer(text):
        gaps.append(unseen.start() - left_out[-1])
        left_out.append(left_out[-1] + len(unseen[0]))

    def place(offset: int) -> int:
        return offset + left_out[bisect_right(gaps, offset) - 1]

    spans = find(_UNSEEN.sub("", text).translate(_FOLDED))
    return sorted((place(start), place(end - 1) + 1) for start, end in spans)


def _masked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], " " * text.startswith("\n", start), MASK]
        pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*pieces, text[done:]])
