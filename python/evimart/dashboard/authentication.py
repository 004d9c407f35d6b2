"""Token authentication. Any account on the machine can reach a port on 127.0.0.1."""

import secrets
from urllib.parse import quote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_COOKIE_NAME = "evimart"
_FORBIDDEN_MESSAGE = "Open the address, with its token, that the dashboard printed when it started."


class TokenMiddleware:
    """Exchange `token` for a cookie, and serve `app` only to requests that have the cookie.

    A browser sends a cookie to every port of its host (RFC 6265, section 8.5), but only under the
    cookie's path. So `app` is mounted at a random path, which another server can't request.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        self._base_path = f"/{secrets.token_hex(16)}"
        self._cookie_value = secrets.token_urlsafe(32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, is_http = HTTPConnection(scope), scope["type"] == "http"

        async def send_with_referrer_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["referrer-policy"] = "same-origin"
            await send(message)

        response: ASGIApp = (
            PlainTextResponse(_FORBIDDEN_MESSAGE, 403) if is_http else WebSocketClose()
        )
        if is_http and _is_equal(request.query_params.get("token", ""), self._token):
            response = self._build_redirect(scope["path"])
        elif self._is_authenticated(request):
            scope = {**scope, "root_path": self._base_path}
            return await self._app(scope, receive, send_with_referrer_policy)
        return await response(scope, receive, send)

    def _build_redirect(self, path: str) -> Response:
        """Redirect to `path` under the base path, and set the cookie."""
        location = self._base_path + quote(path.removeprefix(self._base_path))
        response = RedirectResponse(location, 303)
        response.set_cookie(_COOKIE_NAME, self._cookie_value, path=self._base_path, httponly=True)
        return response

    def _is_authenticated(self, request: HTTPConnection) -> bool:
        # Streamlit's own check of a foreign origin would look up this machine's public address.
        origin = request.headers.get("origin")
        return (
            (origin is None or urlsplit(origin).netloc == request.headers.get("host"))
            and _is_equal(request.scope["path"][: len(self._base_path)], self._base_path)
            and _is_equal(request.cookies.get(_COOKIE_NAME, ""), self._cookie_value)
        )


def _is_equal(actual: str, expected: str) -> bool:
    return secrets.compare_digest(actual.encode(), expected.encode())
