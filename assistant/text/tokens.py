"""Keywords: Chinese words, English stems, and identifiers both whole and in parts."""

import re
import threading
from functools import lru_cache

import rjieba
import Stemmer

from assistant.text.language import HAN, normalize

_CHUNK = re.compile(rf"[A-Za-z0-9_]+(?:[.\-][A-Za-z0-9_]+)*(?:\+\+)?|[{HAN}]+")
_PIECE = re.compile(r"\d+(?:\.\d+)*|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_WORD = 80

# Words that carry no topic: grammar, greetings, and the ways of saying "please help".
STOP_WORDS = frozenset(
    """
    a about after again all also am an and any anyone are as at be been being but by can could d
    did didn do does doesn doing don during each for from get gets getting got had has have having
    he hello help here hi how i if in into is isn it its just ll m may me might my no not of on
    one or our please re s shall she should so some someone such t than thank thanks that the
    their them then there these they this those to too us ve very want was way we were what when
    where whether which while who why will with won would you your
    的 了 是 在 我 你 您 他 她 它 们 我们 你们 这 那 个 这个 那个 这些 那些 这样 那样 这么 那么 这里
    那里 这是 吗 呢 啊 吧 呀 哈 嘛 么 哦 啦 和 与 或 或者 及 以及 也 都 就 还 又 再 很 太 把 被 给
    让 对 从 到 向 为 于 以 之 其 而 但 但是 可是 不过 所以 因为 如果 然后 而且 并 并且 且 等 着 过
    得 地 有 没 没有 不 不是 是不是 有没有 能 不能 能不能 能否 可以 可 可否 是否 会 要 想 该 应该
    需要 怎么 怎样 怎么样 怎么办 如何 什么 啥 咋 咋整 咋办 为什么 为啥 为何 哪 哪个 哪些 哪里 哪儿
    在哪 多少 请 请问 请教 一下 一个 一些 一种 下 上 中 里 时 时候 后 以后 之后 你好 您好 大家 大佬
    各位 老师 谢谢 麻烦 帮忙 求助 有人 进行 来 去 做 用 说 呗 还是 就是 还有 已经 一直 现在 目前
    """.split()
)

_local = threading.local()  # A stemmer must not be shared between threads.


def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return str(_local.stemmer.stemWord(word)) if word.isalpha() and len(word) > 3 else word


@lru_cache(maxsize=100_000)
def _latin_terms(chunk: str) -> tuple[str, ...]:
    forms = [chunk, *re.split(r"[.\-](?!\d)", chunk), *_PIECE.findall(chunk)]
    lowered = (form.strip("_").lower() for form in forms)
    return tuple(dict.fromkeys(stem(f) for f in lowered if f and f not in STOP_WORDS))


def words(text: str) -> list[str]:
    """The text's words in order, as written: Chinese segmented, identifiers whole."""
    found: list[str] = []
    for chunk in _CHUNK.findall(normalize(text)):
        found += [chunk[:_LONGEST_WORD]] if chunk.isascii() else rjieba.cut(chunk)
    return found


def terms_of(word: str) -> tuple[str, ...]:
    """What one word is indexed under: itself first, then its parts."""
    if word.isascii():
        return _latin_terms(word)
    if word in STOP_WORDS:
        return ()
    parts = rjieba.cut_for_search(word) if len(word) > 2 else []
    return tuple(dict.fromkeys([word, *(part for part in parts if part not in STOP_WORDS)]))


def keywords(text: str) -> list[str]:
    """Every search term of the text, in order and with repeats."""
    return [term for word in words(text) for term in terms_of(word)]


def content_words(text: str) -> set[str]:
    """The text's words without their parts, for comparing one text with another."""
    return {terms[0] for word in words(text) if (terms := terms_of(word))}


def share_in(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def name_key(name: str) -> str:
    """One spelling for "ms-swift", "MS Swift" and "ms_swift"."""
    return re.sub(r"[\W_]", "", name).lower()
