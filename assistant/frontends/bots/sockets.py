"""Keeps a platform's socket open, through drops, stalls and goodbyes."""

import asyncio
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from assistant.errors import AssistantError
from assistant.frontends.bots.platform import Later

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 60
# A socket may answer pings and yet deliver nothing, so a quiet one is replaced now and then.
_QUIET_TIMEOUTS = 20

TakeFrame = Callable[[Any], Awaitable[bool]]
"""Takes a frame in and acknowledges it. True if it says goodbye."""


class KeptSocket(ABC):
    platform: str

    def __init__(
        self,
        address: Callable[[], str],
        receive: Callable[[Any], None],
        timeout: float,
        logger: logging.Logger,
    ) -> None:
        """`address` gets a socket's address, with its single-use ticket."""
        self._address, self._receive, self._timeout, self._logger = (
            address,
            receive,
            timeout,
            logger,
        )
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._stay_connected())
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(3)

    async def _stay_connected(self) -> None:
        failures = 0
        async with asyncio.TaskGroup() as readers:
            retire = asyncio.Event()
            while True:
                started, told = time.monotonic(), None
                try:
                    socket = await self._open()
                    log.info("Connected to %s.", self.platform)
                    retire.set()  # The old socket is read until the new one is open.
                    retire, spent = asyncio.Event(), asyncio.Event()
                    readers.create_task(self._serve(socket, spent, retire))
                    await spent.wait()
                except AssistantError as error:
                    log.warning("%s", error)
                    told = error.seconds if isinstance(error, Later) else None
                except (OSError, WebSocketException) as error:
                    log.warning(
                        "%s's socket did not open (%s).", self.platform, type(error).__name__
                    )
                failures = 0 if time.monotonic() - started > self._timeout else failures + 1
                await asyncio.sleep(
                    told or min(0.25 * (2 ** min(failures, 10) - 1), _LONGEST_PAUSE)
                )

    async def _open(self) -> ClientConnection:
        return await connect(
            await asyncio.to_thread(self._address),
            open_timeout=self._timeout,
            ping_interval=self._timeout,
            ping_timeout=self._timeout,
            close_timeout=1,
            logger=self._logger,
        )

    async def _serve(
        self, socket: ClientConnection, spent: asyncio.Event, retire: asyncio.Event
    ) -> None:
        reading = asyncio.create_task(self._read(socket, spent))
        try:
            await retire.wait()
        finally:
            await socket.close()
            await reading

    @abstractmethod
    def _reader(self, socket: ClientConnection) -> AbstractAsyncContextManager[TakeFrame]: ...

    async def _read(self, socket: ClientConnection, spent: asyncio.Event) -> None:
        async with self._reader(socket) as take:
            while True:
                try:
                    frame = await asyncio.wait_for(socket.recv(), _QUIET_TIMEOUTS * self._timeout)
                    if await take(frame):
                        spent.set()
                except TimeoutError:
                    spent.set()
                except (OSError, WebSocketException):
                    spent.set()
                    return
                except Exception as error:  # One bad frame must not end the connection.
                    cause = error if isinstance(error, AssistantError) else type(error).__name__
                    log.warning("A frame from %s was not taken in: %s", self.platform, cause)
