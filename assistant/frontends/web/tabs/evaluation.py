"""The Evaluation tab: runs a set of cases, and shows this report and the earlier ones."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from assistant.evaluation.report import Report
from assistant.evaluation.report_files import as_html
from assistant.evaluation.runs import latest_reports, past_reports
from assistant.frontends.web.chinese import in_language
from assistant.frontends.web.jobs import Job
from assistant.frontends.web.rendering import interface_language
from assistant.frontends.web.tabs import Team, Text, tab

_LISTED = 20


def add_routes(router: APIRouter, team: Team) -> None:
    workspace, evaluating = team.assistant.settings.workspace, Job()

    @router.get("/evaluation")
    def show(request: Request, report: str = "") -> Response:
        job = evaluating.state()
        reports = {} if job.is_running else latest_reports(workspace, _LISTED)
        shown = report if report in reports else next(iter(reports), "")
        values = {"names": team.maintenance.case_sets(), "reports": reports, "shown": shown}
        return tab("evaluation", request, job=job, **values)

    @router.post("/evaluation", status_code=202)
    def evaluate(cases: Text) -> None:
        evaluating.start(lambda progress: team.maintenance.evaluate(cases, progress))

    @router.get("/report")
    def report(request: Request, name: str = "") -> Response:
        paths, language = past_reports(workspace), interface_language(request.headers)
        path = paths.get(name) if name else next(iter(paths.values()), None)
        if path is None:
            raise HTTPException(404, "There is no report yet. Run the suite first.")
        page = as_html(Report.load(path), language, lambda text: in_language(text, language))
        return HTMLResponse(page, headers={"Cache-Control": "no-store"})
