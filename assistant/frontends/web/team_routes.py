"""Signing in and out, and the routes that need a maintainer."""

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from assistant.frontends.desk import Desk
from assistant.frontends.web.access import COOKIE, Access
from assistant.frontends.web.tabs import (
    Team,
    Text,
    answers,
    corpus,
    evaluation,
    gaps,
    overview,
    review,
)
from assistant.frontends.web.tabs.gaps import GapAnswer

__all__ = ["GapAnswer", "team_routes"]


def team_routes(desk: Desk, access: Access) -> APIRouter:
    def maintainer(request: Request) -> None:
        if not access.is_maintainer(request):
            raise HTTPException(
                403, "This needs a maintainer. Sign in with the maintainer's token."
            )

    router, figures, guard = APIRouter(), APIRouter(), [Depends(maintainer)]
    overview.add_exports(figures, desk.assistant, "/api")
    router.include_router(figures, dependencies=guard)
    router.include_router(_login(access), prefix="/team", include_in_schema=False)
    router.include_router(_tabs(desk), prefix="/team", dependencies=guard, include_in_schema=False)
    return router


def _login(access: Access) -> APIRouter:
    """With no path of its own, the cookie is for `team/`, under whatever path a proxy adds."""
    router = APIRouter()

    def signed_in(token: str, response: Response) -> Response:
        if not access.is_token(token.strip()):
            raise HTTPException(
                403, "That is not the token. Use the one that `serve` printed or was given."
            )
        response.set_cookie(COOKIE, access.cookie, httponly=True, samesite="lax", path=None)
        return response

    @router.get("/login")
    def by_link(token: str = "") -> Response:
        return signed_in(token, RedirectResponse("../", 303))

    @router.post("/login")
    def by_form(token: Text = "") -> Response:
        return signed_in(token, Response(status_code=204))

    @router.post("/logout")
    def sign_out() -> Response:
        response = Response(status_code=204)
        response.set_cookie(COOKIE, max_age=0, httponly=True, samesite="lax", path=None)
        return response

    return router


def _tabs(desk: Desk) -> APIRouter:
    router, team = APIRouter(), Team(desk.assistant)
    for tab in (overview, gaps, answers, review, corpus, evaluation):
        tab.add_routes(router, team)
    return router
