"""Decides whether a source supports a sentence, and whether an answer has the whole fix."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from assistant.answering.checks.conditions import check_conditions
from assistant.answering.checks.flips import check_flips, check_yes_or_no, is_yes_or_no
from assistant.answering.checks.literals import (
    check_block,
    check_literals,
    check_values,
    is_bare_code,
)
from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.prose import Statement
from assistant.answering.checks.steps import missing_step
from assistant.answering.checks.wording import Evidence, Wording
from assistant.answering.marks import take_marks
from assistant.errors import InputError
from assistant.models.encoders import Embedder, OnnxChecker
from assistant.records import Withheld
from assistant.text.language import printable
from assistant.text.secrets import mask_credentials
from assistant.text.sentences import is_block, sentences

MAX_ANSWER_CHARS = 20_000
MAX_EVIDENCE_CHARS = 200_000
_LIST_MARK = re.compile(r"^(?:[-*•] |\d{1,2}(?:\. |[、)）]))|(?<=[:：]) ?\d{1,2}\.$")


@dataclass(frozen=True)
class Review:
    sentences: int
    withheld: tuple[Withheld, ...]

    @property
    def supported(self) -> bool:
        return self.sentences > 0 and not self.withheld

    @property
    def reasons(self) -> list[str]:
        if not self.sentences:
            return ["the answer says nothing"]
        return [f"“{item.text}”: {item.reason}" for item in self.withheld]

    def to_dict(self) -> dict[str, Any]:
        return {
            "supported": self.supported,
            "reasons": self.reasons,
            "sentences": self.sentences,
            "withheld": [asdict(item) for item in self.withheld],
        }


def check_lengths(answer: str, source: str) -> None:
    if len(answer) > MAX_ANSWER_CHARS or len(source) > MAX_EVIDENCE_CHARS:
        raise InputError(
            f"An answer may have {MAX_ANSWER_CHARS:,} characters, and its evidence "
            f"{MAX_EVIDENCE_CHARS:,}. Split the row."
        )


def claims_of(answer: str, evidence: Evidence) -> list[str]:
    """An answer's sentences and code blocks, without citation marks."""
    check_lengths(answer, evidence.source.text)
    known = evidence.source.text + evidence.question.text
    units = (take_marks(unit, known)[0] for unit in sentences(mask_credentials(printable(answer))))
    return [unit for unit in units if any(map(str.isalnum, without_list_mark(unit + " ")))]


def without_list_mark(sentence: str) -> str:
    return _LIST_MARK.sub("", sentence).strip()


def _is_code(sentence: str) -> bool:
    return is_block(sentence) or is_bare_code(sentence)


def exact_fault(sentence: str, evidence: Evidence, beside: str = "") -> str | None:
    """What can be told without a model."""
    source, own = evidence.source, Wording(sentence)
    if _is_code(sentence):
        reason = check_block(sentence, source)
    elif own.sentences and all(part in source.sentences for part in own.sentences):
        reason = check_literals(sentence, evidence)  # A copy turns nothing around.
    else:
        reason = check_literals(sentence, evidence) or check_flips(sentence, source)
    reason = reason or check_yes_or_no(sentence, source, evidence.question)
    return reason or check_conditions(sentence, source, evidence.question, beside)


class Verifier:
    def __init__(self, embedder: Embedder, checker: OnnxChecker | None = None) -> None:
        self.meaning = Meaning(embedder, checker)

    def prepare(self) -> str:
        """Loads the inference model if there is one, and says which way prose will be checked."""
        return "inference" if self.meaning.can_infer else "words only"

    def check(self, sentence: str, evidence: Evidence, beside: str = "") -> str | None:
        """Why the sentence must be withheld, or None. `beside` is the rest of its answer."""
        sentence = sentence if is_block(sentence) else without_list_mark(sentence)
        reason = exact_fault(sentence, evidence, beside)
        if reason or _is_code(sentence) or is_yes_or_no(sentence):
            return reason
        return Statement(sentence, evidence, self.meaning).why_unsupported()

    def doubt(self, sentence: str, evidence: Evidence) -> str | None:
        """Why a sentence that passes is still no safe thing to show in a quote's place."""
        sentence = without_list_mark(sentence)
        if _is_code(sentence) or is_yes_or_no(sentence):
            return None
        statement = Statement(sentence, evidence, self.meaning)
        if statement.is_doubtful_translation:
            return "as a translation, it may stray from the source"
        return "it is not surely the source's step" if statement.is_doubtful_step else None

    def review(self, question: str, source: str, answer: str) -> Review:
        """Checks each sentence of a finished answer."""
        evidence = Evidence.from_text(source, question)
        claims = claims_of(answer, evidence)
        checked = ((claim, self.check(claim, evidence, "\n".join(claims))) for claim in claims)
        return Review(len(claims), tuple(Withheld(claim, why) for claim, why in checked if why))

    def conflict(self, sentence: str, evidence: Evidence) -> str | None:
        """How the sentence goes against the source. Saying something else is no conflict."""
        if is_block(sentence):
            return None
        reason = check_values(sentence, evidence.source) or check_flips(sentence, evidence.source)
        statement = Statement(sentence, evidence, self.meaning)
        if not reason and not statement.is_copied and statement.is_contradicted():
            return "the source says otherwise"
        return reason

    def shortfall(self, answer: str, evidence: Evidence) -> str | None:
        """Why the answer is less than the source's fix, or None if it is all there."""
        return missing_step(Wording(answer), evidence.source, self.meaning)
