"""The Gaps tab: what was not answered, and the ways to close it."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel

from assistant.errors import AssistantError, InputError
from assistant.frontends.web.tabs import Ids, Team, tab, told
from assistant.records import Answer
from assistant.team.answer_page import AnswerPage
from assistant.team.pages import Page, State

_LISTED, _DISMISSED, _PREVIEWS = 15, 20, 3


class GapAnswer(BaseModel):
    question: str = ""
    answer: str = ""
    ids: list[str] = []
    retire: list[str] = []
    has_chosen: bool = False
    """The form showed what would be retired, so an empty `retire` means nothing."""
    ticked: list[str] = []
    """The ids of the questions that the maintainer read and picked out."""
    page: str = ""
    """The key of the passage that answers it."""


def add_routes(router: APIRouter, team: Team) -> None:
    ledger, maintenance = team.assistant.ledger, team.maintenance

    def topics(ids: list[str]) -> list[str]:
        return list(dict.fromkeys(asked.topic for asked in ledger.with_ids(ids) if asked.topic))

    @router.get("/gaps")
    def show(
        request: Request, skip: Annotated[int, Query(ge=0)] = 0, gap: str = "", find: str = ""
    ) -> Response:
        """`find` looks for other pages for the gap whose first question is `gap`."""
        gaps = maintenance.gaps()
        listed = [
            (
                own,
                team.reviewing.outlook(own[0].text or own[0].topic),
                team.reviewing.outlook(find).nearest if find and own[-1].id == gap else [],
            )
            for own in gaps[skip : skip + _LISTED]
        ]
        values = {"skip": skip, "next_skip": skip + _LISTED if gaps[skip + _LISTED :] else None}
        return tab("gaps", request, gaps=listed, dismissed=ledger.dismissed(_DISMISSED), **values)

    @router.post("/gaps/answer")
    def answer(request: Request, given: Annotated[GapAnswer, Form()]) -> dict[str, Any]:
        written = AnswerPage.checked(given.question, given.answer, topics(given.ticked))
        retire = given.retire if given.retire or given.has_chosen else None
        page = maintenance.answer(written, given.ids, retire)
        return saved(request, team, page, topics(given.ids))

    @router.post("/gaps/point")
    def point(request: Request, given: Annotated[GapAnswer, Form()]) -> dict[str, Any]:
        if not given.page:
            raise InputError("Choose the page that answers it.")
        maintenance.point(
            given.ids, [given.question, *topics(given.ticked)], given.page, given.retire
        )
        previews = _previews(team, [*topics(given.ids), given.question])
        return told(request, ("pointed", ""), previews=previews)

    @router.post("/gaps/split")
    def split(given: Annotated[GapAnswer, Form()]) -> None:
        if not given.ticked or set(given.ticked) >= set(given.ids):
            raise InputError("Tick the questions that are another gap, and leave the others.")
        ledger.split(given.ticked)

    @router.post("/gaps/dismiss")
    def dismiss(request: Request, ids: Ids) -> dict[str, Any]:
        ledger.dismiss(ids)
        return told(request, ("was_dismissed", ""), reopen=ids)

    @router.post("/gaps/close")
    def close(ids: Ids) -> None:
        ledger.close(ids)

    @router.post("/gaps/reopen")
    def reopen(ids: Ids) -> None:
        ledger.close(ids, closed=False)


def saved(request: Request, team: Team, page: Page, asked: list[str]) -> dict[str, Any]:
    is_contested = page.state is State.CONTESTED
    questions = asked or ([page.written.question] if page.written else [])
    line = "was_contested" if is_contested else "was_saved", ""
    facts = {"saved": page.name.rpartition("/")[2], "conflict": is_contested}
    return facts | told(request, line, previews=_previews(team, questions))


def _previews(team: Team, questions: list[str]) -> list[tuple[str, Answer]]:
    try:
        return [
            (q, team.reviewing.would_get(q)) for q in list(dict.fromkeys(questions))[:_PREVIEWS]
        ]
    except AssistantError:  # The action stands, and must not look as if it had failed.
        return []
