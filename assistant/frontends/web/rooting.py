"""Lets the page work under any path, such as /support/, with no setting."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Gradio takes its address from the request, in which a proxy has cut the path off.
_OWN_ADDRESS = b'<script>gradio_config.root = new URL(".", location).href.slice(0, -1)</script>'
_MENDED = {
    b"<script data-gradio-mode>": _OWN_ADDRESS + b"<script data-gradio-mode>",
    b"${rootPath}/static/": b'${new URL(".", location).pathname}static/',
    b'<link rel="manifest" href="/manifest.json" />': b"",
}


class Rooting:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != "/" or scope.get("method") != "GET":
            return await self._app(scope, receive, send)
        del MutableHeaders(scope=scope)["accept-encoding"]
        messages: list[Message] = []

        async def gather(message: Message) -> None:
            messages.append(message)

        await self._app(scope, receive, gather)
        start, page = messages[0], b"".join(message.get("body", b"") for message in messages)
        for written, mended in _MENDED.items():
            page = page.replace(written, mended)
        MutableHeaders(scope=start)["content-length"] = str(len(page))
        await send(start)
        return await send({"type": "http.response.body", "body": page})
