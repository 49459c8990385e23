"""Knows a passage that a maintainer ruled on, though its page was edited, moved or copied since."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from rapidfuzz import fuzz

from assistant.records import Basis, Passage, Trust
from assistant.store.searchable import decision_key
from assistant.text.cues import NEGATION

_WORD = re.compile(r"[a-z0-9]+|[^\W_]")
_SURE, _DOUBTFUL = 0.8, 0.5
"""Shares of the text that two passages have in common."""
_SAME_TITLE, _SAME_BODY, _SAME_WORD = 85, 90, 65
_TELLING_WORDS = 20
"""Fewer, as in "Restart it", may answer another question too."""

RELEASED = "released "
"""Before a place: Review need not ask about it again, though the retired text is known there."""
Run = tuple[str, str, str]


@dataclass(frozen=True)
class Ruling:
    key: str
    trust: Trust
    file: str
    """Without its folders."""
    action: str
    """The rulings that were made together share it."""
    passage: Passage | None = None
    """As it read then. Format 1 kept only the key."""
    spared: frozenset[str] = frozenset()
    """Keys and places of look-alikes that are other passages."""


@dataclass(frozen=True)
class Match:
    ruling: Ruling
    is_sure: bool


def place_of(passage: Passage) -> str:
    return f"{passage.file}\n{passage.trail[-1:]}\n{passage.title}"


def same_file(first: str, second: str) -> bool:
    """The folders above a source change with what else is indexed."""
    shorter, longer = sorted((PurePosixPath(name).parts for name in (first, second)), key=len)
    return longer[-len(shorter) :] == shorter


class _Text:
    def __init__(self, text: str) -> None:
        self.words = _WORD.findall(text.lower())

    @cached_property
    def runs(self) -> set[Run]:
        return set(zip(self.words, self.words[1:], self.words[2:], strict=False))

    @cached_property
    def line(self) -> str:
        return " ".join(self.words)

    @property
    def numbers(self) -> set[str]:
        return {word for word in self.words if not word.isalpha()}

    def share_in(self, other: "_Text") -> float:
        if len(self.words) >= _TELLING_WORDS:
            return len(self.runs & other.runs) / len(self.runs)
        # One typo breaks most runs of a short text. Unrelated letters match by half.
        compare = fuzz.partial_ratio if len(self.line) < len(other.line) else fuzz.ratio
        return max(compare(self.line, other.line) / 50 - 1, 0)


class _Retired:
    """A passage, and the whole entry that was retired with it."""

    def __init__(self, ruling: Ruling, passage: Passage, entry: _Text) -> None:
        self.ruling, self.passage, self.entry = ruling, passage, entry
        self.title, self.body = _Text(passage.title), _Text(passage.body)

    def match(self, passage: Passage, title: _Text, body: _Text) -> Match | None:
        spared, place = self.ruling.spared, place_of(passage)
        if decision_key(passage) in spared or place in spared:
            return None
        is_sure = self._is_same(passage, title, body)
        if is_sure is None or (not is_sure and RELEASED + place in spared):
            return None
        return Match(self.ruling, is_sure)

    def _is_same(self, passage: Passage, title: _Text, body: _Text) -> bool | None:
        """False if it may be, and None if it is not."""
        other_code = bool(title.numbers - self.title.numbers and self.title.numbers - title.numbers)
        is_titled = not other_code and fuzz.ratio(title.line, self.title.line) >= _SAME_TITLE
        shares = [(body.share_in(self.entry), body), (self.body.share_in(body), self.body)]
        telling = (s for s, text in shares if is_titled or len(text.words) >= _TELLING_WORDS)
        share = max(telling, default=0)
        is_short = len(self.body.words) < _TELLING_WORDS
        if passage.question and is_short and shares[0][0] < _DOUBTFUL <= share:
            # Another reply of the thread may well hold "restart it" too.
            return False if self.passage.trust.is_evidence else None
        if share >= _DOUBTFUL:
            return share >= _SURE and not self._may_be_corrected(body)
        is_rewritten = is_titled and not passage.question
        is_retitled = not other_code and fuzz.ratio(body.line, self.body.line) >= _SAME_BODY
        return (
            False
            if same_file(passage.file, self.passage.file) and (is_rewritten or is_retitled)
            else None
        )

    def _may_be_corrected(self, body: _Text) -> bool:
        """A word stands in for another, and not as a typo's mending; or a "never" has come."""
        added = set(body.words) - set(self.entry.words)
        lost = set(self.body.words) - set(body.words)
        is_replaced = any(
            not word.isalpha() or all(fuzz.ratio(word, new) < _SAME_WORD for new in added)
            for word in lost
            if word.isascii()
        )
        return bool(added and is_replaced) or any(map(NEGATION.fullmatch, added))


