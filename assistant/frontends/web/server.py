"""Puts the API, the team's routes and the Gradio page together, and runs them."""

import os
import socket
import tempfile
import threading
from pathlib import Path

from fastapi import FastAPI

from assistant.frontends.desk import Desk
from assistant.frontends.web.access import Access, Guard
from assistant.frontends.web.api import api_routes
from assistant.frontends.web.listening import address_of, listen, make_server
from assistant.frontends.web.problems import explain_errors
from assistant.frontends.web.rooting import Rooting
from assistant.frontends.web.team_routes import team_routes

__all__ = ["listen", "make_app", "make_server", "run_server"]


def make_app(desk: Desk, access: Access, uploads: Path) -> FastAPI:
    # Gradio reads these as it loads.
    os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(uploads))
    from assistant.frontends.web.page import mount_page

    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="support-assistant", docs_url=None, redoc_url=None)
    explain_errors(app)
    app.include_router(api_routes(desk))
    app.include_router(team_routes(desk, access))
    mount_page(app, desk, uploads)
    app.add_middleware(Rooting)
    app.add_middleware(Guard, access=access)
    return app


def run_server(desk: Desk, access: Access, listener: socket.socket, stop: threading.Event) -> None:
    address = address_of(listener)
    with tempfile.TemporaryDirectory(prefix="assistant-uploads-") as uploads:
        server = make_server(make_app(desk, access, Path(uploads).resolve()))
        print(f"Chat page:   {address}/", flush=True)
        if access.is_generated:
            print(f"Maintainers: {address}/team/login?token={access.token}", flush=True)
        if not stop.is_set():  # From here on, uvicorn takes the signals.
            server.run([listener])
