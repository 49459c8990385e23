"""Mends what OCR misreads in identifiers, where the corpus knows the right spelling.

Only look-alikes are tried, so a name that really differs stays a different name.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from assistant.models.ocr import WRAP

_LOOK_ALIKES = ("l1Ii", "0Oo", "5S", "8B", ("rn", "m"), ("vv", "w"), ("cl", "d"), ("_", "__"))
_WORD = re.compile(r"[A-Za-z0-9_]{4,60}")
_LOST_UNDERSCORE = re.compile(
    r"\b(\w{2,40}) (\w{1,40})(?=[('\"=]|\.\w)|\b(\w{0,40}_\w{1,40}) (\w{1,40})\b", re.A
)
_VARIANTS_TRIED = 300


def mend_slips(text: str, is_known: Callable[[str], bool]) -> str:
    def mended(word: str) -> str:
        if is_known(word) or word.isdigit():
            return word
        once = list(_variants(word))
        twice = (second for first in once for second in _variants(first))
        return next(filter(is_known, [*once, *islice(twice, _VARIANTS_TRIED)]), word)

    def joined(found: re.Match[str]) -> str:
        whole = found[0].replace(" ", "_")
        return whole if is_known(whole) else found[0]

    def unwrapped(found: re.Match[str]) -> str:
        """Halves of a known word are joined; a line that goes on in lower case is one line."""
        before, after = found[1], found[2]
        if is_known(mended(before + after)) and before and after:
            return before + after
        return before + (" " if after[:1].islower() or not after else "\n") + after

    text = re.sub(rf"(\w{{0,60}}){WRAP}(\w{{0,60}})", unwrapped, text, flags=re.A)
    return _LOST_UNDERSCORE.sub(joined, _WORD.sub(lambda found: mended(found[0]), text))


def _variants(word: str) -> Iterator[str]:
    for group in _LOOK_ALIKES:
        for seen in group:
            for place in re.finditer(re.escape(seen), word):
                others = (other for other in group if other != seen)
                yield from (word[: place.start()] + other + word[place.end() :] for other in others)
