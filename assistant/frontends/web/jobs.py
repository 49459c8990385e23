"""Long work that a maintainer starts and watches, while questions go on."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from assistant.errors import AssistantError, InputError
from assistant.records import Progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobState:
    is_running: bool
    has_run: bool
    error: str
    stage: str
    done: int
    total: int


class Job:
    def __init__(self) -> None:
        self._running = threading.Lock()
        self.stage, self.done, self.total = "", 0, 0
        self.error = ""
        self.has_run = False

    @property
    def is_running(self) -> bool:
        return self._running.locked()

    def state(self) -> JobState:
        """A tab takes this once, before it reads any result: the work may end while it is drawn."""
        return JobState(
            self.is_running, self.has_run, self.error, self.stage, self.done, self.total
        )

    def start(self, work: Callable[[Progress], object]) -> None:
        if not self._running.acquire(blocking=False):
            raise InputError("It is already running. Wait for it to end.")
        self.stage, self.done, self.total, self.error = "", 0, 0, ""
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._advance)
        except AssistantError as error:
            self.error = str(error)
        except Exception:
            log.exception("A maintainer's job failed.")
            self.error = "It failed. The server's log has the cause."
        finally:
            self.has_run = True
            self._running.release()

    def _advance(self, stage: str, done: int, total: int) -> None:
        self.stage, self.done, self.total = stage, done, total
