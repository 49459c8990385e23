"""A question in the forms that the index is searched by, and how a passage compares with them."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from assistant.models.encoders import Vectors
from assistant.models.likeness import Contrast, Scale
from assistant.records import Passage, Trust
from assistant.retrieval.keywords import Concept, Message, Overlap, overlap, word_pairs
from assistant.store.snapshot import Stored

_FULL_PHRASE = 3.6  # About five rare words in a row.
_MANY_WORDS = 4
_CHANGELOG = re.compile(
    r"\bchange.?log|\brelease.?notes|\bwhat.?s.?new\b|(?:更新|变更|版本)(?:日志|记录|历史)", re.I
)


@dataclass(frozen=True)
class Query:
    subject: Vectors
    asking: Vectors
    """A row for each sentence that asks."""
    whole: Vectors
    """Of the message as it was sent, with its setting and log."""
    scale: Scale
    contrast: Contrast
    concepts: list[Concept]
    setting: list[Concept]
    message: Message
    context: "Context | None" = None

    @cached_property
    def _distinct(self) -> Vectors:
        both = self.subject + self.asking.mean(axis=0)
        return self.contrast.applied(np.array([both / np.linalg.norm(both)])).ravel()

    @cached_property
    def weight(self) -> float:
        return sum(concept.weight for concept in self.concepts)

    def compare(self, stored: Stored) -> tuple[Overlap, list[float], dict[str, float]]:
        """The words in common, how like the question each part is, and the ranking's signals."""
        words, likeness = overlap(self.concepts, stored), self.scale.likeness
        parts = np.array([part.vector for part in stored.parts])
        distinct = self.contrast.applied(parts) @ self._distinct
        in_title = (c.weight for c in self.concepts if c.found(stored.title_terms.__contains__))
        signals = {
            "gist": likeness((parts @ self.whole).max()),
            "asked": likeness((parts @ self.asking.T).max()),
            "distinct": float(distinct.max()),
            # Cubed: a title tells much when it is nearly the question, and little otherwise.
            "title": max(
                likeness(
                    max(self.subject @ stored.title_vector, *self.asking @ stored.title_vector)
                ),
                0,
            )
            ** 3,
            # Not a share: in a long message, most words are beside the point.
            "words": min(words.share * self.weight / _MANY_WORDS, 1.5),
            "held": words.held,
            "title_words": sum(in_title) / (self.weight or 1),
            "setting": overlap(self.setting, stored).share if self.setting else 0,
            "phrase": min(self.message.weight_in(word_pairs(stored)) / _FULL_PHRASE, 1),
            "accepted": float(stored.passage.trust is Trust.ACCEPTED),
            "changelog": float(is_changelog(stored.passage)),
        }
        if self.context:
            signals |= self.context.compare(stored, parts, self.scale)
        return words, distinct.tolist(), signals


@dataclass(frozen=True)
class Context:
    """The turns before the question."""

    vectors: Vectors
    """Of the user's earlier messages, of the last reply, and of the latest message alone."""
    concepts: list[Concept]
    new_words: list[Concept]
    need: float
    """The fewer words the question has, the more it needs them."""

    def compare(self, stored: Stored, parts: Vectors, scale: Scale) -> dict[str, float]:
        earlier, replied, latest = map(scale.likeness, (parts @ self.vectors.T).max(axis=0))
        return {
            "earlier": (earlier + replied) / 2,
            "earlier_needed": (earlier + replied) / 2 * self.need,
            "earlier_words": overlap(self.concepts, stored).held,
            "latest": latest * bool(self.new_words),
            "new_words": overlap(self.new_words, stored).held if self.new_words else 0,
        }


def is_changelog(passage: Passage) -> bool:
    names = [PurePosixPath(passage.file).stem, *passage.trail, passage.title]
    return not passage.question and any(len(n) < 40 and _CHANGELOG.search(n) for n in names)
