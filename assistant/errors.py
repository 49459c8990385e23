"""Errors meant for people to read: each message names the cause and the cure."""


class AssistantError(Exception):
    """Base of every error that a front end shows without a traceback."""


class InputError(AssistantError):
    """A question, file or setting cannot be used as given."""


class TooLargeError(InputError):
    """A question or a file is past its stated limit."""


class BusyError(AssistantError):
    """The queue of questions is full."""


class StoreError(AssistantError):
    """The index is missing, busy, damaged or of another format."""


class IndexBusyError(StoreError):
    """Another process is updating the index."""


class ModelError(AssistantError):
    """A model cannot be downloaded, loaded or run."""
