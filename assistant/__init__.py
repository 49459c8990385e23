"""The accepted fix with its source, or an honest "not found"; never an invented one."""

from typing import TYPE_CHECKING, Any

from assistant.errors import AssistantError, InputError, ModelError, StoreError
from assistant.records import (
    Answer,
    Basis,
    Checked,
    Citation,
    Event,
    Hit,
    Intent,
    Lead,
    Mode,
    Passage,
    Preview,
    Status,
    Trust,
    Turn,
    Withheld,
)

if TYPE_CHECKING:
    from assistant.api import Assistant
    from assistant.settings import Settings, Source

__all__ = [
    "Answer",
    "Assistant",
    "AssistantError",
    "Basis",
    "Checked",
    "Citation",
    "Event",
    "Hit",
    "InputError",
    "Intent",
    "Lead",
    "Mode",
    "ModelError",
    "Passage",
    "Preview",
    "Settings",
    "Source",
    "Status",
    "StoreError",
    "Trust",
    "Turn",
    "Withheld",
]

# Imported on first use, so that `assistant --help` does not wait for them.
_LAZY = {
    "Assistant": "assistant.api",
    "Settings": "assistant.settings",
    "Source": "assistant.settings",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'assistant' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_LAZY[name]), name)
