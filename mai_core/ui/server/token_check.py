"""The check of every request to the server: pages, their WebSocket, uploads and downloads."""

from urllib.parse import quote, urlencode

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mai_core.base.templates import render
from mai_core.ui.internals import get_hostname, make_url_path
from mai_core.ui.server.access import cookie_name, is_loopback, server_access

COOKIE_SECONDS = 400 * 24 * 60 * 60  # the longest that browsers allow
FORBIDDEN, SEE_OTHER = 403, 303
NOT_SHARED = (
    "This dashboard is open to its own machine only. To let others in, start it with --server.address and "
    "--server.allowedHosts, as “Serving a class” in the manual says."
)


class TokenCheck:
    """ASGI middleware. A token in an address is exchanged for a cookie, which every later request must carry."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._access = server_access()
        self._health_path = make_url_path(st.get_option("server.baseUrlPath"), "_stcore/health")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._handler(scope)(scope, receive, send)

    def _handler(self, scope: Scope) -> ASGIApp:
        # The health check says only "ok", and proxies ask for it.
        if scope["type"] == "lifespan" or scope["path"] == self._health_path:
            return self._app
        access, request = self._access, HTTPConnection(scope)
        is_socket = scope["type"] == "websocket"
        if not access.is_shared and not _is_from_this_machine(request):
            return WebSocketClose() if is_socket else PlainTextResponse(NOT_SHARED, FORBIDDEN)

        cookie = cookie_name("access", request.headers.get("host", ""))
        held = request.cookies.get(cookie, "")
        is_admitted = not access.is_shared or access.is_token(held)
        if scope.get("method") == "GET" and access.parameter in request.query_params:
            given = request.query_params[access.parameter].strip()
            if is_admitted or access.is_token(given):
                response = self._redirect_without_token(request)
                if access.is_token(given) and not access.is_host_token(held):  # the host may follow a shared link
                    is_https = scope["scheme"] == "https"
                    response.set_cookie(cookie, given, COOKIE_SECONDS, secure=is_https, httponly=True, samesite="lax")
                return response
        if is_admitted:
            return self._app
        return WebSocketClose() if is_socket else self._token_page(request)

    def _other_parameters(self, request: HTTPConnection) -> list[tuple[str, str]]:
        return [(name, value) for name, value in request.query_params.multi_items() if name != self._access.parameter]

    def _redirect_without_token(self, request: HTTPConnection) -> Response:
        """People copy addresses, so the token leaves it. The target is relative, and so right behind any proxy."""
        page = quote(request.scope["path"].rpartition("/")[2])
        query = urlencode(self._other_parameters(request))
        return RedirectResponse(f"./{page}?{query}" if query else f"./{page}", SEE_OTHER)

    def _token_page(self, request: HTTPConnection) -> Response:
        """Ask for the token, and keep the rest of a shared link."""
        reason = "This server is shared."
        if self._access.parameter in request.query_params:
            reason = "That token is wrong, or from before the server was restarted."
        page = render("ui/templates/token.html", reason=reason, fields=self._other_parameters(request))
        return HTMLResponse(page, FORBIDDEN)


def _is_from_this_machine(request: HTTPConnection) -> bool:
    """Check the request itself, for a proxy or a listening address that Streamlit's settings do not show."""
    host = request.headers.get("host", "")
    try:
        names = [get_hostname(host), get_hostname(request.headers.get("origin", host))]
    except ValueError:
        return False
    # Behind a proxy, uvicorn takes the client from X-Forwarded-For.
    return all(map(is_loopback, [*names, request.client and request.client.host]))
