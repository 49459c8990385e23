"""How much of a question's wording a passage holds, as a share from 0 to 1.

Unlike raw BM25, these shares mean the same in a corpus of five files and of five hundred.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from assistant.retrieval.glossary import Glossary, Phrase
from assistant.store.snapshot import Part, Snapshot, Stored
from assistant.text.tokens import terms_of, words

_SYNONYM = 0.7
_WORD_PART = 0.5
_UNKNOWN_WORD = 0.6
_GRAMMAR_WORD = 0.06
_SATURATION = 0.8  # BM25's k1.
_TYPICAL_TERMS = {"title": 10, "part": 55}
_MOST_CONCEPTS = 60
_TOKEN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|\d{3,}")


def rarity(snapshot: Snapshot, term: str) -> float:
    """Inverse document frequency, scaled so that a term used once has 1."""
    frequency = snapshot.frequency(term)
    if not frequency:
        return _UNKNOWN_WORD

    def idf(count: int) -> float:
        return math.log(1 + (snapshot.part_count - count + 0.5) / (count + 0.5))

    return idf(frequency) / idf(1)


@dataclass(frozen=True)
class Concept:
    """One word of the question, with each way in which the corpus may say it."""

    word: str
    weight: float
    forms: tuple[tuple[Phrase, float], ...]
    """Each with the share of the weight that it earns."""

    def found(self, count: Callable[[str], float]) -> float:
        best = 0.0
        for phrase, share in self.forms:
            frequency = count(phrase[0]) if len(phrase) == 1 else min(map(count, phrase))
            best = max(best, share * frequency / (frequency + _SATURATION))
        return best


def concepts_of(text: str, snapshot: Snapshot, glossary: Glossary) -> list[Concept]:
    split = [terms for word in words(text) if (terms := terms_of(word))]
    found: dict[str, Concept] = {}
    for position, (whole, *pieces) in enumerate(split):
        pairs = pairwise(terms[0] for terms in split[max(position - 1, 0) : position + 2])
        synonyms = [other for phrase in [(whole,), *pairs] for other in glossary.synonyms(phrase)]
        if not (synonyms or whole.isascii() or snapshot.frequency(whole)):
            # The segmenter glues slang together, as in 咋装: a character may be the real word.
            synonyms = [other for character in whole for other in glossary.synonyms((character,))]
        found.setdefault(whole, _concept(whole, 1, synonyms, snapshot))
        for piece in pieces:
            weight = _WORD_PART * min(1, 2 / len(pieces))
            found.setdefault(piece, _concept(piece, weight, glossary.synonyms((piece,)), snapshot))
    return list(found.values())[:_MOST_CONCEPTS]


def _concept(word: str, weight: float, synonyms: list[Phrase], snapshot: Snapshot) -> Concept:
    known = {
        phrase: max(rarity(snapshot, term) for term in phrase) + 0.12 * (len(phrase) > 1)
        for phrase in synonyms
        if all(map(snapshot.frequency, phrase))
    }
    own = [((word,), 1.0)] if snapshot.frequency(word) else []
    base = rarity(snapshot, word) if own or not known else min(max(known.values()), 1)
    # A common synonym is weaker evidence than the rare word that it stands for.
    others = [(phrase, _SYNONYM * min(1, rare / base)) for phrase, rare in known.items()]
    return Concept(word, weight * base, (*own, *others))


@dataclass(frozen=True)
class Overlap:
    share: float
    """Of the question's weight, what the passage's best part holds."""
    held: float
    """What the passage holds anywhere, however seldom."""
    best_part: Part
    matched: tuple[str, ...]
    by_part: tuple[float, ...] = ()


def overlap(concepts: list[Concept], stored: Stored) -> Overlap:
    total = sum(concept.weight for concept in concepts) or 1
    title_boost = 2 / (0.6 + 0.4 * stored.title_terms.total() / _TYPICAL_TERMS["title"])

    def counter(terms: Counter[str]) -> Callable[[str], float]:
        scale = 1 / (0.5 + 0.5 * terms.total() / _TYPICAL_TERMS["part"])
        return lambda term: (
            title_boost * stored.title_terms.get(term, 0)
            + (term in stored.context_terms)
            + scale * terms.get(term, 0)
        )

    anywhere = stored.context_terms.union(
        stored.title_terms, *(part.terms for part in stored.parts)
    )
    held = [concept for concept in concepts if concept.found(anywhere.__contains__)]
    in_parts = []
    for part in stored.parts:
        count = counter(part.terms)
        in_parts.append(sum(concept.weight * concept.found(count) for concept in held))
    return Overlap(
        share=max(in_parts) / total,
        held=sum(concept.weight for concept in held) / total,
        best_part=stored.parts[in_parts.index(max(in_parts))],
        matched=tuple(concept.word for concept in held),
        by_part=tuple(weight / total for weight in in_parts),
    )


def message_tokens(text: str) -> list[str]:
    return [token.lower().strip("_") for token in _TOKEN.findall(text)]


class Message:
    """The Latin words of an error or a question, to be found in a passage in the same order."""

    def __init__(self, text: str, snapshot: Snapshot) -> None:
        self.tokens = message_tokens(text)[:80]
        self.weights = [
            min(rarity(snapshot, terms[0]), 0.85) if (terms := terms_of(token)) else _GRAMMAR_WORD
            for token in self.tokens
        ]

    def weight_in(self, pairs: set[tuple[str, str]]) -> float:
        """The weight of the words that stand beside the same neighbour in `pairs`."""
        joined = [False, *(pair in pairs for pair in pairwise(self.tokens)), False]
        return sum(w for n, w in enumerate(self.weights) if joined[n] or joined[n + 1])

    def share_in(self, pairs: set[tuple[str, str]]) -> float:
        return self.weight_in(pairs) / (sum(self.weights) or 1)


def word_pairs(stored: Stored) -> set[tuple[str, str]]:
    texts = [stored.passage.title, *(part.text for part in stored.parts)]
    return set(pairwise(message_tokens("\n".join(texts))))
