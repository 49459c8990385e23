"""The Answers tab: what the team wrote or pointed at, to edit, withdraw or settle."""

from typing import Any

from fastapi import APIRouter, Request, Response

from assistant.frontends.web.tabs import Team, Text, tab, told
from assistant.frontends.web.tabs.gaps import saved
from assistant.team.answer_page import AnswerPage
from assistant.team.pages import Page, State, conflicts_among


def add_routes(router: APIRouter, team: Team) -> None:
    pages, maintenance = team.assistant.pages, team.maintenance

    @router.get("/answers")
    def show(request: Request, find: str = "") -> Response:
        answers = [page for page in pages.all() if page.written]
        found = [page for page in answers if _has(page, find)]
        return tab(
            "answers",
            request,
            find=find,
            conflicts=conflicts_among(answers),
            answers=[page for page in found if page.state is State.SERVED],
            withdrawn=[page for page in found if page.state is State.WITHDRAWN],
            pointers=[pointer for pointer in pages.pointers() if not pointer.is_withdrawn],
            in_force=team.assistant.store.pointed_questions(),
        )

    @router.post("/answers/edit")
    def edit(
        request: Request,
        name: Text,
        question: Text = "",
        answer: Text = "",
        wordings: Text = "",
        stamp: Text = "",
    ) -> dict[str, Any]:
        written = AnswerPage.checked(question, answer, wordings.splitlines())
        return saved(request, team, maintenance.edit(name, written, stamp), [])

    @router.post("/answers/withdraw")
    def withdraw(request: Request, name: Text) -> dict[str, Any]:
        maintenance.withdraw(name)
        return told(request, ("was_withdrawn", ""))

    @router.post("/answers/restore")
    def restore(request: Request, name: Text) -> dict[str, Any]:
        return saved(request, team, maintenance.restore(name), [])

    @router.post("/answers/settle")
    def settle(request: Request, name: Text) -> dict[str, Any]:
        maintenance.settle(name)
        return saved(request, team, pages.required(name), [])

    @router.post("/answers/unpoint")
    def unpoint(name: Text) -> None:
        maintenance.unpoint(name)


def _has(page: Page, words: str) -> bool:
    text = f"{page.written.question} {page.written.answer}".lower() if page.written else ""
    return all(word in text for word in words.lower().split())
