"""What an adapter gives the core, and what the core asks of it."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, Self, runtime_checkable

from pydantic import BaseModel, model_validator

from assistant.errors import AssistantError
from assistant.settings import BotSettings
from assistant.text.language import printable
from assistant.text.secrets import mask_credentials, mask_secrets

_KEPT_CHARS = 200_000


class Later(AssistantError):
    """A call failed and may work later; in `seconds`, if the platform said when."""

    def __init__(self, cause: str, seconds: float | None = None) -> None:
        super().__init__(cause)
        self.seconds = seconds


class Refused(AssistantError):
    """A call failed, and would fail again."""


class Attachment(BaseModel):
    name: str
    handle: str
    """What the adapter needs to download it."""


class Said(BaseModel):
    """What someone wrote, as Markdown with secrets masked."""

    text: str = ""
    attachments: list[Attachment] = []
    is_accepted: bool = False
    """A maintainer takes it as the answer, so an address in it is part of the fix."""
    is_unreadable: bool = False
    """The platform gave ciphertext for it, or nothing."""

    @model_validator(mode="after")
    def _masked(self) -> Self:
        mask = mask_credentials if self.is_accepted else mask_secrets
        self.text = mask(printable(self.text[-_KEPT_CHARS:])).strip()
        return self


class Incoming(Said):
    kind: Literal["asked", "overheard", "helpful", "unhelpful", "accept", "withdraw", "over_quota"]
    key: str
    """The same for each delivery of one message."""
    room: str
    person: str
    conversation: str
    is_direct: bool = False
    is_thread: bool = False
    """A thread keeps its topic; any other conversation lapses."""
    quoted: Said | None = None
    about: str = ""
    """The answer that is rated, or the message that is accepted, where the platform names it."""
    expires: float
    route: dict[str, str]
    """What the adapter needs to reply."""


class Reply(BaseModel):
    markdown: str
    language: str
    rates: str | None = None
    """The answer's id, if feedback is invited."""
    calls: tuple[str, ...] = ()
    """The only people whom it may mention, the asker aside."""
    is_aside: bool = False
    """Shown to that person alone, where the platform can."""


Part = dict[str, Any]
"""One message as the platform's API takes it."""


@runtime_checkable
class Completing(Protocol):
    """A platform whose events may lack a part of their message."""

    def complete(self, message: Incoming) -> None: ...


class Platform(Protocol):
    name: str
    settings: BotSettings
    can_edit: bool

    def check(self) -> None:
        """Raises an error that names the variable, unless the credentials work."""

    def start(self, receive: Callable[[Incoming], None]) -> None:
        """Stays connected from now on. A message is acknowledged when `receive` returns."""

    def stop(self) -> None: ...

    def download(self, attachment: Attachment) -> bytes: ...

    def opening(self, message: Incoming) -> Said | None:
        """The first post of the message's thread, if the platform shows it."""

    def accepted(self, message: Incoming) -> Said | None:
        """The person's reply that a maintainer points to."""

    def parts(self, message: Incoming, reply: Reply) -> list[Part]: ...

    def send(self, message: Incoming, part: Part, in_doubt: bool) -> str:
        """Returns the new message's id. If `in_doubt`, an earlier try may have arrived."""

    def edit(self, message: Incoming, sent: str, part: Part | None) -> None:
        """Replaces a sent part, or deletes it. Called only if `can_edit`."""
