"""Who may reach the server, who is a maintainer, and how much a request may carry."""

import base64
import hashlib
import hmac
import re
import secrets
from typing import Protocol

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.errors import InputError
from assistant.frontends.web.chinese import in_language
from assistant.frontends.web.rendering import interface_language
from assistant.reading.limits import MAX_ATTACHMENT_BYTES
from assistant.settings import Settings
from assistant.text.hosts import is_loopback

COOKIE = "assistant_maintainer"
# A question of 1 MB may take six as JSON.
_MAX_API_BYTES = 8_000_000
_MAX_BODY_BYTES = MAX_ATTACHMENT_BYTES + 1_000_000
# Gradio would fetch or redirect to any address through these.
_LEADS_OUT = re.compile(r"/(?:proxy=|file[=/]\s*(?:\w+:)?[/\\]{2})", re.I)
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'; "
    "form-action 'self'"
)


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


class Access:
    def __init__(self, settings: Settings, host: str) -> None:
        login = settings.login.get_secret_value() if settings.login else ""
        if (login or not is_loopback(host)) and not re.fullmatch(r"[^:]+:.+", login):
            raise InputError(
                f"Serving on {host} needs credentials. Set ASSISTANT_LOGIN=user:password, "
                "or leave out --host and the login to serve this machine only."
            )
        self._basic = "Basic " + base64.b64encode(login.encode()).decode() if login else ""
        self.is_generated = settings.maintainer_token is None
        configured = settings.maintainer_token
        self.token = configured.get_secret_value() if configured else secrets.token_urlsafe(24)
        self.cookie = hmac.new(self.token.encode(), b"cookie", hashlib.sha256).hexdigest()

    def is_token(self, given: str) -> bool:
        return _same(given, self.token)

    def is_maintainer(self, request: HTTPConnection) -> bool:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return self.is_token(bearer) or _same(request.cookies.get(COOKIE, ""), self.cookie)

    def refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        path, headers = request.scope["path"], request.headers
        if _LEADS_OUT.search(path):
            return 404, "There is no such file."
        if path == "/health":
            return None
        if self._basic:
            if not (
                _same(headers.get("authorization", ""), self._basic) or self.is_maintainer(request)
            ):
                return 401, "Sign in with the server's user name and password."
        elif not is_loopback(request.url.hostname or ""):
            # Another site could point its own name at this machine and read the answers.
            return 403, "Use 127.0.0.1 or localhost, or set ASSISTANT_LOGIN to serve other names."
        if request.scope.get("method") != "GET" and headers.get("sec-fetch-site", "none") not in (
            "none",
            "same-origin",
        ):
            return 403, "Another site may not send requests here. Call it from a program."
        return None


def error_response(status: int, message: str) -> JSONResponse:
    headers = {
        401: {"WWW-Authenticate": 'Basic realm="support-assistant"'},
        503: {"Retry-After": "2"},
    }
    return JSONResponse({"error": message}, status, headers.get(status))


class Rules(Protocol):
    def refusal(self, request: HTTPConnection) -> tuple[int, str] | None: ...


class Guard:
    """Stands before every route, Gradio's too."""

    def __init__(self, app: ASGIApp, access: Rules) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        takes_files = scope["path"].startswith(("/gradio_api/", "/team/"))
        limit = _MAX_BODY_BYTES if takes_files else _MAX_API_BYTES
        too_large = 413, "The request is too large. A question may have 1 MB, and a file 20 MB."
        declared = request.headers.get("content-length", "")
        refusal = self._access.refusal(request) or (
            too_large if declared.isdigit() and int(declared) > limit else None
        )
        if refusal:
            message = in_language(refusal[1], interface_language(request.headers))
            return await error_response(refusal[0], message)(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(*too_large)
            return message

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", _POLICY)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "no-referrer"
            await send(message)

        return await self._app(scope, counted, with_policy)
