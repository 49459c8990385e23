"""Feishu's socket.

The SDK joins, routes and acknowledges the frames. Its own loop is not used: that cannot be stopped,
has no timeouts, and logs the socket's address.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import parse_qs, urlsplit

import lark_oapi as sdk
from websockets.asyncio.client import ClientConnection

from assistant.frontends.bots.sockets import KeptSocket, TakeFrame

EVENT = "im.message.receive_v1"


class Socket(KeptSocket):
    platform = "Feishu"

    @asynccontextmanager
    async def _reader(self, socket: ClientConnection) -> AsyncIterator[TakeFrame]:
        events = sdk.EventDispatcherHandler.builder("", "")
        events.register_p2_customized_event(EVENT, lambda data: self._receive(data.event))
        client = sdk.ws.Client("", "", sdk.LogLevel.ERROR, events.build())
        sdk.logger.handlers, sdk.logger.propagate = self._logger.handlers, False
        query = parse_qs(urlsplit(socket.request.path if socket.request else "").query)
        client._conn, client._service_id = socket, query.get("service_id", ["0"])[0]
        pinging = asyncio.create_task(client._ping_loop())

        async def take(frame: bytes) -> bool:
            await client._handle_message(frame)
            return False

        try:
            yield take
        finally:
            pinging.cancel()
            client._cache._cron.cancel()
