"""The public mode: an app of its own, so that no route of the page or the team can be reached."""

import json
import logging
import re
import socket
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, Literal

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from assistant.api import Assistant
from assistant.errors import AssistantError, InputError, TooLargeError
from assistant.frontends.desk import Desk
from assistant.frontends.web.access import Guard
from assistant.frontends.web.api import EventStream, Feedback
from assistant.frontends.web.bridge import events_of
from assistant.frontends.web.listening import address_of, make_server
from assistant.frontends.web.problems import explain_errors
from assistant.frontends.web.rendering import FOLDER, interface_language, render, words
from assistant.frontends.web.visitors import Visitors
from assistant.records import Answer, Event, Passage, Preview, Turn
from assistant.rows.reading import Message
from assistant.settings import PublicSettings

log = logging.getLogger(__name__)

MAX_QUESTION_CHARS = 20_000
_TURNS, _TURN_CHARS = 16, 6000
_UNAVAILABLE = "The assistant cannot answer just now. Try again in a moment."
_WIDGET_WORDS = (
    "name open_widget widget_placeholder send close clear searching offline TooLargeError".split()
)
_ROOM_FOLDER = re.compile(r"(?:^|/)\w+-[0-9a-f]{8}/[\d-]{11}[0-9a-f]{8}\.md$")
_SHOWN = ("status", "mode", "text", "leads", "language", "answer_id", "act")


class PublicAsking(BaseModel):
    question: str
    history: list[Message] = Field(default=[], max_length=100)
    language: Literal["zh", "en"] | None = None


class _Origins:
    def __init__(self, settings: PublicSettings) -> None:
        self._allowed = settings.origins

    def refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        origin = request.headers.get("origin", "").lower()
        is_own = request.headers.get("sec-fetch-site") == "same-origin"
        is_own = is_own or origin.partition("://")[2] == request.headers.get("host")
        if not origin or is_own or origin in self._allowed or "*" in self._allowed:
            return None
        return 403, "This site may not embed the assistant. List it under `public.origins`."


def check_public(assistant: Assistant) -> None:
    public = assistant.settings.public
    if not public.sources:
        raise InputError(
            'Nothing is public yet. In assistant.toml, add `[public]` with `sources = ["NAME"]` '
            'and `origins = ["https://docs.example.com"]`.'
        )
    _public_sources(assistant)
    for source in assistant.settings.listed_sources() or ():
        if source.token_variable and any(
            n.partition("/")[0] == source.name for n in public.sources
        ):
            log.warning(
                "Warning: %s is fetched with a token, and all that it can read is public.",
                source.name,
            )
    if not public.origins:
        log.warning("Warning: `public.origins` is empty, so no other site can embed the widget.")


def _public_sources(assistant: Assistant) -> list[str]:
    """The team's answers may be listed before there are any."""
    listed = assistant.settings.public.sources
    own = [name for name in listed if name.partition("/")[0] == "team"]
    is_lone = len(set(assistant.contents().source_names) - {"team"}) == 1
    found = []
    for name in (name for name in listed if name not in own):
        meant = assistant.sources_named([name]) or []
        if meant != [name] and not is_lone:
            raise InputError(
                f"`public.sources` has {name}, which is no source. For a folder, write its "
                f"source's name first: {' or '.join(meant)}."
            )
        found += meant
    return [*own, *found]


def _is_no_rooms_own(passage: Passage) -> bool:
    """What a limited chat room accepted is its own, though it lies among the team's answers."""
    return _ROOM_FOLDER.search(passage.file) is None


