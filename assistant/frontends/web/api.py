"""The JSON API."""

import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, BeforeValidator, Field
from starlette.types import Receive, Scope, Send

from assistant.errors import AssistantError
from assistant.frontends.desk import Desk
from assistant.frontends.web.bridge import events_of
from assistant.records import (
    Answer,
    Checked,
    Citation,
    Event,
    Intent,
    Lead,
    Mode,
    Preview,
    Status,
    Trust,
    Turn,
    Withheld,
)
from assistant.rows.reading import Message


class Asking(BaseModel):
    question: str = Field(description="A question or a pasted log, up to 1 MB.")
    history: Annotated[list[Message], BeforeValidator(lambda turns: turns or [])] = []
    sources: list[str] | None = Field(
        default=None, max_length=50, description="Search only these sources or folders."
    )
    language: str | None = Field(default=None, description="The reply's: zh or en.")

    @property
    def turns(self) -> list[Turn]:
        return [Turn(message.role, message.content) for message in self.history]


class Feedback(BaseModel):
    answer_id: str
    helpful: bool
    comment: str = Field(default="", max_length=4000)


class Retrieved(BaseModel):
    file: str
    lines: tuple[int, int]
    title: str
    text: str
    trust: Trust
    score: float


class Answered(BaseModel):
    status: Status
    mode: Mode | None
    text: str
    citations: list[Citation]
    withheld: list[Withheld]
    retrieved: list[Retrieved]
    seconds: dict[str, float]
    left_out: list[dict[str, Any]]
    language: str
    confidence: float
    answer_id: str | None
    leads: list[Lead]
    act: Intent


class Problem(BaseModel):
    error: str = Field(description="The cause and the cure.")


class EventStream(StreamingResponse):
    """Ends the question however the response ends. Starlette leaves a dropped stream's generator open."""

    def __init__(self, lines: AsyncIterator[str], events: AsyncGenerator[Event | None, None]):
        # The header keeps nginx from holding the events back.
        super().__init__(lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._events):
            await super().__call__(scope, receive, send)


def api_routes(desk: Desk) -> APIRouter:
    router = APIRouter(responses={status: {"model": Problem} for status in (400, 413, 422, 503)})

    def events_for(asking: Asking) -> AsyncGenerator[Event | None, None]:
        return events_of(
            desk, "api", asking.question, asking.turns, asking.sources, asking.language
        )

    @router.get("/health")
    async def health() -> Response:
        """200 once it can answer."""
        return JSONResponse({"ready": desk.is_ready}, 200 if desk.is_ready else 503)

    @router.post("/api/ask", response_model=Answered)
    async def ask(asking: Asking, request: Request) -> Response:
        async with aclosing(events_for(asking)) as events:
            async for event in events:
                if isinstance(event, Answer):
                    return JSONResponse(event.to_dict())
                if await request.is_disconnected():
                    break
        return Response(status_code=204)

    @router.post("/api/ask/stream", response_class=StreamingResponse)
    async def ask_stream(asking: Asking) -> Response:
        """Server-sent events: `preview` (the quote), `sentence`, and last `answer` or `error`."""
        events = events_for(asking)
        first = await anext(events)  # So that a bad question gets its status code.

        async def lines() -> AsyncIterator[str]:
            yield _server_event(first)
            try:
                async for event in events:
                    yield _server_event(event)
            except AssistantError as error:
                yield f"event: error\ndata: {json.dumps({'error': str(error)})}\n\n"

        return EventStream(lines(), events)

    @router.post("/api/search", response_model=list[Retrieved])
    def search(asking: Asking) -> Any:
        """The best ten passages, whether or not they answer the question."""
        hits = desk.search(asking.question, asking.turns, asking.sources)
        return [hit.to_dict() for hit in hits]

    @router.post("/api/feedback")
    def feedback(given: Feedback) -> dict[str, bool]:
        desk.assistant.ledger.rate(given.answer_id, given.helpful, given.comment)
        return {"saved": True}

    return router


def _server_event(event: Event | None) -> str:
    match event:
        case Preview(answer):
            name, data = "preview", answer.to_dict()
        case Checked(text):
            name, data = "sentence", {"text": text}
        case Answer():
            name, data = "answer", event.to_dict()
        case _:
            return ": working\n\n"
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
