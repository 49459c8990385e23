"""What only the serving process does, at its start and then now and again."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from assistant.api import Assistant
from assistant.errors import AssistantError, IndexBusyError
from assistant.frontends.maintenance import Maintenance
from assistant.team.folder import TeamFolder

log = logging.getLogger(__name__)

_HOUR = 3600


def tidy(assistant: Assistant) -> None:
    assistant.ledger.expire()
    TeamFolder(assistant.pages).heal()


def sync(assistant: Assistant) -> None:
    is_whole = False
    try:
        is_whole = not Maintenance(assistant).sync().unreachable
    except IndexBusyError:
        is_whole = True  # Another process is at it.
    finally:
        (assistant.ledger.clear_notice if is_whole else assistant.ledger.notice)("sync")


@contextmanager
def every(seconds: float, work: Callable[[], object]) -> Iterator[None]:
    """A failure is logged, and the next round tries again."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            try:
                work()
            except AssistantError as error:
                log.warning("Warning: %s", error)
            except Exception:
                log.exception("A timed job failed.")
            stop.wait(seconds)

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


@contextmanager
def keeping_house(assistant: Assistant, sync_seconds: float = 0) -> Iterator[None]:
    syncing = every(sync_seconds, lambda: sync(assistant)) if sync_seconds else nullcontext()
    with every(_HOUR, lambda: tidy(assistant)), syncing:
        yield
