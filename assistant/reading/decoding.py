"""Bytes to clean text, whatever the encoding and the line ends.

The usual detectors take Chinese with code in it for noise: charset-normalizer refused one real GBK
page in six. So each likely encoding is tried, and judged by how common its characters are.
"""

import codecs
import re
from contextlib import suppress
from functools import cache

from assistant.reading.entries import Unreadable
from assistant.text.language import normalize, printable

_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# In a tie the first wins.
_UNMARKED = ("gb18030", "cp950", "utf-16-le", "utf-16-be", "cp1252")
_PUNCTUATION = re.compile(
    "[\t\n\r -~\u2010-\u2027\u2190-\u21ff\u2460-\u257f\u3000-\u3011\uff01-\uff5e·]"
)
_WESTERN = re.compile("(?<![^\x00-\x7f])[À-ÿœ€‘’“”–—…•°µ©®™\xa0]{1,2}(?![^\x00-\x7f])")
_CONTROL = re.compile("[\x01-\x07\x0e-\x1a\x1c-\x1f]")
_JUDGED_CHARS = 4000
_PLAUSIBLE = 0.6
_STRAY_BYTES = 3
_NOT_TEXT = "not text, or in an unknown encoding; save text as UTF-8"


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKED if data.startswith(mark)), "utf-8-sig")
    text = data.decode(encoding, "replace")
    if encoding == "utf-8-sig" and (b"\0" in data or _faults(text, data)):
        text = _guessed(data, text)
    opening = text[:_JUDGED_CHARS]
    if "\0" in text or len(_CONTROL.findall(opening)) > 0.05 * len(opening):
        raise Unreadable(_NOT_TEXT)
    return printable(text)


def _faults(as_utf8: str, data: bytes) -> int:
    return as_utf8.count("\ufffd") - data.count("\ufffd".encode())


def _guessed(data: bytes, as_utf8: str) -> str:
    faults = _faults(as_utf8, data)
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - faults
    is_text = b"\0" not in data
    if is_text and faults <= _STRAY_BYTES and sound > 4 * faults:
        return as_utf8  # Cut off inside a character, as `head -c` does.
    if not faults and data.count(0) <= min(_STRAY_BYTES, len(data) // 30):
        return as_utf8.replace("\0", "")
    best, merit = "", _PLAUSIBLE
    for encoding in _UNMARKED:
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if "\0" not in text and (own := _plausibility(text, encoding)) > merit:
                best, merit = text, own
    if best:
        return best
    if is_text and sound > faults:
        line = as_utf8.count("\n", 0, as_utf8.index("\ufffd")) + 1
        raise Unreadable(
            f"UTF-8 with another encoding mixed in, first on line {line}; save it as UTF-8"
        )
    raise Unreadable(_NOT_TEXT)


def _plausibility(text: str, encoding: str) -> float:
    """From 0 to 1. ASCII tells something only in UTF-16: the others all share it."""
    if encoding == "cp1252":
        foreign = len(text) - len(text.encode("ascii", "ignore"))
        return 0.85 * sum(map(len, _WESTERN.findall(text))) / max(foreign, 1)
    judged = (text if encoding.startswith("utf-16") else re.sub("[\x00-\x7f]+", "", text))[
        :_JUDGED_CHARS
    ]
    return sum(_commonness(character, encoding == "cp950") for character in judged) / max(
        len(judged), 1
    )


@cache
def _commonness(character: str, is_traditional: bool) -> float:
    if _PUNCTUATION.match(character):
        return 1
    simplified = normalize(character)
    # GB 2312 puts its 3,755 everyday characters first.
    code = simplified.encode("gb2312", "ignore")
    if b"\xb0" <= code < b"\xd8":
        return 1 if is_traditional or simplified == character else 0.8
    return 0.3 if code >= b"\xd8" else 0
