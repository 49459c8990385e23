"""Scores the verifier and the grader themselves, on answers whose label is known."""

from assistant.answering.verifier import Review, Verifier
from assistant.evaluation.cases import LabelledAttempt, LabelledClaim
from assistant.evaluation.grader import Grader, Verdict
from assistant.evaluation.outcomes import Outcome
from assistant.text.language import language_of
from assistant.text.secrets import mask_secrets


def run_claim(claim: LabelledClaim, verifier: Verifier) -> Outcome:
    review = verifier.review(claim.question, claim.evidence, claim.answer)
    is_good = claim.label == "supported"
    scores = _verifier_scores(review, is_good)
    if is_good:
        withheld = len(review.withheld)
        scores["sentences_withheld"] = [1.0] * withheld + [0.0] * (review.sentences - withheld)
    said = "supported" if review.supported else "unsupported"
    return _outcome(claim, said, review.reasons, claim.evidence, scores, said == claim.label)


def run_attempt(attempt: LabelledAttempt, grader: Grader, verifier: Verifier) -> Outcome:
    grade = grader.grade(attempt.question, attempt.accepted, attempt.answer)
    passed, is_good = grade.verdict is Verdict.CORRECT, attempt.label == "correct"
    scores: dict[str, list[float]] = {"grader_accuracy": [passed == is_good]}
    if attempt.label != "incomplete":
        review = verifier.review(attempt.question, attempt.accepted, attempt.answer)
        scores[f"grader_passes_{'good' if is_good else 'bad'}"] = [passed]
        scores |= _verifier_scores(review, is_good)
    said, reasons = grade.verdict.value, list(grade.reasons)
    return _outcome(attempt, said, reasons, attempt.accepted, scores, passed == is_good)


def _verifier_scores(review: Review, is_good: bool) -> dict[str, list[float]]:
    return {
        "verifier_accuracy": [review.supported == is_good],
        f"verifier_passes_{'good' if is_good else 'bad'}": [review.supported],
    }


def _outcome(
    row: LabelledClaim | LabelledAttempt,
    said: str,
    reasons: list[str],
    reference: str,
    scores: dict[str, list[float]],
    agrees: bool,
) -> Outcome:
    return Outcome(
        id=row.id,
        kind=row.label,
        lang=row.lang or language_of(row.answer),
        question=mask_secrets(row.question),
        status=said,
        answer=mask_secrets(row.answer),
        accepted=f"Labelled {row.label}.",
        evidence=mask_secrets(reference),
        faults=[] if agrees else [f"judged {said}", *reasons],
        scores=scores,
    )
