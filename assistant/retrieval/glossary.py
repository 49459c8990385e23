"""Words that mean the same: the shipped glossary, with the team's own added."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from assistant.errors import InputError
from assistant.text.language import has_han
from assistant.text.tokens import terms_of, words

FORMAT_VERSION = 1
Phrase = tuple[str, ...]
"""The keywords of one name; a text has the name if it has them all."""


def phrase_of(name: str) -> Phrase:
    return tuple(terms[0] for word in words(name) if (terms := terms_of(word)))


class Glossary:
    def __init__(self, team_file: Path | None = None) -> None:
        self.products: list[list[str]] = []
        self._synonyms: dict[Phrase, list[Phrase]] = defaultdict(list)
        self._chinese: dict[str, str] = {}
        self._add(Path(__file__).with_name("glossary.toml"))
        if team_file and team_file.is_file():
            self._add(team_file)

    def _add(self, path: Path) -> None:
        cure = 'Write it as terms = ["checkpoint, ckpt"] and products = ["TensorFlow, tf"].'
        try:
            content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            products, terms = (list(_groups(content.pop(key, []))) for key in ("products", "terms"))
        except (ValueError, TypeError, AttributeError, OSError) as error:
            raise InputError(f"{path} cannot be read: {error}. {cure}") from None
        if content.pop("version", FORMAT_VERSION) != FORMAT_VERSION or content:
            raise InputError(f"{path} has an unknown version or key. {cure}")
        self.products += products
        for group in terms:
            # "not found" without its "not" would mean the opposite.
            phrases = [phrase_of(name) for name in group if not name.startswith("not ")]
            for phrase in filter(None, phrases):
                self._synonyms[phrase] += [other for other in phrases if other and other != phrase]
            chinese = [name for name in group if has_han(name)]
            english = [name for name in group if not has_han(name)]
            if english and len(chinese) == 1:
                self._chinese.setdefault(english[0], chinese[0])

    def synonyms(self, phrase: Phrase) -> list[Phrase]:
        return self._synonyms.get(phrase, [])

    def translations(self, terms: set[str]) -> set[str]:
        """The keywords of every synonym of what `terms` name."""
        held = (others for phrase, others in self._synonyms.items() if terms.issuperset(phrase))
        return {term for others in held for phrase in others for term in phrase}

    def with_chinese_terms(self, prose: str) -> str:
        """Replaces the terms that have only one Chinese name. A capital may mark a button, so it stays."""
        names = "|".join(map(re.escape, sorted(self._chinese, key=len, reverse=True)))
        term = rf"(?<![\w-])({names})s?(?![\w-])"
        return re.sub(term, lambda found: self._chinese[found[1]], prose)


@cache
def shipped_glossary() -> Glossary:
    return Glossary()


def _groups(lines: Sequence[str]) -> Iterator[list[str]]:
    if isinstance(lines, str):
        raise TypeError("a list is expected")
    for line in lines:
        if names := [name.strip() for name in line.replace("，", ",").split(",") if name.strip()]:
            yield names
