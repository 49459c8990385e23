"""Decides whether a source supports a sentence, and whether an answer has the whole fix."""

from dataclasses import dataclass

from assistant.answering.checks.flips import check_flips
from assistant.answering.checks.literals import check_block, check_literals
from assistant.answering.checks.steps import missing_step
from assistant.answering.checks.wording import Wording
from assistant.models.encoders import Embedder, OnnxChecker
from assistant.records import Passage
from assistant.text.sentences import is_block
from assistant.text.tokens import content_words, share_in

_QUESTION_CHARS = 8000


@dataclass(frozen=True)
class Evidence:
    source: Wording
    question: Wording
    """What was asked, now or in the thread. Its words may be repeated but prove nothing."""

    @classmethod
    def of(cls, passage: Passage, question: str) -> "Evidence":
        asked = [
            *passage.trail,
            passage.title,
            passage.question[-_QUESTION_CHARS:],
            question[-_QUESTION_CHARS:],
        ]
        return cls(Wording(passage.body), Wording("\n".join(asked)))


class Verifier:
    def __init__(self, embedder: Embedder, checker: OnnxChecker | None = None) -> None:
        pass

    def prepare(self) -> None:
        pass

    def check(self, sentence: str, evidence: Evidence) -> str | None:
        """Why the sentence must be withheld, or None if the source supports it."""
        if is_block(sentence):
            return check_block(sentence, evidence.source)
        reason = check_literals(sentence, evidence.source, evidence.question) or check_flips(
            sentence, evidence.source
        )
        if not reason and share_in(content_words(sentence), evidence.source.terms) < 0.8:
            return "the source does not say this"
        return reason

    def shortfall(self, answer: str, evidence: Evidence) -> str | None:
        """Why the answer is less than the source's fix, or None if it is all there."""

        def said(step: str, written: Wording) -> bool:
            return share_in(content_words(step), written.terms) >= 0.6

        return missing_step(Wording(answer), evidence.source, said)
