"""The maintainers' tabs: for each, the route that draws it and those of its actions."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import Form, Request, Response
from fastapi.responses import HTMLResponse

from assistant.api import Assistant
from assistant.errors import StoreError
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.reviewing import Reviewing
from assistant.frontends.web.rendering import interface_language, render

Text = Annotated[str, Form()]
Ids = Annotated[list[str], Form()]


class Team:
    def __init__(self, assistant: Assistant) -> None:
        self.assistant, self.maintenance = assistant, Maintenance(assistant)
        self.reviewing = Reviewing(assistant, self.maintenance)
        with suppress(StoreError):  # What an earlier release saved is listed from the start.
            self.maintenance.heal()


def drawn(template: str, request: Request, **values: Any) -> str:
    return render(template, interface_language(request.headers), **values)


def tab(template: str, request: Request, **values: Any) -> Response:
    return HTMLResponse(drawn(template, request, **values), headers={"Cache-Control": "no-store"})


def told(request: Request, *lines: tuple[str, str], **values: Any) -> dict[str, Any]:
    """What the tab shows on top after an action. A line is a key of the page's words, and a name."""
    return {"notice": drawn("notice", request, lines=lines, **values)}
