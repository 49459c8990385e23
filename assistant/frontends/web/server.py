"""Puts the API, the team's routes and the Gradio page together, and runs them."""

import os
import socket
import tempfile
import threading
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from assistant.errors import AssistantError, InputError, TooLargeError
from assistant.frontends.desk import Desk
from assistant.frontends.web.access import Access, Guard, error_response
from assistant.frontends.web.api import api_routes
from assistant.frontends.web.chinese import in_language
from assistant.frontends.web.rendering import interface_language
from assistant.frontends.web.rooting import Rooting
from assistant.frontends.web.team_routes import team_routes


def listen(host: str, port: int) -> socket.socket:
    """Bound before any model loads, so that a taken port is told at once."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(
            f"Cannot serve on {host}:{port}: {cause}. Pass another --port or --host."
        ) from None


def make_app(desk: Desk, access: Access, uploads: Path) -> FastAPI:
    # Gradio reads these as it loads.
    os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(uploads))
    from assistant.frontends.web.page import mount_page

    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="support-assistant", docs_url=None, redoc_url=None)
    for kind in (AssistantError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _as_json)
    app.include_router(api_routes(desk))
    app.include_router(team_routes(desk, access))
    mount_page(app, desk, uploads)
    app.add_middleware(Rooting)
    app.add_middleware(Guard, access=access)
    return app


def _as_json(request: Request, error: Exception) -> Response:
    status, message = _problem(error)
    return error_response(status, in_language(message, interface_language(request.headers)))


def _problem(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            return 422, f"`{place}`: {problem['msg']}. /openapi.json describes the request."
        case InputError():
            return 413 if isinstance(error, TooLargeError) else 400, str(error)
        case AssistantError():
            return 503, str(error)
    return 500, "The server failed. Its log has the cause."


def make_server(app: FastAPI) -> uvicorn.Server:
    # No access log: the maintainer's link holds the token.
    config = uvicorn.Config(
        app, log_level="error", access_log=False, ws="none", timeout_graceful_shutdown=3
    )
    return uvicorn.Server(config)


def run_server(desk: Desk, access: Access, listener: socket.socket, stop: threading.Event) -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    with tempfile.TemporaryDirectory(prefix="assistant-uploads-") as uploads:
        server = make_server(make_app(desk, access, Path(uploads).resolve()))
        print(f"Chat page:   {address}/", flush=True)
        if access.is_generated:
            print(f"Maintainers: {address}/team/login?token={access.token}", flush=True)
        if not stop.is_set():  # From here on, uvicorn takes the signals.
            server.run([listener])
