"""Who may ask: the Host check on loopback, the token for reading, and the one for changes."""

from base64 import b64decode
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tracker.config.http import HttpConfig

OPEN_PATHS = ("/livez", "/readyz", "/metrics")
COMMANDS_PATH = "/api/commands"
NO_TOKEN = "Beyond loopback the dashboard and API need a token. Set http.token; until then only the probes are served."

_NO_CHANGES = {
    "token": "A change needs http.write_token, as `Authorization: Bearer TOKEN` or in TRACKER_HTTP__WRITE_TOKEN.",
    "off": "This tracker takes no changes until http.write_token is set. http.token only reads.",
}
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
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
    def __init__(self, app: ASGIApp, config: HttpConfig, on_loopback: bool, takes_commands: bool = False) -> None:
        self._app, self._config = app, config
        self._on_loopback, self._takes_commands = on_loopback, takes_commands
        self._token, self._write_token = config.token.reveal().encode(), config.write_token.reveal().encode()
        self._hosts = {_host_name(host) for host in (config.host, *config.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, headers = scope["path"], Headers(scope=scope)
        scope["changes"] = self._changes(headers)
        refusal = self._refusal(path, headers, scope["changes"])
        # The page holds no data, and asks for the token itself if the browser's dialog is dismissed.
        challenge = refusal if refusal and refusal.status_code == 401 and path == "/" else None

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFE_HEADERS]
                if challenge:
                    message["status"] = challenge.status_code
                    message["headers"].append((b"www-authenticate", challenge.headers["www-authenticate"].encode()))
            await send(message)

        await (self._app if challenge else refusal or self._app)(scope, receive, send_safely)

    def _changes(self, headers: Headers) -> str:
        """A token for reading, or any sign of a proxy, shows that not all who get here are this machine's users."""
        if not self._takes_commands or self._write_token:
            return "token" if self._takes_commands else "off"
        is_shared = self._token or self._config.allowed_hosts or any(name in headers for name in _PROXY_HEADERS)
        return "open" if self._on_loopback and not is_shared else "off"

    def _refusal(self, path: str, headers: Headers, changes: str) -> Response | None:
        # Any site can point its own name at 127.0.0.1, and so have a browser read from here.
        host = _host_name(headers.get("host", ""))
        if self._on_loopback and not is_loopback(host) and host not in self._hosts:
            return problem(403, "This server answers to localhost. For another name, add it to http.allowed_hosts.")
        if path in OPEN_PATHS:
            return None
        # A browser sends a password by itself, also for another site's page. So only a bearer may change anything.
        offered = _offered_token(authorization := headers.get("authorization", ""))
        is_bearer = authorization.lower().startswith("bearer ")
        may_write = bool(self._write_token) and is_bearer and compare_digest(offered, self._write_token)
        if path == COMMANDS_PATH:
            if _is_from_another_site(headers):
                return problem(403, "Another site's page may change nothing here.")
            if changes == "open" or (changes == "token" and may_write):
                return None
            reason = _NO_CHANGES[changes] if self._takes_commands else "This process takes no commands."
            return JSONResponse({"error": reason, "changes": changes}, 403)
        if may_write:
            return None
        if not self._token:
            return None if self._on_loopback else problem(403, NO_TOKEN)
        if compare_digest(offered, self._token):
            return None
        reason = (
            "Send http.token as `Authorization: Bearer TOKEN`, or in a browser as the password, with any user name."
        )
        # A page's own request must open no dialog.
        scheme = "Bearer" if "x-requested-with" in headers else 'Basic realm="topic-tracker", charset="UTF-8"'
        return problem(401, reason, {"www-authenticate": scheme})


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers tell a secure origin or localhost where a request comes from, and give any other its `Origin`."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2].lower() != headers.get("host", "").lower()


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
