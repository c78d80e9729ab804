"""Lets in only those who were given the link. Any user of a machine can reach its ports."""

import secrets
from urllib.parse import urlencode

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_REFUSAL = "This dashboard needs its token. Open the link that `lidwh dashboard` printed."


class TokenGuard:
    """The token comes once in the URL, and from then on as a cookie."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._cookie = f"lidwh-{port}"  # Browsers share cookies between ports.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        is_known = self._is_token(request.cookies.get(self._cookie))
        if request.scope["type"] == "websocket":
            return self._app if is_known else WebSocketClose()
        if not (is_known or self._is_token(request.query_params.get("token"))):
            return PlainTextResponse(_REFUSAL, 403)
        # Streamlit gives its first page no path of its own.
        path = "/" + request.url.path.lstrip("/\\").removeprefix("leaderboard")
        if "token" not in request.query_params and path == request.url.path:
            return self._app
        query = urlencode([x for x in request.query_params.multi_items() if x[0] != "token"])
        onward: Response = RedirectResponse(
            "/" + path.lstrip("/\\") + (f"?{query}" if query else ""), 303
        )
        onward.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return onward

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())
