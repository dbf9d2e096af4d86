"""Who may use the service, and for what."""

import hmac
import ipaddress
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal
from urllib.parse import unquote, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from gesture_models.errors import GestureError

SHORTEST_TOKEN = 16
TOKEN_VARIABLE = "GESTURES_TOKEN"
ADMIN_TOKEN_VARIABLE = "GESTURES_ADMIN_TOKEN"
BEARER = "bearer"

Role = Literal["user", "admin"]

# The page must load before it can ask for the token, and a probe carries none.
_OPEN_PATHS = ("/", "/docs", "/healthz", "/readyz")
_OPEN_FOLDER = "/static/"
# A route that is not listed here is the admin's, so that a new one starts out closed.
_USERS_PATHS = ("/metrics", "/openapi.json", "/v1/models", "/v1/session", "/v1/stream", "/v1/traffic")
_USERS_FOLDERS = ("/v1/predict/", "/v1/views/")
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([\w.-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_DEFAULT_PORTS = (("http", "80"), ("https", "443"))


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Access:
    """A user may predict. An admin may also record, see recordings and reports, and retrain."""

    def __init__(
        self, host: str, token: str | None, admin_token: str | None, origins: Iterable[str] = ()
    ) -> None:
        self.origins = frozenset(map(checked_origin, origins))
        """The other sites whose pages may call."""
        given: dict[Role, str | None] = {"user": token, "admin": admin_token}
        self._tokens = {role: secret for role, secret in given.items() if secret is not None}
        if not (self._tokens or is_loopback(host)):
            raise GestureError(
                f"Other machines can reach {host or 'every address'}, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to a long secret, such as `openssl rand -hex 24` prints."
            )
        for role, secret in self._tokens.items():
            if len(secret) < SHORTEST_TOKEN or not all("!" <= one <= "~" for one in secret):
                name = "admin token" if role == "admin" else "token"
                raise GestureError(
                    f"The {name} must be at least {SHORTEST_TOKEN} ASCII characters, with no spaces"
                )
        if self._tokens and token == admin_token:
            raise GestureError("The admin token must differ from the token, or all who predict could retrain")
        # A browser sends a cookie to every port of a host, so these are not the tokens and die with us.
        self._sessions = {role: secrets.token_urlsafe(32) for role in self._tokens}

    @property
    def needs_token(self) -> bool:
        return bool(self._tokens)

    @property
    def has_admins(self) -> bool:
        return "admin" in self._tokens or not self.needs_token

    def role(self, request: HTTPConnection) -> Role | None:
        """With no tokens, only this machine is answered, and all but other sites' pages are admins."""
        if not self.needs_token:
            return "user" if _other_site(request) else "admin"
        # A token that is sent decides alone, or a signed-in page would take any text for the admin's.
        if (given := _token(request)) is not None:
            return _holder(given, self._tokens)
        # A browser sends our cookie for a page at another port too, which has not signed in.
        if _other_site(request):
            return None
        return _holder(request.cookies.get(_cookie_name(request), ""), self._sessions)

    def refusal(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "").lower()
        # Another site can point its own name at this machine. Where there is a token, it lacks that.
        if not (self.needs_token or is_loopback(_host_name(host))):
            return _refused(403, "Without a token, this service answers only to localhost")
        if _other_site(request) and request.headers["origin"] not in self.origins:
            return _refused(
                403, "Another site's page may not use this service, unless --allow-origin lists it"
            )
        path = request.scope["path"]
        if path in _OPEN_PATHS or path.startswith(_OPEN_FOLDER):
            return None
        if (role := self.role(request)) is None:
            return _refused(
                401, "Send the token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
            )
        if role == "user" and not (path in _USERS_PATHS or path.startswith(_USERS_FOLDERS)):
            caller = "This token" if self.needs_token else "Another site's page"
            return _refused(
                403, f"{caller} only predicts. Recordings and retraining need {ADMIN_TOKEN_VARIABLE}"
            )
        return None

    def start_session(self, request: HTTPConnection, response: Response) -> None:
        """For browsers, whose pictures, links and WebSockets cannot carry a header."""
        if (role := self.role(request)) in self._sessions:
            is_secure = request.scope["scheme"] == "https"
            response.set_cookie(
                _cookie_name(request),
                self._sessions[role],
                secure=is_secure,
                httponly=True,
                samesite="strict",
            )

    def end_session(self, request: HTTPConnection, response: Response) -> None:
        response.delete_cookie(_cookie_name(request), httponly=True, samesite="strict")


def checked_origin(given: str) -> str:
    """As a browser states it: in lower case and ASCII, with no last slash and no default port."""
    if match := _ORIGIN.fullmatch(given.strip().lower()):
        scheme, host, port = match.groups()
        with suppress(UnicodeError):
            origin = f"{scheme}://{host.encode('idna').decode()}"
            return origin if (scheme, port) in ((scheme, None), *_DEFAULT_PORTS) else f"{origin}:{port}"
    raise GestureError(
        f"{given!r} is not an origin. Give one site's scheme and host, with no path and no wildcard, "
        "such as https://app.example or http://localhost:5173"
    )


def _other_site(request: HTTPConnection) -> bool:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    return origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")


def _token(request: HTTPConnection) -> str | None:
    """A browser's WebSocket can set no header but its list of subprotocols."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == BEARER:
        return given
    offered = request.scope.get("subprotocols", ())
    return unquote(offered[-1]) if BEARER in offered else None


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _cookie_name(request: HTTPConnection) -> str:
    """With the port, so that two services on one machine do not sign each other out."""
    return f"gestures_session_{request.scope['server'][1]}"


def _holder(given: str, secrets_by_role: dict[Role, str]) -> Role | None:
    for role, secret in secrets_by_role.items():
        if hmac.compare_digest(given.encode(), secret.encode()):
            return role
    return None


def _refused(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
