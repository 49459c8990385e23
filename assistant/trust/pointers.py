"""Which reply an asker means: by its author, its floor, its place, or words that only it has."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

from assistant.reading.entries import Post, Thread
from assistant.text.cues import specific_words
from assistant.text.tokens import STOP_WORDS, keywords

_NUMBERS = {
    word: number
    for words in (
        "一 二 三 四 五 六 七 八 九",
        "first second third fourth fifth sixth",
        "_ 沙发 板凳 地板",
    )
    for number, word in enumerate(words.split(), 1)
}
_REPLY = r"(?:one|reply|answer|suggestion|response|post|comment|tip|idea)\b"
_PLACE = re.compile(
    rf"第(?P<nth>[一二三四五六七八九]|\d)[个条位种]|\b(?P<nth_>first|second|third|fourth|fifth|sixth) {_REPLY}"
    r"|(?:#|\b(?:reply|answer|post|comment) #?)(?P<floor>\d{1,3})\b"
    r"|(?P<floor_>[一二三四五六七八九]|\d{1,3}) ?[楼L]|(?P<floor__>沙发|板凳|地板)"
    rf"|(?P<last>楼上(?![几各两们])|上一[条楼]|最后(?:一|那)[个条位]"
    rf"|\b(?:last|previous) {_REPLY}|\b{_REPLY} (?:\w+ )?above)",
    re.I,
)


@lru_cache(maxsize=256)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(keywords(text[:4000]))


def _whole(name: str) -> str:
    return (
        rf"(?<![A-Za-z\d_-]){re.escape(name)}(?![A-Za-z\d_-])"
        if name[-1].isascii()
        else re.escape(name)
    )


class Pointers:
    def __init__(self, replies: Sequence[Post], thread: Thread) -> None:
        self._replies, self._thread = replies, thread
        self.question = f"{thread.title}\n{thread.question.text[:4000]}"
        self.named: set[Post] = set()
        names = {name for reply in replies for name in reply.names}
        # Part of a long handle may be an everyday word.
        names = {
            name
            for name in names
            if len(name) > 1 + name.isascii() and name.lower() not in STOP_WORDS
        }
        names -= {
            name
            for name in names
            if name in self.question and not any(name == r.author for r in replies)
        }
        spelt = "|".join(map(_whole, sorted(names, key=len, reverse=True))) or "$^"
        self._name = re.compile(rf"@?({spelt})", re.I)

    def masked(self, text: str) -> str:
        return self._name.sub(" @user ", text).replace(" 's", "'s")

    def addressed_by(self, post: Post) -> frozenset[Post]:
        quoted = [reply for reply in self._replies if reply.body == post.parent]
        return frozenset(quoted or (reply for name in post.addressees for reply in self._by(name)))

    def by_name(self, clause: str) -> frozenset[Post]:
        found = {reply for name in self._name.findall(clause) for reply in self._by(name)}
        found = found or {reply for place in _PLACE.finditer(clause) for reply in self._at(place)}
        self.named |= found
        return frozenset(found)

    def points(self, text: str) -> bool:
        """Even at a floor or a place that cannot be found."""
        return bool(_PLACE.search(text) or re.search(r"(?<![A-Za-z\d])@\w", text))

    def by_words(self, clause: str) -> frozenset[Post]:
        """Only where they single out one."""
        words = specific_words(clause) - _vocabulary(self.question)
        holders = [
            [reply for reply in self._replies if word in _vocabulary(reply.text)] for word in words
        ]
        counts = Counter(replies[0] for replies in holders if len(replies) == 1)
        found = frozenset(counts if len(counts) == 1 and len(self._replies) > 1 else ())
        self.named |= found
        return found

    def _by(self, name: str) -> list[Post]:
        return [reply for reply in self._replies if reply.is_called(name)]

    @cached_property
    def _shows_floors(self) -> bool:
        return any(reply.floor for reply in self._replies)

    def _at(self, place: re.Match[str]) -> Sequence[Post]:
        kind, word = str(place.lastgroup).rstrip("_"), place[str(place.lastgroup)].lower()
        if kind == "last":
            return self._replies[-1:]
        number = _NUMBERS.get(word) or int(word)
        if kind == "nth":
            return self._replies[number - 1 : number]
        if self._shows_floors:
            return [reply for reply in self._replies if reply.floor == number]
        # Sites count from the question or from the first reply, and only 沙发 says which.
        return (
            self._thread.posts[number - 2 : number - 1]
            if not word.isdigit() and place["floor__"]
            else ()
        )
