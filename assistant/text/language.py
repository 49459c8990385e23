"""Tells Chinese from English, and folds the ways of writing one character into one."""

import re
import unicodedata
from functools import cache
from typing import Any

from assistant.errors import InputError

HAN = "\u3400-\u9fff"
_HAN = re.compile(f"[{HAN}]")
_QUOTED = re.compile(r"`[^`\n]{1,300}`|\"[^\"\n]{1,300}\"|“[^”\n]{1,300}”|[\\/]\S{1,200}[\\/]")
_ENGLISH_GLUE = re.compile(r"\b(?:the|how|what|why|does|do|i|my|is|when|mean|with)\b", re.I)
_GRAMMAR = re.compile(
    r"(?<![\w-])(?:an?|and|it|that|this|you|can|me|on|thanks|still|please)(?![\w-])", re.I
)
# A PDF's font may draw a character and its radical alike, and its text then holds the radical.
# NFKC folds the Kangxi radicals; these are the rest that are also whole characters.
_RADICALS = str.maketrans(
    "⺁⺇⺋⺎⺏⺐⺒⺓⺛⺜⺝⺞⺠⺩⺬⺯⺶⺸⺼⺽⻁⻃⻄⻅⻆⻇⻉⻊⻋⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "厂几㔾兀尣尢巳幺旡日月歺民王示糸羊羊月臼虎西西见角角贝足车長長长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾齐齐齿齿龙龙龜龟",
)
_CONTROL = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@cache
def _converter(recipe: str) -> Any:
    import opencc

    return opencc.OpenCC(recipe)


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def han_count(text: str) -> int:
    return len(_HAN.findall(text))


def printable(text: str) -> str:
    """Unix line ends, plain spaces, and no terminal escapes or characters that UTF-8 cannot hold."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return _CONTROL.sub("", text).encode("utf-8", "replace").decode("utf-8")


def normalize(text: str) -> str:
    """Full-width to half-width, and Traditional to Simplified in mainland terms. Case is kept."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).replace("\u200b", "").translate(_RADICALS)
    if not has_han(text) or not _is_traditional(text):
        return text
    # Only there: 文件 and 程序 mean other things in Taiwan than in a Simplified line.
    return "\n".join(
        _converter("tw2sp").convert(line) if _is_traditional(line) else line
        for line in text.split("\n")
    )


def _is_traditional(text: str) -> bool:
    return bool(_converter("t2s").convert(text) != text)


def language_named(name: str | None) -> str | None:
    """From a tag such as zh-CN, or a name; None for none."""
    tag = re.split(r"[-_]", (name or "").strip().lower())[0]
    known = {"zh": "zh", "chinese": "zh", "中文": "zh", "en": "en", "english": "en", "英文": "en"}
    if tag and tag not in known:
        raise InputError(f"Replies cannot be written in {tag[:20]}. Give `language` as zh or en.")
    return known.get(tag)


def is_english(text: str) -> bool:
    """Words of a sentence, and not only names, commands or "ok"."""
    own_words = _QUOTED.sub(" ", text)
    return not has_han(own_words) and bool(
        _ENGLISH_GLUE.search(own_words) or _GRAMMAR.search(own_words)
    )


def language_of(text: str) -> str:
    """The language that the writer used, "zh" or "en", whatever they quote or paste."""
    if not has_han(text):
        return "en"
    own_words = _QUOTED.sub(" ", text)
    return "en" if han_count(own_words) < 2 and _ENGLISH_GLUE.search(own_words) else "zh"
