"""Lets in only those who were given the link. Any user of a machine can reach its ports."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlencode

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_COOKIE = "lidwh"
_REFUSAL = "The link changes at each start. Open the one that `lidwh dashboard` printed last."


@dataclass(frozen=True)
class Access:
    """The secrets of one start, and the address of any proxy that the browser comes through.

    A browser sends a cookie to every port of a host, but only with requests for the cookie's path.
    So the pages lie in a secret folder, which no other server on this machine can ask for.
    """

    proxy: SplitResult | None = None
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32))
    folder: str = field(default_factory=lambda: secrets.token_hex(12))

    @property
    def origin(self) -> str:
        """The proxy's scheme and host. Without one it is unknown, as a tunnel has its own port."""
        return f"{self.proxy.scheme}://{self.proxy.netloc}" if self.proxy else ""

    @property
    def prefix(self) -> str:
        """What the proxy puts before each path."""
        return self.proxy.path.rstrip("/") if self.proxy else ""

    def is_token(self, given: str | None) -> bool:
        """Whether a visitor has given the token."""
        return secrets.compare_digest((given or "").encode(errors="replace"), self.token.encode())


class Guard:
    """The token comes once in the URL, and from then on as a cookie."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan":
            # Some proxies pass their prefix on.
            scope = {**scope, "path": scope["path"].removeprefix(self._access.prefix)}
            answer = self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        access, path = self._access, request.scope["path"]
        is_known = access.is_token(request.cookies.get(_COOKIE))
        own_origin = access.origin or f"http://{request.headers.get('host')}"
        if request.scope["type"] == "websocket":
            is_own_page = request.headers.get("origin") == own_origin
            return self._app if is_known and is_own_page else WebSocketClose()
        is_invited = is_known or access.is_token(request.query_params.get("token"))
        if not is_invited or request.headers.get("origin", own_origin) != own_origin:
            # An open tab asks for the server's health. It shows an answer that is JSON and no 403.
            is_tab = "/_stcore/" in path
            return JSONResponse(_REFUSAL, 410) if is_tab else PlainTextResponse(_REFUSAL, 403)
        # Streamlit gives its first page no path of its own.
        page = path.removeprefix(f"/{access.folder}").lstrip("/").removeprefix("leaderboard")
        if "token" not in request.query_params and path == f"/{access.folder}/{page}":
            return self._app
        return self._sign_in(request, page)

    def _sign_in(self, request: HTTPConnection, page: str) -> ASGIApp:
        """Go on to a page, with the token in a cookie and no longer in the address."""
        access = self._access
        home = f"{access.prefix}/{access.folder}"
        query = urlencode([x for x in request.query_params.multi_items() if x[0] != "token"])
        onward = RedirectResponse(f"{access.origin}{home}/{page}?{query}".removesuffix("?"), 303)
        is_secure = access.origin.startswith("https:")
        onward.set_cookie(_COOKIE, access.token, path=home, secure=is_secure, httponly=True)
        return onward
