"""The Review tab: unconfirmed threads, retirements, and what is held back."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from assistant.frontends.web.tabs import Team, Text, tab
from assistant.records import Trust

_TRUST = {"accept": Trust.ACCEPTED, "reject": Trust.REJECTED, "undo": None}
_THREADS, _REPLIES, _FOUND = 50, 30, 5


def add_routes(router: APIRouter, team: Team) -> None:
    assistant, reviewing = team.assistant, team.reviewing

    @router.get("/review")
    def show(request: Request, find: str = "") -> Response:
        count, threads = reviewing.threads(_THREADS)
        threads = [(times, replies[:_REPLIES]) for times, replies in threads]
        return tab(
            "review",
            request,
            find=find,
            found=[hit.passage for hit in assistant.search(find)[:_FOUND]] if find.strip() else [],
            count=count,
            threads=threads,
            unknown=reviewing.unknown_names([reply for _, replies in threads for reply in replies]),
            held=reviewing.held_back(),
            decided=reviewing.decisions(),
            unclear=assistant.contents().unclear,
        )

    @router.post("/review/{action}")
    def decide(action: Literal["accept", "reject", "undo", "release"], key: Text) -> None:
        if action == "release":
            team.maintenance.release(key)
        else:
            team.maintenance.decide(key, _TRUST[action])
