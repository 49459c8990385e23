"""A socket, and the HTTP server on it."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from assistant.errors import InputError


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


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def make_server(app: ASGIApp, proxy_headers: bool = True) -> uvicorn.Server:
    # No access log: the maintainer's link holds the token.
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=3,
        proxy_headers=proxy_headers,
    )
    return uvicorn.Server(config)
