"""Of a page's tabs, finds those that are for another system or tool than the one asked about."""

import re
from collections.abc import Iterator, Sequence

from assistant.retrieval.keywords import Concept
from assistant.text.tokens import keywords

Span = tuple[int, int]

_TAB = re.compile(r"^( *)- \*\*([^*\n]{1,80}):\*\*\n(?:\n*\1  .*\n?)+\n*", re.M)


def other_tabs(text: str, asked: Sequence[Concept]) -> Iterator[Span]:
    """Nothing where the question names no tab: then each is shown, under its label."""
    for group in _groups(text, 0, len(text)):
        labels = [set(keywords(tab[2])) for tab in group]
        shared = set.intersection(*labels)
        scores = [
            sum(concept.found((label - shared).__contains__) for concept in asked)
            for label in labels
        ]
        # "Ubuntu 22.04 on Linux" and "Windows" may both be asked about; 20.04 is then not.
        named = [label for label, score in zip(labels, scores, strict=True) if score]
        for tab, label, score in zip(group, labels, scores, strict=True):
            is_outdone = any(
                (label - shared) & other and better > score
                for other, better in zip(labels, scores, strict=True)
            )
            if named and (not score or is_outdone):
                yield tab.span()


def _groups(text: str, start: int, end: int) -> Iterator[list[re.Match[str]]]:
    groups: list[list[re.Match[str]]] = []
    for tab in _TAB.finditer(text, start, end):
        if groups and groups[-1][-1].end() == tab.start() and groups[-1][-1][1] == tab[1]:
            groups[-1].append(tab)
        else:
            groups.append([tab])
        yield from _groups(text, tab.end(2), tab.end())
    yield from (group for group in groups if len(group) > 1)


def without(spans: Sequence[Span], left_out: Sequence[Span]) -> list[Span]:
    kept = list(spans)
    for first, last in left_out:
        halves = (((start, min(end, first)), (max(start, last), end)) for start, end in kept)
        kept = [(start, end) for pair in halves for start, end in pair if start < end]
    return kept
