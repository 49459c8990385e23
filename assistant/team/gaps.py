"""Groups the questions that got no good answer, commonest first."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from assistant.models.encoders import Vectors
from assistant.models.likeness import Scale
from assistant.retrieval.glossary import shipped_glossary
from assistant.team.ledger import Asked
from assistant.text.cues import specific_words
from assistant.text.language import language_of
from assistant.text.opposites import are_opposed

_SAME_GAP = 0.62
_FEW_WORDS = 8

Item = TypeVar("Item")


def group_gaps(
    questions: Sequence[Asked], vector: Callable[[str], Vectors], scale: Scale | None = None
) -> list[list[Asked]]:
    apart = defaultdict(list)
    for question in questions:
        apart[question.apart].append(question)
    groups = [
        group
        for own in apart.values()
        for group in alike_groups(own, lambda asked: asked.topic, vector, scale or Scale())
    ]
    return sorted(groups, key=len, reverse=True)


def alike_groups(
    items: Sequence[Item],
    text: Callable[[Item], str],
    vector: Callable[[str], Vectors],
    scale: Scale,
) -> list[list[Item]]:
    groups: list[list[Item]] = []
    firsts: list[Vectors] = []
    for item in items:
        own = vector(text(item))
        cosines = np.array([first @ own for first in firsts])
        near = (groups[n] for n in np.argsort(-cosines) if scale.likeness(cosines[n]) >= _SAME_GAP)
        fitting = (
            g for g in near if all(_ask_the_same(text(item), other) for other in set(map(text, g)))
        )
        if (group := next(fitting, None)) is None:
            groups.append(group := [])
            firsts.append(own)
        group.append(item)
    return groups


def _ask_the_same(first: str, second: str) -> bool:
    """A vector tells the subject. Where one word stands in for another, what is wanted of it differs."""
    if are_opposed(first, second):
        return False
    (ours, our_meanings), (theirs, their_meanings) = _words(first), _words(second)
    only_ours, only_theirs = ours - their_meanings, theirs - our_meanings
    if language_of(first) != language_of(second):  # Only names and codes can be compared.
        only_ours, only_theirs = (
            {w for w in own if w.isascii()} for own in (only_ours, only_theirs)
        )
    if min(len(ours), len(theirs)) > _FEW_WORDS:  # Long messages always differ; codes still tell.
        only_ours, only_theirs = (
            {w for w in own if not w.isalpha()} for own in (only_ours, only_theirs)
        )
    return not (only_ours and only_theirs)


@lru_cache(maxsize=2000)
def _words(text: str) -> tuple[set[str], set[str]]:
    words = specific_words(text)
    return words, words | shipped_glossary().translations(words)
