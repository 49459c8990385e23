"""Bytes to clean text, whatever the encoding and the line ends."""

import codecs
import re

import chardet

from assistant.reading.entries import Unreadable
from assistant.text.language import printable

_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp1252".split()
_AS_WINDOWS_WRITES_IT = {"big5hkscs": "cp950"}
_NOT_ASCII = re.compile(rb"(?:[ -~]{0,8}[\x80-\xff]+)+[ -~]{0,8}")


def decode(data: bytes) -> str:
    sample = _telling(data)
    encoding = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise Unreadable(_why_not(data))
    text = codecs.decode(data, _AS_WINDOWS_WRITES_IT.get(encoding, encoding), "replace")
    return printable(text.removeprefix("\ufeff"))


def _telling(data: bytes) -> bytes:
    """Among a page of English words, a line of GBK would be outvoted. UTF-16 is left whole."""
    if b"\0" in data:
        return data
    lines = (line for line in data.splitlines() if not line.isascii())
    return b" ".join(piece for line in lines for piece in _NOT_ASCII.findall(line))


def _why_not(data: bytes) -> str:
    before, fault, _ = data.decode(errors="replace").partition("\ufffd")
    if fault and not before.isascii() and b"\0" not in data:
        line = before.count("\n") + 1
        return f"UTF-8 with another encoding mixed in, first on line {line}; save it as UTF-8"
    return "not text, or in an unknown encoding; save text as UTF-8"
