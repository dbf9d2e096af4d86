"""Who may use the service, and what a browser may do with its answers."""

import hmac
import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gesture_models.errors import GestureError

SHORTEST_TOKEN = 16

# The page must load before it can ask for the token, and a probe carries none.
_OPEN_PATHS = ("/", "/docs", "/healthz", "/readyz")
_OPEN_FOLDER = "/static/"

_LOCKED_DOWN = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PAGE_POLICY = (
    f"{_LOCKED_DOWN}; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob: data:; media-src blob:"
)
# Reports carry their styles inline, and never run a script.
_REPORT_POLICY = f"{_LOCKED_DOWN}; style-src 'self' 'unsafe-inline'; img-src 'self' data:"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(self), microphone=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Access:
    def __init__(self, host: str, token: str | None) -> None:
        if token is None and not is_loopback(host):
            raise GestureError(
                f"Other machines can reach {host or 'every address'}, so it needs a token. "
                "Set GESTURES_TOKEN to a long secret, such as `openssl rand -hex 24` prints."
            )
        if token is not None and not (
            len(token) >= SHORTEST_TOKEN and all("!" <= one <= "~" for one in token)
        ):
            raise GestureError(
                f"The token must be at least {SHORTEST_TOKEN} ASCII characters, with no spaces"
            )
        self._token = token
        # A browser sends a cookie to every port of a host, so this one is not the token and dies with us.
        self._session = secrets.token_urlsafe(32)

    @property
    def needs_token(self) -> bool:
        return self._token is not None

    def refusal(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # Another site can point its own name at this machine. Where there is a token, it lacks that.
        if self._token is None and not is_loopback(_host_name(host)):
            return _refused(403, "Without a token, this service answers only to localhost")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return _refused(403, "Another site's page may not use this service")
        path = request.scope["path"]
        if self._token is None or path in _OPEN_PATHS or path.startswith(_OPEN_FOLDER):
            return None
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if (scheme.lower() == "bearer" and _same(given, self._token)) or _same(
            request.cookies.get(_cookie_name(request), ""), self._session
        ):
            return None
        return _refused(
            401, "Send the token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
        )

    def start_session(self, request: HTTPConnection, response: Response) -> None:
        """For browsers, whose pictures, links and WebSockets cannot carry a header."""
        is_secure = request.scope["scheme"] == "https"
        response.set_cookie(
            _cookie_name(request), self._session, secure=is_secure, httponly=True, samesite="strict"
        )


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        policy = _REPORT_POLICY if scope["path"].startswith("/reports/") else _PAGE_POLICY

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update({**_HEADERS, "Content-Security-Policy": policy})
            await send(message)

        await (self._access.refusal(HTTPConnection(scope)) or self._app)(scope, receive, send_with_headers)


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _cookie_name(request: HTTPConnection) -> str:
    """With the port, so that two services on one machine do not sign each other out."""
    return f"gestures_session_{request.scope['server'][1]}"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _refused(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
