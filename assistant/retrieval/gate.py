"""Decides whether any passage is about this very problem."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.records import Status
from assistant.retrieval.coverage import Coverage, Gap
from assistant.retrieval.question import Question
from assistant.retrieval.ranking import Candidate, Search
from assistant.retrieval.weights import weighted
from assistant.text.cues import asks, reports_trouble, specific_words

_CONSIDERED = 4
_CLOSE = 2.5
"""A passage this near the best score may answer in its place."""
_TIED = 1.0


@dataclass(frozen=True)
class Assessment:
    candidate: Candidate
    gap: Gap | None
    signals: dict[str, float]
    doubt: Gap
    """What to say if the confidence is too low."""

    @property
    def confidence(self) -> float:
        return 0 if self.gap else 1 / (1 + math.exp(-weighted(self.signals, "gate")))


@dataclass(frozen=True)
class Decision:
    status: Status
    chosen: tuple[Candidate, ...] = ()
    gap: Gap | None = None
    confidence: float = 0
    """That of the best trusted passage, whether or not it was enough."""


def assess(question: Question, ranked: Sequence[Candidate], search: Search) -> list[Assessment]:
    assessments = []
    for candidate in ranked[:_CONSIDERED]:
        if ranked[0].score - candidate.score > _CLOSE:
            break
        coverage = Coverage(question, candidate, search)
        entry = (candidate.passage.file, candidate.passage.entry)
        rivals = [
            other.score for other in ranked if (other.passage.file, other.passage.entry) != entry
        ]
        foreign = coverage.foreign_names
        signals = candidate.signals | {
            "bias": 1.0,
            "lead": min(candidate.score - max(rivals, default=-math.inf), 4) / 4,
            "same_error": coverage.error_match,
            "other_error": (1 - coverage.error_match) * bool(question.error),
            "foreign_name": float(bool(foreign)),
            "length": min(len(specific_words(question.subject)), 8) / 8,
            "asks": float(asks(question.prose) or reports_trouble(question.topic)),
        }
        doubt = Gap("unmentioned_for_product", foreign[0]) if foreign else Gap("unsure")
        assessments.append(Assessment(candidate, coverage.gap(), signals, doubt))
    return assessments


def decide(question: Question, assessments: Sequence[Assessment], strictness: float) -> Decision:
    if question.is_vague:
        return Decision(Status.NEEDS_DETAIL)
    if not assessments:
        return Decision(Status.NOT_FOUND, gap=Gap("empty"))
    passed = [a for a in assessments if not a.gap and a.confidence >= strictness]
    trusted = [a.candidate for a in passed if a.candidate.passage.trust.is_evidence]
    confidence = max(
        (a.confidence for a in assessments if a.candidate.passage.trust.is_evidence), default=0
    )
    if trusted:
        tied = [candidate for candidate in trusted if trusted[0].score - candidate.score <= _TIED]
        return Decision(Status.ANSWERED, tuple(tied), confidence=confidence)
    if passed:
        return Decision(Status.UNCONFIRMED, (passed[0].candidate,), confidence=confidence)
    first = assessments[0]
    if first.gap == Gap("lost"):
        return Decision(Status.NEEDS_DETAIL)
    return Decision(Status.NOT_FOUND, gap=first.gap or first.doubt, confidence=confidence)