def public_app(desk: Desk) -> ASGIApp:
    settings, sources = desk.assistant.settings.public, _public_sources(desk.assistant)
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    explain_errors(app)

    def limit(visitors: Visitors) -> Any:
        async def counted(request: Request) -> None:
            if wait := visitors.wait_for(request.client.host if request.client else ""):
                told = f"You have asked many questions. Try again in {wait} s."
                raise HTTPException(429, told, {"Retry-After": str(wait)})

        return [Depends(counted)]

    asks, ratings = limit(Visitors(settings.per_minute)), limit(Visitors(3 * settings.per_minute))

    async def events_for(
        asking: PublicAsking, request: Request
    ) -> AsyncGenerator[Event | None, None]:
        if len(asking.question) > MAX_QUESTION_CHARS:
            raise TooLargeError("That is too long. Send the last part of the log.")
        turns = [Turn(turn.role, turn.content[-_TURN_CHARS:]) for turn in asking.history[-_TURNS:]]
        usual = interface_language(request.headers)
        events = events_of(
            desk,
            "widget",
            asking.question,
            turns,
            None,
            asking.language,
            usual,
            sources,
            _is_no_rooms_own,
        )
        with _without_details():
            async with aclosing(events):
                async for event in events:
                    yield event

    @app.get("/health")
    async def health() -> Response:
        return JSONResponse({"ready": desk.is_ready}, 200 if desk.is_ready else 503)

    @app.get("/")
    async def example(request: Request) -> Response:
        return HTMLResponse(render("public", interface_language(request.headers)))

    script = _widget()

    @app.get("/widget.js")
    async def widget() -> Response:
        return Response(
            script, media_type="text/javascript", headers={"Cache-Control": "max-age=600"}
        )

    @app.post("/api/ask", dependencies=asks)
    async def ask(asking: PublicAsking, request: Request) -> Response:
        async with aclosing(events_for(asking, request)) as events:
            async for event in events:
                if isinstance(event, Answer):
                    return JSONResponse(_shown(event, request))
                if await request.is_disconnected():
                    break
        return Response(status_code=204)

    @app.post("/api/ask/stream", dependencies=asks)
    async def ask_stream(asking: PublicAsking, request: Request) -> Response:
        events = events_for(asking, request)
        first = await anext(events)  # So that a bad question gets its status code.

        async def lines() -> AsyncIterator[str]:
            yield _server_event(first, request)
            with suppress(HTTPException):  # The quote, if it came, stands.
                async for event in events:
                    yield _server_event(event, request)

        return EventStream(lines(), events)

    @app.post("/api/feedback", dependencies=ratings)
    def feedback(given: Feedback) -> dict[str, bool]:
        with _without_details():
            desk.assistant.ledger.rate(given.answer_id, given.helpful, given.comment)
        return {"saved": True}

    origins = list(settings.origins)
    allowed = CORSMiddleware(app, origins, ["GET", "POST"], ["Content-Type"], max_age=3600)
    guarded: Any = Guard(allowed, _Origins(settings))
    proxied: Any = ProxyHeadersMiddleware(guarded, list(settings.proxies))
    return proxied  # type: ignore[no-any-return]


@contextmanager
def _without_details() -> Iterator[None]:
    """The server's own troubles name its paths."""
    try:
        yield
    except InputError:
        raise
    except AssistantError as error:
        log.warning("A visitor got no answer. %s", error)
        raise HTTPException(503, _UNAVAILABLE) from None


def _shown(answer: Answer, request: Request) -> dict[str, Any]:
    """Without what was withheld, left out or merely retrieved."""
    fields = answer.to_dict()
    citations = [c if answer.mode else c | {"quote": ""} for c in fields["citations"]]
    html = render("widget_answer", interface_language(request.headers), answer=answer)
    return {name: fields[name] for name in _SHOWN} | {"citations": citations, "html": html}


def _server_event(event: Event | None, request: Request) -> str:
    answer = event.answer if isinstance(event, Preview) else event
    if not isinstance(answer, Answer):
        return ": working\n\n"
    name = "preview" if isinstance(event, Preview) else "answer"
    return f"event: {name}\ndata: {json.dumps(_shown(answer, request))}\n\n"


def _widget() -> str:
    style, *code = (
        (FOLDER / name).read_text(encoding="utf-8")
        for name in ("widget.css", "copying.js", "widget.js")
    )
    said = {
        language: {key: words(language)[key] for key in _WIDGET_WORDS} for language in ("en", "zh")
    }
    return f"(() => {{\nconst STYLE = {json.dumps(style)}, WORDS = {json.dumps(said)};\n{''.join(code)}}})();\n"


@contextmanager
def run_public(desk: Desk, listener: socket.socket) -> Iterator[None]:
    server, address = make_server(public_app(desk), proxy_headers=False), address_of(listener)
    print(f'Widget:      <script src="{address}/widget.js" async></script>', flush=True)
    print(f"Try it:      {address}/", flush=True)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)
