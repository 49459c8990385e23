"""Tells Chinese from English, and folds the ways of writing one character into one."""

import re
import unicodedata
from functools import cache
from typing import Any

HAN = "\u3400-\u9fff"
_HAN = re.compile(f"[{HAN}]")
_QUOTED = re.compile(r"`[^`\n]{1,300}`|\"[^\"\n]{1,300}\"|“[^”\n]{1,300}”|[\\/]\S{1,200}[\\/]")
_ENGLISH_GLUE = re.compile(r"\b(?:the|how|what|why|does|do|i|my|is|when|mean|with)\b", re.I)
_CONTROL = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def han_count(text: str) -> int:
    return len(_HAN.findall(text))


def printable(text: str) -> str:
    """Unix line ends, plain spaces, and no terminal escapes or characters that UTF-8 cannot hold."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return _CONTROL.sub("", text).encode("utf-8", "replace").decode("utf-8")


def normalize(text: str) -> str:
    """Full-width to half-width and Traditional to Simplified. Letter case is kept."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).replace("\u200b", "")
    return str(_simplifier().convert(text)) if has_han(text) else text


def language_of(text: str) -> str:
    """The language that the writer used, "zh" or "en", whatever they quote or paste."""
    if not has_han(text):
        return "en"
    own_words = _QUOTED.sub(" ", text)
    return "en" if han_count(own_words) < 2 and _ENGLISH_GLUE.search(own_words) else "zh"
