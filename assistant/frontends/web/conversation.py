"""A visitor's conversation. Their browser keeps it, so the server holds none."""

import uuid
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from assistant.records import Answer, Citation, Intent, Lead, Mode, Status, Trust, Turn, Withheld

_EXCHANGES_KEPT = 30
_SHOWN_CHARS = 6000


def shortened(text: str) -> str:
    """A log's end has its error, and its start the asker's words."""
    return text if len(text) <= _SHOWN_CHARS else f"{text[:500]}\n…\n{text[-_SHOWN_CHARS + 500 :]}"


class Exchange(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    question: str
    attachments: list[tuple[str, str]] = []
    """Each file's name, and the text that was read from it."""
    status: Status | None = None
    mode: Mode | None = None
    act: Intent = Intent.QUESTION
    text: str = ""
    citations: list[Citation] = []
    leads: list[Lead] = []
    withheld: list[Withheld] = []
    left_out: list[tuple[str, str]] = []
    """Where each untrusted reply is, and its text."""
    answer_id: str | None = None
    error: str = ""
    draft: str = Field(default="", exclude=True)
    is_working: bool = Field(default=False, exclude=True)

    @property
    def message(self) -> str:
        return "\n".join([self.question, *(text for _, text in self.attachments)])

    def take(self, answer: Answer) -> None:
        self.status, self.mode, self.text = answer.status, answer.mode, answer.text
        self.citations, self.withheld = [*answer.citations], [*answer.withheld]
        unproven = [reply for reply in answer.left_out if reply.trust is not Trust.REJECTED]
        self.left_out = [(reply.place, reply.text) for reply in unproven[:10]]
        self.answer_id, self.leads, self.act = answer.answer_id, [*answer.leads], answer.act


class Conversation(BaseModel):
    version: Literal[1, 2] = 2
    """Version 1 was the browser's only conversation, and had no ids."""
    id: str = ""
    exchanges: list[Exchange] = []

    @classmethod
    def restore(cls, saved: Any) -> "Conversation":
        try:
            found = (
                cls.model_validate_json(saved)
                if isinstance(saved, str)
                else cls.model_validate(saved)
            )
            return cls(id=found.id, exchanges=found.exchanges[-_EXCHANGES_KEPT:])
        except ValidationError:
            return cls()

    @property
    def history(self) -> list[Turn]:
        return [
            turn
            for item in self.exchanges
            if item.status
            for turn in (
                Turn("user", item.message),
                Turn("assistant", item.text),
            )
        ]
