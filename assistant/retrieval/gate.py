"""Decides whether any passage is about this very problem."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.records import Status
from assistant.retrieval.coverage import Coverage, Gap
from assistant.retrieval.question import Question
from assistant.retrieval.ranking import Candidate, Search
from assistant.retrieval.weights import weighted
from assistant.text.cues import specific_words

_CONSIDERED = 4
_CLOSE = 2.5
"""A passage this near the best score may answer in its place."""
_TIED = 1.0
"""One this near the chosen passage is cited beside it."""
_DETAILED = 8


@dataclass(frozen=True)
class Assessment:
    candidate: Candidate
    gap: Gap | None
    signals: dict[str, float]
    """Empty if the passage was not judged."""
    doubt: Gap
    """What to say if the confidence is too low."""

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-weighted(self.signals, "gate"))) if self.signals else 0


@dataclass(frozen=True)
class Decision:
    status: Status
    chosen: tuple[Candidate, ...] = ()
    gap: Gap | None = None
    confidence: float = 0
    """That of the best trusted passage, whether or not it was enough."""


def assess(question: Question, ranked: Sequence[Candidate], search: Search) -> list[Assessment]:
    """Only the best passage of each trust is judged: a weaker one must not answer in its place."""
    assessments = []
    judged = set()
    for candidate in [] if question.is_vague else ranked[:_CONSIDERED]:
        if ranked[0].score - candidate.score > _CLOSE:
            break
        coverage = Coverage(question, candidate, search)
        gap, is_trusted = coverage.gap(), candidate.passage.trust.is_evidence
        if gap or is_trusted in judged:
            assessments.append(Assessment(candidate, gap, {}, Gap("unsure")))
            continue
        judged.add(is_trusted)
        doubt = Gap("unsure")
        if foreign := coverage.foreign_names:
            doubt = Gap("unmentioned_for_product" if question.products else "uncovered", foreign[0])
        signals = _signals(question, candidate, coverage, search) | {
            "lead": _lead(candidate, ranked)
        }
        assessments.append(Assessment(candidate, None, signals, doubt))
    return assessments


def _lead(candidate: Candidate, ranked: Sequence[Candidate]) -> float:
    """Over the fifth passage: the second is often another right one, and so tells less."""
    field = ranked[4].score if len(ranked) > 4 else 0
    return min((candidate.score - field) / 10, 1)


def _signals(
    question: Question, candidate: Candidate, coverage: Coverage, search: Search
) -> dict[str, float]:
    error, words = coverage.error_match, candidate.words
    asked = specific_words(question.subject)
    # A few words match by chance; many do not, and nor does an identifier.
    detail = 1 if coverage.has_identifiers else min(len(asked) / _DETAILED, 1)
    return candidate.signals | {
        "bias": 1.0,
        "relevance": search.relevance(question, candidate),
        "same_error": (error.share if error.is_template else error.of_question)
        * question.quotes_an_error,
        "other_error": (1 - error.share) * question.quotes_an_error,
        "foreign_name": float(bool(coverage.foreign_names)),
        "detail_held": detail * words.held,
        "words_held": min(len(words.matched) / _DETAILED, 1),
        "words_missing": min(len(asked.difference(words.matched)) / (3 * _DETAILED), 1),
    }


def decide(question: Question, assessments: Sequence[Assessment], strictness: float) -> Decision:
    if question.is_vague:
        return Decision(Status.NEEDS_DETAIL)
    if not assessments:
        return Decision(Status.NOT_FOUND, gap=Gap("empty"))
    covering = [a for a in assessments if not a.gap]
    trusted = [a for a in covering if a.candidate.passage.trust.is_evidence]
    confidence = max((a.confidence for a in trusted), default=0)
    if best := next((a.candidate for a in trusted if a.confidence >= strictness), None):
        tied = [
            a.candidate
            for a in trusted
            if a.candidate is not best and best.score - a.candidate.score <= _TIED
        ]
        return Decision(Status.ANSWERED, (best, *tied), confidence=confidence)
    if thread := next((a.candidate for a in covering if a.confidence >= strictness), None):
        return Decision(Status.UNCONFIRMED, (thread,), confidence=confidence)
    first = assessments[0]
    if first.gap == Gap("lost"):
        return Decision(Status.NEEDS_DETAIL)
    return Decision(Status.NOT_FOUND, gap=first.gap or first.doubt, confidence=confidence)
