"""Fetches any source that is not on this machine."""

import os
import time
from importlib import import_module

from assistant.errors import InputError
from assistant.records import Progress
from assistant.settings import Source
from assistant.sources import git


def is_fetched(source: Source) -> bool:
    if source.git:
        return git.Checkout.of(source) is not None
    from assistant.sources.live.mirror import State  # Only a live source needs an HTTP client.

    return State.of(source) is not None


def fetch(source: Source, progress: Progress = lambda *_: None) -> None:
    """Raises `InputError` with the cause. What was fetched before that stays."""
    if source.git:
        return git.fetch(source)
    from assistant.sources.live.client import Stopped
    from assistant.sources.live.mirror import Mirror

    mirror = Mirror(source, progress)
    # With a token the limit is another.
    has_token = any(map(os.environ.get, (source.token_variable, "GITHUB_TOKEN", "GH_TOKEN")))
    if mirror.state.notes.get("had_token") != has_token:
        mirror.state.notes["had_token"], mirror.state.not_before = has_token, 0
    if mirror.state.not_before > time.time():
        until = time.strftime("%H:%M", time.localtime(mirror.state.not_before))
        raise InputError(
            f"{source.remote} allows no more requests until {until}. A later sync goes on."
        )
    is_whole = False
    try:
        try:
            import_module(f"assistant.sources.live.{source.service}").fetch(mirror)
            is_whole = not mirror.failures
        except Stopped as stop:
            mirror.state.not_before = stop.until
            raise
        finally:
            if is_whole or mirror.state.items:
                mirror.save()
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(
            f"{source.remote} did not answer as {source.service} does. Check the address."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot write in {source.path}: {error.strerror}. Free some space."
        ) from None
    if mirror.failures:
        raise InputError(
            f"{len(mirror.failures)} of its pages could not be fetched. {mirror.failures[0]}"
        )
    return None
