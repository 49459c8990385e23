"""Standard output carries results; notices and progress go to standard error."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from assistant.records import Progress

if TYPE_CHECKING:
    from rich.console import Console

_LOG_EVERY_SECONDS = 15


def console(*, stderr: bool = False) -> "Console":
    """Rich's markup is off: a page's `[bold]` or `[1]` is text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # Looked up now: a progress bar redirects it.


def show_notices() -> None:
    logger = logging.getLogger("assistant")
    logger.handlers = [_Notices()]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage at a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield advance


def _progress_lines() -> Progress:
    last = time.monotonic()

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal last
        if done == total or time.monotonic() - last > _LOG_EVERY_SECONDS:
            print(f"{stage}: {done}/{total}", file=sys.stderr)
            last = time.monotonic()

    return advance
