"""Decides whether the best passages answer this very question: one fitted model, and no vetoes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.records import Status
from assistant.retrieval.coverage import Coverage, Gap
from assistant.retrieval.question import Question
from assistant.retrieval.ranking import JUDGED, Candidate, Search
from assistant.retrieval.weights import weighted
from assistant.text.cues import specific_words

_CLOSE = 2.5
"""A passage this near the best score contends with it, and is cited beside it."""
_DETAILED = 8
_WORTH_TELLING = 0.3
_FEW_RARE_WORDS = 3
_MANY_PRODUCTS = 15
_USUAL_SCORE = 6
"""Of a passage on another subject. It stands in where a corpus has hardly any."""
_UNSURE = Gap("unsure")


@dataclass(frozen=True)
class Assessment:
    candidate: Candidate
    gap: Gap | None
    """Set if the passage cannot be judged, as its question was lost."""
    signals: dict[str, float]
    """Only its doubts, if a better passage was judged in its place."""
    doubt: Gap
    """What to say if the confidence is too low."""

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-weighted(self.signals, "gate"))) if "bias" in self.signals else 0


@dataclass(frozen=True)
class Decision:
    status: Status
    chosen: tuple[Candidate, ...] = ()
    gap: Gap | None = None
    confidence: float = 0
    """That of the best trusted passage, whether or not it was enough."""


def assess(question: Question, ranked: Sequence[Candidate], search: Search) -> list[Assessment]:
    """The passages that contend for first place. Only the best of each trust is judged."""
    assessments, judged = [], set()
    for candidate in [] if question.is_vague else ranked[:JUDGED]:
        passage = candidate.passage
        if ranked[0].score - candidate.score > _CLOSE:
            break
        if passage.problem_lost:
            assessments.append(Assessment(candidate, Gap("lost"), {}, _UNSURE))
            continue
        coverage = Coverage(question, candidate, search)
        doubts = coverage.doubts()
        signals = {name: doubt.size for name, doubt in doubts.items()}
        worst = min(signals, key=lambda name: weighted({name: signals[name]}, "gate"), default="")
        is_telling = worst and weighted({worst: signals[worst]}, "gate") < -_WORTH_TELLING
        if passage.trust.is_evidence not in judged:
            judged.add(passage.trust.is_evidence)
            signals |= _match(question, candidate, coverage, search) | _standing(candidate, ranked)
        assessments.append(
            Assessment(candidate, None, signals, doubts[worst].gap if is_telling else _UNSURE)
        )
    return assessments


def _standing(candidate: Candidate, ranked: Sequence[Candidate]) -> dict[str, float]:
    """The second passage is often another right one, so leads are over the third and the last."""
    third, last = (ranked[2].score, ranked[-1].score) if len(ranked) > 2 else (_USUAL_SCORE,) * 2
    return {
        "lead": min((candidate.score - third) / 10, 1),
        "clear_of_field": min((candidate.score - last) / 6, 1),
    }


def _match(
    question: Question, candidate: Candidate, coverage: Coverage, search: Search
) -> dict[str, float]:
    error, named = coverage.error_match, coverage.identifiers
    # A few words match by chance; many do not, and nor does an identifier.
    is_exact = bool(named) and all(named.values())
    detail = 1 if is_exact else min(len(specific_words(question.subject)) / _DETAILED, 1)
    weight = sum(concept.weight for concept in candidate.concepts)
    same_error = error.share if error.is_template else error.of_question
    others = max(len(search.snapshot.products()) - 1, 0)
    few_words = 0 if is_exact else max(1 - weight / _FEW_RARE_WORDS, 0)
    return candidate.signals | {
        "bias": 1.0,
        "in_conversation": float(bool(question.earlier)),
        "leans": float(bool(question.earlier and question.follow_up)),
        # Among many products, a question that names none may well be about yet another.
        "product_unnamed": (1 - candidate.signals["product"]) * min(others / _MANY_PRODUCTS, 1),
        "same_error": same_error * question.quotes_an_error,
        "detail_held": detail * candidate.words.held,
        "few_words": few_words,
        "few_and_missing": few_words * (1 - candidate.words.held),
        "unknown_asked": coverage.unknown_asked(),
        # A long title states one problem, where a short one opens a whole subject.
        "narrow_title": min(len(specific_words(candidate.passage.title)) / 10, 1),
        "title_missing": coverage.title_missing(),
    }


def decide(question: Question, assessments: Sequence[Assessment], strictness: float) -> Decision:
    if question.is_vague:
        return Decision(Status.NEEDS_DETAIL)
    if not assessments:
        return Decision(Status.NOT_FOUND, gap=Gap("empty"))
    judged = [a for a in assessments if not a.gap]
    trusted = [a for a in judged if a.candidate.passage.trust.is_evidence]
    confidence = trusted[0].confidence if trusted else 0
    if trusted and confidence >= strictness:
        # One that is open to a doubt that the best is free of is about something else.
        tied = [a.candidate for a in trusted if a.doubt in (_UNSURE, trusted[0].doubt)]
        return Decision(Status.ANSWERED, tuple(tied), confidence=confidence)
    thread = next((a for a in judged if not a.candidate.passage.trust.is_evidence), None)
    if thread and thread.confidence >= strictness:
        return Decision(Status.UNCONFIRMED, (thread.candidate,), confidence=confidence)
    if assessments[0].gap:
        return Decision(Status.NEEDS_DETAIL)
    return Decision(Status.NOT_FOUND, gap=assessments[0].doubt, confidence=confidence)
