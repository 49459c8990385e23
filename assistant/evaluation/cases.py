"""The rows of a case file: questions with what is right, or answers with a label."""

import re
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from assistant.records import Passage, Status
from assistant.rows.reading import Many, QuestionRow, Row, Text


class Expected(BaseModel):
    """The passage in `file` that holds `contains`."""

    model_config = ConfigDict(frozen=True)

    file: str
    contains: str = ""

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_file(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value

    def is_in(self, file: str) -> bool:
        """Folders above the expected name do not matter: they depend on what was indexed."""
        shorter, longer = sorted((PurePosixPath(name).parts for name in (self.file, file)), key=len)
        return longer[-len(shorter) :] == shorter

    def matches(self, file: str, text: str) -> bool:
        return self.is_in(file) and _squeezed(self.contains) in _squeezed(text)


class Case(QuestionRow):
    also_needs = ("and accepted or expect",)

    kind: str = "question"
    lang: str = ""
    expect: Many[Expected] = ()
    accepted: str | None = None
    must: Many[str] = ()
    never: Many[str] = ()
    status: Status | None = None
    hide: tuple[str, int] | None = None
    """The file and entry of a thread that the question may not see."""
    instead_of: Expected | None = None
    """A passage that was thumbed down. Any other answer will do, or none."""

    @model_validator(mode="after")
    def _says_what_is_right(self) -> Self:
        if not self.model_fields_set & {"expect", "accepted", "must", "status", "instead_of"}:
            raise ValueError("it needs `accepted`, `expect`, `must` or `status`")
        return self

    def may_see(self, passage: Passage) -> bool:
        return (passage.file, passage.entry) != self.hide

    @property
    def is_answerable(self) -> bool:
        if self.hide or self.status:
            return self.status is Status.ANSWERED
        if "expect" in self.model_fields_set:
            return bool(self.expect)
        return bool(self.accepted or self.must)


class Claim(Row):
    """A row for the verifier."""

    question: str = ""
    evidence: str
    answer: str


class LabelledClaim(Claim):
    label: Literal["supported", "unsupported"]
    lang: str = ""


class Attempt(Row):
    """A row for the grader."""

    question: str = ""
    accepted: Text
    answer: str


class LabelledAttempt(Attempt):
    label: Literal["correct", "incomplete", "wrong"]
    lang: str = ""


def _squeezed(text: str) -> str:
    """A label may be spelt as the file has it, and a passage is in Markdown."""
    return re.sub(r"[\s*`\\>]+", "", text)
