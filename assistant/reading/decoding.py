"""Bytes to clean text, whatever the encoding and the line ends."""

import codecs

import charset_normalizer

from assistant.reading.entries import Unreadable
from assistant.text.language import printable

_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Left free, the detector takes a short Chinese file for Korean or Turkish.
_LIKELY = ["gb18030", "big5", "cp1252", "utf_16_le", "utf_16_be"]


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKED if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = None
    if text is None or "\x00" in text:
        guess = charset_normalizer.from_bytes(data, cp_isolation=_LIKELY).best()
        if guess is None or "\x00" in str(guess):
            raise Unreadable("not text, or in an unknown encoding; save text as UTF-8")
        text = str(guess)
    return printable(text)
