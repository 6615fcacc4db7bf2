"""Who may ask: the Host check on loopback, and the token."""

from base64 import b64decode
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tracker.config.http import HttpConfig

OPEN_PATHS = ("/livez", "/readyz", "/metrics")
NO_TOKEN = "Beyond loopback the dashboard and API need a token. Set http.token; until then only the probes are served."

_SAFE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


def problem(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": reason}, status, headers)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, config: HttpConfig, on_loopback: bool) -> None:
        self._app = app
        self._on_loopback = on_loopback
        self._token = config.token.reveal().encode()
        self._hosts = {_host_name(host) for host in (config.host, *config.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFE_HEADERS]
            await send(message)

        await (self._refusal(scope["path"], Headers(scope=scope)) or self._app)(scope, receive, send_safely)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        # Any site can point its own name at 127.0.0.1, and so have a browser read from here.
        host = _host_name(headers.get("host", ""))
        if self._on_loopback and not is_loopback(host) and host not in self._hosts:
            return problem(403, "This server answers to localhost. For another name, add it to http.allowed_hosts.")
        if path in OPEN_PATHS:
            return None
        if not self._token:
            return None if self._on_loopback else problem(403, NO_TOKEN)
        if compare_digest(_offered_token(headers.get("authorization", "")), self._token):
            return None
        reason = (
            "Send http.token as `Authorization: Bearer TOKEN`, or in a browser as the password, with any user name."
        )
        return problem(401, reason, {"www-authenticate": 'Basic realm="topic-tracker", charset="UTF-8"'})


def _host_name(header: str) -> str:
    name, colon, port = header.lower().rpartition(":")
    return (name if colon and port.isdecimal() else header.lower()).strip("[]")


def _offered_token(header: str) -> bytes:
    scheme, _, credentials = header.encode("latin-1").partition(b" ")
    if scheme.lower() == b"bearer":
        return credentials.strip()
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == b"basic" else b""
    except ValueError:
        return b""
