"""The Corpus tab: what the index holds, indexing, and uploads."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response, UploadFile
from fastapi.responses import JSONResponse

from assistant.errors import InputError
from assistant.frontends.web.chinese import in_language
from assistant.frontends.web.jobs import Job
from assistant.frontends.web.rendering import interface_language
from assistant.frontends.web.tabs import Team, Text, tab, told
from assistant.team.pages import State


def add_routes(router: APIRouter, team: Team) -> None:
    assistant, maintenance, indexing = team.assistant, team.maintenance, Job()

    @router.get("/corpus")
    def show(request: Request) -> Response:
        job = indexing.state()
        uploads = [p for p in assistant.pages.all() if not p.written and p.state is State.SERVED]
        suspects = [] if job.is_running else maintenance.suspects()
        values = {"suspects": suspects, "job": job, "uploads": uploads}
        return tab("corpus", request, contents=assistant.contents(), **values)

    @router.post("/reindex", status_code=202)
    def reindex() -> None:
        indexing.start(maintenance.reindex)

    @router.post("/upload", status_code=202)
    def upload(request: Request, files: list[UploadFile]) -> Response:
        """400 if any file is refused. The others are in force all the same."""
        lines, language = [], interface_language(request.headers)
        for file in files:
            try:
                page, replaced = maintenance.upload(file.filename or "", file.file.read())
                lines.append(("replaced" if replaced else "added", page.name.partition("/")[2]))
            except InputError as error:
                lines.append(("refused", in_language(str(error), language)))
        refused = [text for outcome, text in lines if outcome == "refused"]
        if len(refused) < len(lines):
            with suppress(InputError):  # It only moves them into the index, so it can wait.
                indexing.start(maintenance.fold_in)
        outcomes = [
            {"name": file.filename, "outcome": outcome}
            for file, (outcome, _) in zip(files, lines, strict=True)
        ]
        body = told(request, *lines) | {"files": outcomes}
        return (
            JSONResponse(body | {"error": " ".join(refused)}, 400)
            if refused
            else JSONResponse(body, 202)
        )

    @router.post("/uploads/remove")
    def remove(request: Request, name: Text) -> dict[str, Any]:
        maintenance.withdraw(name)
        return told(request, ("removed", name.partition("/")[2]))
