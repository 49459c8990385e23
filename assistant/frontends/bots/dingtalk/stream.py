"""DingTalk's socket.

The SDK routes and acknowledges the frames. Its own loop is not used: that cannot be stopped,
has no timeouts, logs the ticket, and opens a socket to a public address to learn its own.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import dingtalk_stream as sdk
from websockets.asyncio.client import ClientConnection

from assistant.frontends.bots.sockets import KeptSocket, TakeFrame

TOPIC = sdk.ChatbotMessage.TOPIC


class _Client(sdk.DingTalkStreamClient):  # type: ignore[misc]
    def get_host_ip(self) -> str:
        return ""


class _Handler(sdk.ChatbotHandler):  # type: ignore[misc]
    def __init__(self, receive: Callable[[Any], None]) -> None:
        super().__init__()
        self._receive = receive

    async def process(self, message: Any) -> tuple[int, str]:
        await asyncio.to_thread(self._receive, message.data)
        return sdk.AckMessage.STATUS_OK, "OK"


class Stream(KeptSocket):
    platform = "DingTalk"

    @asynccontextmanager
    async def _reader(self, socket: ClientConnection) -> AsyncIterator[TakeFrame]:
        client = _Client(None, self._logger)
        client.register_callback_handler(TOPIC, _Handler(self._receive))
        client.websocket = socket

        async def take(frame: str) -> bool:
            return bool(await client.route_message(json.loads(frame)) == client.TAG_DISCONNECT)

        yield take
