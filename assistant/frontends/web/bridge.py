"""Carries a question's events from its thread to the event loop, and cancels it when dropped."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

from assistant.frontends.desk import Desk
from assistant.records import Answer, Event, Turn
from assistant.store.snapshot import Visible

_PULSE_SECONDS = 0.5


async def events_of(
    desk: Desk,
    front_end: str,
    question: str,
    history: Sequence[Turn],
    sources: Sequence[str] | None = None,
    language: str | None = None,
    usual_language: str | None = None,
    scope: Sequence[str] | None = None,
    visible: Visible | None = None,
) -> AsyncGenerator[Event | None, None]:
    """Yields None now and then while nothing happens, so that a lost caller is noticed.

    `sources` are names that a person gave, and `scope` the server's own limit.
    """
    loop, cancel = asyncio.get_running_loop(), threading.Event()
    waiting: asyncio.Queue[Event | Exception] = asyncio.Queue()

    def hand_over(item: Event | Exception) -> None:
        with suppress(RuntimeError):  # The server has stopped.
            loop.call_soon_threadsafe(waiting.put_nowait, item)

    def work() -> None:
        try:
            limit = desk.assistant.sources_named(sources) if scope is None else scope
            for event in desk.stream(
                front_end,
                question,
                history,
                cancel=cancel,
                sources=limit,
                language=language,
                usual_language=usual_language,
                visible=visible,
            ):
                hand_over(event)
        except Exception as error:
            hand_over(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        item = None
        while not isinstance(item, Answer):
            try:
                item = await asyncio.wait_for(waiting.get(), _PULSE_SECONDS)
            except TimeoutError:
                item = None
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        cancel.set()
