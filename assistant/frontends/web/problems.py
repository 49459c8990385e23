"""Every error as JSON, with its status, in the page's language."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from assistant.errors import AssistantError, InputError, TooLargeError
from assistant.frontends.web.access import error_response
from assistant.frontends.web.chinese import in_language
from assistant.frontends.web.rendering import interface_language


def explain_errors(app: FastAPI) -> None:
    for kind in (AssistantError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _as_json)


def _as_json(request: Request, error: Exception) -> Response:
    status, message = _problem(error)
    response = error_response(status, in_language(message, interface_language(request.headers)))
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _problem(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            return 422, f"`{place}`: {problem['msg']}. /openapi.json describes the request."
        case InputError():
            return 413 if isinstance(error, TooLargeError) else 400, str(error)
        case AssistantError():
            return 503, str(error)
    return 500, "The server failed. Its log has the cause."
