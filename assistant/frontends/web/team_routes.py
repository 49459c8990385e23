"""The routes behind the team's tabs. Every one but the login needs a maintainer."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from assistant.errors import InputError
from assistant.evaluation.report import Report
from assistant.evaluation.report_files import as_html
from assistant.frontends.desk import Desk
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.web.access import COOKIE, Access
from assistant.frontends.web.jobs import Job
from assistant.frontends.web.rendering import interface_language, render
from assistant.records import Trust
from assistant.team.contributions import save_upload

Text = Annotated[str, Form()]
Ids = Annotated[list[str], Form()]
_TRUST = {"accept": Trust.ACCEPTED, "reject": Trust.REJECTED, "undo": None}


class GapAnswer(BaseModel):
    question: str = ""
    answer: str = ""
    ids: list[str] = []
    retire: list[str] = []


def team_routes(desk: Desk, access: Access) -> APIRouter:
    def maintainer(request: Request) -> None:
        if not access.is_maintainer(request):
            raise HTTPException(
                403, "This needs a maintainer. Sign in with the maintainer's token."
            )

    router = APIRouter(prefix="/team", include_in_schema=False)
    _add_login(router, access)
    router.include_router(_tabs(desk), dependencies=[Depends(maintainer)])
    return router


def _add_login(router: APIRouter, access: Access) -> None:
    def signed_in(token: str, response: Response) -> Response:
        if not access.is_token(token.strip()):
            raise HTTPException(
                403, "That is not the token. Use the one that `serve` printed or was given."
            )
        response.set_cookie(COOKIE, access.cookie, httponly=True, samesite="lax", path="/team")
        return response

    @router.get("/login")
    def by_link(token: str = "") -> Response:
        return signed_in(token, RedirectResponse("/", 303))

    @router.post("/login")
    def by_form(token: Text = "") -> Response:
        return signed_in(token, Response(status_code=204))


def _tabs(desk: Desk) -> APIRouter:
    router, assistant = APIRouter(), desk.assistant
    maintenance, indexing, evaluating = Maintenance(assistant), Job(), Job()
    reports: list[Report] = []

    def tab(name: str, request: Request, **values: Any) -> Response:
        page = render(name, interface_language(request.headers), **values)
        return HTMLResponse(page, headers={"Cache-Control": "no-store"})

    @router.get("/corpus")
    def corpus(request: Request) -> Response:
        suspects = [] if indexing.is_running else maintenance.suspects()
        return tab(
            "corpus", request, contents=assistant.contents(), suspects=suspects, job=indexing
        )

    @router.post("/reindex", status_code=202)
    def reindex() -> None:
        indexing.start(maintenance.reindex)

    @router.post("/upload", status_code=202)
    def upload(files: list[UploadFile]) -> None:
        refused = []
        for file in files:
            try:
                save_upload(assistant.settings, file.filename or "", file.file.read())
            except InputError as error:
                refused.append(str(error))
        if len(refused) < len(files):
            indexing.start(maintenance.reindex)
        if refused:
            raise InputError(" ".join(refused))

    @router.get("/gaps")
    def gaps(request: Request) -> Response:
        return tab("gaps", request, gaps=maintenance.gaps())

    @router.post("/gaps/answer")
    def close_gap(given: Annotated[GapAnswer, Form()]) -> dict[str, str]:
        path = maintenance.close_gap(given.ids, given.question, given.answer, given.retire)
        return {"saved": path.name}

    @router.post("/gaps/dismiss")
    def dismiss_gap(ids: Ids) -> None:
        assistant.ledger.close(ids)

    @router.get("/review")
    def review(request: Request, find: str = "") -> Response:
        found = [hit.passage for hit in assistant.search(find)[:5]] if find.strip() else []
        threads, decided = maintenance.unsettled_threads(), assistant.ledger.decided()
        lists = {"threads": threads, "decided": decided, "unclear": assistant.contents().unclear}
        return tab("review", request, find=find, found=found, **lists)

    @router.post("/review/{action}")
    def decide(action: Literal["accept", "reject", "undo"], key: Text) -> None:
        maintenance.decide(key, _TRUST[action])

    @router.get("/evaluation")
    def evaluation(request: Request) -> Response:
        names = maintenance.case_sets()
        return tab("evaluation", request, names=names, job=evaluating, has_report=bool(reports))

    @router.post("/evaluation", status_code=202)
    def evaluate(cases: Text) -> None:
        def work(progress: Any) -> None:
            reports[:] = [maintenance.evaluate(cases, progress)]

        evaluating.start(work)

    @router.get("/report")
    def report() -> Response:
        if not reports:
            raise HTTPException(404, "There is no report yet. Run the suite first.")
        return HTMLResponse(as_html(reports[0]), headers={"Cache-Control": "no-store"})

    return router