class Rulings:
    def __init__(self, rulings: Iterable[Ruling] = ()) -> None:
        self.all = list(rulings)
        # Of two for one text, the retirement wins.
        self._by_key = {r.key: r for r in sorted(self.all, key=lambda r: not r.trust.is_evidence)}
        self.retirement = lru_cache(maxsize=4096)(self._retirement)

    def trust_of(self, passage: Passage) -> Trust | None:
        if ruling := self._by_key.get(decision_key(passage)):
            return ruling.trust
        return Trust.REJECTED if self.retirement(passage) else None

    def laid_over(self, passage: Passage) -> Passage:
        trust = self.trust_of(passage) if self.all else None
        return replace(passage, trust=trust, basis=Basis.DECISION) if trust else passage

    def _retirement(self, passage: Passage) -> Match | None:
        if ruling := self._by_key.get(decision_key(passage)):
            return None if ruling.trust.is_evidence else Match(ruling, True)
        return max(self.resemblances(passage), key=lambda match: match.is_sure, default=None)

    def resemblances(self, passage: Passage) -> Iterator[Match]:
        # A team's answer may well be a retired text, corrected.
        if not self._retired or passage.is_team_answer:
            return
        title, body = _Text(passage.title), _Text(passage.body)
        shared = Counter(
            retired for run in body.runs & self._retired.keys() for retired in self._retired[run]
        )
        near = [
            *(r for r, n in shared.items() if n >= min(len(body.runs), len(r.body.runs)) / 4),
            *self._retired.get(title.line, ()),
            *self._retired.get(PurePosixPath(passage.file).name, ()),
        ]
        yield from filter(None, (r.match(passage, title, body) for r in dict.fromkeys(near)))

    @cached_property
    def _retired(self) -> dict[Run | str, list[_Retired]]:
        """By title, by file name and by each run of words."""
        entries: dict[tuple[str, str], list[tuple[Ruling, Passage]]] = defaultdict(list)
        for ruling in self.all:
            if ruling.passage and ruling.trust is Trust.REJECTED:
                entries[ruling.action, place_of(ruling.passage)].append((ruling, ruling.passage))
        found: dict[Run | str, list[_Retired]] = defaultdict(list)
        for parts in entries.values():
            entry = _Text("\n".join(p.body for _, p in sorted(parts, key=lambda p: p[1].lines)))
            for ruling, passage in parts:
                retired = _Retired(ruling, passage, entry)
                signs: list[Run | str] = [retired.title.line, ruling.file, *retired.body.runs]
                for sign in signs:
                    found[sign].append(retired)
        return dict(found)


def look_alikes(retired: Iterable[Passage], others: Iterable[Passage]) -> frozenset[str]:
    """What stands beside a passage when it is retired is no later version of it."""
    own = {decision_key(passage): passage for passage in retired}
    rulings = Rulings(
        Ruling(key, Trust.REJECTED, PurePosixPath(p.file).name, "", p) for key, p in own.items()
    )
    alike = [p for p in others if decision_key(p) not in own and rulings.retirement(p)]
    places = set(map(place_of, alike)) - set(map(place_of, own.values()))
    return frozenset([*map(decision_key, alike), *places])
