"""The Overview tab, and the same figures as JSON and CSV."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from assistant.api import Assistant
from assistant.frontends.overview import MAX_DAYS, overview, overview_rows
from assistant.frontends.web.tabs import Team, tab
from assistant.rows.writing import csv_bytes
from assistant.team.demand import Demand

Days = Annotated[int, Query(ge=1, le=MAX_DAYS)]
Count = Annotated[int, Query(ge=0, le=10**9)]
Format = Literal["json", "csv"]
_LISTED = 30


def add_routes(router: APIRouter, team: Team) -> None:
    assistant = team.assistant

    @router.get("/overview")
    def show(request: Request, days: Days = 30, find: str = "", skip: Count = 0) -> Response:
        rows = Demand(assistant.ledger.database, days).questions(find, _LISTED + 1, skip)
        return tab(
            "overview",
            request,
            report=overview(assistant, days),
            questions=rows[:_LISTED],
            find=find,
            next_skip=skip + _LISTED if rows[_LISTED:] else None,
            notices=assistant.ledger.notices(),
        )

    add_exports(router, assistant, "/overview")


def add_exports(router: APIRouter, assistant: Assistant, prefix: str) -> None:
    @router.get(f"{prefix}/report")
    def report(days: Days = 30, format: Format = "json") -> Response:
        """For maintainers: the counts by day, front end and product, the topics and the pages."""
        found = overview(assistant, days)
        return _as_csv("report", overview_rows(found)) if format == "csv" else JSONResponse(found)

    @router.get(f"{prefix}/questions")
    def questions(
        days: Days = 30, find: str = "", limit: Count = 0, skip: Count = 0, format: Format = "json"
    ) -> Response:
        """For maintainers: the questions with their answers, the latest first."""
        rows = Demand(assistant.ledger.database, days).questions(find, limit or -1, skip)
        return _as_csv("questions", rows) if format == "csv" else JSONResponse(rows)


def _as_csv(name: str, rows: list[dict[str, Any]]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(csv_bytes(rows), media_type="text/csv", headers=headers)
