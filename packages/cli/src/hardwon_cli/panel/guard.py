"""Decides who may talk to the panel, and tells the browser what its pages may do.

The token is the first part of every path. It is never put in a cookie: a browser sends cookies to
every port of a host, and so to any development server that the user opens.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",  # under `no-referrer`, our own forms would send no origin
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class RequestGuard:
    """Lets a request through only with the panel's own host, no foreign origin, and the token."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        suffix = "" if port == 80 else f":{port}"  # browsers leave the default port out
        self._hosts = {LOOPBACK + suffix, "localhost" + suffix}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(scope)
        app = PlainTextResponse(f"{objection}\n", 403) if objection else self._app
        await app(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return "The panel answers only at the address that `hardwon ui` printed."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The panel takes no requests from other sites."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(errors="replace"), self._token):
            return "Open the whole address that `hardwon ui` printed. It is new at every start."
        return ""
