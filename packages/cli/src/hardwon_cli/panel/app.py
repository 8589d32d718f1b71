"""The panel's routes, and the one boundary at which errors become pages."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from hardwon_cli.log import log_error, log_path
from hardwon_cli.panel.assets import asset_routes
from hardwon_cli.panel.guard import RequestGuard
from hardwon_cli.panel.pages import decisions, experience, reflect, review, session, settings, usage
from hardwon_cli.panel.rendering import Renderer
from hardwon_cli.panel.replies import REFUSALS, Fields, Page, Redirect
from hardwon_cli.panel.state import Panel

MAX_FORM_BYTES = 64 * 1024  # the longest rule, in any script and percent-encoded, is half of this

_Handler = Callable[[Panel, Fields], Page | Redirect]

_PAGES: dict[str, _Handler] = {
    "": reflect.show,
    "session": session.show,
    "review": review.show,
    "removal": decisions.preview_removal,
    "rollback": decisions.preview_undo,
    "usage": usage.show,
    "experience": experience.show,
    "settings": settings.show,
}
_ACTIONS: dict[str, _Handler] = {
    "find": reflect.find,
    "preview": review.show,
    "apply": decisions.once(review.apply),
    "dismiss": decisions.once(decisions.dismiss),
    "verdict": decisions.judge,
    "guard": decisions.switch_guard,
    "remove": decisions.once(decisions.remove),
    "undo": decisions.once(decisions.undo),
    "keep": decisions.once(decisions.keep),
    "set": settings.change,
}
_EXPLANATIONS = {
    404: "There is no such page.",
    405: "That address belongs to a button, and cannot be opened by itself.",
    413: "That is more text than the panel takes. Go back and shorten it.",
}


def create_app(panel: Panel, token: str, port: int) -> ASGIApp:
    renderer = Renderer(f"/{token}/")

    def respond(reply: Page | Redirect, said: str = "") -> Response:
        if isinstance(reply, Redirect):
            said = panel.notices.add(reply.notice) if reply.notice else ""
            return RedirectResponse(renderer.url(reply.page, **reply.fields, said=said), 303)
        html = renderer.render(reply, folder=panel.folder, notice=panel.notices.get(said))
        return HTMLResponse(html, reply.status)

    def route(name: str, handler: _Handler, method: str) -> Route:
        def answer(fields: Fields) -> Response:
            try:
                return respond(handler(panel, fields), fields.get("said", ""))
            except REFUSALS as refusal:
                return respond(_error(409, str(refusal)))
            except HTTPException:
                raise
            except Exception as error:
                return respond(_bug(name, error))

        async def endpoint(request: Request) -> Response:
            fields = await _read_form(request) if method == "POST" else dict(request.query_params)
            return await run_in_threadpool(answer, fields)

        return Route(f"/{name}", endpoint, methods=[method])

    def explain(request: Request, error: Any) -> Response:
        message = _EXPLANATIONS.get(error.status_code, error.detail)
        response = respond(_error(error.status_code, message))
        response.headers.update(error.headers or {})
        return response

    routes = [
        *(route(name, handler, "GET") for name, handler in _PAGES.items()),
        *(route(name, handler, "POST") for name, handler in _ACTIONS.items()),
        *asset_routes(),
    ]
    app = Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        exception_handlers={HTTPException: explain},
    )
    return RequestGuard(app, token, port)


async def _read_form(request: Request) -> Fields:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise HTTPException(413)
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def _bug(page: str, error: Exception) -> Page:
    log_error(f"ui /{page}", error)
    advice = f"Please report it with the last line of `{log_path()}`."
    return _error(500, f"Unexpected {type(error).__name__}: this is a bug. {advice}")


def _error(status: int, message: str) -> Page:
    return Page("error", {"status": status, "message": message}, status)
