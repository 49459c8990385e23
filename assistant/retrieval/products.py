"""Recognises product names, however they are spelt, shortened or spaced."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from rapidfuzz.distance import OSA

from assistant.text.language import normalize
from assistant.text.tokens import name_key

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_SHORTEST_MISSPELT = 5


class Products:
    def __init__(self, groups: Iterable[list[str]], in_corpus: Iterable[str] = ()) -> None:
        self._keys: dict[str, str] = {}
        self._spellings: dict[str, list[str]] = {}
        for names in [*groups, *([name] for name in in_corpus)]:
            keys = [name_key(name) for name in names]
            product = next((self._keys[key] for key in keys if key in self._keys), keys[0])
            self._keys |= dict.fromkeys(filter(None, keys), product)
            self._spellings.setdefault(product, []).extend(names)

    def named(self, name: str) -> str | None:
        return self._keys.get(name_key(name))

    def spellings(self, product: str) -> list[str]:
        """The product's names, the proper one first."""
        return self._spellings.get(product, [product])

    def find(self, text: str, is_word: Callable[[str], bool] | None = None) -> dict[str, str]:
        """Each name in the text, as written, with its product.

        With `is_word`, a word that it does not know may be a misspelt name.
        """
        text = normalize(text)
        found = {
            key: product for key, product in self._keys.items() if not key.isascii() and key in text
        }
        words = list(_WORD.finditer(text))
        taken = set()
        for first, second in pairwise(words):
            written = text[first.start() : second.end()]
            if second.start() - first.end() == 1 and name_key(written) in self._keys:
                found[written] = self._keys[name_key(written)]
                taken |= {first.start(), second.start()}
        for word in words:
            if word.start() not in taken and (product := self._product_of(word[0], is_word)):
                found[
                    word[0].rstrip("0123456789") if word[0].lower() not in self._keys else word[0]
                ] = product
        return found

    def _product_of(self, word: str, is_word: Callable[[str], bool] | None) -> str | None:
        key = word.lower()
        if product := self._keys.get(key) or self._keys.get(key.rstrip("0123456789")):
            return product
        if is_word is None or len(key) < _SHORTEST_MISSPELT:
            return None
        slips = 1 if len(key) < 10 else 2
        close = [
            name
            for name in self._keys
            if len(name) > _SHORTEST_MISSPELT
            and name[0] == key[0]
            and OSA.distance(key, name, score_cutoff=slips) <= slips
        ]
        return self._keys[close[0]] if close and not is_word(word) else None
